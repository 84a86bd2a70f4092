#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/source_lines.h"
#include "tilebench/times/analysis/wave_model.h"

namespace tilebench {

// The case at one block_dim. Times are modelled and warm.
struct SweptPoint {
  int64_t block_dim = 0;
  int64_t programs = 0;  // that the longest launch really had
  double us = 0;
  // Summed over that launch's cores.
  double compute_us = 0;     // busy time of the scalar, vector and cube pipes
  double work_pipes_us = 0;  // of every pipe but the scalar one
  double outside_us = 0;     // not summed: the part of `us` outside that launch's programs
  bool fitted = false;
  std::optional<double> model_us = {};  // what the fit predicts

  [[nodiscard]] WavePoint wave() const { return {programs, 1.0 / programs, us}; }
};

struct DroppedPoint {
  int64_t block_dim = 0;
  std::string reason;
};

struct FixedCostFit {
  WaveModel model;
  double error = 0;  // the worst relative one, over the fitted points
  // The compute pipes' busy time that does not grow with the number of programs. It shows more work
  // per element even where copies hide it.
  double compute_us = 0;
  double repeated_us = 0;     // and that which each program adds
  double per_element_ns = 0;  // the model's work, over the outputs' elements
  double fixed_share = 0;  // of the usual time, the part that goes to starting cores and programs
};

struct FixedCostCase {
  std::string name;
  std::string kernel;
  std::string device;
  std::string device_fingerprint;
  std::string timing_model = kFirstTimingModel;
  bool calibrated = false;
  CaseStatus status = CaseStatus::kError;  // at its usual block_dim
  std::string message;                     // why it failed, or has no fit or a poor one
  int64_t elements = 0;                    // of its outputs
  int64_t block_dim = 0;                   // the usual one
  // From the trace at that block_dim, as in CoreTimes.
  double startup_us = 0;
  double drain_us = 0;
  std::vector<SourceLine> lines;   // none for a built-in kernel, whose source is not at hand
  std::vector<SweptPoint> points;  // by rising block_dim; none if the case failed
  std::vector<DroppedPoint> dropped;
  std::optional<FixedCostFit> fit;
  bool best_does_less_work = false;  // than the usual block_dim

  [[nodiscard]] bool failed() const {
    return status == CaseStatus::kFail || status == CaseStatus::kError;
  }
  [[nodiscard]] std::set<int64_t> FittedPrograms() const;
  // These take a case with points.
  [[nodiscard]] const SweptPoint& Usual() const;
  // The fastest. The usual one wins a near tie.
  [[nodiscard]] const SweptPoint& Best() const;
  // The part of the usual time that the best block_dim saves.
  [[nodiscard]] double SweptGain() const;
  [[nodiscard]] std::optional<double> PredictedGain() const;
  // If fewer programs are faster: 'A' where they only overlap better, and 'B' where they do less
  // work too. Otherwise 0.
  [[nodiscard]] char GainType() const;
};

struct FixedCostOptions {
  // Whether each case is first run in full and verified at its usual block_dim.
  bool verify = true;
  // Sweeps only the few block_dims that the fit needs, and so may miss the best one.
  bool quick = false;
  std::vector<int64_t> block_dims = {};  // to sweep instead of the default ones
  // By case name, program counts to sweep as well, and to fit alone. The model is not exact, so two
  // fits compare only if they are to the same counts.
  std::map<std::string, std::set<int64_t>> fit_to = {};
};

// Times each case at many block_dims, timing-only and in workers, and fits the wave model. A point
// that fails, or writes other output bytes than the usual one, is dropped.
std::vector<FixedCostCase> SweepFixedCost(const std::vector<PreparedCase>& cases,
                                          const SuiteOptions& suite_options = {},
                                          const FixedCostOptions& options = {});

}  // namespace tilebench
