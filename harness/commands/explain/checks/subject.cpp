#include "tilebench/commands/explain/checks/subject.h"

#include <algorithm>
#include <memory>
#include <utility>

namespace tilebench::detail {
namespace {

// A replay that does not run to its end shows nothing.
double GainOver(const CaseTiming& before, const CaseTiming& after) {
  if (!std::ranges::all_of(after.warm, &LaunchTiming::completed)) return 0;
  return 1 - TotalMicroseconds(after.warm) / TotalMicroseconds(before.warm);
}

}  // namespace

double Subject::GainIfEdited(const std::function<void(const Trace&, ProgramTrace&)>& edit) const {
  std::vector<Trace> edited(traces.begin(), traces.end());
  for (Trace& trace : edited) {
    for (ProgramTrace& program : trace.programs) edit(trace, program);
  }
  return GainOver(timing, TimeLaunches(edited, device));
}

double Subject::GainOnOtherChip(const std::function<void(TimingConstants&)>& edit) const {
  const auto constants = std::make_shared<TimingConstants>(chip());
  edit(*constants);
  Device other = device;
  other.timing = constants;
  return GainOver(timing, TimeLaunches(traces, other));
}

void Blame::Add(const Site& site, double weight) {
  weights_[KeyOf(site)] += weight;
  weight_ += weight;
  ++count_;
}

std::vector<std::string> Blame::Worst() const {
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

}  // namespace tilebench::detail
