#include "tilebench/commands/run/run_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tilebench/base/text.h"
#include "tilebench/runner/result.h"
#include "tilebench/runner/run_case.h"

namespace tilebench::cli {
namespace {

constexpr size_t kMostPrintedLinesShown = 200;

// "pass (derived)", "FAIL (missing_sync)"
std::string VerdictOfResult(const CaseResult& result) {
  if (result.status == CaseStatus::kError) return "ERROR";
  const auto error = std::ranges::find(result.findings, Severity::kError, &Finding::severity);
  if (error != result.findings.end()) return fmt::format("FAIL ({})", Name(error->kind));
  const std::string_view status = result.failed() ? "FAIL" : Name(result.status);
  std::set<std::string> standards;
  for (const OutputCheck& check : result.checks) standards.insert(check.verdict.standard);
  if (standards.empty() || result.status == CaseStatus::kUnverified) return std::string(status);
  return fmt::format("{} ({})", status, fmt::join(standards, ", "));
}

std::string ErrorOfResult(const CaseResult& result) {
  if (result.checks.empty()) return "-";
  double error = 0;
  for (const OutputCheck& check : result.checks) {
    // Verdict::error covers only the finite elements.
    if (check.verdict.unwritten > 0) return "unwritten";
    if (check.verdict.not_finite > 0) return "nan/inf";
    error = std::max(error, check.verdict.error);
  }
  return error == 0 ? "0" : fmt::format("{:.1e}", error);
}

// "aic_mac 93%"
std::string BusiestPipeOfResult(const CaseResult& result) {
  const auto [core, pipe, share] = result.BusiestPipe();
  return fmt::format("{} {:.0f}%", PipeLabel(core, pipe), 100 * share);
}

void AddPrintedLines(const std::string& printed, std::vector<Block::Content>& details) {
  std::istringstream stream(printed);
  size_t count = 0;
  for (std::string line; std::getline(stream, line); ++count) {
    std::ranges::replace(line, '\t', ' ');
    if (count < kMostPrintedLinesShown) details.emplace_back(Code{"|", line});
  }
  if (count <= kMostPrintedLinesShown) return;
  details.emplace_back(
      Note{fmt::format("and {} more printed lines in run.json", count - kMostPrintedLinesShown)});
}

std::vector<Block::Content> DetailsOf(const CaseResult& result, int64_t top_findings) {
  std::vector<Block::Content> details;
  const auto note = [&](std::string text) { details.emplace_back(Note{std::move(text)}); };
  std::vector<Finding> findings = result.findings;
  std::ranges::stable_sort(findings, std::greater(), &Finding::severity);
  if (top_findings != kAllRows) findings.resize(std::min(std::ssize(findings), top_findings));
  // Why it failed comes first, and mere warnings after that.
  const auto warnings = std::ranges::find_if(
      findings, [](const Finding& finding) { return finding.severity != Severity::kError; });
  const bool has_error = warnings != findings.begin();
  for (const Finding& error : std::span(findings.begin(), warnings)) {
    note(NoteOfFinding(error).text);
  }
  bool has_wrong_values = false;
  for (const auto& [output, verdict] : result.checks) {
    if (!verdict.passed) note(fmt::format("wrong: {}: {}", output, verdict.message));
    has_wrong_values |= !verdict.passed;
  }
  if (result.failed() && !has_error && !has_wrong_values) {
    std::ranges::move(LinesOfMessage(result.message), std::back_inserter(details));
  }
  for (const Finding& warning : std::span(warnings, findings.end())) {
    note(NoteOfFinding(warning).text + (IsWaived(warning, result) ? " (waived)" : ""));
  }
  if (const size_t more = result.findings.size() - findings.size(); more > 0) {
    note(fmt::format("and {} more findings in run.json", more));
  }
  if (result.status == CaseStatus::kUnverified && result.message != kOnlyTimed &&
      result.message != kNotChecked) {
    note("unverified: " + result.message);
  }
  for (const std::string& notice : result.notices) note("notice: " + notice);
  AddPrintedLines(result.printed, details);

  if (!result.failed() || result.definition == nullptr) return details;
  details.emplace_back(Code{"reproduce:", ReproducerOf(result)});
  if (has_wrong_values) details.emplace_back(Code{"diagnose: ", ReproducerOf(result, "triage")});
  return details;
}

// Equal for two cases that pass with the same findings and notices. Otherwise empty.
std::string GistOfPass(const CaseResult& result) {
  if (result.status != CaseStatus::kPass || !result.printed.empty()) return "";
  std::string gist;
  for (const Finding& finding : result.findings) {
    gist += WithoutCount(NoteOfFinding(finding).text) + (IsWaived(finding, result) ? "*\n" : "\n");
  }
  for (const std::string& notice : result.notices) gist += notice + '\n';
  return gist;
}

Conclusion ConclusionOfRun(const Run& run) {
  const auto count = [&](CaseStatus status) {
    return std::ranges::count(run.cases, status, &CaseResult::status);
  };
  Conclusion conclusion = {Tone::kGood, "The run passed"};
  if (count(CaseStatus::kUnverified) > 0) {
    conclusion = {Tone::kDoubtful, "The run is not fully verified"};
  }
  if (run.failed()) conclusion = {Tone::kBad, "The run failed"};
  std::vector<std::string> counts;
  for (const auto& [status, words] : {std::pair{CaseStatus::kPass, "passed"},
                                      {CaseStatus::kFail, "failed"},
                                      {CaseStatus::kError, "could not run"},
                                      {CaseStatus::kUnverified, "unverified"}}) {
    if (count(status) == 0) continue;
    counts.push_back(fmt::format("{} {}", count(status), words));
    conclusion.tiles.push_back({std::to_string(count(status)), words, ToneOfStatus(status)});
  }
  conclusion.line = counts.empty() ? "no cases" : fmt::to_string(fmt::join(counts, ", "));
  conclusion.facts = FactsOf(run.provenance);
  return conclusion;
}

}  // namespace

Document RunDocument(const Run& run, int64_t top_findings) {
  Document document;
  AddResultTable(run.cases, document);
  AddDetailsOfAll(run.cases, document, top_findings);
  document.Add(Gap{});
  document.Add(ConclusionOfRun(run));
  return document;
}

Exit PublishRun(const Run& run, ResultFolder& folder, Console& console, const Sources& sources) {
  Document document = RunDocument(run);
  try {
    WriteSources(sources, folder.staging());
    WriteRun(run, folder.staging());
    document.Add(Paragraph{"run folder: " + folder.Publish().string()});
  } catch (const std::exception&) {
    console.Print(document);
    throw;
  }
  console.Print(document);
  if (console.json()) console.PrintJson(ToJson(run));
  return FailIf(run.failed());
}

void AddResultTable(std::span<const CaseResult> results, Document& document, std::string title) {
  Table table({"case", "device", "+kernel", "+dtype", "+>launches", "verdict", ">error", ">warm us",
               ">cold us", ">+/-", "busiest pipe", "+"});
  bool any_uncalibrated = false;
  for (const CaseResult& result : results) {
    const auto time = [&](double us) {
      const char mark = result.calibrated ? ' ' : '*';
      return result.timed() ? fmt::format("{:.2f}{}", us, mark) : "- ";
    };
    table.Add(
        {result.name, result.device, result.kernel, result.dtype,
         result.timed() ? std::to_string(result.launches.size()) : "-",
         Cell(VerdictOfResult(result), ToneOfStatus(result.status)), ErrorOfResult(result),
         time(result.warm_us()), time(result.cold_us()),
         result.likely_error ? fmt::format("{:.0f}%", 100 * result.likely_error->fraction) : "?",
         result.timed() ? BusiestPipeOfResult(result) : "-",
         result.status == CaseStatus::kUnverified ? result.message : ""});
    any_uncalibrated |= result.timed() && !result.calibrated;
  }
  document.BeginAppendix(std::move(title));
  document.Add(std::move(table));
  document.Add(Gap{});
  document.Add(
      Paragraph{"Times are modelled, and +/- is the model's error on the measured kernels most "
                "like the case."});
  document.Add(Paragraph{"Error is the largest difference over the largest reference value."});
  if (any_uncalibrated) {
    document.Add(Paragraph{"* uncalibrated: this device's model was not checked against a chip."});
  }
}

void AddResultDetails(const CaseResult& result, Document& document, int64_t top_findings) {
  std::vector<Block::Content> details = DetailsOf(result, top_findings);
  if (details.empty()) return;
  if (result.failed()) {
    document.BeginSection("What failed", SectionRank::kUrgent);
  } else if (!result.findings.empty() || result.status == CaseStatus::kUnverified) {
    document.BeginSection("What needs a look");
  } else {
    document.BeginAppendix("Notices");
  }
  document.Add(Gap{});
  document.Add(
      Heading{result.name + (result.kernel.empty() ? "" : " (kernel " + result.kernel + ')'),
              result.failed() ? Tone::kBad : Tone::kHeading});
  for (Block::Content& detail : details) document.Add(std::move(detail), 2);
}

void AddDetailsOfAll(std::span<const CaseResult> results, Document& document,
                     int64_t top_findings) {
  std::map<std::string, std::vector<std::string>> alike;
  for (const CaseResult& result : results) alike[GistOfPass(result)].push_back(result.name);
  for (const CaseResult& result : results) {
    const std::string gist = GistOfPass(result);
    const std::vector<std::string>& names = alike[gist];
    if (!gist.empty() && names[0] != result.name) continue;
    AddResultDetails(result, document, top_findings);
    if (gist.empty() || names.size() == 1) continue;
    document.Add(Note{"the same in " + FewOf(std::vector(names.begin() + 1, names.end()))}, 2);
  }
}

std::string WithoutCount(const std::string& finding) {
  const size_t count = finding.rfind(" (");
  const bool is_counted = finding.ends_with(" times)") || finding.ends_with(" programs)");
  return is_counted ? finding.substr(0, count) : finding;
}

void AddPrintedOutput(const CaseResult& result, Document& document) {
  if (result.printed.empty()) return;
  std::vector<Block::Content> lines = {Heading{result.name}};
  AddPrintedLines(result.printed, lines);
  document.BeginAppendix("Printed");
  for (Block::Content& line : lines) document.Add(std::move(line));
}

std::vector<Block::Content> LinesOfMessage(const std::string& message) {
  if (message.empty()) return {};
  const size_t end = message.find('\n');
  std::vector<Block::Content> lines = {Note{message.substr(0, end)}};
  if (end != std::string::npos) AddPrintedLines(message.substr(end + 1), lines);
  return lines;
}

std::string JoinedLines(const std::string& message) {
  std::string joined;
  std::istringstream lines(message);
  for (std::string line; std::getline(lines >> std::ws, line);) {
    joined += joined.empty() ? line : ' ' + line;
  }
  return joined;
}

std::string FirstClause(const std::string& message) {
  constexpr size_t kMostBytes = 300;
  const std::string line = JoinedLines(message);
  return Excerpt(line.substr(0, line.find("; ")), kMostBytes);
}

Tone ToneOfStatus(CaseStatus status) {
  if (status == CaseStatus::kPass) return Tone::kGood;
  return status == CaseStatus::kUnverified ? Tone::kDoubtful : Tone::kBad;
}

bool IsWaived(const Finding& finding, const CaseResult& result) {
  if (result.definition == nullptr || !result.definition->contains("allow_findings")) return false;
  const Json& allowed = result.definition->at("allow_findings");
  return finding.severity == Severity::kWarning &&
         std::find(allowed.begin(), allowed.end(), Json(Name(finding.kind))) != allowed.end();
}

Note NoteOfFinding(const Finding& finding) {
  return {fmt::format("{}: {}: {}", Name(finding.severity), Name(finding.kind), finding.message),
          finding.severity == Severity::kError ? Tone::kBad : Tone::kDoubtful};
}

std::string PipeLabel(CoreKind core, Pipe pipe) {
  if (core != CoreKind::kDsp) {
    // The cube's own pipes keep their names on a coupled core.
    return std::string(core == CoreKind::kCube || ServesCube(pipe) ? "aic_" : "aiv_") + Name(pipe);
  }
  if (pipe == Pipe::kMte2) return "dma in";
  return pipe == Pipe::kMte3 ? "dma out" : Name(pipe);
}

std::vector<std::pair<std::string, std::string>> FactsOf(const Provenance& provenance) {
  return {{"commit", provenance.commit},
          {"started", provenance.started},
          {"host", provenance.host},
          {"version", provenance.version},
          {"compiler", provenance.compiler}};
}

}  // namespace tilebench::cli
