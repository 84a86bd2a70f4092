#include "tilebench/commands/triage/reduction.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/commands/triage/dump_file.h"
#include "tilebench/tensor/stored_tensor.h"

namespace tilebench {
namespace {

// [count, length], with `axis` last.
Tensor RowsAlong(const Tensor& input, int64_t axis) {
  const Shape& shape = input.shape();
  const int64_t length = shape[axis];
  const int64_t inner = ElementCount(Shape(shape.begin() + axis + 1, shape.end()));
  const Shape matrix = {input.size() / length, length};
  if (inner == 1) return input.Reshaped(matrix);
  Tensor rows(input.dtype(), matrix);
  const int64_t bytes = SizeOf(input.dtype());
  for (int64_t i = 0; i < input.size(); ++i) {
    const int64_t row = i / (length * inner) * inner + i % inner;
    std::memcpy(rows.data() + (row * length + i / inner % length) * bytes, input.data() + i * bytes,
                bytes);
  }
  return rows;
}

void RequireFloats(const Tensor& tensor, const TensorFile& file) {
  if (IsFloat(tensor.dtype()) && tensor.size() > 0) return;
  throw InputError(fmt::format("{}: holds {} {}, but only a sum of floats can show its order",
                               file.file.string(), Name(tensor.dtype()),
                               FormatShape(tensor.shape())));
}

std::string MessageOf(const ReductionReport& report) {
  const OrderSearch& search = report.search;
  switch (report.verdict) {
    case OrderVerdict::kIdentified:
      return fmt::format("{} gives all {} sums bit for bit, and the {} other orders tried do not",
                         Describe(search.matches[0]), search.rows, search.tried - 1);
    case OrderVerdict::kAmbiguous:
      return fmt::format(
          "this data cannot discriminate: {} of the {} orders tried give all {} sums",
          search.matches.size(), search.tried, search.rows);
    case OrderVerdict::kShapeDependent:
      return "the order depends on how many rows share a call";
    case OrderVerdict::kUnmatched:
      break;
  }
  return fmt::format(
      "none of the {} orders tried gives these sums; the nearest, {}, misses {} of {}",
      search.tried, Describe(search.rivals[0]), search.rivals[0].mismatches, search.rows);
}

Json FitsJson(const std::vector<OrderFit>& fits) {
  constexpr size_t kMostFits = 100;
  Json json = Json::array();
  for (size_t i = 0; i < std::min(fits.size(), kMostFits); ++i) {
    const std::vector<SumOrder>& orders = fits[i].orders;
    std::vector<std::string> equivalents;
    for (size_t j = 1; j < orders.size(); ++j) equivalents.push_back(Describe(orders[j]));
    json.push_back({{"order", Describe(orders[0])},
                    {"family", Name(orders[0].family)},
                    {"accumulator", Name(fits[i].accumulator)},
                    {"equivalents", equivalents},
                    {"mismatches", fits[i].mismatches}});
  }
  return json;
}

Json SearchJson(const OrderSearch& search) {
  return {{"rows", search.rows},
          {"tried", search.tried},
          {"matching", search.matches.size()},
          {"matches", FitsJson(search.matches)},
          {"rivals", FitsJson(search.rivals)}};
}

}  // namespace

ReductionCall ReadReductionCall(const TensorFile& input, TensorFile sums, int64_t axis,
                                int64_t length, std::vector<std::string>& notices) {
  Tensor values = ReadDump(input, notices);
  RequireFloats(values, input);
  if (length > 0 && values.shape().size() == 1) {
    if (values.size() % length != 0) {
      throw InputError(fmt::format("{}: its {} elements do not make rows of {}",
                                   input.file.string(), values.size(), length));
    }
    values = values.Reshaped(axis == 0 ? Shape{length, values.size() / length}
                                       : Shape{values.size() / length, length});
  }
  const int64_t rank = std::ssize(values.shape());
  if (axis < -rank || axis >= rank) {
    throw InputError(fmt::format("{}: holds {}, which has no axis {}", input.file.string(),
                                 FormatShape(values.shape()), axis));
  }
  const Tensor rows = RowsAlong(values, (axis + rank) % rank);
  if (length > 0 && rows.shape()[1] != length) {
    throw InputError(fmt::format("{}: has rows of {}, but --length says {}", input.file.string(),
                                 rows.shape()[1], length));
  }
  if (rows.shape()[1] > kMaxSumLength) {
    throw InputError(fmt::format("{}: has rows of {} elements, and the limit is {}",
                                 input.file.string(), rows.shape()[1], kMaxSumLength));
  }

  if (!sums.dtype && !StatesItsShape(sums.file)) sums.dtype = rows.dtype();
  Tensor results = ReadDump(sums, notices);
  RequireFloats(results, sums);
  if (results.size() != rows.shape()[0]) {
    throw InputError(fmt::format(
        "{}: holds {} sums, but {} has {} rows along axis {}; check --axis, and for raw files "
        "--length and the types",
        sums.file.string(), results.size(), input.file.string(), rows.shape()[0], axis));
  }
  if (!sums.dtype && results.dtype() == DType::kFloat32 && FitsType(rows, DType::kBfloat16) &&
      FitsType(results, DType::kBfloat16)) {
    notices.push_back(
        fmt::format("{}: every sum fits bfloat16, so they are taken to be rounded to it; say "
                    "--out-dtype float32 if not",
                    sums.file.string()));
    results = results.As(DType::kBfloat16);
  }
  return {rows, results.Reshaped({results.size()})};
}

std::string_view Name(OrderVerdict verdict) {
  constexpr std::string_view kNames[] = {"identified", "ambiguous", "shape_dependent", "unmatched"};
  return kNames[static_cast<int>(verdict)];
}

std::string Describe(const OrderFit& fit) {
  return fmt::format("{} in {}", Describe(fit.orders[0]), Name(fit.accumulator));
}

int64_t CommonLength(const std::vector<ReductionCall>& calls) {
  const int64_t length = calls[0].rows.shape()[1];
  for (const ReductionCall& call : calls) {
    if (call.rows.shape()[1] == length) continue;
    throw InputError(fmt::format(
        "the inputs have rows of {} and of {} elements; give each length a command of its own",
        length, call.rows.shape()[1]));
  }
  return length;
}

ReductionReport IdentifyOrder(const std::vector<ReductionCall>& calls) {
  ReductionReport report = {.length = CommonLength(calls)};
  report.search = SearchOrder(calls);
  report.shape_probe = ProbeShape(calls);
  if (!report.search.matches.empty()) {
    report.verdict =
        report.search.matches.size() == 1 ? OrderVerdict::kIdentified : OrderVerdict::kAmbiguous;
  } else if (calls.size() > 1) {
    for (const ReductionCall& call : calls) report.by_call.push_back(SearchOrder({call}));
    const bool each_matches = std::ranges::none_of(
        report.by_call, [](const OrderSearch& search) { return search.matches.empty(); });
    if (each_matches || report.shape_probe.differing > 0) {
      report.verdict = OrderVerdict::kShapeDependent;
    }
  }
  report.message = MessageOf(report);
  return report;
}

std::vector<std::string> WriteProbes(const std::filesystem::path& folder, int64_t most_rows,
                                     int64_t length, DType dtype, bool overwrite) {
  constexpr int64_t kGrowth = 16;
  if (!IsFloat(dtype)) {
    throw InputError(fmt::format("--dtype: probes are of a float type, not {}", Name(dtype)));
  }
  if (most_rows > kMaxProbeElements / length) {
    throw InputError(
        fmt::format("--rows: {} rows of {} are more than the {} elements that a probe may hold; "
                    "give at most {}",
                    most_rows, length, kMaxProbeElements, kMaxProbeElements / length));
  }
  std::vector<int64_t> counts;
  for (int64_t count = 1; count < most_rows; count *= kGrowth) counts.push_back(count);
  counts.push_back(most_rows);

  std::vector<std::string> paths;
  for (const int64_t count : counts) {
    paths.push_back(folder / fmt::format("probe_{}.npy", count));
    std::error_code unreachable;  // writing it will say why
    if (!overwrite && std::filesystem::exists(paths.back(), unreachable)) {
      throw InputError(fmt::format(
          "{}: already exists; choose another --write-probes, or add --overwrite", paths.back()));
    }
  }
  for (size_t i = 0; i < counts.size(); ++i) {
    WriteNpy(paths[i], ProbeRows(counts[i], length, dtype));
  }
  return paths;
}

Json ToJson(const ReductionReport& report) {
  Json json = {{"format", kReductionFormat},
               {"kind", "reduce_order"},
               {"verdict", Name(report.verdict)},
               {"message", report.message},
               {"length", report.length}};
  json.update(SearchJson(report.search));
  json["shape_probe"] = {{"shared_rows", report.shape_probe.shared_rows},
                         {"differing", report.shape_probe.differing}};
  json["calls"] = Json::array();
  for (const OrderSearch& search : report.by_call) json["calls"].push_back(SearchJson(search));
  json["probes"] = report.probes;
  json["notices"] = report.notices;
  return json;
}

}  // namespace tilebench
