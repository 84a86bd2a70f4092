#include "tilebench/commands/explain/explain_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/pipe_label.h"
#include "tilebench/commands/explain/trials.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
namespace {

// Names, each with a part of some time.
using Shares = std::vector<std::pair<double, std::string>>;

std::string CommaList(const std::vector<std::string>& items) {
  return fmt::to_string(fmt::join(items, ", "));
}

// "mte2 61%, vec 20%": the largest first, without the negligible.
std::string FormatShares(Shares shares) {
  constexpr double kNegligible = 0.005;
  std::ranges::stable_sort(shares, std::greater(), &Shares::value_type::first);
  std::vector<std::string> items;
  for (const auto& [share, name] : shares) {
    if (share >= kNegligible) items.push_back(fmt::format("{} {:.0f}%", name, 100 * share));
  }
  return CommaList(items);
}

std::vector<CoreKind> KindsAtWork(const LaunchTiming& timing) {
  std::vector<CoreKind> kinds = {CoreKind::kCube, CoreKind::kVector, CoreKind::kDsp};
  std::erase_if(kinds, [&](CoreKind kind) { return timing.on(kind).cores == 0; });
  return kinds;
}

void AddPipeRows(const LaunchTiming& timing, Table& table) {
  Shares critical;
  Shares busy;
  double launch_us = timing.duration_us;
  for (const CoreKind kind : KindsAtWork(timing)) {
    const CoreTimes& times = timing.on(kind);
    for (int pipe = 0; pipe < kPipeCount; ++pipe) {
      const std::string name = PipeLabel(kind, static_cast<Pipe>(pipe));
      critical.emplace_back(times.critical_us[pipe] / timing.duration_us, name);
      busy.emplace_back(times.busy_us[pipe] / times.core_us, name);
      launch_us -= times.critical_us[pipe];
    }
  }
  critical.emplace_back(launch_us / timing.duration_us, "launch");
  table.Add({"critical path", FormatShares(critical)});
  table.Add({"pipes busy", FormatShares(busy)});
}

std::string FormatRoofline(const Roofline& roofline, const LaunchTiming& timing) {
  if (roofline.roofs.empty()) return "it copies and computes nothing";
  std::vector<std::string> roofs;
  roofs.reserve(roofline.roofs.size());
  for (const Roof& roof : roofline.roofs) {
    roofs.push_back(fmt::format("{} {:.2f} us", roof.resource, roof.us));
  }
  std::string text = fmt::format("{:.0f}% of the {} roof (at peak: {})",
                                 100 * roofline.bound_us() / timing.duration_us,
                                 roofline.roofs.front().resource, CommaList(roofs));
  if (const int64_t multiply_adds = timing.traffic.multiply_adds; multiply_adds > 0) {
    constexpr double kTeraflopsPerMultiplyAddPerUs = 2e-6;
    text += fmt::format("; {:.3g} TFLOP/s",
                        kTeraflopsPerMultiplyAddPerUs * multiply_adds / timing.duration_us);
  }
  return text;
}

void AddBalanceRows(const LaunchTiming& timing, const Device& device, Table& table) {
  const char* heading = "balance";
  for (const CoreKind kind : KindsAtWork(timing)) {
    const Balance balance = BalanceOf(timing.on(kind));
    table.Add(
        {std::exchange(heading, ""),
         fmt::format("{} of {} {} cores work, and finish from {:.2f} to {:.2f} us (mean {:.2f})",
                     timing.on(kind).cores, device.cores(kind), Name(kind), balance.first_us,
                     balance.last_us, balance.mean_us)});
  }
}

void AddBufferRows(const std::vector<BufferUse>& buffers, Table& table) {
  constexpr int64_t kBarWidth = 16;
  const char* heading = "buffers";
  for (const BufferUse& buffer : buffers) {
    const int64_t filled = std::clamp<int64_t>(
        kBarWidth * buffer.bytes / std::max<int64_t>(buffer.capacity, 1), 1, kBarWidth);
    table.Add({std::exchange(heading, ""),
               fmt::format("{:<3} [{:.<{}}] {} of {}, {} free", Name(buffer.space),
                           std::string(filled, '#'), kBarWidth, FormatBytes(buffer.bytes),
                           FormatBytes(buffer.capacity), FormatBytes(buffer.headroom()))});
  }
}

void AddTrafficRows(const Traffic& warm, const Traffic& cold, const Device& device, Table& table) {
  std::vector<std::string> moves;
  for (const auto& [from, to, bytes] : MovesOf(warm, device)) {
    moves.push_back(fmt::format("{} -> {} {}", from, to, FormatBytes(bytes)));
  }
  if (!moves.empty()) table.Add({"moved", CommaList(moves)});
  const auto in_and_out = [](const Traffic& traffic) {
    return fmt::format("{} read, {} written", FormatBytes(traffic.memory_read_bytes),
                       FormatBytes(traffic.memory_write_bytes));
  };
  if (device.is_dsp()) return table.Add({MainMemoryName(device), in_and_out(warm)});
  if (warm.l2_hit_bytes + warm.l2_miss_bytes > 0) {
    table.Add({"L2 hits", fmt::format("{:.0f}% of reads; cold {:.0f}%", 100 * warm.l2_hit_rate(),
                                      100 * cold.l2_hit_rate())});
  }
  table.Add({MainMemoryName(device), in_and_out(warm) + "; cold " + in_and_out(cold)});
}

void PrintLaunchBudget(const CaseExplanation& explanation, size_t index, Console& console) {
  const LaunchSummary& launch = explanation.result.launches[index];
  const LaunchTiming& warm = explanation.result.timing.warm[index];
  const LaunchBudget& budget = explanation.budgets[index];
  console.Line(fmt::format("\n  {}: {:.2f} us, block_dim {}", Printable(launch.type),
                           warm.duration_us, launch.block_dim),
               Tone::kHeading);
  Table table({"", ""}, 4);
  AddPipeRows(warm, table);
  table.Add({"roofline", FormatRoofline(budget.roofline, warm)});
  AddBalanceRows(warm, explanation.device, table);
  AddBufferRows(budget.buffers, table);
  AddTrafficRows(warm.traffic, explanation.result.timing.cold[index].traffic, explanation.device,
                 table);
  console.Print(table);
}

void PrintAdvice(const std::vector<Advice>& all, Console& console) {
  if (all.empty()) {
    return console.Line(
        fmt::format("\n  Nothing that was tried saves {:.0f}%.", 100 * kLeastAdvisedGain),
        Tone::kGood);
  }
  console.Line("\n  What would help", Tone::kHeading);
  Table table({">", ""}, 4);
  for (const Advice& advice : all) {
    const std::string gain =
        fmt::format("{}-{:.1f}%", advice.gain_is_bound ? "up to " : "", 100 * advice.gain);
    if (!advice.tuning.empty()) {
      table.Add({{gain, Tone::kGood}, advice.remedy + "; " + advice.evidence});
      continue;
    }
    table.Add({{gain, Tone::kGood}, advice.remedy});
    table.Add({"", "  " + advice.evidence});
    if (!advice.sites.empty()) table.Add({"", "  " + CommaList(advice.sites)});
  }
  console.Print(table);
}

}  // namespace

void PrintExplanation(const CaseExplanation& explanation, Console& console) {
  const CaseResult& result = explanation.result;
  if (!result.failed()) {
    console.Line(fmt::format("{}: {:.2f} us warm, {:.2f} us cold on {}{}", Printable(result.name),
                             result.warm_us(), result.cold_us(), Printable(result.device),
                             result.calibrated ? "" : " (uncalibrated)"),
                 Tone::kHeading);
    Table table({"", ""}, 2);
    table.Add({"kernel", result.kernel});
    table.Add({"tuning", FormatTuning(result.tuning)});
    if (const auto& tiling = explanation.tiling; !tiling.empty()) {
      table.Add({"tiling", FormatTuning(Tuning(tiling.begin(), tiling.end()))});
    }
    console.Print(table);
    for (size_t i = 0; i < explanation.budgets.size(); ++i) {
      PrintLaunchBudget(explanation, i, console);
    }
    PrintAdvice(explanation.advice, console);
  }
  PrintResultDetails(result, console);
  console.Line();
}

}  // namespace tilebench::cli
