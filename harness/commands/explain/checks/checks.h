#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/commands/explain/advice.h"

namespace tilebench::detail {

// The case to advise on. A gain is the part of its warm time that a what-if replay saves.
struct TracedCase {
  std::span<const Trace> traces;
  const Device& device;
  const CaseTiming& timing;

  [[nodiscard]] const TimingConstants& chip() const { return *device.timing; }

  // Calls visit(trace, program, event) for each event, in issue order.
  template <typename Visit>
  void ForEachEvent(const Visit& visit) const {
    for (const Trace& trace : traces) {
      for (const ProgramTrace& program : trace.programs) {
        for (const Event& event : program.events) visit(trace, program, event);
      }
    }
  }

  // Both edit a copy. Programs are edited in order.
  [[nodiscard]] double GainIfEdited(
      const std::function<void(const Trace&, ProgramTrace&)>& edit,
      const std::function<void(TimingConstants&)>& edit_chip = [](TimingConstants&) {}) const;
  [[nodiscard]] double GainOnOtherChip(const std::function<void(TimingConstants&)>& edit) const;
};

// Tells the calls of one source apart. Its strings compare by address.
using SiteKey = std::tuple<const char*, uint32_t, const char*>;
inline SiteKey KeyOf(const Site& site) { return {site.file, site.line, site.call}; }

// Which source lines are to blame, and how much.
class SiteWeights {
 public:
  void Add(const Site& site, double weight = 1);

  [[nodiscard]] int64_t count() const { return count_; }
  [[nodiscard]] double weight() const { return weight_; }
  // The few with the most weight, described.
  [[nodiscard]] std::vector<std::string> Worst() const;

 private:
  std::map<SiteKey, double> weights_;
  int64_t count_ = 0;
  double weight_ = 0;
};

// The allocation in which a region starts. Null for a local region.
const Allocation* AllocationOf(const Trace& trace, const Region& region);

// Each check looks for one fault in the traces, and replays them only if it finds that fault.

// buffering.cpp
std::optional<Advice> CheckBuffering(const TracedCase& traced);

// barriers.cpp
std::optional<Advice> CheckBarriers(const TracedCase& traced);

// transfers.cpp
std::optional<Advice> CheckAlignment(const TracedCase& traced);
std::optional<Advice> CheckRowLength(const TracedCase& traced);
std::optional<Advice> CheckCopySize(const TracedCase& traced);
std::optional<Advice> CheckSameAddress(const TracedCase& traced);
std::optional<Advice> CheckL2Bypass(const TracedCase& traced);

// cores.cpp
std::optional<Advice> CheckBanks(const TracedCase& traced);
std::optional<Advice> CheckScalarAccess(const TracedCase& traced);
std::optional<Advice> CheckBalance(const TracedCase& traced);
std::optional<Advice> CheckProgramCount(const TracedCase& traced);

}  // namespace tilebench::detail
