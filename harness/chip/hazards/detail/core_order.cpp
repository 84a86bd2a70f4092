#include "tilebench/chip/hazards/detail/core_order.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace tilebench::hazards {
namespace {

Scope ScopeOf(const Event& event) { return static_cast<Scope>(event.variant); }

bool SpansBlocks(Scope scope) { return scope != Scope::kVectorPair && scope != Scope::kBlock; }

int GroupSize(const Trace& trace, std::span<const ProgramSummary> summaries) {
  for (size_t program = 0; program < summaries.size(); ++program) {
    for (const Time wait : summaries[program].waits) {
      if (SpansBlocks(ScopeOf(EventAt(trace.programs[program], wait)))) {
        return std::ssize(summaries);
      }
    }
  }
  if (trace.kind != LaunchKind::kMix) return 1;
  return static_cast<int>(trace.programs.size()) / trace.block_dim;
}

}  // namespace

// Runs one group's programs in turn, each as far as the signals given so far let it.
class CoreOrder::Resolver {
 public:
  Resolver(CoreOrder& order, std::span<const ProgramSummary> summaries, int first)
      : order_(order), summaries_(summaries), first_(first), states_(order.group_size_) {}

  void Run() {
    for (int member = 0; member < std::ssize(states_); ++member) RunToNextWait(member);
    for (bool moved = true; moved;) {
      moved = false;
      for (int member = 0; member < std::ssize(states_); ++member) {
        for (; PassWait(member); moved = true) RunToNextWait(member);
      }
    }
  }

 private:
  using FlagKey = std::pair<Scope, int>;
  struct FlagUse {
    std::vector<const Signal*> signals;
    size_t waits = 0;
  };
  struct State {
    size_t accesses = 0;
    size_t signals = 0;
    std::map<FlagKey, FlagUse> flags;
  };

  [[nodiscard]] const ProgramTrace& Program(int member) const {
    return order_.trace_.programs[first_ + member];
  }
  std::vector<Knowledge>& Known(int member) { return order_.known_[first_ + member]; }

  void RunToNextWait(int member) {
    const ProgramSummary& summary = summaries_[first_ + member];
    State& state = states_[member];
    const size_t passed = Known(member).size() - 1;
    const Time stop = passed < summary.waits.size() ? summary.waits[passed] : ~Time{0};
    for (; state.signals < summary.signals.size(); ++state.signals) {
      const Signal& signal = summary.signals[state.signals];
      if (signal.time > stop) break;
      const Event& event = EventAt(Program(member), signal.time);
      state.flags[{ScopeOf(event), event.id}].signals.push_back(&signal);
    }
    const auto rest = std::span(summary.accesses).subspan(state.accesses);
    const auto end = std::ranges::lower_bound(rest, stop, {}, &SharedAccess::time);
    if (end != rest.begin()) order_.schedule_.emplace_back(rest.begin(), end);
    state.accesses += end - rest.begin();
  }

  bool PassWait(int member) {
    const std::vector<Time>& waits = summaries_[first_ + member].waits;
    std::vector<Knowledge>& known = Known(member);
    if (known.size() > waits.size()) return false;
    const Event& wait = EventAt(Program(member), waits[known.size() - 1]);
    const FlagKey key{ScopeOf(wait), wait.id};
    size_t& round = states_[member].flags[key].waits;

    // Everyone at a barrier of the whole chip learns the same, so that is worked out once.
    Knowledge own;
    Knowledge& learnt =
        SpansBlocks(key.first) ? barriers_[{key, Program(member).core, round}] : own;
    if (!learnt) learnt = Signalled(member, key, round);
    if (!learnt) return false;
    ++round;
    known.push_back(Joined(learnt, known.back()));
    return true;
  }

  // What the signals for a wait tell it, or null if one has yet to come.
  Knowledge Signalled(int waiter, FlagKey key, size_t round) {
    std::vector<std::pair<int, const Signal*>> signals;
    for (int member = std::ssize(states_) - 1; member >= 0; --member) {
      if (!MustSignal(Program(member), Program(waiter), key.first)) continue;
      const std::vector<const Signal*>& given = states_[member].flags[key].signals;
      if (round < given.size()) {
        signals.emplace_back(member, given[round]);
      } else if (key.first != Scope::kMailbox) {
        return nullptr;
      }
    }
    if (signals.empty() && key.first == Scope::kMailbox) return nullptr;
    auto clocks = std::make_shared<std::vector<Clock>>(states_.size());
    const std::vector<Clock>* last_joined = nullptr;
    for (const auto& [member, signal] : signals) {
      (*clocks)[member].Join(signal->clock);
      const std::vector<Clock>* passed_on = Known(member)[signal->clock.cross_waits].get();
      if (passed_on == nullptr || std::exchange(last_joined, passed_on) == passed_on) continue;
      for (size_t i = 0; i < clocks->size(); ++i) (*clocks)[i].Join((*passed_on)[i]);
    }
    return clocks;
  }

  // Shares `news` where it already holds all of `old`, as it does after a barrier.
  static Knowledge Joined(const Knowledge& news, const Knowledge& old) {
    if (!old) return news;
    std::vector<Clock> clocks = *news;
    for (size_t i = 0; i < clocks.size(); ++i) clocks[i].Join((*old)[i]);
    if (std::ranges::equal(clocks, *news, {}, &Clock::done, &Clock::done)) return news;
    return std::make_shared<std::vector<Clock>>(std::move(clocks));
  }

  CoreOrder& order_;
  std::span<const ProgramSummary> summaries_;
  int first_;
  std::vector<State> states_;
  std::map<std::tuple<FlagKey, CoreKind, size_t>, Knowledge> barriers_;
};

CoreOrder::CoreOrder(const Trace& trace, std::span<const ProgramSummary> summaries)
    : trace_(trace),
      group_size_(GroupSize(trace, summaries)),
      known_(summaries.size(), std::vector<Knowledge>(1)) {
  for (int first = 0; first < std::ssize(summaries); first += group_size_) {
    Resolver(*this, summaries, first).Run();
  }
}

std::vector<Clock> CoreOrder::Echoes(int program) const {
  std::vector<Clock> echoes;
  for (const Knowledge& known : std::span(known_[program]).subspan(1)) {
    echoes.push_back((*known)[program % group_size_]);
  }
  return echoes;
}

Clock CoreOrder::Knows(int program, uint32_t waits, int other) const {
  if (program == other) return {.cross_waits = waits};
  const Knowledge& known = known_[program][waits];
  if (!known || program / group_size_ != other / group_size_) return {};
  return (*known)[other % group_size_];
}

bool CoreOrder::Precedes(const SharedAccess& a, const SharedAccess& b) const {
  return Knows(b.program, b.cross_waits, a.program)[a.pipe] >= a.time;
}

}  // namespace tilebench::hazards
