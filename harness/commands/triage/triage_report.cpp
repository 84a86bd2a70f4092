#include "tilebench/commands/triage/triage_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tilebench/base/text.h"

namespace tilebench {
namespace {

std::string MessageOf(const Divergence& divergence, const std::vector<OutputReport>& outputs) {
  if (divergence.call.empty()) {
    return fmt::format("no call diverges, of the {} that were compared", divergence.calls_agreeing);
  }
  const bool is_named = !outputs.empty() && outputs[0].diagnosis.main.cause != Cause::kUnknown;
  return fmt::format("{} is the first call that diverges{}; {}: {}", Printable(divergence.call),
                     divergence.wrong_inputs.empty() ? "" : ", but its inputs differ already",
                     Printable(divergence.tensor),
                     is_named ? outputs[0].message : divergence.problem);
}

}  // namespace

void OutputReport::DescribeCauses() {
  message = Describe(diagnosis.main);
  other_messages.clear();
  for (const NamedCause& other : diagnosis.others) other_messages.push_back(Describe(other));
}

OutputReport Examine(std::string name, const CheckedOutput& checked, const Criteria& criteria,
                     bool emulated) {
  const Tensor& actual = checked.actual;
  OutputReport report = {.name = std::move(name),
                         .dtype = actual.dtype(),
                         .shape = actual.shape(),
                         .verdict = Judge(actual, checked.expected, criteria)};
  CheckedOutput judged = checked;
  if (report.verdict.zeros_pass) judged.tolerance.reset();  // which would hide any fault
  Diagnosis& diagnosis = report.diagnosis = Diagnose(judged);
  // A tolerance or a standard that the user chose may allow more than rounding explains.
  if ((criteria.tolerance || emulated) && report.verdict.passed && !diagnosis.sound()) {
    diagnosis.others.insert(diagnosis.others.begin(), diagnosis.main);
    std::erase_if(diagnosis.others,
                  [](const NamedCause& other) { return other.cause == Cause::kUnknown; });
    diagnosis.main = {
        .mistake =
            criteria.tolerance
                ? "it has no more bad elements than its tolerance allows"
                : fmt::format(
                      "it meets the {} standard, though rounding does not explain its errors",
                      report.verdict.standard),
        .share = 1};
  }
  report.DescribeCauses();
  report.metrics =
      Measure(actual, checked.expected.values, report.verdict.elements, checked.expected.rounding);
  report.slices = LocateErrors(diagnosis.wrong, report.shape, checked.axes);
  report.map = MapErrors(diagnosis.wrong, report.shape);
  return report;
}

std::string Describe(const BlamedSite& site) {
  return Describe(
      Site{site.instruction.c_str(), site.file.c_str(), static_cast<uint32_t>(site.line)});
}

std::string Describe(const NamedCause& named) {
  if (named.cause == Cause::kNone || named.cause == Cause::kUnknown) {
    return named.mistake;
  }
  // An output that is not written at all is the exception, so this would be noise there.
  const bool local = !named.everywhere && named.cause != Cause::kUnwritten;
  return fmt::format("{}{}; that explains {} of the wrong elements",
                     local ? "in part of the output, " : "", named.mistake, Percent(named.share));
}

CaseStatus TriageReport::status() const {
  const auto any_output = [&](auto holds) { return std::ranges::any_of(outputs, holds); };
  if (cause() != Cause::kNone ||
      std::ranges::count(findings, Severity::kError, &Finding::severity) > 0 ||
      (emulated && any_output([](const OutputReport& output) { return !output.verdict.passed; }))) {
    return CaseStatus::kFail;
  }
  const bool zeros_pass =
      any_output([](const OutputReport& output) { return output.verdict.zeros_pass; });
  return zeros_pass ? CaseStatus::kUnverified : CaseStatus::kPass;
}

std::string TriageReport::Message() const {
  if (!stored_message.empty()) return stored_message;
  if (divergence) return MessageOf(*divergence, outputs);
  if (outputs.empty()) {
    const auto error = std::ranges::find(findings, Severity::kError, &Finding::severity);
    return "the kernel did not finish, so there is no output to examine" +
           (error == findings.end() ? "" : ": " + error->message);
  }
  const OutputReport& first = outputs[0];
  const std::string& why = first.message;
  if (!first.diagnosis.sound()) {
    return fmt::format("{} is wrong: {}{}", first.name,
                       first.site ? Describe(*first.site) + ": " : "", why);
  }
  if (first.verdict.zeros_pass) {
    return fmt::format("{} is unverified: {}", first.name, first.verdict.caveat);
  }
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
