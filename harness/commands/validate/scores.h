#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/commands/validate/rows.h"
#include "tilebench/runner/result.h"

namespace tilebench {

struct ScoredRow {
  MeasuredRow row;
  std::vector<double> modelled_us;  // beside row.measured. Empty if the case failed
  std::string failure = {};
  TimeSignature signature = {};

  // Modelled over measured, less one.
  [[nodiscard]] double Error(size_t index) const {
    return modelled_us[index] / row.measured[index].us - 1;
  }
};

// Pipe times are those of the cube cores where these use the pipe, and are summed over launches.
ScoredRow Score(MeasuredRow row, const CaseResult& result, int architecture = 0);

// Of the errors' absolute values.
struct ErrorSummary {
  int rows = 0;
  double mean = 0;
  double worst = 0;
  std::string worst_row;
};

// For one pipe, or without one for the task, over the rows of a set that measure it.
ErrorSummary SummarizeErrors(std::span<const ScoredRow> rows, RowSet set,
                             std::optional<Pipe> pipe = std::nullopt);

// The same over kernels, each with the mean error of its task times. `rows` counts kernels.
ErrorSummary SummarizeByKernel(std::span<const ScoredRow> rows, RowSet set);

// What LikelyErrorOf goes by: every kernel with a task time, but the library's.
std::vector<MeasuredKernel> RecordOf(std::span<const ScoredRow> rows);

// Two rungs of a ladder count as a pair if the chip's times differ by more than this.
constexpr double kRankingMargin = 0.05;

struct Ranking {
  struct Pair {
    std::string faster;  // on the chip
    std::string slower;
  };
  int pairs = 0;
  std::vector<Pair> misranked;  // a tie in the model counts as wrong
};

// Library rows are left out, as their ladders are no variants of one job.
Ranking RankRungs(std::span<const ScoredRow> rows);

// The figures that a change to the model must not make worse.
struct ErrorLimits {
  double validation_mean = 0;
  double validation_worst = 0;
  int64_t misranked_pairs = 0;
  double held_out_mean = 0;  // by kernel
  double held_out_worst = 0;
};

// Those of the shipped rows. Throws InputError.
ErrorLimits RecordedErrorLimits();

// A sentence for each limit that is exceeded.
std::vector<std::string> Breaches(std::span<const ScoredRow> rows, const ErrorLimits& limits);

// What `validate --json` prints. `problems` are the reasons, if any, for which it fails.
Json ValidationDocument(std::span<const ScoredRow> rows, const std::vector<std::string>& problems);

}  // namespace tilebench
