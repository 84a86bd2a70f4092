#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/chip/timing/timing.h"
#include "tilebench/ops/params.h"

namespace tilebench {

enum class AdviceKind : uint8_t {
  kDoubleBuffering,
  kBarriers,
  kAlignment,
  kShortRows,
  kSmallCopies,
  kSameAddress,
  kL2Bypass,
  kBankOffset,
  kScalarAccess,
  kBalance,
  kFewerPrograms,
  kMorePrograms,
  kKnob,
};
// "double_buffering"
std::string_view Name(AdviceKind kind);

// One change that would make a case faster.
struct Advice {
  AdviceKind kind = AdviceKind::kKnob;
  std::string remedy;                   // what to do
  std::string evidence;                 // what shows that it is needed
  std::vector<std::string> sites = {};  // "DataCopy at add.cpp:26", the worst first
  double gain = 0;             // the part of the modelled warm time that this change alone saves
  bool gain_is_bound = false;  // it comes of removing a cost that a real change only shrinks
  Tuning tuning = {};          // if not empty, the gain is from a run with these knobs
};

// Advice that gains less is not given.
constexpr double kLeastAdvisedGain = 0.01;

// What the traces of a case show. A gain comes from a what-if replay: of the traces with the fault
// edited out, or on a chip that does not charge for it. `timing` is TimeLaunches of the traces.
std::vector<Advice> AdviseFromTraces(std::span<const Trace> traces, const Device& device,
                                     const CaseTiming& timing);

}  // namespace tilebench
