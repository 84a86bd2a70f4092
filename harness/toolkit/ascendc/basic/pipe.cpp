#include "tilebench/toolkit/ascendc/basic/pipe.h"

#include <fmt/core.h>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/system.h"

namespace tilebench::ascendc::detail {
namespace {

constexpr Handover kCubeToLoads{PIPE_M, PIPE_MTE1};

constexpr Handover PipesOf(AscendC::HardEvent event) {
  return {static_cast<pipe_t>(static_cast<int>(event) / kPipeCount),
          static_cast<pipe_t>(static_cast<int>(event) % kPipeCount)};
}

void ForgetBuffers(Registers& registers) {
  registers.pipe_buffers = 0;
  if (registers.matmul) registers.matmul->OnPipeReset();
  registers.buffers.clear();
  registers.queues.clear();
  registers.reserved = {};
  registers.reserved_for_scales = 0;
  registers.reserved_for_tscm = 0;
  registers.event_ids.ReleaseAll(registers.preset_flags);
}

// From the end of L1 downward, so that the cube core keeps the start. Each vector core of the block
// has its own copy.
LocalView TakeTscm(const Site& site, int64_t bytes) {
  Program& program = Program::Current();
  Registers& registers = RegistersOf(program);
  const int64_t capacity = program.device().capacity(Space::kL1);
  registers.reserved_for_tscm += bytes * AscendC::GetSubBlockNum();
  const int64_t used =
      registers.reserved_for_tscm + registers.reserved[static_cast<int>(Space::kL1)];
  if (used > capacity) {
    program.Fail(FindingKind::kBufferOverflow, site,
                 fmt::format("with a copy of TSCM for each vector core, this needs {} bytes of L1, "
                             "which holds {}",
                             used, capacity));
  }
  const int64_t offset = capacity - registers.reserved_for_tscm + program.sub_block() * bytes;
  return {{Space::kL1, offset, offset + bytes}, bytes, AscendC::TPosition::TSCM};
}

void EndPipe(const Site& site) {
  Registers& registers = RegistersOf();
  registers.pipe = nullptr;
  RetireQueues(site, nullptr);
  for (int id = 0; id < registers.preset_flags; ++id) AwaitFlag(site, kCubeToLoads, id);
  registers.preset_flags = 0;
  IssueBarrier(site, PIPE_ALL);
  ForgetBuffers(registers);
}

}  // namespace

LocalView TakeMemory(const Site& site, AscendC::TPosition position, int64_t bytes, int64_t& used) {
  Program& program = Program::Current();
  const int64_t offset = used;
  used += RoundUp(bytes, kBlockBytes);
  if (position == AscendC::TPosition::C2PIPE2GM) return {{.offset = offset}, bytes, position};
  const Space space = SpaceOf(position);
  // Each half of a mixed kernel lays out the other's buffers too, and so knows their addresses.
  if (program.HasMemory(space)) {
    program.Reserve(space, used, site);
  }
  return {{space, offset, used}, bytes, position};
}

LocalView TakeFromPool(const Site& site, const LocalView& pool, int64_t bytes, int64_t& used) {
  if (pool.position == AscendC::TPosition::MAX) {
    Program::Current().Fail(FindingKind::kQueueMisuse, site,
                            "this pool has no memory; call InitBufPool first");
  }
  LocalView view{pool.address + used, bytes, pool.position};
  used += bytes;
  view.address.limit = pool.address.offset + used;
  if (used > pool.bytes) {
    Program::Current().Fail(FindingKind::kBufferOverflow, site,
                            fmt::format("this needs {} bytes of a pool of {}", used, pool.bytes));
  }
  return view;
}

void ResetPool(const Site& site, const void* pool) { RetireQueues(site, pool); }

void SpendOnBuffers(int buffers) {
  Program& program = Program::Current();
  program.Spend(buffers * program.device().timing->scalar.buffer_cycles);
}

void CheckPoolBuffers(const Site& site, int buffers, int capacity) {
  if (buffers <= capacity) return;
  Program::Current().Report(
      FindingKind::kQueueMisuse, Severity::kWarning, site,
      fmt::format("the pool now has {} buffers, and its type has room for {}. A chip keeps the "
                  "others in whatever follows the pool object; raise its bufIDSize",
                  buffers, capacity));
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

using lowering::LocalView;
using lowering::RegistersOf;
using tilebench::Program;
using tilebench::Site;

TPipe::TPipe() {
  const auto& registers = RegistersOf();
  if (registers.pipe != nullptr) {
    const bool shares = registers.pipe_buffers > 0;
    Program::Current().Report(
        tilebench::FindingKind::kQueueMisuse,
        shares ? tilebench::Severity::kError : tilebench::Severity::kWarning,
        tilebench::CallSite("TPipe"),
        "another TPipe still exists. On a chip both give out the same memory and event ids, which "
        "can hang the core; call Destroy on the first");
  }
  Init();
}

void TPipe::Init() {
  Program& program = Program::Current();
  auto& registers = RegistersOf(program);
  registers.pipe = this;
  program.Spend(program.device().timing->scalar.pipe_start_cycles);
  InitSocState();
  if (program.core() == tilebench::CoreKind::kCube) {
    while (registers.preset_flags < program.architecture().sync.preset_cube_flags) {
      RaiseFlag(tilebench::CallSite("TPipe"), lowering::kCubeToLoads, registers.preset_flags++);
    }
  }
  lowering::ForgetBuffers(registers);
}

TPipe::~TPipe() {
  if (RegistersOf().pipe != this || tilebench::Program::Current().stopping()) return;
  try {
    lowering::EndPipe(tilebench::CallSite("the TPipe's destructor"));
  } catch (const tilebench::ProgramStop&) {  // NOLINT(bugprone-empty-catch)
    // The fault is on record, and a destructor may not pass it on.
  }
}

void TPipe::Reset() {
  lowering::RetireQueues(tilebench::CallSite("Reset"), nullptr);
  InitSocState();
  lowering::ForgetBuffers(RegistersOf());
}

void TPipe::Destroy() { lowering::EndPipe(tilebench::CallSite("Destroy")); }

TEventID TPipe::FetchEventID(HardEvent event) {
  return static_cast<TEventID>(
      RegistersOf().event_ids.Fetch(tilebench::CallSite("FetchEventID"), lowering::PipesOf(event)));
}

void TPipe::MarkEventId(HardEvent event, TEventID id, bool taken) {
  RegistersOf().event_ids.Mark(lowering::PipesOf(event), id, taken);
}

void TPipe::Count(const Site& site, int buffers) {
  const int total = RegistersOf().pipe_buffers += buffers;
  if (total <= lowering::kMaxBuffers) return;
  Program::Current().Fault(
      tilebench::FindingKind::kQueueMisuse, site,
      fmt::format("this makes {} buffers, and a TPipe has room for {}; a chip overwrites what "
                  "follows its table of them. Cut several tensors from one TBuf",
                  total, lowering::kMaxBuffers));
}

LocalView TPipe::Take(const Site& site, TPosition position, int64_t bytes) {
  if (position == TPosition::C2PIPE2GM) {
    return lowering::TakeMemory(site, position, bytes, RegistersOf().reserved_for_scales);
  }
  Program& program = Program::Current();
  if (position == TPosition::TSCM && program.config().kind == tilebench::LaunchKind::kMix) {
    return lowering::TakeTscm(site, bytes);
  }
  const tilebench::Space space = lowering::SpaceOf(position);
  int64_t& used = RegistersOf().reserved[static_cast<int>(space)];
  const int64_t tscm = RegistersOf().reserved_for_tscm;
  if (space == tilebench::Space::kL1 && tscm > 0 && program.HasMemory(space)) {
    program.Reserve(space, used + bytes + tscm, site);
  }
  return lowering::TakeMemory(site, position, bytes, used);
}

LocalView TPipe::Spare(TPosition position) {
  const tilebench::Space space = lowering::SpaceOf(position);
  const int64_t used = RegistersOf().reserved[static_cast<int>(space)];
  const int64_t tscm = space == tilebench::Space::kL1 ? RegistersOf().reserved_for_tscm : 0;
  return {{space, used}, Program::Current().Capacity(space) - used - tscm, position};
}

}  // namespace AscendC

AscendC::TPipe* GetTPipePtr() { return AscendC::lowering::RegistersOf().pipe; }
