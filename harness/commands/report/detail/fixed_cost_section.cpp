#include <fmt/core.h>

#include <algorithm>

#include "tilebench/commands/report/detail/fields.h"
#include "tilebench/commands/report/detail/sections.h"

namespace tilebench::report {
namespace {

constexpr size_t kMostSweeps = 4;

bool CostRose(const JsonField& swept) { return VerdictWord(swept).ends_with("regression"); }

Figure SweepFigure(const JsonField& swept) {
  Layer fit = {Mark::kLine, Tone::kPlain, "wave model"};
  Layer fitted = {Mark::kPoints, CostRose(swept) ? Tone::kBad : Tone::kNext, "fitted"};
  Layer others = {Mark::kRings, Tone::kPlain, "not fitted"};
  for (const JsonField& point : swept["points"].Items()) {
    const double programs = point["programs"].AsNumber();
    (point["fitted"].AsBool() ? fitted : others).Add(programs, point["us"].AsNumber());
    fit.Add(programs, point["model_us"].AsNumber());
  }
  const std::string before = UsAt(swept, "baseline_fixed_us");
  return {
      .title = swept["name"].AsString(),
      .caption = fmt::format("{} us a program{}.", UsAt(swept, "fixed_us"),
                             before.empty() ? "" : ", against " + before + " us in the baseline"),
      .x = {"programs", true},
      .y = {"modelled warm time, us"},
      .layers = {fit, fitted, others}};
}

}  // namespace

void AddFixedCosts(const JsonField& costs, Page& page) {
  std::vector<JsonField> cases = costs["cases"].Items();
  const size_t swept_count = cases.size();
  const auto risen = std::ranges::count_if(cases, CostRose);
  const auto failed = std::ranges::count_if(cases, [](const JsonField& swept) {
    return ToneOfWord(TextAt(swept, "status")) == Tone::kBad;
  });
  page.OfferVerdict(
      {.tone = risen + failed > 0 ? Tone::kBad : Tone::kPlain,
       .headline = "Fixed cost per program",
       .reason = fmt::format("Of {} cases, {} failed and {} cost more than in a baseline.",
                             swept_count, failed, risen)});

  std::erase_if(cases, [](const JsonField& swept) { return !Holds(swept, "fixed_us"); });
  if (cases.empty()) return;
  std::ranges::stable_sort(cases, std::greater(), [](const JsonField& swept) {
    return std::pair(CostRose(swept), swept["fixed_share"].AsNumber());
  });
  Section& section = page.AddSection("Fixed cost");
  section.paragraphs.push_back(fmt::format(
      "{} of {} sweeps have a fit. Costs that rose come first, then the largest shares.",
      cases.size(), swept_count));
  section.table = {.headings = {"Case", ">Fixed us", ">Baseline", ">Share", ">block_dim",
                                ">Best swept", ">Gain"},
                   .open_rows = 5};
  for (const JsonField& swept : cases) {
    if (section.figures.size() < kMostSweeps) section.figures.push_back(SweepFigure(swept));
    const auto percent = [&](const char* key) {
      return fmt::format("{:.1f}%", 100 * swept[key].AsNumber());
    };
    section.table.rows.push_back(
        {swept["name"].AsString(),
         {UsAt(swept, "fixed_us"), CostRose(swept) ? Tone::kBad : Tone::kNext},
         UsAt(swept, "baseline_fixed_us"),
         percent("fixed_share"),
         std::to_string(swept["block_dim"].AsInt()),
         std::to_string(swept["best_block_dim"].AsInt()),
         percent("gain")});
  }
}

}  // namespace tilebench::report
