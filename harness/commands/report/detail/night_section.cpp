#include <fmt/core.h>

#include "tilebench/commands/report/detail/fields.h"
#include "tilebench/commands/report/detail/sections.h"

namespace tilebench::report {
namespace {

Verdict VerdictOfNight(const JsonField& night) {
  const bool passed = night["verdict"].AsString() == "pass";
  const std::string baseline = TextAt(night, "baseline");
  Verdict verdict = {.tone = passed ? Tone::kGood : Tone::kBad,
                     .headline = fmt::format("Night {} {}", night["night"].AsString(),
                                             passed ? "passed" : "failed"),
                     .reason = fmt::format(
                         "Times are {}{}.", night["source"].AsString(),
                         baseline.empty() ? "" : ", and held to the baseline of night " + baseline),
                     .notes = TextsAt(night, "notes")};
  const JsonField counts = night["counts"];
  for (const std::string& word : counts.Keys()) {
    verdict.tiles.push_back({std::to_string(counts[word].AsInt()), Spaced(word), ToneOfWord(word)});
  }
  for (const char* key : {"commit", "started", "host", "version", "compiler"}) {
    verdict.facts.emplace_back(key, TextAt(night, key));
  }
  return verdict;
}

}  // namespace

void AddNight(const JsonField& night, Page& page) {
  page.OfferVerdict(VerdictOfNight(night));
  Section& section = page.AddSection("What changed");
  section.table.headings = {"Case", "Verdict", ">Baseline us", ">Tonight us", ">Change", "Why"};
  const bool has_baseline = Holds(night, "baseline");
  for (const JsonField& gated : night["cases"].Items()) {
    const std::string verdict = gated["verdict"].AsString();
    if (verdict == "unchanged" || verdict == "unresolved" ||
        (verdict == "added" && !has_baseline)) {
      continue;
    }
    Cell why = MessageAt(gated, "message");
    why.code = TextAt(gated, "reproduce");
    section.table.rows.push_back({gated["name"].AsString(), Badge(verdict),
                                  UsAt(gated, "baseline_us"), UsAt(gated, "us"),
                                  ChangeAt(gated, "ratio"), why});
  }
  if (section.table.rows.empty() && has_baseline) {
    section.paragraphs.emplace_back("Nothing is shown to differ from the baseline.");
  }
}

}  // namespace tilebench::report
