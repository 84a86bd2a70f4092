#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/commands/explain/trials.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

struct TuneOptions {
  int64_t budget = 0;  // timing-only runs per case; 0 allows fewer, the longer the case is
  std::vector<std::string> knobs = {};   // if not empty, only these vary
  CacheState cache = CacheState::kWarm;  // whose time is minimised

  [[nodiscard]] bool Varies(const std::string& knob) const {
    return knobs.empty() || std::ranges::count(knobs, knob) > 0;
  }
  [[nodiscard]] double TimeOf(const Trial& trial) const {
    return cache == CacheState::kCold ? trial.cold_us : trial.warm_us;
  }
};

struct TunedCase {
  Case spec;          // reproduces `best`; the case as given, if that failed
  CaseResult result;  // of running `spec` in full, or the failure that prevented a search
  // The rest means nothing if result.failed().
  Trial start = {};
  Trial best = {};
  double gain = 0;  // the part of the start's time that `best` saves
  int64_t runs = 0;
  bool exhaustive = false;         // whether every combination of candidates was tried
  std::vector<Trial> ranked = {};  // all that were not dropped, the fastest first
  std::vector<DroppedTrial> dropped = {};
};

// Throws InputError if the case lacks one of options.knobs, or is too large to verify.
void CheckTunable(const PreparedCase& prepared, const TuneOptions& options);

// Searches the kernel's knobs, then runs the fastest tunings in full until one is right. Where the
// case has no reference, right means the same bits as the start's. The result is no slower than the
// case as it is, nor than the kernel's own choice, and does not depend on the thread count.
TunedCase Tune(const PreparedCase& prepared, const SuiteOptions& suite_options = {},
               const TuneOptions& options = {});

// Writes what `tune --json` prints.
void ListFields(JsonFields& f, const std::vector<TunedCase>& cases,
                const TuneOptions& options = {});

}  // namespace tilebench
