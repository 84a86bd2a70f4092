#include "tilebench/toolkit/ascendc/basic/pipe.h"

#include <fmt/core.h>

#include <bit>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

LocalView TakeMemory(const Site& site, AscendC::TPosition position, int64_t bytes, int64_t& used) {
  Program& program = Program::Current();
  const int64_t offset = used;
  used += RoundUp(bytes, kBlockBytes);
  if (position == AscendC::TPosition::C2PIPE2GM) return {{.offset = offset}, bytes, position};
  const Space space = SpaceOf(position);
  // Each half of a mixed kernel lays out the other's buffers too, and so knows their addresses.
  if ((space == Space::kUb) == (program.core() == CoreKind::kVector)) {
    program.Reserve(space, used, site);
  }
  return {{space, offset, used}, bytes, position};
}

LocalView TakeFromPool(const Site& site, const LocalView& pool, int64_t bytes, int64_t& used) {
  LocalView view{pool.address + used, bytes, pool.position};
  used += bytes;
  view.address.limit = pool.address.offset + used;
  if (used > pool.bytes) {
    Program::Current().Fail(FindingKind::kBufferOverflow, site,
                            fmt::format("this needs {} bytes of a pool of {}", used, pool.bytes));
  }
  return view;
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

using lowering::LocalView;
using lowering::RegistersOf;
using tilebench::Program;
using tilebench::Site;

void TPipe::Init() {
  auto& registers = RegistersOf();
  registers.pipe = this;
  registers.buffers.clear();
  registers.queues.clear();
  registers.reserved = {};
  registers.reserved_for_scales = 0;
  registers.taken_event_ids = {};
}

TPipe::~TPipe() {
  if (RegistersOf().pipe != this) return;
  try {
    Drain(tilebench::CallSite("the TPipe's destructor"));
  } catch (const tilebench::ProgramStop&) {  // NOLINT(bugprone-empty-catch)
    // The fault is on record, and a destructor may not pass it on.
  }
  RegistersOf().pipe = nullptr;
}

void TPipe::Drain(const Site& site) {
  for (auto& buffer : RegistersOf().buffers) lowering::AwaitBuffer(buffer, site);
  lowering::IssueBarrier(site, PIPE_ALL);
  Init();
}

void TPipe::Reset() { Drain(tilebench::CallSite("Reset")); }

void TPipe::Destroy() {
  Drain(tilebench::CallSite("Destroy"));
  RegistersOf().pipe = nullptr;
}

TEventID TPipe::FetchEventID(HardEvent event) {
  const int id = std::countr_one(RegistersOf().taken_event_ids[static_cast<int>(event)]);
  if (id == tilebench::kFirstQueueFlag) {
    Program::Current().Fail(tilebench::FindingKind::kQueueMisuse,
                            tilebench::CallSite("FetchEventID"),
                            "all 8 event ids of this pair of pipes are allocated; release one");
  }
  return static_cast<TEventID>(id);
}

void TPipe::MarkEventId(HardEvent event, TEventID id, bool taken) {
  uint8_t& ids = RegistersOf().taken_event_ids[static_cast<int>(event)];
  const int bit = 1 << (id & (tilebench::kFirstQueueFlag - 1));
  ids = taken ? ids | bit : ids & ~bit;
}

LocalView TPipe::Take(const Site& site, TPosition position, int64_t bytes) {
  if (position == TPosition::C2PIPE2GM) {
    return lowering::TakeMemory(site, position, bytes, RegistersOf().reserved_for_scales);
  }
  const auto space = static_cast<int>(lowering::SpaceOf(position));
  return lowering::TakeMemory(site, position, bytes, RegistersOf().reserved[space]);
}

LocalView TPipe::Spare(TPosition position) {
  const tilebench::Space space = lowering::SpaceOf(position);
  const int64_t used = RegistersOf().reserved[static_cast<int>(space)];
  return {{space, used}, Program::Current().Capacity(space) - used, position};
}

}  // namespace AscendC

AscendC::TPipe* GetTPipePtr() { return AscendC::lowering::RegistersOf().pipe; }
