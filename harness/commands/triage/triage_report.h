#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/chip/trace/finding.h"
#include "tilebench/commands/triage/output_writers.h"
#include "tilebench/values/diagnosis/diagnosis.h"
#include "tilebench/values/diagnosis/locate.h"
#include "tilebench/values/precision/metrics.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench {

// How much an output varies when its atomic adds land in other orders, as they do on a chip.
struct OrderSpread {
  int64_t orders = 0;
  int64_t varying = 0;      // elements that are not the same in every order
  double max_absolute = 0;  // the widest range of one element
  double relative = 0;      // that, over the largest element
  int64_t failing = 0;      // orders in which the output fails its standard
};

struct OutputReport {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;
  Verdict verdict;
  Metrics metrics;
  Diagnosis diagnosis;
  // Describe() of the main cause and of each other one. A stored report has only these, and no
  // NamedCause::mistake; and its first output's `message` is the whole report's.
  std::string message;
  std::vector<std::string> other_messages;
  std::vector<ErrorSlices> slices;
  ErrorMap map;
  std::optional<OutputWriters> writers;     // if it is wrong, and the kernel was emulated
  std::optional<OrderSpread> order_spread;  // if the kernel adds atomically
};

// Fills all but `writers` and `order_spread`, which need a kernel.
OutputReport Examine(std::string name, const CheckedOutput& subject, const Criteria& criteria);

struct TriageReport {
  std::string case_name;  // empty if there was no case
  bool emulated = false;  // whether the outputs are the emulator's, and not a user's files
  // Those that are wrong come first. There are none if the emulated kernel did not finish.
  std::vector<OutputReport> outputs;
  std::vector<Finding> findings;
  std::vector<std::string> notices;
  std::string stored_message;  // Message(), in a report that was read back

  [[nodiscard]] Cause cause() const {
    return outputs.empty() ? Cause::kUnknown : outputs[0].diagnosis.main.cause;
  }
  // One sentence on the first output.
  [[nodiscard]] std::string Message() const;
};

// "batch 1 is missing; that explains 98% of the wrong elements"
std::string Describe(const NamedCause& explanation);

// The first output's keys stand at the top, and the others' under `other_outputs`. Reading leaves
// out what only a terminal shows: the worst elements, the slices' ranges and the writers.
void ListFields(JsonFields& f, TriageReport& report);

}  // namespace tilebench
