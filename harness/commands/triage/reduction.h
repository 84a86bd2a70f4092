#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/runner/tensor_file.h"
#include "tilebench/values/diagnosis/order_search.h"

// What `reduce-order` reads, concludes and writes.
namespace tilebench {

constexpr int kReductionFormat = 1;
constexpr int64_t kMaxProbeElements = int64_t{1} << 28;

// A device's sums of `input` along `axis`, which counts from the end if it is negative. A raw input
// is cut into rows of `length`. Throws InputError.
ReductionCall ReadReductionCall(const TensorFile& input, TensorFile sums, int64_t axis,
                                int64_t length, std::vector<std::string>& notices);

enum class OrderVerdict : uint8_t { kIdentified, kAmbiguous, kShapeDependent, kUnmatched };
// "identified", "ambiguous", "shape_dependent", "unmatched"
std::string_view Name(OrderVerdict verdict);

struct ReductionReport {
  OrderVerdict verdict = OrderVerdict::kUnmatched;
  std::string message;
  int64_t length = 0;
  OrderSearch search;  // over all calls
  ShapeProbe shape_probe;
  std::vector<OrderSearch> by_call;  // if there are several, and no order fits them all
  std::vector<std::string> notices;
  std::vector<std::string> probes;  // the files that were written
};

// Both throw InputError unless the rows of all calls have one length.
int64_t CommonLength(const std::vector<ReductionCall>& calls);
ReductionReport IdentifyOrder(const std::vector<ReductionCall>& calls);

// "halving in float32"
std::string Describe(const OrderFit& fit);

// Writes <folder>/probe_<count>.npy with 1, 16, 256, ... and lastly `most_rows` rows. Throws
// InputError, before it writes any, if one is in the way.
std::vector<std::string> WriteProbes(const std::filesystem::path& folder, int64_t most_rows,
                                     int64_t length, DType dtype, bool overwrite);

Json ToJson(const ReductionReport& report);

}  // namespace tilebench
