#include "tilebench/commands/triage/triage_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/values/diagnosis/locate.h"
#include "tilebench/values/precision/metrics.h"

namespace tilebench::cli {
namespace {

void PrintLabelled(std::string_view label, const std::vector<std::string>& lines, Console& console,
                   Tone tone = Tone::kPlain) {
  for (size_t i = 0; i < lines.size(); ++i) {
    console.Line(fmt::format("  {:<9}{}", i == 0 ? label : "", Printable(lines[i])), tone);
  }
}

std::vector<std::string> AuthorshipLines(const Authorship& authorship, bool emulated) {
  const std::string whose = emulated ? "" : "the emulated kernel's ";
  const auto& [programs, tiles] = std::tie(authorship.programs, authorship.tiles);
  std::vector<std::string> lines;
  if (programs.followed()) {
    lines.push_back(fmt::format("on core boundaries: {} of {}{} programs (block {})",
                                programs.wrong, whose, programs.total,
                                FormatRanges(authorship.blocks)));
  } else if (tiles.followed()) {
    lines.push_back(fmt::format("on tile boundaries: {} of {}{} writes (block {})", tiles.wrong,
                                whose, tiles.total, FormatRanges(authorship.blocks)));
  } else if (programs.wrong > 0 && programs.wrong < programs.total) {
    lines.push_back(fmt::format("inside the share of {} of {}{} programs (block {})",
                                programs.wrong, whose, programs.total,
                                FormatRanges(authorship.blocks)));
  }
  if (!emulated) return lines;
  if (authorship.never_written > 0) {
    lines.push_back(fmt::format("no instruction of the last launch wrote {} of them",
                                authorship.never_written));
  }
  for (const Writer& writer : authorship.first_wrong) {
    lines.push_back(fmt::format("the first was written by {}: instruction {} on the {}, in {}",
                                Describe(writer.site), writer.position, writer.program,
                                writer.launch));
  }
  if (const int64_t more = authorship.first_wrong_writes - std::ssize(authorship.first_wrong);
      more > 0) {
    lines.push_back(fmt::format("and by {} more instructions", more));
  }
  return lines;
}

std::vector<std::string> WhereLines(const OutputReport& output, bool emulated) {
  const Diagnosis& diagnosis = output.diagnosis;
  if (diagnosis.wrong_count == 0) return {};
  std::vector<std::string> lines = {fmt::format(
      "{} of {} elements ({}), from {} on{}", diagnosis.wrong_count, output.verdict.elements,
      Percent(static_cast<double>(diagnosis.wrong_count) / output.verdict.elements),
      FormatShape(Unravel(diagnosis.first_wrong, output.shape)),
      output.slices.empty() ? ", in no particular slices" : "")};
  for (const ErrorSlices& slices : output.slices) lines.push_back(slices.description);
  if (output.authorship) {
    std::ranges::move(AuthorshipLines(*output.authorship, emulated), std::back_inserter(lines));
  }
  return lines;
}

std::vector<std::string> MetricLines(const Metrics& metrics) {
  std::vector<std::string> lines = {
      fmt::format("absolute: max {:.3g}, mean {:.3g}, RMSE {:.3g}", metrics.max_absolute,
                  metrics.mean_absolute, metrics.rmse),
      fmt::format("relative: MARE {:.3g}, MERE {:.3g}", metrics.mare, metrics.mere),
      fmt::format("ULP: max {:.3g}, mean {:.3g}; balance {:+.2f}", metrics.max_ulp,
                  metrics.mean_ulp, metrics.balance)};
  for (const auto& [side, counts] :
       {std::pair{"actual", metrics.in_actual}, {"expected", metrics.in_expected}}) {
    if (counts.total() > 0) {
      lines.push_back(fmt::format("{}: {} NaN, {} +inf, {} -inf", side, counts.nan,
                                  counts.positive_infinity, counts.negative_infinity));
    }
  }
  return lines;
}

std::vector<std::string> HistogramLines(const Metrics& metrics) {
  constexpr int64_t kLongestBar = 40;
  const int64_t tallest =
      std::max(std::ranges::max(metrics.histogram), metrics.non_finite_mismatches);
  std::vector<std::string> lines;
  const auto add = [&](const std::string& label, int64_t count) {
    if (count > 0) {
      lines.push_back(fmt::format("{:<12}{:>10} {}", label, count,
                                  std::string(CeilDiv(count * kLongestBar, tallest), '#')));
    }
  };
  for (size_t bin = 0; bin < kUlpBins.size(); ++bin) {
    add(bin + 1 < kUlpBins.size() ? fmt::format("<= {:.7g}", kUlpBins[bin]) : "more",
        metrics.histogram[bin]);
  }
  add("not finite", metrics.non_finite_mismatches);
  return lines;
}

std::string SpreadLine(const OrderSpread& spread) {
  if (spread.varying == 0) {
    return fmt::format("atomic adds give the same bits in {} orders", spread.orders);
  }
  return fmt::format(
      "over {} orders of the atomic adds, {} elements vary, by up to {:.3g} ({:.1e} of the "
      "largest); {} of those runs fail",
      spread.orders, spread.varying, spread.max_absolute, spread.relative,
      spread.failing == 0 ? "none" : std::to_string(spread.failing));
}

void PrintOutputReport(const OutputReport& output, bool emulated, Console& console) {
  const NamedCause& main = output.diagnosis.main;
  const bool sound = output.diagnosis.sound();
  console.Line(fmt::format("{} {} {} is {}", Printable(output.name), Name(output.dtype),
                           FormatShape(output.shape), sound ? "sound" : "WRONG"),
               sound ? Tone::kGood : Tone::kBad);
  PrintLabelled("cause", {fmt::format("{}: {}", Name(main.cause), Describe(main))}, console);
  if (!main.advice.empty()) PrintLabelled("try", {main.advice}, console);
  for (const NamedCause& other : output.diagnosis.others) {
    PrintLabelled("also", {fmt::format("{}: {}", Name(other.cause), Describe(other))}, console);
  }
  PrintLabelled("where", WhereLines(output, emulated), console);
  PrintLabelled(output.verdict.passed ? "passes" : "fails", {output.verdict.message}, console);
  if (!output.verdict.caveat.empty()) {
    PrintLabelled("but", {"this data proves little: " + output.verdict.caveat}, console,
                  Tone::kDoubtful);
  }
  if (output.order_spread) PrintLabelled("order", {SpreadLine(*output.order_spread)}, console);
  PrintLabelled("error", MetricLines(output.metrics), console);
  PrintLabelled("in ULP", HistogramLines(output.metrics), console);
  std::vector<std::string> worst;
  worst.reserve(output.metrics.worst.size());
  for (const ElementError& error : output.metrics.worst) {
    worst.push_back(fmt::format("{} = {:.9g}, expected {:.9g}",
                                FormatShape(Unravel(error.index, output.shape)), error.actual,
                                error.expected));
  }
  PrintLabelled("worst", worst, console);
}

}  // namespace

void PrintTriage(const TriageReport& report, Console& console) {
  constexpr size_t kMostFindings = 5;
  if (!report.case_name.empty()) {
    console.Line(fmt::format("{} ({})", Printable(report.case_name),
                             report.emulated ? "emulated" : "dumped"),
                 Tone::kHeading);
  }
  if (report.outputs.empty()) {
    console.Line("The kernel did not finish, so there is no output to examine.", Tone::kBad);
  }
  for (const OutputReport& output : report.outputs) {
    PrintOutputReport(output, report.emulated, console);
  }
  for (size_t i = 0; i < std::min(report.findings.size(), kMostFindings); ++i) {
    const auto& [kind, severity, message] = report.findings[i];
    console.Line(fmt::format("{}: {}: {}", Name(severity), Name(kind), Printable(message)),
                 severity == Severity::kError ? Tone::kBad : Tone::kDoubtful);
  }
  if (report.findings.size() > kMostFindings) {
    console.Line(fmt::format("and {} more findings, which --json lists",
                             report.findings.size() - kMostFindings));
  }
  for (const std::string& notice : report.notices) console.Line("notice: " + Printable(notice));
}

}  // namespace tilebench::cli
