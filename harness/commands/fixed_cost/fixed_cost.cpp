#include "tilebench/commands/fixed_cost/fixed_cost.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <span>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/commands/fixed_cost/sweep_fit.h"
#include "tilebench/times/analysis/statistics.h"

namespace tilebench {
namespace {

constexpr int kMostWaves = 16;  // where the powers of two end
// Fractions: a gain too small to move for, and the fall in busy time that makes a gain type B.
constexpr double kNearTie = 0.005;
constexpr double kLessWork = 0.1;

SweptPoint PointOf(int64_t block_dim, const CaseResult& result, size_t launch) {
  SweptPoint point{.block_dim = block_dim,
                   .programs = result.launches[launch].block_dim,
                   .us = result.warm_us()};
  for (const CoreTimes& times : result.timing.warm[launch].core_times) {
    point.compute_us += times.cores * (times.busy(Pipe::kScalar) + times.busy(Pipe::kVector) +
                                       times.busy(Pipe::kCube));
    for (const double busy_us : times.busy_us) point.work_pipes_us += times.cores * busy_us;
    point.work_pipes_us -= times.cores * times.busy(Pipe::kScalar);
  }
  point.outside_us =
      point.us - result.timing.warm[launch].duration_us + result.timing.warm[launch].dispatch_us;
  return point;
}

// These tell the fixed cost from the work.
std::set<int64_t> FewWholeWaves(int64_t cores) { return {cores, 2 * cores, 4 * cores, 8 * cores}; }

// Powers of two, and the usual count's multiples, suit kernels that must divide their data evenly.
std::set<int64_t> BlockDimsFor(int64_t usual, int64_t cores, const FixedCostOptions& options) {
  if (!options.block_dims.empty()) return {options.block_dims.begin(), options.block_dims.end()};
  std::set<int64_t> block_dims = FewWholeWaves(cores);
  block_dims.insert(cores / 2);  // which shows what starting each core costs
  if (options.quick) return block_dims;
  block_dims.insert({cores * 3 / 2, usual / 4, usual / 2, 2 * usual, 4 * usual});
  for (int64_t power = 1; power < kMostWaves * cores; power *= 2) block_dims.insert(power);
  return block_dims;
}

// The program counts that make a fit comparable with an earlier one, whatever the usual block_dim
// is now. Empty if nothing asks for that.
std::set<int64_t> ComparableCounts(const std::string& name, int64_t cores,
                                   const FixedCostOptions& options) {
  const auto given = options.fit_to.find(name);
  if (given != options.fit_to.end()) return given->second;
  return options.quick && options.block_dims.empty() ? FewWholeWaves(cores) : std::set<int64_t>();
}

// Empty if the point does the usual one's work.
std::string WhyDropped(const CaseResult& point, const CaseResult& usual) {
  if (point.failed()) return point.message;
  if (point.written_ranges != usual.written_ranges) return "it writes other parts of the outputs";
  if (point.kernel != usual.kernel || point.launches.size() != usual.launches.size()) {
    return "it launches other kernels";
  }
  return "";
}

// One case's sweep: the points to run, and then what came of them.
class CaseSweep {
 public:
  CaseSweep(const PreparedCase& prepared, CaseResult usual, const FixedCostOptions& options)
      : usual_(std::move(usual)),
        swept_{.name = usual_.name,
               .kernel = usual_.kernel,
               .device = usual_.device,
               .device_fingerprint = usual_.device_fingerprint,
               .timing_model = usual_.timing_model,
               .calibrated = usual_.calibrated,
               .status = usual_.status,
               .message = usual_.failed() ? usual_.message : ""} {
    if (usual_.failed()) return;
    for (const TensorSpec& output : prepared.plan().param.outputs) {
      swept_.elements += ElementCount(output.shape);
    }
    launch_ = LongestLaunch(usual_.timing.warm);
    swept_.block_dim = usual_.tuning.Get(kBlockDim, usual_.launches[launch_].block_dim);
    swept_.points.push_back(PointOf(swept_.block_dim, usual_, launch_));
    const LaunchTiming& timing = usual_.timing.warm[launch_];
    const CoreTimes& longest =
        *std::ranges::max_element(timing.core_times, {}, &CoreTimes::core_us);
    swept_.startup_us = longest.startup_us;
    swept_.drain_us = longest.drain_us;
    if (prepared.spec().definition().contains("/kernel/source"_json_pointer)) {
      swept_.lines = SourceLinesOf({&timing, 1}, usual_);
    }
    fit_to_ = ComparableCounts(swept_.name, cores(), options);
    std::set<int64_t> block_dims = BlockDimsFor(swept_.block_dim, cores(), options);
    block_dims.insert(fit_to_.begin(), fit_to_.end());
    for (const int64_t block_dim : block_dims) {
      if (block_dim < 1 || block_dim > kMaxBlockDim || block_dim == swept_.block_dim) continue;
      try {
        to_run_.emplace_back(prepared.spec().WithTuning({{kBlockDim, block_dim}}));
        block_dims_.push_back(block_dim);
      } catch (const InputError& refusal) {
        swept_.dropped.push_back({block_dim, refusal.what()});
      }
    }
  }

  [[nodiscard]] const std::vector<PreparedCase>& to_run() const { return to_run_; }

  FixedCostCase Finish(std::span<const CaseResult> results) {
    if (usual_.failed()) return swept_;
    for (size_t i = 0; i < results.size(); ++i) {
      if (std::string reason = WhyDropped(results[i], usual_); !reason.empty()) {
        swept_.dropped.push_back({block_dims_[i], std::move(reason)});
      } else {
        swept_.points.push_back(PointOf(block_dims_[i], results[i], launch_));
      }
    }
    std::ranges::sort(swept_.points, {}, &SweptPoint::block_dim);
    std::ranges::sort(swept_.dropped, {}, &DroppedPoint::block_dim);
    FitSweep(cores(), fit_to_, swept_);
    swept_.best_does_less_work =
        swept_.Best().work_pipes_us < swept_.Usual().work_pipes_us * (1 - kLessWork);
    if (std::optional<FixedCostFit>& fit = swept_.fit) {
      fit->per_element_ns = 1e3 * fit->model.work_us / std::max<int64_t>(swept_.elements, 1);
      fit->fixed_share = fit->model.FixedShare(swept_.Usual().wave());
      for (SweptPoint& point : swept_.points) point.model_us = fit->model.PredictUs(point.wave());
    }
    return swept_;
  }

 private:
  [[nodiscard]] int cores() const { return std::max(1, usual_.launches[launch_].cores); }

  CaseResult usual_;
  FixedCostCase swept_;
  size_t launch_ = 0;  // the one that the sweep is about
  std::set<int64_t> fit_to_;
  std::vector<PreparedCase> to_run_;
  std::vector<int64_t> block_dims_;  // parallel to to_run_
};

}  // namespace

const SweptPoint& FixedCostCase::Usual() const {
  return *std::ranges::find(points, block_dim, &SweptPoint::block_dim);
}

const SweptPoint& FixedCostCase::Best() const {
  const SweptPoint& fastest = *std::ranges::min_element(points, {}, &SweptPoint::us);
  return fastest.us < Usual().us * (1 - kNearTie) ? fastest : Usual();
}

std::set<int64_t> FixedCostCase::FittedPrograms() const {
  std::set<int64_t> counts;
  for (const SweptPoint& point : points) {
    if (point.fitted) counts.insert(point.programs);
  }
  return counts;
}

double FixedCostCase::SweptGain() const { return 1 - Best().us / Usual().us; }

std::optional<double> FixedCostCase::PredictedGain() const {
  if (!fit) return std::nullopt;
  return 1 - *Best().model_us / *Usual().model_us;
}

char FixedCostCase::GainType() const {
  if (Best().programs >= Usual().programs) return 0;
  return best_does_less_work ? 'B' : 'A';
}

std::vector<FixedCostCase> SweepFixedCost(const std::vector<PreparedCase>& cases,
                                          const SuiteOptions& suite_options,
                                          const FixedCostOptions& options) {
  SuiteOptions timed = suite_options;
  timed.run.written_ranges = true;
  SuiteOptions verified = timed;
  timed.run.timing_only = true;
  timed.workers = 0;  // one per thread
  SuiteOptions first = options.verify ? verified : timed;
  first.run.by_line = true;
  std::vector<CaseResult> usual = RunSuite(cases, first);

  std::vector<CaseSweep> sweeps;
  std::vector<PreparedCase> points;
  for (size_t i = 0; i < cases.size(); ++i) {
    const CaseSweep& sweep = sweeps.emplace_back(cases[i], std::move(usual[i]), options);
    points.insert(points.end(), sweep.to_run().begin(), sweep.to_run().end());
  }
  const std::vector<CaseResult> results = RunSuite(points, timed);

  std::vector<FixedCostCase> swept;
  std::span<const CaseResult> rest = results;
  for (CaseSweep& sweep : sweeps) {
    swept.push_back(sweep.Finish(rest.first(sweep.to_run().size())));
    rest = rest.subspan(sweep.to_run().size());
  }
  return swept;
}

}  // namespace tilebench
