#include "tilebench/commands/explain/advice.h"

#include <array>

#include "tilebench/commands/explain/checks/checks.h"

namespace tilebench {

std::string_view Name(AdviceKind kind) {
  constexpr std::array<std::string_view, static_cast<int>(AdviceKind::kKnob) + 1> kNames = {
      "double_buffering", "barriers",      "alignment",   "short_rows",    "small_copies",
      "same_address",     "l2_bypass",     "bank_offset", "scalar_access", "balance",
      "fewer_programs",   "more_programs", "knob"};
  return kNames[static_cast<int>(kind)];
}

std::vector<Advice> AdviseFromTraces(std::span<const Trace> traces, const Device& device,
                                     const CaseTiming& timing) {
  const detail::Subject subject = {traces, device, timing};
  std::vector<Advice> all;
  for (const auto check : {detail::CheckBuffering, detail::CheckBarriers, detail::CheckAlignment,
                           detail::CheckRowLength, detail::CheckCopySize, detail::CheckSameAddress,
                           detail::CheckL2Bypass, detail::CheckBanks, detail::CheckScalarAccess,
                           detail::CheckBalance, detail::CheckProgramCount}) {
    std::optional<Advice> advice = check(subject);
    if (advice && advice->gain >= kLeastAdvisedGain) all.push_back(*std::move(advice));
  }
  return all;
}

}  // namespace tilebench
