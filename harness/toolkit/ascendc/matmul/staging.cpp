#include "tilebench/toolkit/ascendc/matmul/staging.h"

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/system.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"

namespace tilebench::ascendc::detail {
namespace {

Address ScratchStart(const Site& site) {
  if (const std::optional<Address>& scratch = MatmulClientOf().scratch) return *scratch;
  Program::Current().Fail(FindingKind::kOutOfBounds, site,
                          "REGIST_MATMUL_OBJ was given no workspace");
}

// The offset of the first gap that is large enough, once the owner's earlier bytes are dropped.
int64_t PlaceOperand(const void* owner, int64_t bytes, int64_t capacity) {
  std::vector<StagedOperand>& staged = MatmulClientOf().staged;
  std::erase_if(staged, [&](const StagedOperand& other) { return other.owner == owner; });
  int64_t offset = 0;
  auto next = staged.begin();
  for (; next != staged.end() && next->offset < offset + bytes; ++next) offset = next->end;
  if (offset + bytes > capacity) Unsupported("Matmul operands from UB that together exceed UB");
  staged.insert(next, {owner, offset, offset + bytes});
  return offset;
}

}  // namespace

Address TileScratch(const Site& site) {
  return ScratchStart(site) + AscendC::GetBlockIdx() * Program::Current().Capacity(Space::kL0C);
}

Address StageInGm(const Site& site, const void* owner, const Address& from, int64_t bytes) {
  const Program& program = Program::Current();
  const int64_t room = program.device().capacity(Space::kUb);
  const int64_t tiles = std::min<int64_t>(AscendC::GetBlockNum() * kVectorsPerCube, kMailboxBlocks);
  bytes = RoundUp(bytes, kBlockBytes);
  const Address to = ScratchStart(site) + tiles * program.device().capacity(Space::kL0C) +
                     AscendC::GetBlockIdx() * room + PlaceOperand(owner, bytes, room);
  // A product, or an earlier copy, may still be at work on this place.
  AwaitProduct(site);
  IssueBarrier(site, PIPE_MTE3);
  Copy(site, {to, from, bytes});
  return to;
}

void MatmulClient::CopyThroughCube(const Site& site, Address to, Address from, int64_t bytes,
                                   const CopyFunction& copy) {
  if (bytes <= 0) return;
  // The cube program does not know this one's queues.
  if (to.buffer >= 0) CheckHeld(std::exchange(to.buffer, -1), Access::kWrite, site);
  if (!IsGlobal(from.space)) {
    Program::Current().RequireSpace(site, "the source", from, {Space::kUb});
    from = StageInGm(site, this, from, bytes);
  }
  RequestCopy(site, [&] {
    OrderPipes(site, {PIPE_MTE1, PIPE_MTE2});
    IssueBarrier(site, PIPE_MTE2);
    copy(to, from);
    OrderPipes(site, {PIPE_MTE2, PIPE_MTE1});
  });
  std::erase_if(staged, [this](const StagedOperand& other) { return other.owner == this; });
}

}  // namespace tilebench::ascendc::detail
