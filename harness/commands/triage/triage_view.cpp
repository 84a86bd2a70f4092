#include "tilebench/commands/triage/triage_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/values/diagnosis/locate.h"
#include "tilebench/values/precision/metrics.h"

namespace tilebench::cli {
namespace {

std::vector<std::string> WriterLines(const OutputWriters& writers, bool emulated) {
  const std::string whose = emulated ? "" : "the emulated kernel's ";
  const auto& [programs, tiles] = std::tie(writers.programs, writers.tiles);
  std::vector<std::string> lines;
  if (programs.followed()) {
    lines.push_back(fmt::format("on core boundaries: {} of {}{} programs (block {})",
                                programs.wrong, whose, programs.total,
                                FormatRanges(writers.blocks)));
  } else if (tiles.followed()) {
    lines.push_back(fmt::format("on tile boundaries: {} of {}{} writes (block {})", tiles.wrong,
                                whose, tiles.total, FormatRanges(writers.blocks)));
  } else if (programs.wrong > 0 && programs.wrong < programs.total) {
    lines.push_back(fmt::format("inside the share of {} of {}{} programs (block {})",
                                programs.wrong, whose, programs.total,
                                FormatRanges(writers.blocks)));
  }
  if (!emulated) return lines;
  if (writers.never_written > 0) {
    lines.push_back(
        fmt::format("no instruction of the last launch wrote {} of them", writers.never_written));
  }
  for (const Writer& writer : writers.first_wrong) {
    lines.push_back(fmt::format("the first was written by {}: instruction {} on the {}, in {}",
                                Describe(writer.site), writer.position, writer.program,
                                writer.launch));
  }
  if (const int64_t more = writers.first_wrong_writes - std::ssize(writers.first_wrong); more > 0) {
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
  if (output.writers) {
    std::ranges::move(WriterLines(*output.writers, emulated), std::back_inserter(lines));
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

Cell StateOf(const OutputReport& output) {
  if (!output.diagnosis.sound()) return {"WRONG", Tone::kBad};
  if (output.verdict.zeros_pass) return {"unverified", Tone::kDoubtful};
  if (output.verdict.passed) return {"sound", Tone::kGood};
  return {fmt::format("sound, but FAILS the {} standard", output.verdict.standard), Tone::kBad};
}

Table OutputFacts(const OutputReport& output, bool emulated) {
  Table facts = Table::OfFacts();
  const NamedCause& main = output.diagnosis.main;
  // The first label is padded, so that all outputs' facts line up.
  facts.Add({"cause  ", fmt::format("{}: {}", Name(main.cause), output.message)});
  if (output.site) {
    facts.Add({"line", Describe(*output.site) +
                           (output.site->confirmed ? "" : " (likely; no repair confirms it)")});
    if (!output.site->text.empty()) facts.Add({"", output.site->text});
  }
  if (!main.advice.empty()) facts.Add({"try", main.advice});
  for (size_t i = 0; i < output.other_messages.size(); ++i) {
    facts.Add({"also", fmt::format("{}: {}", Name(output.diagnosis.others[i].cause),
                                   output.other_messages[i])});
  }
  facts.AddLines("where", WhereLines(output, emulated));
  facts.Add({output.verdict.passed ? "passes" : "fails", output.verdict.message});
  if (!output.verdict.caveat.empty()) {
    facts.Add({"but", {"this data proves little: " + output.verdict.caveat, Tone::kDoubtful}});
  }
  if (output.order_spread) facts.Add({"order", SpreadLine(*output.order_spread)});
  facts.AddLines("error", MetricLines(output.metrics));
  const char* label = "worst";
  for (const ElementError& error : output.metrics.worst) {
    facts.Add(
        {std::exchange(label, ""), fmt::format("{} = {:.9g}, expected {:.9g}",
                                               FormatShape(Unravel(error.index, output.shape)),
                                               error.actual, error.expected)});
  }
  return facts;
}

std::string HeadlineOf(const Divergence& divergence) {
  if (divergence.call.empty()) return "No call diverges";
  return divergence.call + " is the first call that diverges";
}

void AddDivergence(const Divergence& divergence, Document& document) {
  const bool agree = divergence.call.empty();
  document.Add(Heading{HeadlineOf(divergence), agree ? Tone::kGood : Tone::kBad});
  Table facts = Table::OfFacts();
  if (!agree) {
    facts.Add({"in     ", divergence.folder});
    if (!divergence.site.empty()) facts.Add({"from", divergence.site});
    facts.Add({"output", fmt::format("{}: {}", divergence.tensor, divergence.problem)});
    facts.Add(
        {"inputs", divergence.wrong_inputs.empty()
                       ? fmt::format("agree to {:.2g} of their size", divergence.input_error)
                       : fmt::format("differ already ({}), though no earlier output does: look at "
                                     "the data, the weights, or a step that was not dumped",
                                     FewOf(divergence.wrong_inputs))});
  }
  std::string agreeing = fmt::format("calls that agree: {}", divergence.calls_agreeing);
  if (divergence.largest_error > 0) {
    agreeing += fmt::format("; the furthest off is {}, by {:.2g} of its size",
                            divergence.largest_error_call, divergence.largest_error);
  }
  facts.Add({agree ? "in all" : "before", agreeing});
  constexpr double kTellingError = 0.02;
  if (divergence.largest_error > kTellingError) {
    facts.Add({"but",
               {fmt::format("errors built up to {}, and from there on a fault a few times that "
                            "size passes for rounding; dump both in a wider type",
                            Percent(divergence.largest_error)),
                Tone::kDoubtful}});
  }
  if (divergence.by_statistics > 0) {
    facts.Add({"but",
               {fmt::format("{} of their outputs were compared by statistics alone, which miss "
                            "misplaced elements and small faults; dump with the task `tensor`",
                            divergence.by_statistics),
                Tone::kDoubtful}});
  }
  document.Add(std::move(facts), 2);
}

void AddTrail(const shadow::Trail& trail, Document& document) {
  document.Add(Heading{fmt::format("One way to {}, which should be {}", trail.element,
                                   shadow::Number(trail.expected))});
  Table stages({"", "step", "before", ">after", ">in float64"});
  for (const shadow::Stage& stage : trail.stages) {
    std::vector<std::string> before(stage.before.size());
    std::ranges::transform(stage.before, before.begin(), shadow::Number);
    const std::string times = stage.times > 1 ? fmt::format(" ({} times)", stage.times) : "";
    stages.Add({stage.blamed ? ">" : "",
                {stage.what + times, stage.blamed ? Tone::kBad : Tone::kPlain},
                fmt::format("{}", fmt::join(before, ", ")),
                shadow::Number(stage.after),
                shadow::Number(stage.shadow)});
  }
  if (!trail.inputs.empty()) {
    stages.footer = fmt::format("In all, it depends on {}.", fmt::join(trail.inputs, "; "));
  }
  document.Add(std::move(stages), 2);
}

std::string UlpLabel(double ulp) {
  if (ulp >= 0x1p20) return fmt::format("{:g}M", ulp / 0x1p20);
  return ulp >= 0x1p10 ? fmt::format("{:g}K", ulp / 0x1p10) : fmt::format("{:g}", ulp);
}

Figure ErrorHistogram(const OutputReport& output) {
  Figure figure = {.title = "Error histogram of " + output.name,
                   .caption = "Elements by their distance from the reference.",
                   .x = {"error, in units in the last place, up to"},
                   .y = {"elements", true},
                   .layers = {{Mark::kColumns}}};
  for (size_t bin = 0; bin < kUlpBins.size(); ++bin) {
    if (const int64_t count = output.metrics.histogram[bin]; count > 0) {
      figure.layers[0].Add(bin, count);
    }
    figure.x.names.push_back(bin + 1 < kUlpBins.size() ? UlpLabel(kUlpBins[bin]) : "more");
  }
  figure.as_text.AddLines("in ULP ", HistogramLines(output.metrics));  // padded as OutputFacts is
  return figure;
}

Figure ErrorMapFigure(const OutputReport& output) {
  const ErrorMap& map = output.map;
  Layer cells = {
      .mark = Mark::kCells, .tone = Tone::kBad, .label = "wrong share", .shade = map.wrong_share};
  if (!cells.shade.empty()) cells.Add(map.columns, map.rows);
  return {.title = "Error map of " + output.name,
          .caption = fmt::format("The output as a matrix, in cells of {} by {} elements.",
                                 map.rows_per_cell, map.columns_per_cell),
          .x = {"column of cells"},
          .y = {"row of cells"},
          .layers = {cells}};
}

Conclusion ConclusionOfTriage(const TriageReport& report) {
  Conclusion conclusion = {Tone::kGood, "The output is sound"};
  if (report.cause() != Cause::kNone) {
    conclusion = {Tone::kBad, fmt::format("The output is wrong: {}", Name(report.cause()))};
    std::ranges::replace(conclusion.headline, '_', ' ');
  } else if (report.status() == CaseStatus::kFail) {
    conclusion = {Tone::kBad, "The case fails, though rounding explains its values"};
  } else if (report.status() == CaseStatus::kUnverified) {
    conclusion = {Tone::kDoubtful, "The output is unverified"};
  }
  if (report.divergence) conclusion.headline = HeadlineOf(*report.divergence);
  conclusion.facts = {{"case", report.case_name},
                      {"output", report.emulated ? "emulated" : "file"},
                      {"finding", report.Message()}};
  if (report.outputs.empty()) return conclusion;
  const OutputReport& first = report.outputs[0];
  conclusion.tiles = {{std::to_string(first.diagnosis.wrong_count), "wrong", conclusion.tone},
                      {std::to_string(first.verdict.elements), "elements"}};
  return conclusion;
}

}  // namespace

Document TriageDocument(const TriageReport& report, int64_t top) {
  const std::string& name = report.case_name;
  Document document;
  document.Add(ConclusionOfTriage(report));
  document.BeginSection(name.empty() ? "Errors" : "Errors of " + name, SectionRank::kUrgent);
  if (!name.empty()) {
    document.Add(Heading{fmt::format("{} ({})", name, report.emulated ? "emulated" : "dumped")});
  }
  if (report.divergence) {
    AddDivergence(*report.divergence, document);
  } else if (report.outputs.empty()) {
    document.Add(
        Paragraph{"The kernel did not finish, so there is no output to examine.", Tone::kBad});
  }
  for (const OutputReport& output : report.outputs) {
    const Cell state = StateOf(output);
    document.Add(Heading{fmt::format("{} {} {} is {}", output.name, Name(output.dtype),
                                     FormatShape(output.shape), state.text),
                         state.tone});
    document.Add(OutputFacts(output, report.emulated), 2);
    // One column, or one colour all over, says no more than the text.
    const Figure bins = ErrorHistogram(output);
    document.Add(bins.layers[0].x.size() > 1 ? Block::Content(bins) : bins.as_text, 2);
    const std::vector<double>& cells = output.map.wrong_share;
    if (std::ranges::adjacent_find(cells, std::not_equal_to()) != cells.end()) {
      document.Add(ErrorMapFigure(output));
    }
    if (output.trail) AddTrail(*output.trail, document);
  }
  size_t shown = report.findings.size();
  if (top != kAllRows) shown = std::min<size_t>(shown, top);
  for (size_t i = 0; i < shown; ++i) document.Add(NoteOfFinding(report.findings[i]));
  if (const size_t more = report.findings.size() - shown; more > 0) {
    document.Add(Note{fmt::format("and {} more findings, which --json lists", more)});
  }
  for (const std::string& notice : report.notices) document.Add(Note{"notice: " + notice});
  return document;
}

}  // namespace tilebench::cli
