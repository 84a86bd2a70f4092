#pragma once

#include <cstdint>
#include <functional>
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

}  // namespace tilebench::diagnosis
