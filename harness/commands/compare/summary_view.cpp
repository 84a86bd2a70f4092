#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/compare/compare_view.h"

namespace tilebench::cli {
namespace {

Conclusion ConclusionOfSummary(const ProfileSummary& summary) {
  const bool one = summary.launches == 1;
  const char* const launches = one ? "launch" : "launches";
  const char* const repetitions = one ? "repetition" : "repetitions";
  std::string heading = fmt::format("{}: {} {}, {}", summary.origin, summary.launches,
                                    summary.source == TimeSource::kHost ? repetitions : launches,
                                    Name(summary.source));
  if (summary.cache != CacheState::kUnknown) heading += fmt::format(", {}", Name(summary.cache));
  if (summary.steps > 1) heading += fmt::format(", in {} steps", summary.steps);
  if (!summary.ranks.empty()) {
    heading += fmt::format(", summed over {} ranks", summary.ranks.size());
  }
  return {.tone = Tone::kHeading,
          .headline = "Where the time goes",
          .line = heading,
          .tiles = {{FormatUs(summary.total_us) + " us", "in all"},
                    {std::to_string(summary.launches), "launches"}}};
}

Table SummaryTotals(const ProfileSummary& summary) {
  Table totals({"", ">", ""});
  const auto add = [&](const char* what, double us, const std::string& remark) {
    totals.Add({what, fmt::format("{:.3f} us", us), remark});
  };
  add("total", summary.total_us, "the sum of all durations");
  if (summary.communication_us > 0) {
    add("compute", summary.compute_us(), "");
    add("communication", summary.communication_us,
        summary.occupancy ? fmt::format("{} us of it with no compute running",
                                        FormatUs(summary.occupancy->exposed_communication_us()))
                          : "");
  }
  if (summary.occupancy && summary.source == TimeSource::kChip) {
    add("busy", summary.occupancy->busy_us, "with overlaps counted once");
    add("span", summary.occupancy->span_us, "from the first start to the last end");
  }
  return totals;
}

// The others wait for the rank that computes longest, so it comes first.
Table RankTable(std::vector<RankTotals> ranks, int64_t top) {
  std::ranges::stable_sort(ranks, std::greater(), &RankTotals::compute_us);
  Table table({"by rank", ">count", ">compute us", ">communication us"});
  for (const RankTotals& totals : table.Top(ranks, top)) {
    table.Add({std::to_string(totals.rank), std::to_string(totals.launches),
               FormatUs(totals.compute_us), FormatUs(totals.communication_us)});
  }
  return table;
}

std::string DescribeBound(const SummaryGroup& group) {
  const KernelTimes& times = group.times;
  if (group.communication) return "communication";
  if (group.bound == KernelBound::kUnknown || times.mean_us() <= 0) return "";
  if (!times.pipes) {
    return std::string(Name(group.bound));  // a stored summary has them by shape only
  }
  const ProfiledPipe pipe = times.BusiestPipe();
  return fmt::format("{} ({} {:.0f}%)", Name(group.bound), ColumnStem(pipe),
                     100 * times.pipes->busy_us[pipe] / times.mean_us());
}

Table GroupTable(const std::string& by, const std::vector<SummaryGroup>& groups, double total_us,
                 int64_t top) {
  const bool by_shape = by == "shape";
  std::vector<std::string> headings = {"by " + by, ">count",   ">total us",
                                       ">share",   ">mean us", "bound"};
  if (by_shape) headings.insert(headings.end(), {"inputs", ""});
  Table table(headings);
  for (const SummaryGroup& group : table.Top(groups, top)) {
    const KernelTimes& times = group.times;
    std::string name = group.case_name.empty() ? group.name : group.case_name + ": " + group.type;
    if (by == "type") name = group.type;
    std::vector<Cell> row = {
        Abridged(name, kCaseNameWidth),
        std::to_string(times.count),
        times.timed > 0 ? FormatUs(times.total_us) : "N/A",
        fmt::format("{:.1f}%", total_us > 0 ? 100 * times.total_us / total_us : 0),
        times.timed > 0 ? FormatUs(times.mean_us()) : "N/A",
        DescribeBound(group)};
    if (by_shape) row.emplace_back(InputsCell(group.shapes, group.dtypes));
    if (times.slow_starts > 0) {
      row.emplace_back(fmt::format("first {} us, then about {}", FormatUs(times.first_us),
                                   FormatUs(times.median_us)));
    }
    table.Add(std::move(row));
  }
  return table;
}

}  // namespace

Document SummaryDocument(const ProfileSummary& summary, int64_t top, const std::string& by) {
  Document document;
  document.Add(ConclusionOfSummary(summary));
  document.Add(SummaryTotals(summary), 2);
  if (!summary.ranks.empty() && by.empty()) {
    document.BeginSection("Time by rank");
    document.Add(Gap{});
    document.Add(RankTable(summary.ranks, top));
  }
  for (const auto& [grouping, groups] :
       {std::pair{"type", &summary.types}, {"name", &summary.names}, {"shape", &summary.shapes}}) {
    if (!by.empty() && by != grouping) continue;
    document.BeginSection(fmt::format("Time by {}", grouping));
    document.Add(Gap{});
    document.Add(GroupTable(grouping, *groups, summary.total_us, top));
  }
  AddPipeUse(summary, PipeWhole::kLaunch, "", document);
  document.AddNotes(summary.notes);
  return document;
}

}  // namespace tilebench::cli
