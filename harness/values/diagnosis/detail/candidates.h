#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilebench/values/diagnosis/diagnosis.h"
#include "tilebench/values/precision/allowance.h"
#include "tilebench/values/precision/terms.h"

namespace tilebench::diagnosis {

using precision::Allowance;
using precision::Terms;

// One sampled element of the output.
struct Probe {
  int64_t index = 0;
  double actual = 0;
  double truth = 0;
  double margin = 0;
  double resolution = 0;  // the least error that could be told from none
  Terms terms;            // empty if there is no formula

  [[nodiscard]] double error() const { return actual - truth; }
};

using Probes = std::vector<const Probe*>;

using ProbeMeasure = std::function<double(const Probe&)>;

// Those whose error is finite.
Probes FiniteProbes(Probes probes);
// Whether the probe holds its true value times `factor` plus `offset`, applied before the output
// was rounded to `dtype` or after.
bool IsAffine(const Probe& probe, DType dtype, double factor, double offset);
// With enough digits to show how far it is from 1.
std::string FormatFactor(double factor);
// Of the measures that are finite; 0 if none is.
double RootMeanSquare(const Probes& probes, const ProbeMeasure& measure);
// There is at least one probe, and no measure is NaN.
double MedianOver(const Probes& probes, const ProbeMeasure& measure);

// The sample of an output on which hypotheses are tested.
class OutputSample {
 public:
  // `wrong` flags the elements that `allowance` does not admit. Both references must outlive it.
  OutputSample(const CheckedOutput& output, const Allowance& allowance,
               std::span<const uint8_t> wrong, int64_t wrong_count);
  OutputSample(const OutputSample&) = delete;
  OutputSample& operator=(const OutputSample&) = delete;

  [[nodiscard]] const CheckedOutput& output() const { return output_; }
  [[nodiscard]] const Expected& expected() const { return output_.expected; }
  [[nodiscard]] const Formula& formula() const { return output_.expected.formula; }
  [[nodiscard]] const Allowance& allowance() const { return allowance_; }
  [[nodiscard]] DType dtype() const { return output_.actual.dtype(); }
  // How many leading elements are judged. The others have no expected value, and no allowance.
  [[nodiscard]] int64_t size() const { return output_.valid_size(); }

  // Each in a scrambled order, so that its first few are a sample too.
  [[nodiscard]] const Probes& wrong() const { return wrong_; }
  [[nodiscard]] const Probes& right() const { return right_; }
  [[nodiscard]] double wrong_share() const { return wrong_share_; }
  [[nodiscard]] int64_t first_wrong() const { return first_wrong_; }
  // The root mean square of the finite expected values.
  [[nodiscard]] double typical_value() const { return typical_value_; }

  // Whether a sound kernel could give the probe's value if its true value were `value`, a sum whose
  // terms' magnitudes add up to `magnitude`.
  [[nodiscard]] bool Gives(const Probe& probe, double value, double magnitude = 0) const;

  [[nodiscard]] std::string OperandName(int operand) const;

 private:
  const CheckedOutput& output_;
  const Allowance& allowance_;
  std::vector<Probe> probes_;
  Probes wrong_;
  Probes right_;
  double wrong_share_;
  int64_t first_wrong_;
  double typical_value_ = 0;
};

enum class Fit : uint8_t {
  kMiss,
  kMatch,
  kOpen,  // the hypothesis leaves this element unwritten, so it could hold anything
};

constexpr Fit MatchIf(bool matches) { return matches ? Fit::kMatch : Fit::kMiss; }

// A hypothesis that is ready to be tested, on right elements as well as wrong ones.
struct Candidate {
  Cause cause;
  std::string mistake;
  std::string advice;
  std::function<Fit(const Probe&)> test;
  // The bits of evidence that were used up in choosing it: log2 of how many there were to choose.
  double freedom = 0;
  // Its test is wider than a sound kernel's rounding, so small errors match it whatever they are.
  bool loose = false;
  // A zero usually proves nothing, since so many faults leave one; for this, it is the point.
  bool predicts_zeros = false;
  // It is fitted so freely that it counts only if the right elements obey it too.
  bool must_hold_everywhere = false;
  // Simpler ones are special cases of it, so it is named only if it explains more than they do.
  bool general = false;
};

using Candidates = std::vector<Candidate>;

// Longer sums are so costly to recompute that the less likely tilings are not tried on them.
constexpr int64_t kMostTermsToTryAllTiles = int64_t{1} << 17;

// Each family proposes its candidates for the wrong probes that are still `open`, which are never
// none. The candidates refer to the sample.
Candidates NanFromOverflow(const OutputSample& sample, const Probes& open);
Candidates Unwritten(const OutputSample& sample, const Probes& open);
Candidates OutOfRange(const OutputSample& sample, const Probes& open);
Candidates RoundingModes(const OutputSample& sample, const Probes& open);
Candidates RoundedOperands(const OutputSample& sample, const Probes& open);
Candidates NarrowSums(const OutputSample& sample, const Probes& open);
Candidates MisplacedOutput(const OutputSample& sample, const Probes& open);
Candidates OperatorMistakes(const OutputSample& sample, const Probes& open);
Candidates MiscountedTerms(const OutputSample& sample, const Probes& open);
Candidates Constants(const OutputSample& sample, const Probes& open);
Candidates MisreadOperands(const OutputSample& sample, const Probes& open);
Candidates MistakenType(const OutputSample& sample, const Probes& open);
Candidates RowsAndColumns(const OutputSample& sample, const Probes& open);
// For errors inside the derived bound, which on data of one sign can hide whole terms.
Candidates MiscountedTermsOfOneSign(const OutputSample& sample, const Probes& open);
// Goes by the size of the errors, and reproduces none of them. For when all else has failed.
Candidates NarrowSumsInAnyOrder(const OutputSample& sample, const Probes& open);

// A candidate that reproduces too many wrong elements, too closely, for that to be chance.
struct Match {
  Candidate candidate;
  Probes explained;
  double consistency = 1;  // the share of the right probes that agree with it
};

// Tests the candidate on the `open` probes. Gives up after a few, unless some match.
std::optional<Match> TestCandidate(const OutputSample& sample, Candidate candidate,
                                   const Probes& open);

}  // namespace tilebench::diagnosis
