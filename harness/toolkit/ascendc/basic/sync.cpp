#include "tilebench/toolkit/ascendc/basic/sync.h"

#include <fmt/core.h>

#include <cstring>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/system.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr int kCrossFlagCount = 16;  // higher ids wrap
constexpr int kSyncAllFlag = 14;

bool HasPipe(const Program& program, pipe_t pipe) {
  return pipe == PIPE_ALL || program.HasPipe(static_cast<Pipe>(pipe));
}

bool HasPipes(const Program& program, Handover pipes) {
  return HasPipe(program, pipes.from) && HasPipe(program, pipes.to);
}

Pipe PipeOf(pipe_t pipe) { return pipe == PIPE_ALL ? Pipe::kScalar : static_cast<Pipe>(pipe); }

Scope ScopeOf(Program& program, const Site& site, int mode) {
  program.RequireRange(site, "the mode", mode, 0,
                       program.config().kind == LaunchKind::kMix ? 2 : 0);
  return static_cast<Scope>(mode);
}

int HardwareId(const Site& site, int id) {
  Program::Current().RequireRange(site, "the event id", id, 0, kFirstQueueFlag - 1);
  return id;
}

void SendOrReceive(const Site& site, Mail direction, int64_t block, int event) {
  Program& program = Program::Current();
  if (program.core() != CoreKind::kVector) return;
  const int id = MailboxId(site, block, event);
  IssueBarrier(site, PIPE_ALL);
  if (direction == Mail::kSend) {
    program.SetCrossFlag(Scope::kMailbox, Pipe::kScalar, id, site);
  } else {
    program.WaitCrossFlag(Scope::kMailbox, Pipe::kScalar, id, site);
  }
}

void Meet(const Site& site, Scope scope) {
  Program& program = Program::Current();
  IssueBarrier(site, PIPE_ALL);
  program.SetCrossFlag(scope, Pipe::kScalar, kSyncAllFlag, site);
  program.WaitCrossFlag(scope, Pipe::kScalar, kSyncAllFlag, site);
}

// Reads `count` blocks of counters as a chip's polling loop does. They must all be equal, and a
// lone one zero. Ours never change, so it does not matter that they are read after the meeting.
void Poll(const Site& site, const Address& counters, const Address& scratch, int64_t count) {
  Program& program = Program::Current();
  const Extent all{count * kBlockBytes};
  const bool computes = program.Issue(
      {.opcode = Opcode::kCopy, .pipe = Pipe::kMte2, .traits = Event::kPolls, .site = site},
      {{scratch, Access::kWrite, all}, {counters, Access::kRead, all}});
  IssueBarrier(site, PIPE_ALL);
  program.Issue({.opcode = Opcode::kScalar,
                 .element_bytes = sizeof(int32_t),
                 .m = static_cast<uint32_t>(count),
                 .site = site},
                {{scratch, Access::kRead, {sizeof(int32_t), count, kBlockBytes}}});
  if (!computes) return;
  std::memcpy(program.Bytes(scratch), program.Bytes(counters), all.row_bytes);
  int32_t expected = 0;
  if (count > 1) std::memcpy(&expected, program.Bytes(scratch), sizeof expected);
  for (int64_t i = 0; i < count; ++i) {
    if (std::memcmp(program.Bytes(scratch + i * kBlockBytes), &expected, sizeof expected) == 0) {
      continue;
    }
    return program.Report(FindingKind::kDeadlock, Severity::kError, site,
                          "its workspace in GM does not hold zeros, so a chip hangs or passes too "
                          "early; clear it first (kernel.zero_workspace says that the host does), "
                          "and keep nothing else there");
  }
}

// The kernel's own barrier. Where both halves of a mixed kernel run one source, kernels rely on
// each to skip the other's.
void CheckBarrier(const Site& site, pipe_t pipe) {
  Program& program = Program::Current();
  if (pipe == PIPE_S) RequireCall(site, "PipeBarrier.PIPE_S");
  if (HasPipe(program, pipe) || pipe == PIPE_V || program.config().kind == LaunchKind::kMix) return;
  program.Report(FindingKind::kDeadlock, Severity::kError, site,
                 fmt::format("this core has no {} pipe, and chips have been seen to hang on a "
                             "barrier for one that is not there",
                             Name(PipeOf(pipe))));
}

}  // namespace

void IssueBarrier(const Site& site, pipe_t pipe) {
  Program& program = Program::Current();
  if (!HasPipe(program, pipe)) return;
  const Opcode opcode = pipe == PIPE_ALL ? Opcode::kBarrierAll : Opcode::kBarrier;
  program.Issue({.opcode = opcode, .pipe = PipeOf(pipe), .site = site});
}

void OrderVectors(const Site& site) {
  if (!Program::Current().architecture().vector.in_order) IssueBarrier(site, PIPE_V);
}

void RaiseFlag(const Site& site, Handover pipes, int id) {
  Program& program = Program::Current();
  if (HasPipes(program, pipes)) program.SetFlag(PipeOf(pipes.from), PipeOf(pipes.to), id, site);
}

void AwaitFlag(const Site& site, Handover pipes, int id) {
  Program& program = Program::Current();
  if (HasPipes(program, pipes)) program.WaitFlag(PipeOf(pipes.from), PipeOf(pipes.to), id, site);
}

void OrderPipes(const Site& site, Handover pipes) {
  constexpr int kReservedFlag = kFirstQueueFlag - 1;
  Program& program = Program::Current();
  if (!HasPipes(program, pipes)) return;
  program.SetAndWaitFlag(PipeOf(pipes.from), PipeOf(pipes.to), kReservedFlag, site);
}

void SignalCores(const Site& site, int mode, pipe_t pipe, int id) {
  Program& program = Program::Current();
  RequireCall(site, "CrossCoreSetFlag");
  if (pipe == PIPE_ALL || (pipe == PIPE_S && !program.architecture().sync.wait_heeds_mode)) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                   "the vendor does not support this pipe here, and a chip may signal before the "
                   "other pipes are done; name the pipe that wrote the data");
  }
  program.SetCrossFlag(ScopeOf(program, site, mode), PipeOf(pipe), id % kCrossFlagCount, site);
}

// A wait that heeds neither mode nor pipe stalls the scalar unit until the flag is raised, in
// whichever mode the senders chose. So does one with the default mode, on any chip.
void AwaitCores(const Site& site, int mode, pipe_t pipe, int id) {
  Program& program = Program::Current();
  RequireCall(site, "CrossCoreSetFlag");
  const bool heeds = program.architecture().sync.wait_heeds_mode;
  std::optional<Scope> scope;
  if (heeds && mode != 0) scope = ScopeOf(program, site, mode);
  program.WaitCrossFlag(scope, heeds ? PipeOf(pipe) : Pipe::kScalar, id % kCrossFlagCount, site);
}

void SynchronizeCores(const Site& site, bool vectors_only) {
  Program& program = Program::Current();
  RequireCall(site, "SyncAll");
  const bool is_mixed = program.config().kind == LaunchKind::kMix;
  if (vectors_only && is_mixed && program.core() == CoreKind::kCube) return;
  if (!vectors_only && !is_mixed) {
    program.Fault(FindingKind::kDeadlock, site,
                  "with isAIVOnly false it waits for both cube and vector cores, and this kernel "
                  "runs on one kind only, so a chip hangs");
  }
  Meet(site, vectors_only ? Scope::kSameKind : Scope::kAll);
}

void SynchronizeInSoftware(const Site& site, const Address& counters, const Address& scratch,
                           int cores) {
  Program& program = Program::Current();
  RequireCall(site, "SyncAll.software");
  if (program.core() != CoreKind::kVector) return;
  const int64_t all = AscendC::GetBlockNum() * AscendC::GetSubBlockNum();
  if (cores < 0 || cores > all) {
    program.Fail(
        FindingKind::kDeadlock, site,
        fmt::format("it waits for {} cores, and the kernel has {}, so a chip hangs", cores, all));
  }
  if (cores == 0 || cores == all) {
    Meet(site, Scope::kSameKind);
  } else if (const int64_t self = AscendC::GetBlockIdx(); self > 0) {
    // The first core hears from the others, and then releases whoever waits, member or not.
    if (self < cores) SendOrReceive(site, Mail::kSend, self, kArrivalEvent);
    SendOrReceive(site, Mail::kReceive, self, kReleaseEvent);
  } else {
    for (int i = 1; i < cores; ++i) SendOrReceive(site, Mail::kReceive, i, kArrivalEvent);
    for (int i = 1; i < all; ++i) SendOrReceive(site, Mail::kSend, i, kReleaseEvent);
  }
  Poll(site, counters, scratch, cores == 0 ? all : cores);
}

int MailboxId(const Site& site, int64_t block, int event) {
  Program::Current().RequireRange(site, "the vector core's index", block, 0, kMailboxBlocks - 1);
  return static_cast<int>(event * kMailboxBlocks + block);
}

void UseMailbox(const Site& site, Mail direction, int64_t block, int64_t event,
                const Address& counters, const Address& scratch, bool vectors_only) {
  Program& program = Program::Current();
  RequireCall(site, "IBSet");
  program.RequireRange(site, "the event id", event, 0, kLastUserEvent);
  SendOrReceive(site, direction, block, event);
  if (direction == Mail::kSend || program.core() != CoreKind::kVector) return;
  const int64_t cores = AscendC::GetBlockNum() * (vectors_only ? 1 : AscendC::GetSubBlockNum());
  Poll(site, counters + (event * cores + block) * kBlockBytes, scratch, 1);
}

void PassTurn(const Site& site, Mail direction) {
  const int64_t sender = AscendC::GetBlockIdx() - (direction == Mail::kReceive ? 1 : 0);
  if (sender < 0) return IssueBarrier(site, PIPE_ALL);
  SendOrReceive(site, direction, sender, kTurnEvent);
}

}  // namespace tilebench::ascendc::detail

namespace lowering = AscendC::lowering;

void set_flag(pipe_t from, pipe_t to, int32_t id) {
  const tilebench::Site site = tilebench::CallSite("set_flag");
  lowering::RaiseFlag(site, {from, to}, lowering::HardwareId(site, id));
  lowering::RegistersOf().event_ids.NoteSet(site, {from, to}, id);
}

void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  const tilebench::Site site = tilebench::CallSite("wait_flag");
  lowering::AwaitFlag(site, {from, to}, lowering::HardwareId(site, id));
  lowering::RegistersOf().event_ids.NoteWait({from, to}, id);
}

void pipe_barrier(pipe_t pipe) {
  const tilebench::Site site = tilebench::CallSite("pipe_barrier");
  lowering::CheckBarrier(site, pipe);
  lowering::IssueBarrier(site, pipe);
}
