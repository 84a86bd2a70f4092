// The JSON of a triage.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>

#include "tilebench/commands/triage/triage_report.h"

namespace tilebench {
namespace {

constexpr int kTriageFormat = 1;

// JSON has no number for a NaN or an infinity.
void ListAnyNumber(JsonFields& f, std::string_view key, double& value) {
  Json stored = value;
  if (!std::isfinite(value)) stored = std::isnan(value) ? "nan" : fmt::format("{}", value);
  auto shared = std::make_shared<const Json>(std::move(stored));
  f(key, shared);
  if (!f.reading()) return;
  f.Check(key, shared->is_number() || shared->is_string(), "is not a number");
  value = shared->is_number() ? shared->get<double>()
                              : std::strtod(shared->get<std::string>().c_str(), nullptr);
}

void ListError(JsonFields& f, std::string_view key, double& error) {
  f.NullIf(key, error, std::numeric_limits<double>::infinity());
}

std::vector<std::array<int64_t, 2>> FirstRanges(const std::vector<Share>& ranges) {
  constexpr size_t kMostRanges = 256;
  std::vector<std::array<int64_t, 2>> pairs;
  for (const Share& range : ranges) {
    if (pairs.size() < kMostRanges) pairs.push_back({range.begin, range.end});
  }
  return pairs;
}

void ListCause(JsonFields& f, NamedCause& cause, std::string& message) {
  f.Enum("cause", cause.cause, Cause::kUnknown);
  f("message", message);
  f("advice", cause.advice);
  f("explained", cause.share);
  f("everywhere", cause.everywhere);
}

void ListNonFinite(JsonFields& f, NonFiniteCounts& counts) {
  f("nan", counts.nan);
  f("positive_infinity", counts.positive_infinity);
  f("negative_infinity", counts.negative_infinity);
}

void ListMetrics(JsonFields& f, Metrics& metrics) {
  ListError(f, "max_absolute", metrics.max_absolute);
  ListError(f, "mean_absolute", metrics.mean_absolute);
  ListError(f, "rmse", metrics.rmse);
  ListError(f, "mare", metrics.mare);
  ListError(f, "mere", metrics.mere);
  ListError(f, "max_ulp", metrics.max_ulp);
  ListError(f, "mean_ulp", metrics.mean_ulp);
  ListError(f, "error_balance", metrics.balance);
  f.Object("non_finite", [&](JsonFields& f) {
    f.Object("actual", [&](JsonFields& f) { ListNonFinite(f, metrics.in_actual); });
    f.Object("expected", [&](JsonFields& f) { ListNonFinite(f, metrics.in_expected); });
    f("mismatches", metrics.non_finite_mismatches);
    f("poison", metrics.poison);
  });
}

void ListWriterCounts(JsonFields& f, const WriterCounts& counts) {
  f("total", counts.total);
  f("wrong", counts.wrong);
  f("followed", counts.followed());
}

void ListWriters(JsonFields& f, const OutputWriters& writers) {
  f.List("first_wrong", writers.first_wrong, [](JsonFields& f, const Writer& writer) {
    f("launch", writer.launch);
    f("program", writer.program);
    f("block", writer.block);
    f("instruction", writer.site.call);
    f("position", writer.position);
    f("file", writer.site.file);
    f("line", writer.site.line);
  });
  f("first_wrong_writes", writers.first_wrong_writes);
  f("never_written", writers.never_written);
  f("blocks", FirstRanges(writers.blocks));
  f.Object("programs", [&](JsonFields& f) { ListWriterCounts(f, writers.programs); });
  f.Object("tiles", [&](JsonFields& f) { ListWriterCounts(f, writers.tiles); });
}

void ListSite(JsonFields& f, BlamedSite& site) {
  f("instruction", site.instruction);
  f("file", site.file);
  f("line", site.line);
  f("text", site.text);
  f("confirmed", site.confirmed);
}

void ListTrail(JsonFields& f, shadow::Trail& trail) {
  f("element", trail.element);
  ListAnyNumber(f, "expected", trail.expected);
  f.List("stages", trail.stages, [](JsonFields& f, shadow::Stage& stage) {
    f("what", stage.what);
    f.List("before", stage.before,
           [](JsonFields& f, double& value) { ListAnyNumber(f, "value", value); });
    ListAnyNumber(f, "after", stage.after);
    ListAnyNumber(f, "float64", stage.shadow);
    f("times", stage.times);
    f("blamed", stage.blamed);
  });
  f("inputs", trail.inputs);
}

// Which elements are wrong, and by how much.
void ListErrors(JsonFields& f, OutputReport& output) {
  f.List("worst", std::as_const(output.metrics.worst), [&](JsonFields& f, ElementError error) {
    f("at", Unravel(error.index, output.shape));
    ListAnyNumber(f, "actual", error.actual);
    ListAnyNumber(f, "expected", error.expected);
  });
  size_t bin = 0;
  f.Parallel("histogram", output.metrics.histogram, [&](JsonFields& f, int64_t& count) {
    if (f.NotNull("up_to_ulp", bin + 1 < kUlpBins.size())) f("up_to_ulp", kUlpBins[bin]);
    f("count", count);
    ++bin;
  });
  f.List("where", output.slices, [](JsonFields& f, ErrorSlices& slices) {
    f.NullIf("axis", slices.axis, ErrorSlices::kFlat);
    f("ranges", FirstRanges(slices.ranges));
    f.Enum("pattern", slices.pattern, ErrorSlices::Pattern::kBorder);
    f("unit", slices.unit);
    f("message", slices.description);
  });
  f.Object("error_map", [&map = output.map](JsonFields& f) {
    f.AtLeast("rows", map.rows, 0);
    f.AtLeast("columns", map.columns, 0);
    f("rows_per_cell", map.rows_per_cell);
    f("columns_per_cell", map.columns_per_cell);
    f("wrong_share", map.wrong_share);
    const double cells = static_cast<double>(map.rows) * map.columns;  // which cannot overflow
    f.Check("wrong_share", map.wrong_share.size() == cells, "does not fill the map");
  });
}

// It is stored as coordinates.
void ListFirstWrong(JsonFields& f, Diagnosis& diagnosis, const Shape& shape) {
  std::optional<Shape> at;
  if (diagnosis.first_wrong >= 0) at = Unravel(diagnosis.first_wrong, shape);
  f("first_wrong", at);
  if (!f.reading() || diagnosis.wrong_count == 0) return;
  f.Check("first_wrong", at && at->size() == shape.size(), "does not match the shape");
  int64_t& index = diagnosis.first_wrong = 0;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const int64_t position = (*at)[axis];
    const bool inside = position >= 0 && position < shape[axis] && index < INT64_MAX / shape[axis];
    f.Check("first_wrong", inside, "is outside the shape");
    index = index * shape[axis] + position;
  }
}

void ListOutput(JsonFields& f, OutputReport& output) {
  Diagnosis& diagnosis = output.diagnosis;
  ListCause(f, diagnosis.main, output.message);
  f.List("others", diagnosis.others, [&](JsonFields& f, NamedCause& other) {
    if (f.reading()) output.other_messages.emplace_back();
    ListCause(f, other, output.other_messages[&other - diagnosis.others.data()]);
  });
  f("output", output.name);
  f.Enum("dtype", output.dtype, ParseDType);
  f("shape", output.shape);
  f("elements", output.verdict.elements);
  f("wrong", diagnosis.wrong_count);
  f("sampled", diagnosis.sampled);
  ListFirstWrong(f, diagnosis, output.shape);
  f.Object("verdict", [&verdict = output.verdict](JsonFields& f) {
    f("standard", verdict.standard);
    f("passed", verdict.passed);
    ListError(f, "error", verdict.error);
    f("message", verdict.message);
    f("caveat", verdict.caveat);
    f.OmitEmpty("zeros_pass", verdict.zeros_pass);
  });
  f.Object("metrics", [&](JsonFields& f) { ListMetrics(f, output.metrics); });
  ListErrors(f, output);
  if (output.writers) {
    f.Object("writers", [&](JsonFields& f) { ListWriters(f, *output.writers); });
  }
  f.Object("site", output.site, ListSite);
  f.OmitEmpty("right_in_float64", output.right_in_float64);
  f.Object("trail", output.trail, ListTrail);
  f.Object("order_spread", output.order_spread, [](JsonFields& f, OrderSpread& spread) {
    f("orders", spread.orders);
    f("varying", spread.varying);
    ListError(f, "max_absolute", spread.max_absolute);
    ListError(f, "relative", spread.relative);
    f("failing", spread.failing);
  });
}

void ListDivergence(JsonFields& f, Divergence& divergence) {
  f.NullIf("call", divergence.call, "");
  f("folder", divergence.folder);
  f("site", divergence.site);
  f("tensor", divergence.tensor);
  f("problem", divergence.problem);
  f("wrong_inputs", divergence.wrong_inputs);
  f("input_error", divergence.input_error);
  f("calls_agreeing", divergence.calls_agreeing);
  f("by_statistics", divergence.by_statistics);
  f("largest_error", divergence.largest_error);
  f("largest_error_call", divergence.largest_error_call);
}

// The first output's message is stored as the whole report's, behind words that Message() adds.
void RestoreMessage(OutputReport& first) {
  const std::string site = first.site ? Describe(*first.site) + ": " : "";
  for (const std::string& added : {first.name + " is wrong: " + site, first.name + " is sound: "}) {
    if (first.message.starts_with(added)) first.message.erase(0, added.size());
  }
}

}  // namespace

void ListFields(JsonFields& f, TriageReport& report) {
  f.Header("triage", kTriageFormat);
  f.NullIf("case", report.case_name, "");
  std::string source = report.emulated ? "emulated" : "file";
  f("source", source);
  // These three come first, and are there even if no output is.
  f("cause", report.cause());
  f("message", report.stored_message);
  f("others", std::vector<int>());

  std::vector<OutputReport>& outputs = report.outputs;
  if (f.reading()) {
    report.emulated = source == "emulated";
    f.List("other_outputs", outputs, ListOutput);
    if (f.Has("output", true)) {
      ListOutput(f, *outputs.emplace(outputs.begin()));
      RestoreMessage(outputs[0]);
    }
  } else {
    if (!outputs.empty()) ListOutput(f, outputs[0]);
    f("message", report.Message());
    std::span others = std::span(outputs).subspan(outputs.empty() ? 0 : 1);
    f.List("other_outputs", others, ListOutput);
  }
  f.Object("divergence", report.divergence, ListDivergence);
  f("status", Name(report.status()));
  f("findings", report.findings);
  f("notices", report.notices);
}

}  // namespace tilebench
