#include "tilebench/commands/fixed_cost/fixed_cost_gate.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// Smaller changes in a cost are the fit's own wobble.
constexpr double kLeastChangeUs = 0.005;

double RelativeRise(double before_us, double after_us) {
  if (std::abs(after_us - before_us) < kLeastChangeUs) return 0;
  return (after_us - before_us) / std::max(before_us, kLeastChangeUs);
}

std::optional<FittedCosts> CostsOf(const FixedCostCase& swept) {
  if (!swept.fit) return std::nullopt;
  const FixedCostFit& fit = *swept.fit;
  FittedCosts costs{fit.model.cores,    fit.model.fixed_us,       fit.model.work_us,
                    fit.compute_us,     swept.device_fingerprint, swept.FittedPrograms(),
                    swept.timing_model, swept.startup_us,         swept.drain_us,
                    fit.repeated_us};
  for (const SweptPoint& point : swept.points) {
    if (point.fitted) costs.swept_us.push_back({point.programs, point.us});
  }
  costs.lines = swept.lines;
  return costs;
}

// The two sweeps at a count that both have.
struct CommonPoint {
  int64_t programs;
  double before_us;
  double after_us;

  [[nodiscard]] double rise() const { return RelativeRise(before_us, after_us); }
};

std::vector<CommonPoint> CommonPoints(const FittedCosts& before, const FittedCosts& after) {
  std::vector<CommonPoint> points;
  for (const auto& [programs, us] : after.swept_us) {
    const auto earlier = std::ranges::find(before.swept_us, programs, &SweptTime::programs);
    if (earlier != before.swept_us.end()) points.push_back({programs, earlier->us, us});
  }
  return points;
}

// ", at k.cpp:12 +0.40 us, k.cpp:13 +0.12 us", or nothing.
std::string RisenLines(const FittedCosts& before, const FittedCosts& after,
                       double SourceLine::*time) {
  constexpr size_t kMostLines = 3;
  constexpr double kLeastPart = 0.1;  // of the largest rise
  std::vector<MovedLine> moved = MovedLines(before.lines, after.lines, time, kLeastChangeUs,
                                            FollowTimedLines(before.lines, after.lines));
  std::erase_if(moved, [](const MovedLine& line) { return line.change_us() < 0; });
  std::vector<std::string> names;
  for (const MovedLine& line : moved) {
    if (names.size() == kMostLines || line.change_us() < kLeastPart * moved[0].change_us()) break;
    names.push_back(fmt::format("{} +{} us", line.line.Place(), FormatUs(line.change_us())));
  }
  return names.empty() ? "" : fmt::format(", at {}", fmt::join(names, ", "));
}

FixedCostChange JudgeCosts(const FittedCosts& before, const FittedCosts& after, double threshold) {
  using enum FixedCostVerdict;
  FixedCostChange change{
      .baseline = before,
      .device_model_changed = before.device_fingerprint != after.device_fingerprint};
  const std::vector<CommonPoint> points = CommonPoints(before, after);
  if (points.empty()) {
    change.message = "the two sweeps have no program count in common";
    return change;
  }
  // The fewest programs show the work, and the most the cost of each.
  const CommonPoint& fewest = points.front();
  const CommonPoint& most = points.back();
  const double ends_us = before.startup_us + before.drain_us;
  const double ends = RelativeRise(ends_us, after.startup_us + after.drain_us);
  // Set-up can also stand after the first load. It then shows as work that each program repeats.
  const double repeated_us = after.repeated_us - before.repeated_us;
  const double per_wave_us = (most.after_us - most.before_us) / CeilDiv(most.programs, after.cores);
  const bool repeats_more =
      RelativeRise(ends_us, ends_us + repeated_us) > threshold && repeated_us > per_wave_us / 2;
  // Work that takes a core less time than the fixed cost does is known only roughly.
  const double work_scale_us = std::max(before.work_us, before.fixed_us * before.cores);
  const double work = RelativeRise(work_scale_us, work_scale_us + after.work_us - before.work_us);
  const auto [gain, loss] = std::ranges::minmax(points, {}, &CommonPoint::rise);

  std::string finding = "neither cost moved";
  change.verdict = kUnchanged;
  if (most.rise() > 0 && ends > threshold) {
    change.verdict = kRegression;
    const bool starts_later =
        after.startup_us - before.startup_us > after.drain_us - before.drain_us;
    finding =
        "the cost per program rose" +
        RisenLines(before, after, starts_later ? &SourceLine::startup_us : &SourceLine::busy_us);
  } else if (fewest.rise() > 0 &&
             (work > threshold || (fewest.rise() > threshold && !repeats_more))) {
    change.verdict = kPerElementRegression;
    finding = "the cost per element rose" + RisenLines(before, after, &SourceLine::busy_us);
  } else if (most.rise() > 0 && repeats_more) {
    change.verdict = kRegression;
    finding = "the cost per program rose" + RisenLines(before, after, &SourceLine::busy_us);
  } else if (loss.rise() <= threshold && std::min({gain.rise(), ends, work}) < -threshold &&
             gain.rise() < 0) {
    change.verdict = kImprovement;
    finding = ends < std::min(work, -threshold) ? "the cost per program fell"
                                                : "the cost per element fell";
  }
  std::vector<std::string> moves;
  const auto add = [&](const std::string& what, double from_us, double to_us) {
    if (RelativeRise(from_us, to_us) == 0) return;
    moves.push_back(fmt::format("{} {} -> {} us", what, FormatUs(from_us), FormatUs(to_us)));
  };
  add("start-up", before.startup_us, after.startup_us);
  add("drain", before.drain_us, after.drain_us);
  const auto add_point = [&](const CommonPoint& point) {
    add(fmt::format("with {} program{}", point.programs, point.programs == 1 ? "" : "s"),
        point.before_us, point.after_us);
  };
  add_point(fewest);
  if (points.size() > 1) add_point(most);
  change.message =
      moves.empty() ? finding : fmt::format("{} ({})", finding, fmt::join(moves, ", "));
  if (change.device_model_changed) change.message += "; the device model changed too";
  return change;
}

}  // namespace

std::string_view Name(FixedCostVerdict verdict) {
  constexpr std::array<std::string_view, 6> kNames = {
      "unchanged", "improvement", "unresolved", "added", "per_element_regression", "regression"};
  return kNames[static_cast<size_t>(verdict)];
}

FixedCostBaseline BaselineOf(const std::vector<FixedCostCase>& cases) {
  FixedCostBaseline baseline;
  for (const FixedCostCase& swept : cases) baseline[swept.name] = CostsOf(swept);
  return baseline;
}

std::map<std::string, std::set<int64_t>> FittedProgramsOf(const FixedCostBaseline& baseline) {
  std::map<std::string, std::set<int64_t>> programs;
  for (const auto& [name, costs] : baseline) {
    if (costs && !costs->programs.empty()) programs[name] = costs->programs;
  }
  return programs;
}

std::vector<FixedCostChange> GateFixedCost(const std::vector<FixedCostCase>& cases,
                                           const FixedCostBaseline& baseline, double threshold) {
  std::vector<FixedCostChange> changes;
  for (const FixedCostCase& swept : cases) {
    const auto entry = baseline.find(swept.name);
    if (entry == baseline.end()) {
      changes.push_back({FixedCostVerdict::kAdded, "the baseline has no case of this name"});
      continue;
    }
    const std::optional<FittedCosts>& before = entry->second;
    const std::optional<FittedCosts> after = CostsOf(swept);
    if (before && after && before->timing_model != after->timing_model) {
      changes.push_back(
          {FixedCostVerdict::kUnresolved,
           fmt::format("the baseline is from timing model {} and this is {}; write it anew",
                       before->timing_model, after->timing_model),
           before, /*device_model_changed=*/true});
    } else if (before && after) {
      changes.push_back(JudgeCosts(*before, *after, threshold));
    } else {
      changes.push_back({FixedCostVerdict::kUnresolved,
                         after ? "the baseline has no fit" : "there is no fit", before});
    }
  }
  return changes;
}

}  // namespace tilebench
