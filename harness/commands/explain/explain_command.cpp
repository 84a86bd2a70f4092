#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/explain/explain.h"
#include "tilebench/commands/explain/lines_view.h"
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

void AddLaunchBudget(const CaseExplanation& explanation, size_t index, Document& document) {
  const LaunchSummary& launch = explanation.result.launches[index];
  const LaunchTiming& warm = explanation.result.timing.warm[index];
  const LaunchBudget& budget = explanation.budgets[index];
  document.Add(Gap{});
  document.Add(Heading{fmt::format("{}: {:.2f} us, block_dim {}", launch.type, warm.duration_us,
                                   launch.block_dim)},
               2);
  Table table = Table::OfFacts();
  AddPipeRows(warm, table);
  table.Add({"roofline", FormatRoofline(budget.roofline, warm)});
  AddBalanceRows(warm, explanation.device, table);
  AddBufferRows(budget.buffers, table);
  AddTrafficRows(warm.traffic, explanation.result.timing.cold[index].traffic, explanation.device,
                 table);
  document.Add(std::move(table), 4);
}

void AddAdvice(const std::vector<Advice>& all, Document& document) {
  document.Add(Gap{});
  if (all.empty()) {
    const double percent = 100 * kLeastAdvisedGain;
    return document.Add(
        Paragraph{fmt::format("Nothing that was tried saves {:.0f}%.", percent), Tone::kGood}, 2);
  }
  document.Add(Heading{"What would help"}, 2);
  Table table({">", ""});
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
  document.Add(std::move(table), 4);
}

// The tiling, each launch and the advice; or, for a case that failed, why. Ends with an empty line.
Document ExplanationDocument(const CaseExplanation& explanation) {
  const CaseResult& result = explanation.result;
  Document document;
  if (!result.failed()) {
    document.Add(Heading{fmt::format("{}: {:.2f} us warm, {:.2f} us cold on {}{}", result.name,
                                     result.warm_us(), result.cold_us(), result.device,
                                     result.calibrated ? "" : " (uncalibrated)")});
    Table table = Table::OfFacts();
    table.Add({"kernel", result.kernel});
    if (!result.tuning.empty()) table.Add({"tuning", FormatTuning(result.tuning)});
    if (const auto& tiling = explanation.tiling; !tiling.empty()) {
      table.Add({"tiling", FormatTuning(Tuning(tiling.begin(), tiling.end()))});
    }
    table.Add({"trust", result.likely_error ? result.likely_error->Describe()
                                            : "no measured kernel is like it"});
    if (explanation.guesses) table.Add({"", explanation.guesses->Describe()});
    document.Add(std::move(table), 2);
    for (size_t i = 0; i < explanation.budgets.size(); ++i) {
      AddLaunchBudget(explanation, i, document);
    }
    AddAnnotatedSource(explanation.lines, result, document);
    AddAdvice(explanation.advice, document);
  }
  AddResultDetails(result, document);
  document.Add(Gap{});
  return document;
}

class ExplainCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {
        "explain",
        "Show where a case's time goes, and what would help",
        {"tilebench explain cases.json --lines", "tilebench explain nightly --filter c3d_conv3b",
         "tilebench explain --set op=addcustom --set 'params.shape=[4096,1024]'"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    options.Flag("--quick", quick_,
                 "Do not try other values of the knobs, nor of guessed constants");
    options.Flag("--lines", lines_,
                 "Show the kernel's source with each line's time, pipe and stalls");
  }

  Exit Run(Console& console) override {
    std::vector<CaseExplanation> explanations;
    bool failed = false;
    for (const PreparedCase& prepared : PrepareAll(cases_.Load())) {
      explanations.push_back(
          Explain(prepared, cases_.ForSuite(console), {.try_knobs = !quick_, .by_line = lines_}));
      console.Print(ExplanationDocument(explanations.back()));
      failed |= explanations.back().result.failed();
    }
    Document ending;
    ending.Add(Paragraph{
        "Times and gains are modelled, and gains do not add up. No values were checked."});
    console.Print(ending);
    console.PrintJson(ToJson(explanations));
    return FailIf(failed);
  }

 private:
  CaseOptions cases_;
  bool quick_ = false;
  bool lines_ = false;
};

TILEBENCH_REGISTER_COMMAND(ExplainCommand);

}  // namespace
}  // namespace tilebench::cli
