#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tilebench/chip/timing/roofline.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/commands/explain/advice.h"
#include "tilebench/runner/guesses.h"
#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/source_lines.h"

namespace tilebench {

// What a launch asks of the chip, beside what the chip has.

struct BufferUse {
  Space space = Space::kUb;
  int64_t bytes = 0;  // in the program that takes most
  int64_t capacity = 0;

  [[nodiscard]] int64_t headroom() const { return capacity - bytes; }
};

// Of each local buffer that the launch uses.
std::vector<BufferUse> BufferUses(const Trace& trace, const Device& device);

// Bytes that instructions copied from one memory to another.
struct Move {
  const char* from = "";
  const char* to = "";
  int64_t bytes = 0;
};
std::vector<Move> MovesOf(const Traffic& traffic, const Device& device);

// When the cores of one kind finish.
struct Balance {
  double first_us = 0;
  double mean_us = 0;
  double last_us = 0;
};
Balance BalanceOf(const CoreTimes& times);

struct LaunchBudget {
  std::vector<BufferUse> buffers;
  Roofline roofline;  // warm
};

struct CaseExplanation {
  CaseResult result;  // of a timing-only run
  Device device;
  std::vector<std::pair<std::string, int64_t>> tiling;  // KernelInfo::tiling
  // These are empty if the result failed.
  std::vector<LaunchBudget> budgets = {};  // parallel to result.launches
  std::vector<SourceLine> lines = {};      // if asked for
  std::optional<Guesses> guesses = {};
  std::vector<Advice> advice = {};  // the largest gain first
};

struct ExplainOptions {
  // Whether each knob is also tried at its other candidates, one at a time, and the device's
  // guessed constants are weighed.
  bool try_knobs = true;
  bool by_line = false;
};

// Times the case in a worker and, if it is sound there, once more in this process for its traces.
CaseExplanation Explain(const PreparedCase& prepared, const SuiteOptions& suite_options = {},
                        const ExplainOptions& options = {});

// Writes what `explain --json` prints.
void ListFields(JsonFields& f, const std::vector<CaseExplanation>& explanations);
// The keys with which each case starts there, and in what `tune --json` prints.
void ListCaseHeading(JsonFields& f, const CaseResult& result);

}  // namespace tilebench
