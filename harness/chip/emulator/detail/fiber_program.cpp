#include "tilebench/chip/emulator/detail/fiber_program.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <csignal>
#include <mutex>

namespace tilebench {
namespace {

// Guarded stacks, kept for the next program since mapping one costs more than a small kernel.
class PooledStacks {
 public:
  static boost::context::stack_context allocate() {
    const std::scoped_lock lock(mutex_);
    if (spares_.empty()) return boost::context::protected_fixedsize_stack(kStackBytes).allocate();
    const boost::context::stack_context stack = spares_.back();
    spares_.pop_back();
    return stack;
  }

  static void deallocate(const boost::context::stack_context& stack) {
    const std::scoped_lock lock(mutex_);
    spares_.push_back(stack);
  }

 private:
  static constexpr size_t kStackBytes = 1 << 20;  // a real core has 32 KiB
  static inline std::mutex mutex_;
  static inline std::vector<boost::context::stack_context> spares_;
};

Event CrossFlagEvent(Opcode opcode, Scope scope, Pipe pipe, int id, const Site& site) {
  return {.opcode = opcode,
          .pipe = pipe,
          .variant = static_cast<uint8_t>(scope),
          .id = static_cast<uint16_t>(id),
          .site = site};
}

}  // namespace

FiberProgram::FiberProgram(LaunchContext& launch, ProgramTrace& trace,
                           const std::function<void()>& kernel, const SignalBoard& board,
                           const std::vector<std::unique_ptr<FiberProgram>>& block)
    : Program(launch, trace), kernel_(kernel), board_(board), block_(block) {
  if (!computes()) WatchConcealedPages();
}

FiberProgram::~FiberProgram() {
  if (!fiber_) return;
  cancelled_ = true;
  Resume();
}

int FiberProgram::NextSignal(CrossFlag flag) const {
  const auto found = waits_.find(flag);
  return found == waits_.end() ? 1 : found->second + 1;
}

std::optional<CrossFlag> FiberProgram::RaisedFlag() const {
  for (const CrossFlag flag : blocked_on_->flags) {
    if (board_.FirstMissing(trace_, flag, NextSignal(flag)) == nullptr) return flag;
  }
  return std::nullopt;
}

bool FiberProgram::runnable() const { return !finished_ && (!blocked_on_ || RaisedFlag()); }

void FiberProgram::Resume() {
  tag_.Enter();
  if (!fiber_) {
    writer_.Open();
    fiber_ = {std::allocator_arg, PooledStacks(), [this](boost::context::fiber&& scheduler) {
                scheduler_ = std::move(scheduler);
                RunKernel();
                finished_ = true;
                return std::move(scheduler_);
              }};
  }
  Program* const outer = CurrentOrNull();
  MakeCurrent(this);
  if (config().debugger != nullptr) config().debugger->OnResume(*this);
  fiber_ = std::move(fiber_).resume();
  MakeCurrent(outer);
  tag_.Leave();
  if (!finished_) return;
  if (!cancelled_) writer_.Close();
  // The cube core may yet write into a vector core that has finished.
  if (block_.size() > 1 && core() == CoreKind::kVector) return;
  for (LocalMemory& memory : memories_) memory.Release();
}

void FiberProgram::RunKernel() {
  // Only a timing-only launch conceals pages. The jump back must unblock SIGSEGV again.
  if (sigsetjmp(entry_, /*savemask=*/computes() ? 0 : 1) != 0) {
    needs_data_ = true;
    return;
  }
  try {
    kernel_();
    EndTrace();
  } catch (const ProgramStop&) {
    return;  // its cause is on record
  } catch (const std::exception& error) {
    Report(FindingKind::kCrash, Severity::kError, {.call = "the kernel"}, error.what());
    MarkFaulty();
  }
}

void FiberProgram::BeginTurn() {
  before_turn_ = {trace_.events.size(), trace_.local_regions.size(), trace_.outer_regions.size(),
                  findings_.size(), printed_.size()};
}

void FiberProgram::UndoTurn() {
  const auto cut = [](auto& items, size_t size) { items.resize(std::min(items.size(), size)); };
  cut(trace_.events.Edit(), before_turn_.events);
  cut(trace_.local_regions.Edit(), before_turn_.local_regions);
  cut(trace_.outer_regions, before_turn_.outer_regions);
  findings_.resize(before_turn_.findings);
  printed_.resize(before_turn_.printed);
}

void FiberProgram::Yield() {
  scalar_runs_.CloseAll();  // so that UndoTurn finds the earlier events as they were
  writer_.Complete();
  scheduler_ = std::move(scheduler_).resume();
  if (cancelled_) Stop();
}

void FiberProgram::DemandData() {
  needs_data_ = true;
  Stop();
}

void FiberProgram::SetCrossFlag(Scope scope, Pipe pipe, int id, const Site& site) {
  Issue(CrossFlagEvent(Opcode::kSetCrossFlag, scope, pipe, id, site));
  unposted_.push_back({scope, id});
}

void FiberProgram::WaitCrossFlag(std::optional<Scope> scope, Pipe pipe, int id, const Site& site) {
  blocked_on_ = {{{scope.value_or(Scope::kSameKind), id}}, site};
  if (!scope && config().kind == LaunchKind::kMix) {
    blocked_on_->flags = {{Scope::kBlock, id}, {Scope::kSameKind, id}};
    if (core() == CoreKind::kVector) blocked_on_->flags.push_back({Scope::kVectorPair, id});
  }
  if (!runnable()) Yield();
  const CrossFlag flag = RaisedFlag().value();
  ++waits_[flag];
  blocked_on_.reset();
  Issue(CrossFlagEvent(Opcode::kWaitCrossFlag, flag.scope, pipe, id, site));
}

void FiberProgram::PostSignals(SignalBoard& board) {
  for (const CrossFlag flag : unposted_) board.Post(trace_, flag);
  unposted_.clear();
}

void FiberProgram::ReportDeadlock() {
  if (!blocked_on_) return;
  const CrossFlag flag = blocked_on_->flags.front();
  Report(FindingKind::kDeadlock, Severity::kError, blocked_on_->site,
         board_.ExplainWait(trace_, flag, NextSignal(flag)));
}

// Any other fault goes to whoever handled SIGSEGV before, when the access is tried again.
void FiberProgram::WatchConcealedPages() {
  static struct sigaction previous;
  static std::once_flag installed;
  std::call_once(installed, [] {
    struct sigaction action {};
    action.sa_flags = SA_SIGINFO;
    action.sa_sigaction = [](int /*signal*/, siginfo_t* fault, void* /*context*/) {
      auto* program = static_cast<FiberProgram*>(CurrentOrNull());
      if (program != nullptr &&
          program->arena().IsConcealed(GlobalAddress(fault->si_addr).offset)) {
        siglongjmp(program->entry_, 1);
      }
      sigaction(SIGSEGV, &previous, nullptr);
      if (fault->si_code <= 0) raise(SIGSEGV);  // sent by a process, so nothing will repeat it
    };
    sigaction(SIGSEGV, &action, &previous);
  });
}

}  // namespace tilebench
