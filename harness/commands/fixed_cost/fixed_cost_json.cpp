#include <algorithm>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"

namespace tilebench {
namespace {

constexpr int kFixedCostFormat = 1;

void ListFit(JsonFields& f, FixedCostFit& fit) {
  f("fixed_us", fit.model.fixed_us);
  f("fixed_share", fit.fixed_share);
  f("work_us", fit.model.work_us);
  f("per_element_ns", fit.per_element_ns);
  f("compute_us", fit.compute_us);
  f("launch_us", fit.model.launch_us);
  f("start_us", fit.model.start_us);
  f.AtLeast("cores", fit.model.cores, 1);
  f("fit_error", fit.error);
}

void ListGain(JsonFields& f, FixedCostCase& swept) {
  const bool timed = !swept.points.empty();  // false in reading, since the points come last
  const auto derived = [&](std::string_view key, auto value) {
    if (f.NotNull(key, timed) && timed) f(key, value());
  };
  if (f.NotNull("block_dim", timed)) f("block_dim", swept.block_dim);
  derived("us", [&] { return swept.Usual().us; });
  derived("best_block_dim", [&] { return swept.Best().block_dim; });
  derived("best_us", [&] { return swept.Best().us; });
  derived("gain", [&] { return swept.SweptGain(); });
  derived("predicted_gain", [&] { return swept.PredictedGain(); });
  std::string type;
  if (timed && swept.GainType() != 0) type = swept.GainType();
  f.NullIf("type", type, "");
  if (f.reading()) swept.best_does_less_work = type == "B";
}

void ListCostChange(JsonFields& f, FixedCostChange& change) {
  f.Enum("verdict", change.verdict, FixedCostVerdict::kRegression);
  f("change", change.message);
  f.Inline(change.baseline, [](JsonFields& f, FittedCosts& costs) {
    f("baseline_fixed_us", costs.fixed_us);
    f("baseline_work_us", costs.work_us);
  });
  if (change.baseline) f.OmitEmpty("baseline_startup_us", change.baseline->startup_us);
  f("device_model_changed", change.device_model_changed);
}

void ListSweptPoints(JsonFields& f, FixedCostCase& swept) {
  f.List("points", swept.points, [&](JsonFields& f, SweptPoint& point) {
    f("block_dim", point.block_dim);
    f.AtLeast("programs", point.programs, 1);
    f("us", point.us);
    f("model_us", point.model_us);
    f.Check("model_us", point.model_us || !swept.fit, "is null, though the case has a fit");
    f("fitted", point.fitted);
  });
  const bool has_usual =
      std::ranges::count(swept.points, swept.block_dim, &SweptPoint::block_dim) > 0;
  f.Check("points", has_usual || (swept.failed() && !swept.fit && swept.points.empty()),
          "lacks the case's own block_dim");
  f.List("dropped", swept.dropped, [](JsonFields& f, DroppedPoint& point) {
    f("block_dim", point.block_dim);
    f("reason", point.reason);
  });
}

}  // namespace

void ListFields(JsonFields& f, FixedCostReport& report) {
  f.Header("fixed_cost", kFixedCostFormat);
  f("source", "modelled");
  f("cache", "warm");
  f.List("cases", report.cases, [&](JsonFields& f, FixedCostCase& swept) {
    f("name", swept.name);
    f("kernel", swept.kernel);
    f("device", swept.device);
    f("device_fingerprint", swept.device_fingerprint);
    f.Optional("timing_model", swept.timing_model);
    f("calibrated", swept.calibrated);
    f.Enum("status", swept.status, CaseStatus::kError);
    f("message", swept.message);
    f.Inline(swept.fit, ListFit);
    if (swept.fit) f.OmitEmpty("repeated_us", swept.fit->repeated_us);
    f.OmitEmpty("startup_us", swept.startup_us);
    f.OmitEmpty("drain_us", swept.drain_us);
    ListGain(f, swept);
    if (f.Has("verdict", !report.changes.empty())) {
      if (f.reading()) report.changes.resize(report.cases.size());
      ListCostChange(f, report.changes[&swept - report.cases.data()]);
    }
    ListSweptPoints(f, swept);
    if (f.Has("lines", !swept.lines.empty())) f("lines", swept.lines);
  });
}

FixedCostBaseline ReadFixedCostBaseline(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::filesystem::path file = is_directory(path, ignored) ? path / kFixedCostFile : path;
  if (!exists(file, ignored)) {
    throw InputError("cannot read " + Printable(file.string()) +
                     ": No such file or directory; `tilebench fixed-cost --out` writes a baseline");
  }
  return BaselineOf(ReadDocument<FixedCostReport>(file).cases);
}

}  // namespace tilebench
