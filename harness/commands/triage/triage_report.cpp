#include "tilebench/commands/triage/triage_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/values/precision/metrics.h"

namespace tilebench {

OutputReport Examine(std::string name, const CheckedOutput& subject, const Criteria& criteria) {
  const Tensor& actual = subject.actual;
  OutputReport report = {.name = std::move(name),
                         .dtype = actual.dtype(),
                         .shape = actual.shape(),
                         .verdict = Judge(actual, subject.expected, criteria),
                         .diagnosis = Diagnose(subject)};
  Diagnosis& diagnosis = report.diagnosis;
  // A tolerance that the user chose may allow some bad elements.
  if (criteria.tolerance && !subject.looks_inside_tolerance && report.verdict.passed &&
      !diagnosis.sound()) {
    diagnosis.others.insert(diagnosis.others.begin(), diagnosis.main);
    std::erase_if(diagnosis.others,
                  [](const NamedCause& other) { return other.cause == Cause::kUnknown; });
    diagnosis.main = {.mistake = "it has no more bad elements than its tolerance allows",
                      .share = 1};
  }
  report.message = Describe(diagnosis.main);
  for (const NamedCause& other : diagnosis.others) report.other_messages.push_back(Describe(other));
  report.metrics =
      Measure(actual, subject.expected.values, report.verdict.elements, subject.expected.rounding);
  report.slices = LocateErrors(diagnosis.wrong, report.shape, subject.axes);
  report.map = MapErrors(diagnosis.wrong, report.shape);
  return report;
}

std::string Describe(const NamedCause& explanation) {
  if (explanation.cause == Cause::kNone || explanation.cause == Cause::kUnknown) {
    return explanation.mistake;
  }
  // An output that is not written at all is the exception, so this would be noise there.
  const bool local = !explanation.everywhere && explanation.cause != Cause::kUnwritten;
  return fmt::format("{}{}; that explains {} of the wrong elements",
                     local ? "in part of the output, " : "", explanation.mistake,
                     Percent(explanation.share));
}

std::string TriageReport::Message() const {
  if (!stored_message.empty()) return stored_message;
  if (outputs.empty()) {
    const auto error = std::ranges::find(findings, Severity::kError, &Finding::severity);
    return "the kernel did not finish, so there is no output to examine" +
           (error == findings.end() ? "" : ": " + error->message);
  }
  const OutputReport& first = outputs[0];
  const std::string& why = first.message;
  if (!first.diagnosis.sound()) return fmt::format("{} is wrong: {}", first.name, why);
  std::string message = fmt::format("{} is sound: {}", first.name, why);
  if (!first.verdict.passed) {
    message += fmt::format(", though the {} standard fails it", first.verdict.standard);
  }
  if (!first.verdict.caveat.empty()) {
    message += "; but this data proves little, as " + first.verdict.caveat;
  }
  return message;
}

}  // namespace tilebench
