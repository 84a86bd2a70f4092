#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "tilebench/chip/trace/trace.h"

namespace tilebench {

struct CrossFlag {
  Scope scope;
  int id;
  auto operator<=>(const CrossFlag&) const = default;
};

// The cross-core signals that every program of a launch has sent. It changes only between rounds,
// so what a program sees does not depend on the host's threads.
class SignalBoard {
 public:
  explicit SignalBoard(const Trace& trace) : trace_(trace) {}

  void Post(const ProgramTrace& sender, CrossFlag flag);
  // A program from which the waiter has had fewer than `count` signals, or null. Who owes a mailbox
  // its signal is unknown, so that gives the waiter.
  [[nodiscard]] const ProgramTrace* FirstMissing(const ProgramTrace& waiter, CrossFlag flag,
                                                 int count) const;
  // Why a wait with a missing signal never ends.
  [[nodiscard]] std::string ExplainWait(const ProgramTrace& waiter, CrossFlag flag,
                                        int count) const;

 private:
  const Trace& trace_;
  std::map<CrossFlag, std::vector<int>> sent_;  // by program
};

}  // namespace tilebench
