#include "tilebench/commands/triage/kernel_fault.h"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>

#include "tilebench/base/text.h"
#include "tilebench/chip/shadow/explain.h"
#include "tilebench/runner/source_lines.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

using Shadow = shadow::Explanation::Shadow;

constexpr int64_t kWrongFollowed = 48;
constexpr int64_t kRightFollowed = 24;

Cause CauseOf(shadow::Fault::Kind kind) {
  using enum Cause;
  constexpr Cause kCauses[] = {kOverflow,       kCancellation, kLowPrecisionSum, kNarrowing,
                               kRoundingMode,   kUnwritten,    kStale,           kMissingTerms,
                               kRepeatedTerms,  kLayout,       kScale,           kBias,
                               kWrongOperation, kUnknown};
  static_assert(std::size(kCauses) == static_cast<int>(shadow::Fault::Kind::kUnknown) + 1);
  return kCauses[static_cast<int>(kind)];
}

bool IsNumerical(Cause cause) {
  using enum Cause;
  return cause == kOverflow || cause == kCancellation || cause == kLowPrecisionSum ||
         cause == kNarrowing || cause == kRoundedInputs || cause == kRoundingMode;
}

shadow::TensorInfo InfoOf(const DeviceTensor& tensor) {
  return {tensor.name, tensor.dtype, DeviceShape(tensor.shape, tensor.layout)};
}

shadow::Explanation Explain(const shadow::Tape& tape, const Plan& plan, const OutputReport& output,
                            const Tensor& actual, const Expected& expected) {
  const DeviceTensor& placed = DeviceTensorOf(plan.info, output.name);
  shadow::Question question = {.output = InfoOf(placed)};
  for (const DeviceTensor& tensor : plan.info.tensors) {
    const bool is_input = std::ranges::count(plan.param.inputs, tensor.name, &TensorSpec::name) > 0;
    if (is_input) question.inputs.push_back(InfoOf(tensor));
  }
  const auto elements = [&](uint8_t is_wrong, int64_t count) {
    std::vector<shadow::Element> sampled;
    for (const int64_t index : precision::SampleFlagged(output.diagnosis.wrong, is_wrong, count)) {
      const bool is_plain = IsPlain(placed.layout.format);
      sampled.push_back({index, is_plain ? index : DeviceIndex(index, placed.shape, placed.layout),
                         output.name + FormatShape(Unravel(index, output.shape)), actual.At(index),
                         expected.values.At(index)});
    }
    return sampled;
  };
  question.wrong = elements(1, kWrongFollowed);
  question.right = elements(0, kRightFollowed);
  question.admits = [&](const shadow::Element& element, double value) {
    return output.diagnosis.admits(element.index, value);
  };
  return shadow::Explain(tape, question);
}

// Empty if the file is not at hand, as for a built-in kernel.
std::string TextOf(const Site& site, const CaseResult& result) {
  constexpr size_t kLongest = 120;
  const std::vector<std::string> lines = ReadSourceText(site.file, result);
  if (site.line == 0 || site.line > lines.size()) return "";
  return Excerpt(boost::trim_left_copy(lines[site.line - 1]), kLongest);
}

bool IsRuledOut(Cause cause, const shadow::Explanation& explanation) {
  if (cause == Cause::kUnwritten) return explanation.all_written;
  if (cause == Cause::kUnknown || explanation.shadow == Shadow::kUnknown) return false;
  return IsNumerical(cause) != (explanation.shadow == Shadow::kRight);
}

// An operator's own hypotheses speak of its batches and taps, which says more than indices do. And
// a cause that reproduces the values is worth more than a line that is only likely.
bool ValuesKnowBetter(const NamedCause& guess, const shadow::Fault& fault, bool has_formula) {
  constexpr double kNearlyAll = 0.9;
  const Cause traced = CauseOf(fault.kind);
  if (guess.cause == Cause::kUnknown || guess.share < kNearlyAll) return false;
  if (traced == Cause::kUnknown) return true;
  if (traced == Cause::kStale || traced == Cause::kOverflow || traced == Cause::kUnwritten) {
    return false;
  }
  return has_formula && IsNumerical(guess.cause) == IsNumerical(traced);
}

void Reconcile(const shadow::Explanation& explanation, bool has_formula, Diagnosis& diagnosis) {
  const auto is_ruled_out = [&](const NamedCause& cause) {
    return IsRuledOut(cause.cause, explanation);
  };
  std::erase_if(diagnosis.others, is_ruled_out);
  NamedCause& main = diagnosis.main;
  if (is_ruled_out(main) || (main.cause == Cause::kUnknown && explanation.followed > 0)) {
    main = {Cause::kUnknown, "no hypothesis reproduces most of the wrong elements"};
    if (explanation.shadow == Shadow::kWrong) {
      main.mistake =
          "it is wrong in float64 too, so the fault is in its logic; no repair that was tried "
          "mends it";
    } else if (explanation.shadow == Shadow::kRight) {
      main.mistake =
          "it is right in float64, so the fault is numerical; no one line makes much of the error";
    }
  }
  // Such advice fits any kernel, and so none.
  if (main.cause == Cause::kUnknown) main.advice.clear();

  const std::optional<shadow::Fault>& fault = explanation.fault;
  if (!fault || ValuesKnowBetter(main, *fault, has_formula)) return;
  main = {CauseOf(fault->kind), fault->mistake, fault->advice, fault->share};
  diagnosis.sampled = explanation.followed;
  // They were guesses at what is now known.
  diagnosis.others.clear();
}

}  // namespace

std::vector<Trace> TraceWrongOutputs(const PreparedCase& prepared, const CaseResult& result,
                                     const std::vector<Tensor>& inputs,
                                     const std::vector<Tensor>& actual,
                                     const std::vector<Expected>& expected, TriageReport& report) {
  const Plan& plan = prepared.plan();
  shadow::Tape tape;
  ExecuteOptions options = prepared.ExecutionOptions();
  options.recorder = &tape;
  Execution execution = Execute(plan, inputs, options);

  for (OutputReport& output : report.outputs) {
    if (output.diagnosis.sound() || !execution.completed()) continue;
    const size_t index = std::ranges::find(plan.param.outputs, output.name, &TensorSpec::name) -
                         plan.param.outputs.begin();
    shadow::Explanation explanation = Explain(tape, plan, output, actual[index], expected[index]);
    Reconcile(explanation, expected[index].formula.defined(), output.diagnosis);
    output.DescribeCauses();
    if (const std::optional<shadow::Fault>& fault = explanation.fault; fault && fault->site) {
      const Site& site = *fault->site;
      output.site = {site.call, site.file, site.line, TextOf(site, result), fault->confirmed};
    }
    if (explanation.shadow != Shadow::kUnknown) {
      output.right_in_float64 = explanation.shadow == Shadow::kRight;
    }
    output.trail = std::move(explanation.trail);
    if (!explanation.limit.empty()) report.notices.push_back(explanation.limit);
  }
  return std::move(execution.traces);
}

}  // namespace tilebench
