#pragma once

#include <boost/context/fiber.hpp>
#include <csetjmp>
#include <functional>
#include <optional>

#include "tilebench/chip/emulator/detail/fiber_tag.h"
#include "tilebench/chip/emulator/detail/signal_board.h"
#include "tilebench/chip/emulator/program.h"

namespace tilebench {

// A program on a stack of its own, so that it can stop at a wait and go on later, on any thread.
class FiberProgram final : public Program {
 public:
  // `block` lists the programs of this one's block, and outlives it.
  FiberProgram(LaunchContext& launch, ProgramTrace& trace, const std::function<void()>& kernel,
               const SignalBoard& board, const std::vector<std::unique_ptr<FiberProgram>>& block);
  ~FiberProgram() override;

  // Whether Resume would make progress.
  [[nodiscard]] bool runnable() const;
  [[nodiscard]] bool finished() const { return finished_; }
  [[nodiscard]] bool faulted() const { return faulted_; }
  [[nodiscard]] bool needs_data() const { return needs_data_; }

  // Runs until the kernel returns, faults, waits or yields.
  void Resume();
  // UndoTurn forgets what the program has traced, found and printed since BeginTurn.
  void BeginTurn();
  void UndoTurn();
  // Hands over the signals sent since the last call.
  void PostSignals(SignalBoard& board);
  void ReportDeadlock();

  [[nodiscard]] AtomicLog& atomics() { return atomics_; }
  [[nodiscard]] const std::vector<SiteFinding>& findings() const { return findings_; }
  [[nodiscard]] const std::string& printed() const { return printed_; }

  void SetCrossFlag(Scope scope, Pipe pipe, int id, const Site& site) override;
  void WaitCrossFlag(std::optional<Scope> scope, Pipe pipe, int id, const Site& site) override;
  void Yield() override;
  [[noreturn]] void DemandData() override;

 private:
  struct Wait {
    std::vector<CrossFlag> flags;  // any one will do
    Site site;
  };

  static void WatchConcealedPages();
  [[nodiscard]] Program& Peer(int peer) const override { return *block_.at(peer); }
  void RunKernel();
  // The number of the signal that the next wait on this flag pairs with.
  [[nodiscard]] int NextSignal(CrossFlag flag) const;
  [[nodiscard]] std::optional<CrossFlag> RaisedFlag() const;

  const std::function<void()>& kernel_;
  const SignalBoard& board_;
  const std::vector<std::unique_ptr<FiberProgram>>& block_;

  boost::context::fiber fiber_;      // while this program is suspended
  boost::context::fiber scheduler_;  // while it runs
  sigjmp_buf entry_{};               // where a touch of a concealed page leads
  FiberTag tag_;
  struct {
    size_t events = 0;
    size_t local_regions = 0;
    size_t outer_regions = 0;
    size_t findings = 0;
    size_t printed = 0;
  } before_turn_;
  bool finished_ = false;
  bool cancelled_ = false;
  bool needs_data_ = false;

  std::vector<CrossFlag> unposted_;
  std::map<CrossFlag, int> waits_;
  std::optional<Wait> blocked_on_;
};

}  // namespace tilebench
