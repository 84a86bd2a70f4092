// The figures of pipe use: of one profile, and of A beside B.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tilebench/base/text.h"
#include "tilebench/commands/compare/compare_view.h"

namespace tilebench::cli {
namespace {

constexpr size_t kMostPipeRows = 16;
constexpr const char* kPipeNamesCaption = "aic is a cube core, and aiv a vector or DSP core.";

// Of those with pipe counters: each type's longest, then each type's next, and so on.
std::vector<const SummaryGroup*> LongestOfEachType(const std::vector<SummaryGroup>& all_kernels) {
  std::map<std::string, int64_t> seen;
  std::multimap<int64_t, const SummaryGroup*> by_rank;
  for (const SummaryGroup& kernel : all_kernels) {
    if (kernel.times.pipes && kernel.times.mean_us() > 0) {
      by_rank.emplace(seen[kernel.type]++, &kernel);
    }
  }
  std::vector<const SummaryGroup*> kernels;
  for (const auto& [rank, kernel] : by_rank) {
    if (kernels.size() < kMostPipeRows) kernels.push_back(kernel);
  }
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const SummaryGroup* kernel) { return kernel->times.total_us; });
  return kernels;
}

// A modelled kernel goes by its case's name, with its type if the case launches others too.
std::string LabelOfKernel(const SummaryGroup& kernel,
                          const std::vector<SummaryGroup>& all_kernels) {
  const std::string& name = kernel.case_name;
  if (name.empty()) {
    return KernelLabel(kernel.name, kernel.shapes, CacheState::kUnknown, kernel.dtypes);
  }
  const bool alone = std::ranges::count(all_kernels, name, &SummaryGroup::case_name) == 1;
  return alone ? name : name + ": " + kernel.type;
}

std::vector<ProfiledPipe> PipesInUse(const std::vector<const KernelTimes*>& rows) {
  std::vector<ProfiledPipe> pipes(kProfiledPipes.begin(), kProfiledPipes.end());
  std::erase_if(pipes, [&](ProfiledPipe pipe) {
    return std::ranges::none_of(
        rows, [&](const KernelTimes* times) { return times->pipes->busy_us[pipe] > 0; });
  });
  return pipes;
}

double ShareOfPipe(const KernelTimes& times, ProfiledPipe pipe, PipeWhole whole) {
  const PipeTimes& pipes = *times.pipes;
  const double core_us = OnCubeCore(pipe) ? pipes.cube_us : pipes.vector_us;
  const double whole_us = whole == PipeWhole::kCore ? core_us : times.mean_us();
  return whole_us > 0 ? pipes.busy_us[pipe] / whole_us : 0;
}

}  // namespace

void AddPipeUse(const ProfileSummary& summary, PipeWhole whole, const std::string& arm,
                Document& document) {
  const std::vector<const SummaryGroup*> kernels = LongestOfEachType(summary.shapes);
  std::vector<const KernelTimes*> rows(kernels.size());
  std::ranges::transform(kernels, rows.begin(), [](const auto* kernel) { return &kernel->times; });
  const std::vector<ProfiledPipe> pipes = PipesInUse(rows);
  if (pipes.empty()) return;

  Figure figure = {
      .title = OfArm(whole == PipeWhole::kCore ? "Each pipe's busy share of its core's time"
                                               : "Each pipe's busy share of the launch",
                     arm),
      .caption = fmt::format("The longest of each type. {}", kPipeNamesCaption),
      .wide = true};
  for (const ProfiledPipe pipe : pipes) figure.x.names.emplace_back(ColumnStem(pipe));
  Layer& cells = figure.layers.emplace_back(Layer{.mark = Mark::kCells});
  cells.Add(pipes.size(), kernels.size());
  for (const SummaryGroup* kernel : kernels) {
    figure.y.names.push_back(LabelOfKernel(*kernel, summary.shapes));
    for (const ProfiledPipe pipe : pipes) {
      const double share = ShareOfPipe(kernel->times, pipe, whole);
      cells.shade.push_back(share);
      cells.texts.push_back(share > 0 ? fmt::format("{:.0f}%", 100 * share) : "");
    }
  }
  document.BeginSection("Pipe use");
  document.Add(std::move(figure));
}

void AddPipeChanges(const ProfileComparison& comparison, const ArmNames& arms, Document& document) {
  Figure figure = {
      .title = fmt::format("Each pipe's busy time in us, {} beside {}", arms.a, arms.b),
      .caption =
          fmt::format("Means over the launches, where the time changed. {}", kPipeNamesCaption),
      .x = {.names = {"whole launch"}},
      .wide = true};
  std::vector<const KernelTimes*> rows;  // A's and then B's, of each
  std::vector<double> launch_us;         // likewise; a stored comparison has it only in its sides
  for (const ComparedRow& row : comparison.rows) {
    const bool changed =
        row.verdict == TimingVerdict::kRegression || row.verdict == TimingVerdict::kImprovement;
    if (!changed || !row.a.launches.pipes || !row.b.launches.pipes) continue;
    if (row.cache != comparison.cache || rows.size() == kMostPipeRows) continue;
    rows.insert(rows.end(), {&row.a.launches, &row.b.launches});
    for (const ComparedSide* side : {&row.a, &row.b}) {
      launch_us.push_back(side->count > 0 ? side->total_us / side->count : 0);
    }
    figure.y.names.insert(figure.y.names.end(),
                          {LabelOfComparedRow(row, comparison) + ": " + arms.a, arms.b});
  }
  const std::vector<ProfiledPipe> pipes = PipesInUse(rows);
  if (pipes.empty()) return;
  for (const ProfiledPipe pipe : pipes) figure.x.names.emplace_back(ColumnStem(pipe));
  Layer& cells = figure.layers.emplace_back(Layer{.mark = Mark::kCells});
  cells.Add(figure.x.names.size(), rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const double longer_us = std::max(launch_us[i], launch_us[i ^ 1]);
    const auto add = [&](double us) {
      cells.shade.push_back(longer_us > 0 ? us / longer_us : 0);
      cells.texts.push_back(us > 0 ? FormatUs(us) : "");
    };
    add(launch_us[i]);
    for (const ProfiledPipe pipe : pipes) add(rows[i]->pipes->busy_us[pipe]);
  }
  document.BeginSection("Pipe use");
  document.Add(std::move(figure));
}

}  // namespace tilebench::cli
