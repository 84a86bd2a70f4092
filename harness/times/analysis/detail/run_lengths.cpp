#include "tilebench/times/analysis/detail/run_lengths.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tilebench/times/analysis/statistics.h"

namespace tilebench {
namespace {

// A run is taken to be longer if kernels with this share of each side's time agree on how much.
constexpr double kAgreeingShare = 0.8;
constexpr double kAgreement = 0.1;  // how far, relatively, a ratio of counts may be from the median

double SteadyTotalUs(const RowSamples& samples) {
  return samples.steady_us.empty() ? 0 : samples.count * SampleMean(samples.steady_us);
}

// A's counts over B's, if nearly all the time is in kernels whose counts changed by that ratio.
double CommonCountRatio(const std::vector<MatchedRow>& rows) {
  std::vector<double> ratios;
  for (const MatchedRow& row : rows) {
    if (row.timed_on_both_sides()) ratios.push_back(row.a.count / row.b.count);
  }
  if (ratios.empty()) return 1;
  const double common = SampleMedian(ratios);
  double a_balance = 0;
  double b_balance = 0;
  for (const MatchedRow& row : rows) {
    const bool agrees = row.timed_on_both_sides() && row.a.count != row.b.count &&
                        std::abs(row.a.count / row.b.count / common - 1) < kAgreement;
    a_balance += SteadyTotalUs(row.a) * (agrees - kAgreeingShare);
    b_balance += SteadyTotalUs(row.b) * (agrees - kAgreeingShare);
  }
  return a_balance > 0 && b_balance > 0 ? common : 1;
}

// The rows that a side launches in a loop, as against those that set it up.
struct LaunchLoop {
  std::vector<const MatchedRow*> rows;
  double turns = 0;  // the fewest launches of any of them
};

// Empty unless the loop takes nearly all of the side's time.
LaunchLoop LoopOf(const std::vector<MatchedRow>& rows, RowSamples MatchedRow::*side) {
  // A row of the loop has this share of the time, and of the launches of the row with most time.
  constexpr double kLeastTimeShare = 0.01;
  constexpr double kLeastCountShare = 0.05;
  const auto us_of = [&](const MatchedRow& row) { return SteadyTotalUs(row.*side); };
  double total_us = 0;
  for (const MatchedRow& row : rows) total_us += us_of(row);
  if (total_us == 0) return {};
  const double main_count = ((*std::ranges::max_element(rows, {}, us_of)).*side).count;
  LaunchLoop loop = {.turns = main_count};
  double loop_us = 0;
  for (const MatchedRow& row : rows) {
    const double count = (row.*side).count;
    if (us_of(row) < kLeastTimeShare * total_us || count < kLeastCountShare * main_count) continue;
    loop.rows.push_back(&row);
    loop.turns = std::min(loop.turns, count);
    loop_us += us_of(row);
  }
  return loop_us >= kAgreeingShare * total_us ? loop : LaunchLoop();
}

// A's turns over B's, if each side loops over a kernel that the other lacks, as when rivals are
// timed, and the kernels that both loops have agree.
double RivalLoopRatio(const std::vector<MatchedRow>& rows) {
  const LaunchLoop a = LoopOf(rows, &MatchedRow::a);
  const LaunchLoop b = LoopOf(rows, &MatchedRow::b);
  for (const LaunchLoop* loop : {&a, &b}) {
    if (std::ranges::all_of(loop->rows, &MatchedRow::on_both_sides)) return 1;
  }
  const double ratio = a.turns / b.turns;
  const auto disagrees = [&](const MatchedRow* row) {
    return row->on_both_sides() && (row->a.count == row->b.count ||
                                    std::abs(row->a.count / row->b.count / ratio - 1) > kAgreement);
  };
  const bool agree =
      std::ranges::none_of(a.rows, disagrees) && std::ranges::none_of(b.rows, disagrees);
  return agree ? ratio : 1;
}

}  // namespace

RunLengths CompareRunLengths(const ProfilePair& sides, const std::vector<MatchedRow>& rows,
                             std::vector<std::string>& notes) {
  if (sides.rows_stand_alone()) return {};
  if (sides.steps_differ()) {
    notes.push_back(fmt::format("A has {:g} steps and B has {:g}, so they are compared per step",
                                sides.a.steps, sides.b.steps));
    return {.b_scale = sides.a.steps / sides.b.steps};
  }
  // A lone step may hold a whole loop of timed launches.
  if (sides.steps_known() && sides.a.steps > 1) return {};
  if (const double ratio = sides.steps_known() ? 1 : CommonCountRatio(rows); ratio != 1) {
    notes.push_back(fmt::format(
        "the runs seem to differ in length: B has {:.3g} times A's launches of nearly every "
        "kernel, and there are no steps to go by, so kernels are compared per launch",
        1 / ratio));
    return {.b_scale = ratio, .guessed = true};
  }
  const double ratio = RivalLoopRatio(rows);
  if (ratio == 1) return {};
  notes.push_back(fmt::format(
      "the runs seem to differ in length: B's loop has {:.3g} times the turns of A's, so they are "
      "compared per launch; if both did the same work, record several steps of it",
      1 / ratio));
  return {.b_scale = ratio, .guessed = true};
}

}  // namespace tilebench
