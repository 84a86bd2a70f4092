#include "tilebench/commands/ab/ab_view.h"

#include <fmt/core.h>

#include "tilebench/base/text.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
namespace {

constexpr size_t kShownFingerprint = 8;  // digits
constexpr size_t kShownSource = 80;      // characters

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
  Table table({"line", ">A us", ">B us", ">change", "source"});
  for (const MovedLine& moved : both.moved_lines) {
    table.Add({moved.line.Place(), FormatUs(moved.before_us), FormatUs(moved.after_us),
               Cell(fmt::format("{:+.2f}", moved.change_us()),
                    moved.change_us() > 0 ? Tone::kBad : Tone::kGood),
               Abridged(moved.line.text, kShownSource)});
  }
  document.BeginSection("Lines whose time moved");
  document.Add(Gap{});
  document.Add(Heading{both.a.name + ": busy time on a core, by line"});
  document.Add(std::move(table), 2);
}

}  // namespace

Document AbDocument(const AbResult& result, int64_t top) {
  Document document;
  document.BeginAppendix("Arms");
  document.Add(ArmTable(result));
  for (const AbCase& both : result.cases) {
    AddResultDetails(both.a, document);
    AddResultDetails(both.b, document);
    AddMovedLines(both, document);
  }
  document.Add(Gap{});
  document.Include(ComparisonDocument(result.comparison, top));
  return document;
}

}  // namespace tilebench::cli
