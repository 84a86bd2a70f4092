#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <string>
#include <vector>

#include "tilebench/runner/run_suite.h"

namespace tilebench {

// "base_m=128 block_dim=24"
std::string FormatTuning(const Tuning& tuning);

// The case with some knobs set. Times are modelled.
struct Trial {
  Tuning given;  // all that the case then sets; the kernel chooses the rest
  Tuning taken;  // every knob's value
  double warm_us = 0;
  double cold_us = 0;
};

struct DroppedTrial {
  enum class Cause : uint8_t {
    kRefused,      // by the kernel's tiling or its compiler: it does not fit, say
    kFindings,     // a hazard, a crash or a timeout
    kOtherOutput,  // it writes other parts of the outputs
    kWrongValues,
  };
  Tuning given;
  Cause cause = Cause::kRefused;
  std::string reason;
};
// "refused", "findings", "other_output", "wrong_values"
const char* Name(DroppedTrial::Cause cause);

// Times one case under many tunings: timing-only, in workers, and each distinct plan once.
class Trials {
 public:
  // Times the case as it is.
  Trials(const PreparedCase& start, SuiteOptions options);

  // If it failed, nothing else may be called.
  [[nodiscard]] const CaseResult& start_result() const { return start_result_; }
  // The case as it is.
  [[nodiscard]] const Trial& start() const { return sound_.front(); }
  // In the order tried, beginning with start(). They never move.
  [[nodiscard]] const std::deque<Trial>& sound() const { return sound_; }
  [[nodiscard]] const std::vector<DroppedTrial>& dropped() const { return dropped_; }
  // How many have run, apart from the first. A tuning that is refused never runs.
  [[nodiscard]] int64_t runs() const { return runs_; }

  // The kernel's knobs that have candidates. Those of block_dim follow from the core count.
  [[nodiscard]] std::vector<Knob> Knobs() const;

  // Runs these in parallel, but for any already tried, until runs() reaches `budget`.
  void Try(const std::vector<Tuning>& tunings, int64_t budget = INT64_MAX);

  // The case with every knob set as the trial took it, so that no later default can change it.
  [[nodiscard]] PreparedCase Pinned(const Trial& trial) const;

 private:
  void Record(const Tuning& given, const CaseResult& result);

  Case untuned_;
  std::vector<Knob> knobs_;
  SuiteOptions options_;
  CaseResult start_result_;
  std::deque<Trial> sound_;
  std::vector<DroppedTrial> dropped_;
  std::set<Tuning> asked_;
  std::set<std::string> plans_;  // a key for each that has run
  int64_t runs_ = 0;
};

// `centre`, with each of the knob's other candidates in turn.
std::vector<Tuning> Variations(const Trial& centre, const Knob& knob);

}  // namespace tilebench
