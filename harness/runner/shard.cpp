#include "tilebench/runner/shard.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numeric>

#include "tilebench/base/error.h"
#include "tilebench/base/hash.h"
#include "tilebench/runner/detail/definition.h"
#include "tilebench/runner/detail/fingerprint.h"
#include "tilebench/runner/suite.h"

namespace tilebench {
namespace {

// Host time, very roughly, in units of one element's generation, copying and comparison. A product
// of m x k by k x n has sqrt(mk * kn * mn) multiply-adds, and any launch on a cube or a DSP is
// taken to be such a product of the case's tensors.
double EstimatedCost(const Plan& plan) {
  constexpr double kElementsPerCase = 1e6;
  constexpr double kMultiplyAddsPerElement = 20;
  double elements = 0;
  double multiply_adds = 1;
  for (const auto* specs : {&plan.param.inputs, &plan.param.outputs}) {
    for (const TensorSpec& spec : *specs) {
      elements += ElementCount(spec.shape);
      multiply_adds *= std::sqrt(ElementCount(spec.shape));
    }
  }
  const bool is_product = plan.param.inputs.size() == 2 && plan.param.outputs.size() == 1 &&
                          std::ranges::any_of(plan.info.launches, [](const Launch& launch) {
                            return launch.kind != LaunchKind::kVector;
                          });
  return kElementsPerCase + elements + (is_product ? multiply_adds / kMultiplyAddsPerElement : 0);
}

// What all shards of a run must agree on. Paths may differ between machines, so a tensor's file
// counts by its contents. `file_hashes` is by path, and spares a second reading.
std::string IdentityOf(const PreparedCase& prepared,
                       std::map<std::string, std::string>& file_hashes) {
  Json data = Json::object();
  for (const char* key : {"name", "seed", "distribution", "standard", "allow_findings", "inputs",
                          "outputs", "trusted", "reference", "attrs"}) {
    data[key] = prepared.spec().definition().value(key, Json());
  }
  if (data["reference"].is_object()) data["reference"].erase("python");
  MapPaths(data, [&](const std::string& path) {
    std::string& hash = file_hashes[path];
    if (hash.empty()) hash = FingerprintOfFile(path);
    return hash;
  });
  return HashOf(FingerprintOfPlan(prepared.plan()) + FormatJson(data));
}

}  // namespace

Shard ParseShard(const std::string& text) {
  Shard shard;
  const char* end = text.data() + text.size();
  const auto index = std::from_chars(text.data(), end, shard.index);
  if (index.ec == std::errc() && *index.ptr == '/') {
    const auto count = std::from_chars(index.ptr + 1, end, shard.count);
    const bool fits = shard.index >= 0 && shard.index < shard.count && shard.count <= kMaxCases;
    if (count.ec == std::errc() && count.ptr == end && fits) return shard;
  }
  throw InputError(
      fmt::format("takes I/N with 0 <= I < N <= {}, such as 0/4, not '{}'", kMaxCases, text));
}

std::vector<PreparedCase> TakeShard(const std::vector<PreparedCase>& suite, Shard& shard,
                                    const RunOptions& options) {
  std::vector<double> costs;
  std::map<std::string, std::string> file_hashes;
  std::string identity = options.verify ? "verified" : "computed";
  if (options.timing_only) identity = "timed";
  for (const PreparedCase& prepared : suite) {
    costs.push_back(EstimatedCost(prepared.plan()));
    identity += IdentityOf(prepared, file_hashes);
  }
  shard.suite = HashOf(identity);
  shard.suite_size = std::ssize(suite);
  shard.positions.clear();

  // The dearest case first, each to the shard that has least so far.
  std::vector<int64_t> order(suite.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](int64_t index) { return costs[index]; });
  std::vector<double> loads(std::min(shard.count, shard.suite_size));
  for (const int64_t position : order) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += costs[position];
    if (lightest - loads.begin() == shard.index) shard.positions.push_back(position);
  }
  std::ranges::sort(shard.positions);

  std::vector<PreparedCase> taken;
  taken.reserve(shard.positions.size());
  for (const int64_t position : shard.positions) taken.push_back(suite[position]);
  return taken;
}

}  // namespace tilebench
