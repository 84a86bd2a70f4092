#include "tilebench/chip/hazards/detail/cross_counters.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

namespace tilebench::hazards {
namespace {

constexpr size_t kCounterLimit = 15;  // from the vendor's page on CrossCoreSetFlag

using CounterKey = std::pair<Scope, int>;

// One program's uses of one flag, in order.
struct CounterUse {
  std::vector<const Signal*> signals;
  std::vector<uint32_t> waits;  // each one's place among all the program's waits
};

class CounterChecker {
 public:
  CounterChecker(const Trace& trace, const CoreOrder& order,
                 std::span<const ProgramSummary> summaries, Report& report)
      : trace_(trace), order_(order), report_(report) {
    for (int program = 0; program < std::ssize(summaries); ++program) {
      for (const Signal& signal : summaries[program].signals) {
        if (CounterUse* use = UseAt(program, signal.time)) use->signals.push_back(&signal);
      }
      for (uint32_t wait = 0; wait < summaries[program].waits.size(); ++wait) {
        CounterUse* use = UseAt(program, summaries[program].waits[wait]);
        if (use != nullptr) use->waits.push_back(wait);
      }
    }
  }

  void Run() {
    for (const auto& [key, uses] : uses_) {
      for (int waiter = 0; waiter < std::ssize(uses); ++waiter) Check(key, uses, waiter);
    }
  }

 private:
  // Null for the flags that stand for a barrier or a message of ours, which always pair.
  CounterUse* UseAt(int program, Time time) {
    const Event& event = EventAt(trace_.programs[program], time);
    const auto scope = static_cast<Scope>(event.variant);
    if (scope == Scope::kAll || scope == Scope::kMailbox) return nullptr;
    std::vector<CounterUse>& uses = uses_[{scope, event.id}];
    uses.resize(trace_.programs.size());
    return &uses[program];
  }

  [[nodiscard]] std::vector<int> SendersTo(int waiter, Scope scope) const {
    const ProgramTrace& program = trace_.programs[waiter];
    if (scope == Scope::kVectorPair && program.core != CoreKind::kVector) return {};
    // Blocks that do not run at once can have no counter in common.
    if (scope == Scope::kSameKind && trace_.block_dim > trace_.cores) return {};
    const int total = static_cast<int>(trace_.programs.size());
    const int group = scope == Scope::kSameKind ? total : total / trace_.block_dim;
    std::vector<int> senders;
    for (int sender = waiter / group * group; sender < (waiter / group + 1) * group; ++sender) {
      if (MustSignal(trace_.programs[sender], program, scope)) senders.push_back(sender);
    }
    return senders;
  }

  void Check(CounterKey key, const std::vector<CounterUse>& uses, int waiter) {
    const std::vector<int> senders = SendersTo(waiter, key.first);
    if (senders.empty()) return;
    size_t rises = SIZE_MAX;
    for (const int sender : senders) rises = std::min(rises, uses[sender].signals.size());
    const std::vector<uint32_t>& waits = uses[waiter].waits;
    const ProgramTrace& blamed = trace_.programs[senders[0]];
    const auto signal_at = [&](size_t rise) -> const Event& {
      return EventAt(blamed, uses[senders[0]].signals[rise]->time);
    };

    // Rise r + 15 overflows unless wait r comes before it.
    std::optional<size_t> possible;
    for (size_t r = 0; r + kCounterLimit < rises && !waits.empty(); ++r) {
      const auto signal = [&](int sender) -> const Signal& {
        return *uses[sender].signals[r + kCounterLimit];
      };
      const auto follows_wait = [&](int sender) {
        return order_.Knows(sender, signal(sender).clock.cross_waits, waiter).cross_waits >
               waits[r];
      };
      const auto precedes_wait = [&](int sender) {
        const Time time = signal(sender).time;
        const Pipe pipe = EventAt(trace_.programs[sender], time).pipe;
        return order_.Knows(waiter, waits[r], sender)[pipe] >= time;
      };
      if (r < waits.size() && std::ranges::any_of(senders, follows_wait)) continue;
      if (r >= waits.size() || std::ranges::all_of(senders, precedes_wait)) {
        return ReportOverflow(blamed, signal_at(r + kCounterLimit), waiter, Severity::kError);
      }
      if (!possible) possible = r + kCounterLimit;
    }
    if (possible) return ReportOverflow(blamed, signal_at(*possible), waiter, Severity::kWarning);
    if (rises > waits.size()) {
      ReportLeftRaised(blamed, signal_at(rises - 1), waiter, rises, waits.size());
    }
  }

  void ReportOverflow(const ProgramTrace& sender, const Event& signal, int waiter,
                      Severity severity) {
    report_.Add({FindingKind::kDeadlock, severity, &sender, &signal}, [&] {
      return fmt::format(
          "{} {} cross-core flag {} more than {} times ahead of the waits of the {}. The flag's "
          "counter holds {}, and a chip aborts past that; let the waiter answer, or use more flags",
          Describe(signal.site), severity == Severity::kError ? "raises" : "can raise", signal.id,
          kCounterLimit, Describe(trace_.programs[waiter]), kCounterLimit);
    });
  }

  void ReportLeftRaised(const ProgramTrace& sender, const Event& signal, int waiter, size_t rises,
                        size_t waits) {
    report_.Add({FindingKind::kQueueMisuse, Severity::kWarning, &sender, &signal}, [&] {
      return fmt::format(
          "{} leaves cross-core flag {} raised: the {} gets {} of its signals and waits for {}. "
          "What a chip does with a signal that has no wait is not defined",
          Describe(signal.site), signal.id, Describe(trace_.programs[waiter]), rises, waits);
    });
  }

  const Trace& trace_;
  const CoreOrder& order_;
  Report& report_;
  std::map<CounterKey, std::vector<CounterUse>> uses_;  // by program
};

}  // namespace

void CheckCrossCounters(const Trace& trace, const CoreOrder& order,
                        std::span<const ProgramSummary> summaries, Report& report) {
  CounterChecker(trace, order, summaries, report).Run();
}

}  // namespace tilebench::hazards
