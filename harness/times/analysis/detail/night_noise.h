#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "tilebench/times/analysis/detail/matching.h"
#include "tilebench/times/analysis/statistics.h"

namespace tilebench {

// How rows move from night to night while nothing changes. docs/methods.md gives the method.
// Times are natural logarithms of microseconds, and rows go by their index.
class NightNoise {
 public:
  // `time` picks which of a row's two times is followed. The rows' last night is tonight.
  NightNoise(std::span<const EarlierNight> nights, const std::vector<MatchedRow>& rows,
             double NightTime::*time);

  // Whether the row ran on enough nights. The rest take a row for which this holds.
  [[nodiscard]] bool Knows(size_t row) const { return rows_[row].known; }
  [[nodiscard]] double Level(size_t row) const;
  // Tonight's time. Its variance is that of its distance from the level: without, or with, what
  // moves all rows together.
  [[nodiscard]] UncertainValue TonightAlone(size_t row) const;
  [[nodiscard]] UncertainValue Tonight(size_t row) const;

  // The fewest nights, up to tonight, on all of which the row stood further from the other rows
  // than noise explains; or 0. `direction` is 1 for slower and -1 for faster.
  [[nodiscard]] int NightsApart(size_t row, int direction, double alarm_rate) const;

  // Rows, each with its launches.
  using Terms = std::span<const std::pair<size_t, double>>;
  // How far their sum may be from its level. The value is 0.
  [[nodiscard]] UncertainValue ScatterOfSum(Terms terms) const;
  // Whether their sum has been slower than noise explains for several nights, up to tonight.
  [[nodiscard]] bool StaysSlower(Terms terms, double alarm_rate) const;

 private:
  using Series = std::vector<double>;  // by night, and NaN where the row did not run

  struct Row {
    Series times;
    Series alone;  // less each night's shift
    bool known = false;
    double least_variance = 0;  // that the chip's timer allows
    double peers_variance = 0;  // typical of rows with as many launches, and as long
    double own_weight = 0.6;    // of its own variance, against its peers'
    StudentFit tails;           // of a night's distance from its level, in deviations
  };

  // Of the nights that show noise and are not `left_out`, about their own baselines' means.
  template <typename LeftOut>
  [[nodiscard]] UncertainValue Scatter(const Series& series, LeftOut left_out) const;
  [[nodiscard]] UncertainValue Scatter(const Series& series) const;
  template <typename Wanted>
  [[nodiscard]] std::vector<double> TimesOn(const Series& series, Wanted wanted) const;
  // The row's level and noise, as the nights before the last `recent` ones show them.
  [[nodiscard]] std::optional<UncertainValue> Expected(const Row& row, int recent) const;

  [[nodiscard]] bool ApartFor(int run, const Row& row, int direction, double alarm_rate) const;
  [[nodiscard]] Series SumOf(Terms terms) const;

  void RemoveShifts();
  void FindPeers(const std::vector<MatchedRow>& rows);
  void FitTails(std::span<const size_t> alike);

  std::span<const EarlierNight> nights_;
  bool of_means_;
  std::vector<Row> rows_;
  std::vector<size_t> known_rows_;
  UncertainValue shift_;  // of all rows together, on a night
};

}  // namespace tilebench
