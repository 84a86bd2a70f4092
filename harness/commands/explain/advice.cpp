#include "tilebench/commands/explain/advice.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "tilebench/commands/explain/checks/checks.h"

namespace tilebench {
namespace detail {
namespace {

// A replay that does not run to its end shows nothing.
double GainOver(const CaseTiming& before, const CaseTiming& after) {
  if (!std::ranges::all_of(after.warm, &LaunchTiming::completed)) return 0;
  return 1 - TotalMicroseconds(after.warm) / TotalMicroseconds(before.warm);
}

}  // namespace

double TracedCase::GainIfEdited(const std::function<void(const Trace&, ProgramTrace&)>& edit,
                                const std::function<void(TimingConstants&)>& edit_chip) const {
  std::vector<Trace> edited(traces.begin(), traces.end());
  for (Trace& trace : edited) {
    for (ProgramTrace& program : trace.programs) edit(trace, program);
  }
  return TracedCase{edited, device, timing}.GainOnOtherChip(edit_chip);
}

double TracedCase::GainOnOtherChip(const std::function<void(TimingConstants&)>& edit) const {
  const auto constants = std::make_shared<TimingConstants>(chip());
  edit(*constants);
  Device other = device;
  other.timing = constants;
  return GainOver(timing, TimeLaunches(traces, other));
}

void SiteWeights::Add(const Site& site, double weight) {
  weights_[KeyOf(site)] += weight;
  weight_ += weight;
  ++count_;
}

std::vector<std::string> SiteWeights::Worst() const {
  constexpr size_t kMostSites = 3;
  std::map<std::string, double> by_text;
  for (const auto& [key, weight] : weights_) {
    const auto& [file, line, call] = key;
    by_text[Describe(Site{call, file, line})] += weight;
  }
  std::vector<std::pair<std::string, double>> ranked(by_text.begin(), by_text.end());
  std::ranges::stable_sort(ranked, std::greater(), &std::pair<std::string, double>::second);
  std::vector<std::string> worst;
  for (const auto& [text, weight] : ranked) {
    if (!text.empty() && worst.size() < kMostSites) worst.push_back(text);
  }
  return worst;
}

const Allocation* AllocationOf(const Trace& trace, const Region& region) {
  return IsGlobal(region.space) ? &trace.allocations[trace.AllocationAt(region.offset)] : nullptr;
}

}  // namespace detail

std::string_view Name(AdviceKind kind) {
  constexpr std::array<std::string_view, static_cast<int>(AdviceKind::kKnob) + 1> kNames = {
      "double_buffering", "barriers",      "alignment",   "short_rows",    "small_copies",
      "same_address",     "l2_bypass",     "bank_offset", "scalar_access", "balance",
      "fewer_programs",   "more_programs", "knob"};
  return kNames[static_cast<int>(kind)];
}

std::vector<Advice> AdviseFromTraces(std::span<const Trace> traces, const Device& device,
                                     const CaseTiming& timing) {
  const detail::TracedCase traced = {traces, device, timing};
  std::vector<Advice> all;
  for (const auto check : {detail::CheckBuffering, detail::CheckBarriers, detail::CheckAlignment,
                           detail::CheckRowLength, detail::CheckCopySize, detail::CheckSameAddress,
                           detail::CheckL2Bypass, detail::CheckBanks, detail::CheckScalarAccess,
                           detail::CheckBalance, detail::CheckProgramCount}) {
    std::optional<Advice> advice = check(traced);
    if (advice && advice->gain >= kLeastAdvisedGain) all.push_back(*std::move(advice));
  }
  return all;
}

}  // namespace tilebench
