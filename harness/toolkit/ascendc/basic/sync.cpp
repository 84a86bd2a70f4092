#include "tilebench/toolkit/ascendc/basic/sync.h"

#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/basic/system.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr int kCrossFlagCount = 16;  // higher ids wrap
constexpr int kSyncAllFlag = 14;

bool HasPipe(const Program& program, pipe_t pipe) {
  if (pipe == PIPE_V) return program.core() == CoreKind::kVector;
  const bool is_cubes = pipe == PIPE_M || pipe == PIPE_MTE1 || pipe == PIPE_FIX;
  return !is_cubes || program.core() == CoreKind::kCube;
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

}  // namespace

void IssueBarrier(const Site& site, pipe_t pipe) {
  Program& program = Program::Current();
  if (!HasPipe(program, pipe)) return;
  const Opcode opcode = pipe == PIPE_ALL ? Opcode::kBarrierAll : Opcode::kBarrier;
  program.Issue({.opcode = opcode, .pipe = PipeOf(pipe), .site = site});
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
  RaiseFlag(site, pipes, kReservedFlag);
  AwaitFlag(site, pipes, kReservedFlag);
}

void SignalCores(const Site& site, int mode, pipe_t pipe, int id) {
  Program& program = Program::Current();
  program.SetCrossFlag(ScopeOf(program, site, mode), PipeOf(pipe), id % kCrossFlagCount, site);
}

// Before architecture 3510 a wait heeds neither mode nor pipe: it stalls the scalar unit until the
// flag is raised in whichever mode the senders chose. Later, so does one with the default mode.
void AwaitCores(const Site& site, int mode, pipe_t pipe, int id) {
  Program& program = Program::Current();
  const bool heeds = program.device().architecture >= kArchitecture950;
  std::optional<Scope> scope;
  if (heeds && mode != 0) scope = ScopeOf(program, site, mode);
  program.WaitCrossFlag(scope, heeds ? PipeOf(pipe) : Pipe::kScalar, id % kCrossFlagCount, site);
}

void SynchronizeCores(const Site& site, bool vectors_only) {
  Program& program = Program::Current();
  if (vectors_only && program.config().kind == LaunchKind::kMix &&
      program.core() == CoreKind::kCube) {
    return;
  }
  const Scope scope = vectors_only ? Scope::kSameKind : Scope::kAll;
  IssueBarrier(site, PIPE_ALL);
  program.SetCrossFlag(scope, Pipe::kScalar, kSyncAllFlag, site);
  program.WaitCrossFlag(scope, Pipe::kScalar, kSyncAllFlag, site);
}

int MailboxId(const Site& site, int64_t block, int event) {
  Program::Current().RequireRange(site, "the vector core's index", block, 0, kMailboxBlocks - 1);
  return static_cast<int>(event * kMailboxBlocks + block);
}

void UseMailbox(const Site& site, Mail direction, int64_t block, int64_t event) {
  Program::Current().RequireRange(site, "the event id", event, 0, kLastUserEvent);
  SendOrReceive(site, direction, block, event);
}

void PassTurn(const Site& site, Mail direction) {
  const int64_t sender = AscendC::GetBlockIdx() - (direction == Mail::kReceive ? 1 : 0);
  if (sender < 0) return IssueBarrier(site, PIPE_ALL);
  SendOrReceive(site, direction, sender, kTurnEvent);
}

}  // namespace tilebench::ascendc::detail

void set_flag(pipe_t from, pipe_t to, int32_t id) {
  const tilebench::Site site = tilebench::CallSite("set_flag");
  AscendC::lowering::RaiseFlag(site, {from, to}, AscendC::lowering::HardwareId(site, id));
}

void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  const tilebench::Site site = tilebench::CallSite("wait_flag");
  AscendC::lowering::AwaitFlag(site, {from, to}, AscendC::lowering::HardwareId(site, id));
}

void pipe_barrier(pipe_t pipe) {
  AscendC::lowering::IssueBarrier(tilebench::CallSite("pipe_barrier"), pipe);
}
