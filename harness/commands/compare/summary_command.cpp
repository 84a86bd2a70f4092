#include "tilebench/times/analysis/summary.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/kernel_cells.h"
#include "tilebench/commands/common/profile_options.h"
#include "tilebench/times/analysis/compare_text.h"

namespace tilebench::cli {
namespace {

void PrintSummaryTotals(const ProfileSummary& summary, Console& console) {
  const bool one = summary.launches == 1;
  const char* const launches = one ? "launch" : "launches";
  const char* const repetitions = one ? "repetition" : "repetitions";
  std::string heading = fmt::format("{}: {} {}, {}", summary.origin, summary.launches,
                                    summary.source == TimeSource::kHost ? repetitions : launches,
                                    Name(summary.source));
  if (summary.cache != CacheState::kUnknown) heading += fmt::format(", {}", Name(summary.cache));
  if (summary.steps > 1) heading += fmt::format(", in {} steps", summary.steps);
  console.Line(heading, Tone::kHeading);

  Table totals({"", ">", ""}, 2);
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
  console.Print(totals);
}

std::string DescribeBound(const SummaryGroup& group) {
  const KernelTimes& times = group.times;
  if (group.communication) return "communication";
  if (!times.pipes || times.mean_us() <= 0) return "";
  const ProfiledPipe pipe = times.BusiestPipe();
  return fmt::format("{} ({} {:.0f}%)", Name(times.Bound()), ColumnStem(pipe),
                     100 * times.pipes->busy_us[pipe] / times.mean_us());
}

void PrintGroups(const std::string& by, const std::vector<SummaryGroup>& groups, double total_us,
                 int64_t top, Console& console) {
  const bool by_shape = by == "shape";
  std::vector<std::string> headings = {"by " + by, ">count",   ">total us",
                                       ">share",   ">mean us", "bound"};
  if (by_shape) headings.insert(headings.end(), {"inputs", ""});
  Table table(headings);
  for (const SummaryGroup& group : FirstRows(groups, top)) {
    const KernelTimes& times = group.times;
    const std::string& name = by == "type"              ? group.type
                              : group.case_name.empty() ? group.name
                                                        : group.case_name + ": " + group.type;
    std::vector<Table::Cell> row = {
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
  console.Line();
  console.Print(table);
  PrintHiddenRows(std::ssize(groups), top, console);
}

class SummaryCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"summary",
            "Show where a profile's time goes",
            {"tilebench summary results/mine",
             "tilebench summary kernel_details.csv --step 3 --filter Conv --by shape"}};
  }

  void Declare(Options& options) override {
    options
        .Text("PROFILE", profile_,
              "A run folder, a profiler's folder or file, or Google Benchmark JSON")
        .Required();
    DeclareLaunchFilter(options, filter_);
    DeclareCacheState(options, cache_);
    options.Choice("--by", by_, {"type", "name", "shape"}, "Show this table alone");
    DeclareTopRows(options, top_);
  }

  Exit Run(Console& console) override {
    const ProfileSummary summary = SummarizeProfile(ReadProfiles({profile_}, filter_)[0], cache_);
    if (console.json()) console.Document(ToJson(summary));
    PrintSummaryTotals(summary, console);
    for (const auto& [by, groups] : {std::pair{"type", &summary.types},
                                     {"name", &summary.names},
                                     {"shape", &summary.shapes}}) {
      if (by_.empty() || by_ == by) PrintGroups(by, *groups, summary.total_us, top_, console);
    }
    PrintNotes(summary.notes, console);
    return Exit::kOk;
  }

 private:
  std::string profile_;
  LaunchFilter filter_;
  std::optional<CacheState> cache_;
  std::string by_;
  int64_t top_ = kDefaultTopRows / 2;  // as there are three tables
};

TILEBENCH_REGISTER_COMMAND(SummaryCommand);

}  // namespace
}  // namespace tilebench::cli
