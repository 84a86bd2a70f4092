#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/chip/shadow/explanation.h"
#include "tilebench/chip/trace/finding.h"
#include "tilebench/commands/triage/output_writers.h"
#include "tilebench/runner/result.h"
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

// The source line to blame.
struct BlamedSite {
  std::string instruction;
  std::string file;
  int64_t line = 0;
  std::string text;        // empty if the file is not at hand
  bool confirmed = false;  // as in shadow::Fault
};

struct OutputReport {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;
  Verdict verdict;
  Metrics metrics;
  Diagnosis diagnosis;
  // Describe() of the main cause and of each other one. A stored report has only these, and no
  // NamedCause::mistake.
  std::string message;
  std::vector<std::string> other_messages;
  std::vector<ErrorSlices> slices;
  ErrorMap map;
  std::optional<OutputWriters> writers;     // if it is wrong, and the kernel was emulated
  std::optional<OrderSpread> order_spread;  // if the kernel adds atomically
  // What following the wrong elements through an emulated kernel showed, if anything.
  std::optional<BlamedSite> site;
  std::optional<bool> right_in_float64;
  std::optional<shadow::Trail> trail;

  // Sets the messages from the diagnosis.
  void DescribeCauses();
};

// Fills all that needs no kernel. An emulated output that `run` passes is never called wrong:
// whatever is found in it is listed among the other causes.
OutputReport Examine(std::string name, const CheckedOutput& checked, const Criteria& criteria,
                     bool emulated = false);

// Where two dumps of a whole model part ways. Errors are relative to a tensor's size.
struct Divergence {
  std::string call;    // the first whose output diverges; empty if none does
  std::string folder;  // of its step and rank, in the actual dump
  std::string site;    // the line of Python that made it, if that is known
  std::string tensor;  // "output.0"
  std::string problem;
  std::vector<std::string> wrong_inputs;  // those that differ already
  double input_error = 0;                 // the largest among the others
  // Before it in that folder; or in all folders, if no call diverges.
  int64_t calls_agreeing = 0;
  int64_t by_statistics = 0;  // how many of their outputs had no elements to compare
  double largest_error = 0;
  std::string largest_error_call;
};

struct TriageReport {
  std::string case_name;  // empty if there was no case
  bool emulated = false;  // whether the outputs are the emulator's, and not a user's files
  // Those that are wrong come first. There are none if the emulated kernel did not finish.
  std::vector<OutputReport> outputs;
  std::vector<Finding> findings;
  std::vector<std::string> notices;
  std::optional<Divergence> divergence;  // for dumps of a model, whose one output is that call's
  std::string stored_message;            // Message(), in a report that was read back

  [[nodiscard]] Cause cause() const {
    if (divergence && divergence->call.empty()) return Cause::kNone;
    return outputs.empty() ? Cause::kUnknown : outputs[0].diagnosis.main.cause;
  }
  // For an emulated case, the status that `run` gives it, as far as its outputs have a reference.
  [[nodiscard]] CaseStatus status() const;
  // One sentence on the first output.
  [[nodiscard]] std::string Message() const;
};

// "Exp at softmax.cpp:31"
std::string Describe(const BlamedSite& site);
// "batch 1 is missing; that explains 98% of the wrong elements"
std::string Describe(const NamedCause& named);

// The first output's keys stand at the top, and the others' under `other_outputs`. Reading leaves
// out what only a terminal shows: the worst elements, the slices' ranges and the writers.
void ListFields(JsonFields& f, TriageReport& report);

}  // namespace tilebench
