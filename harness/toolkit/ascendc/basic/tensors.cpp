#include "tilebench/toolkit/ascendc/basic/tensors.h"

#include <cstring>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

std::byte* AccessElement(const Site& site, const Operand& element) {
  Program& program = Program::Current();
  const auto alignment = static_cast<uint8_t>(element.extent.row_bytes);
  return program.AccessScalar({site, program.state().site, alignment}, element);
}

}  // namespace

Space SpaceOf(AscendC::TPosition position) {
  using enum AscendC::TPosition;
  switch (position) {
    case A1:
    case B1:
    case TSCM:
      return Space::kL1;
    case A2:
      return Space::kL0A;
    case B2:
      return Space::kL0B;
    case C1:
      return Program::Current().architecture().positions.c1;
    case C2:
      return Program::Current().architecture().positions.c2;
    case CO1:
      return Space::kL0C;
    case CO2:
    case VECIN:
    case VECOUT:
    case VECCALC:
      return Space::kUb;
    default:
      Unsupported("this use of a tensor outside A1, A2, B1, B2, C1, C2, CO1 and the VEC positions");
  }
}

AscendC::TBuffAddr BuffAddrOf(const LocalView& view) {
  return {.dataLen = view.bytes,
          .bufferAddr = view.address.offset,
          .bufferHandle = reinterpret_cast<AscendC::TBufHandle>(intptr_t{view.buffer} + 1),
          .logicPos = static_cast<uint8_t>(view.position),
          .limit = view.address.limit};
}

Address AddressOf(const AscendC::TBuffAddr& address) {
  using enum AscendC::TPosition;
  const auto position = static_cast<AscendC::TPosition>(address.logicPos);
  // A tensor that was never given memory is refused by the instruction that uses it.
  const bool is_in_ub =
      position == VECIN || position == VECOUT || position == VECCALC || position == MAX;
  return {.space = is_in_ub ? Space::kUb : SpaceOf(position),
          .offset = address.bufferAddr,
          .limit = address.limit,
          .buffer = static_cast<int16_t>(BufferOf(address.bufferHandle))};
}

LocalView ViewOf(const AscendC::TBuffAddr& address) {
  return {AddressOf(address), address.dataLen, static_cast<AscendC::TPosition>(address.logicPos),
          BufferOf(address.bufferHandle)};
}

int32_t& UserTagOf(const LocalView& view, const Site& site) {
  std::vector<QueueBuffer>& buffers = RegistersOf().buffers;
  if (view.buffer < 0 || view.buffer >= std::ssize(buffers)) {
    Program::Current().Fail(FindingKind::kQueueMisuse, site, "only a queue's tensor has a tag");
  }
  return buffers[view.buffer].user_tag;
}

void LoadScalar(const Site& site, const Address& address, void* value, int64_t bytes) {
  std::memcpy(value, AccessElement(site, {address, Access::kRead, {bytes}}), bytes);
}

void StoreScalar(const Site& site, const Address& address, const void* value, int64_t bytes) {
  std::memcpy(AccessElement(site, {address, Access::kWrite, {bytes}}), value, bytes);
}

}  // namespace tilebench::ascendc::detail

void AscendC::ShapeHolder::SetShapeInfo(const ShapeInfo& shape) {
  shape_ = &*lowering::RegistersOf().shapes.insert(shape).first;
}
