#include "tilebench/commands/ab/ab_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/repository.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/commands/run/source_view.h"
#include "tilebench/times/analysis/compare_text.h"

namespace tilebench::cli {
namespace {

constexpr size_t kShownFingerprint = 8;    // digits
constexpr size_t kShownSource = 80;        // characters
constexpr double kLeastShownStall = 0.01;  // of a line's time

std::string DescribeDifferences(const AbCase& both) {
  if (!both.differing_elements) return "not compared";
  return fmt::format("{} of {} differ", *both.differing_elements, both.elements);
}

Table ArmTable(const AbResult& result) {
  Table table({"case", "arm", "kernel", "device", "fingerprint", "status", "outputs"});
  const auto add = [&](Cell name, const char* letter, const CaseResult& arm, std::string outputs) {
    table.Add({std::move(name), letter, arm.kernel, arm.device,
               arm.fingerprint.substr(0, kShownFingerprint),
               Cell(Name(arm.status), ToneOfStatus(arm.status)), std::move(outputs)});
  };
  for (const AbCase& both : result.cases) {
    add(Abridged(both.a.name, kCaseNameWidth), "A", both.a, "");
    add("", "B", both.b, DescribeDifferences(both));
  }
  return table;
}

void AddMovedLines(const AbCase& both, Document& document) {
  if (both.moved_lines.empty()) return;
  document.BeginSection("Lines whose time moved");
  document.Add(Gap{});
  document.Add(Heading{both.a.name + ": time on a core, by line"});
  document.Add(MovedLinesTable(both.moved_lines, "A", "B"), 2);
}

// Takes from both lists what both have.
template <typename Item>
std::vector<Item> TakeShared(std::vector<Item>& a, std::vector<Item>& b, auto key) {
  std::vector<Item> shared;
  std::erase_if(b, [&](const Item& item) {
    const auto found = std::ranges::find(a, std::invoke(key, item), key);
    if (found == a.end()) return false;
    shared.push_back(item);
    a.erase(found);
    return true;
  });
  return shared;
}

// Under headings that name the arm. A revision's files are gone, so its arm has no reproducer.
// Returns the warnings and notices that both arms have, which say nothing of the change.
CaseResult AddArmDetails(const AbResult& result, const AbCase& both, Document& document,
                         int64_t top_findings = kFindingsOnTerminal) {
  CaseResult a = both.a;
  a.name += " in A";
  if (result.base) a.definition = nullptr;
  CaseResult b = both.b;
  b.name += " in B";
  // Every run of a program prints, which would bury the few cases that changed.
  for (CaseResult* arm : {&a, &b}) {
    if (result.base && !arm->failed()) arm->printed.clear();
  }
  CaseResult shared = {.name = both.a.name + " in A and B",
                       .definition = both.b.definition,
                       .status = CaseStatus::kPass};
  shared.notices = TakeShared(a.notices, b.notices, std::identity());
  const auto is_error = [](const Finding& one) { return one.severity == Severity::kError; };
  if (std::ranges::none_of(a.findings, is_error)) {
    shared.findings = TakeShared(a.findings, b.findings, &Finding::message);
  }
  if (both.has_b()) AddResultDetails(b, document, top_findings);
  if (both.has_a()) AddResultDetails(a, document, top_findings);
  return shared;
}

struct AbRow {
  const AbCase* both;
  AbVerdict verdict;
  std::optional<double> ratio;  // warm
  std::optional<double> cold_ratio;
};

// The most urgent first, and then by the size of the change.
std::vector<AbRow> RowsByUrgency(const AbResult& result) {
  std::vector<AbRow> rows;
  for (const AbCase& both : result.cases) {
    AbRow& row = rows.emplace_back(AbRow{&both, result.VerdictOn(both)});
    if (both.pairing != Pairing::kBoth || both.a.failed() || both.b.failed()) continue;
    row.ratio = both.b.warm_us() / both.a.warm_us();
    row.cold_ratio = both.b.cold_us() / both.a.cold_us();
  }
  std::ranges::stable_sort(rows, std::greater(), [](const AbRow& row) {
    return std::pair(row.verdict, std::abs(row.ratio.value_or(1) - 1));
  });
  return rows;
}

Tone ToneOfAbVerdict(AbVerdict verdict, bool against_revision) {
  if (verdict == AbVerdict::kFailedInA && against_revision) return Tone::kDoubtful;
  if (verdict >= AbVerdict::kRegression) return Tone::kBad;
  if (verdict == AbVerdict::kImprovement) return Tone::kGood;
  return verdict == AbVerdict::kUnchanged ? Tone::kPlain : Tone::kDoubtful;
}

// Its time; or its status, where the time would mislead.
Cell CellOfArm(const AbCase& both, Arm arm) {
  const CaseResult& result = both.*arm;
  if (!both.Has(arm)) return "-";
  return result.failed() ? Cell(Name(result.status), Tone::kBad) : Cell(FormatUs(result.warm_us()));
}

std::string ReasonOfRow(const AbRow& row) {
  constexpr size_t kMostLines = 3;
  const AbCase& both = *row.both;
  if (row.verdict == AbVerdict::kFailedInA) return FirstClause(both.a.message);
  if (row.verdict == AbVerdict::kFailedInB || row.verdict == AbVerdict::kUnverified) {
    return FirstClause(both.b.message);
  }
  std::vector<std::string> parts;
  for (const MovedLine& moved : both.moved_lines) {
    if (parts.size() == kMostLines) break;
    parts.push_back(fmt::format("{} {:+.2f} us", moved.Place(), moved.change_us()));
  }
  if (both.differing_elements > 0) parts.push_back("outputs: " + DescribeDifferences(both));
  return fmt::to_string(fmt::join(parts, ", "));
}

Table CaseRowsOfAb(const AbResult& result, const std::vector<AbRow>& rows, int64_t top) {
  const auto changed = std::ranges::count_if(
      rows, [](const AbRow& row) { return row.verdict != AbVerdict::kUnchanged; });
  Table table({"case", "verdict", ">A us", ">B us", ">change", ">cold", "+why"});
  for (const AbRow& row : table.Top(rows, top == kAllRows ? top : std::max<int64_t>(top, changed),
                                    " unchanged; --top 0 shows all")) {
    table.Add({Abridged(row.both->a.name, kCaseNameWidth),
               Cell(Name(row.verdict), ToneOfAbVerdict(row.verdict, result.base.has_value())),
               CellOfArm(*row.both, &AbCase::a), CellOfArm(*row.both, &AbCase::b),
               FormatChange(row.ratio), FormatChange(row.cold_ratio), ReasonOfRow(row)});
  }
  return table;
}

// What sets this arm apart from the other, in the words of --a and --b: "tuning.block_dim=8".
std::string DescribeArm(const AbResult& result, Arm arm, Arm other) {
  constexpr size_t kMostValueBytes = 60;
  std::vector<std::string> settings;
  for (const AbCase& both : result.cases) {
    if ((both.*arm).definition == nullptr || (both.*other).definition == nullptr) continue;
    const Json own = (both.*arm).definition->flatten();
    const Json others = (both.*other).definition->flatten();
    for (const auto& item : own.items()) {
      const Json& value = item.value();
      if (value == others.value(item.key(), Json())) continue;
      std::string key = item.key().substr(1);
      std::ranges::replace(key, '/', '.');
      std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      if (text.starts_with('/')) text = Abridged(text, kMostValueBytes).on_terminal();
      const std::string setting = fmt::format("{}={}", key, text);
      if (std::ranges::count(settings, setting) == 0) settings.push_back(setting);
    }
  }
  return settings.empty() ? "the cases as they are" : FewOf(settings);
}

Conclusion ConclusionOfAb(const AbResult& result, const Document& compared) {
  Conclusion conclusion = *compared.conclusion();
  if (result.base) {
    const std::string base =
        fmt::format("{} ({})", result.base->name, ShortHash(result.base->commit));
    conclusion.facts = {{"A", base}, {"B", "the working tree"}};
  } else {
    conclusion.facts = {{"A", DescribeArm(result, &AbCase::a, &AbCase::b)},
                        {"B", DescribeArm(result, &AbCase::b, &AbCase::a)}};
  }
  return conclusion;
}

// The comparison's notes and expectations, without its tables.
void AddNotesOfAb(const Document& compared, Document& document) {
  for (const Block& block : compared.blocks()) {
    const bool is_conclusion = std::holds_alternative<Conclusion>(block.content);
    if (block.section.empty() && !is_conclusion) document.Add(block.content);
  }
}

}  // namespace

Document AbSummaryDocument(const AbResult& result, int64_t top) {
  const std::vector<AbRow> rows = RowsByUrgency(result);
  Document document;
  document.Add(CaseRowsOfAb(result, rows, top));
  std::vector<CaseResult> shared;
  for (const AbRow& row : rows) {
    if (row.verdict == AbVerdict::kRemoved) continue;
    shared.push_back(AddArmDetails(result, *row.both, document));
    AddMovedLines(*row.both, document);
  }
  AddDetailsOfAll(shared, document, kFindingsOnTerminal);
  const Document compared = ComparisonDocument(result.comparison, 1);
  document.BeginAppendix("Notes");
  document.Add(Gap{});
  AddNotesOfAb(compared, document);
  document.BeginOpening();
  document.Add(ConclusionOfAb(result, compared));
  return document;
}

Document AbPageDocument(const AbResult& result) {
  const std::vector<AbRow> rows = RowsByUrgency(result);
  Document compared = ComparisonDocument(result.comparison, kAllRows);
  Document document;
  document.Add(ConclusionOfAb(result, compared));
  document.Add(CaseRowsOfAb(result, rows, kAllRows));
  AddNotesOfAb(compared, document);
  std::vector<CaseSource> sources;
  std::vector<CaseResult> shared;
  for (const AbRow& row : rows) {
    if (row.verdict == AbVerdict::kRemoved) continue;
    const AbCase& both = *row.both;
    shared.push_back(AddArmDetails(result, both, document, kAllRows));
    sources.push_back({both.a.name, RemarksOn(both.b)});
    if (both.failed_in_a()) sources.back().remarks_in_a = RemarksOn(both.a);
  }
  AddSources(result.sources, sources, {}, document);
  for (const AbRow& row : rows) {
    // Lines that no listing shows, such as a built-in kernel's.
    const auto found = result.sources.cases.find(row.both->a.name);
    const bool is_listed =
        found != result.sources.cases.end() && found->second.b && !found->second.b->texts.empty();
    if (!is_listed) AddMovedLines(*row.both, document);
  }
  AddDetailsOfAll(shared, document, kAllRows);
  document.Include(std::move(compared));
  if (!result.base) {
    document.BeginAppendix("Arms");
    document.Add(ArmTable(result));
  }
  return document;
}

Table MovedLinesTable(const std::vector<MovedLine>& lines, const std::string& before,
                      const std::string& after) {
  Table table({"line", '>' + before + " us", '>' + after + " us", ">change", "source"});
  for (const MovedLine& moved : lines) {
    // Only a line that one side lacks counts with its stall.
    const auto time = [&](double us) {
      if (us == 0 || moved.stall_us < kLeastShownStall * us) return FormatUs(us);
      return fmt::format("{:.3f} busy + {:.3f} stall", std::max(us - moved.stall_us, 0.0),
                         moved.stall_us);
    };
    table.Add({moved.Place(), time(moved.before_us), time(moved.after_us),
               Cell(fmt::format("{:+.2f}", moved.change_us()),
                    moved.change_us() > 0 ? Tone::kBad : Tone::kGood),
               Abridged(moved.line.text, kShownSource)});
  }
  return table;
}

Document AbDocument(const AbResult& result, int64_t top) {
  if (result.base) return AbSummaryDocument(result, top);
  Document document;
  document.BeginAppendix("Arms");
  document.Add(ArmTable(result));
  std::vector<CaseResult> shared;
  for (const AbCase& both : result.cases) {
    shared.push_back(AddArmDetails(result, both, document));
    AddMovedLines(both, document);
  }
  AddDetailsOfAll(shared, document, kFindingsOnTerminal);
  document.Add(Gap{});
  document.Include(ComparisonDocument(result.comparison, top));
  return document;
}

}  // namespace tilebench::cli
