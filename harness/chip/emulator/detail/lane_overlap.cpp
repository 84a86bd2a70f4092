#include "tilebench/chip/emulator/detail/lane_overlap.h"

#include <fmt/core.h>

#include <vector>

namespace tilebench {
namespace {

// Which repeat first writes a block of UB, and as which of its own blocks.
struct BlockWriter {
  int32_t repeat = -1;
  int32_t block = 0;
};

// Calls visit(repeat, block of the repeat, block of UB) for each that holds an active lane.
template <typename Visit>
void ForEachBlock(const LaneWalk& walk, const VectorOperand& operand, const Visit& visit) {
  const int64_t lanes = kBlockBytes / SizeOf(operand.dtype);
  walk.ForEachRun([&](int64_t first, int64_t count) {
    for (int64_t index = first / lanes * lanes; index < first + count; index += lanes) {
      visit(index / walk.per_repeat(), index % walk.per_repeat() / lanes,
            walk.OffsetOf(operand, index) / kBlockBytes);
    }
  });
}

void ReportOverlap(const LaneWalk& walk, Severity severity, int64_t block, std::string_view how) {
  walk.program().Report(FindingKind::kOverlap, severity, walk.site(),
                        fmt::format("the destination and a source share the block at UB offset {}, "
                                    "and {}",
                                    block * kBlockBytes, how));
}

[[gnu::noinline]] bool CheckBlockByBlock(const LaneWalk& walk, const VectorOperand& d,
                                         const VectorOperand& source, bool may_accumulate) {
  const bool same_size = SizeOf(d.dtype) == SizeOf(source.dtype);
  const int64_t first = d.address.offset / kBlockBytes;
  std::vector<BlockWriter> writers(walk.EndOf(d) / kBlockBytes + 1 - first);
  ForEachBlock(walk, d, [&](int64_t repeat, int64_t block, int64_t at) {
    BlockWriter& writer = writers[at - first];
    if (writer.repeat < 0) writer = {static_cast<int32_t>(repeat), static_cast<int32_t>(block)};
  });
  const bool accumulates =
      may_accumulate && (walk.RepeatPitch(d) == 0 || walk.RepeatPitch(source) == 0);
  bool shares = false;
  bool reported = false;
  ForEachBlock(walk, source, [&](int64_t repeat, int64_t block, int64_t at) {
    if (at < first || at - first >= std::ssize(writers) || writers[at - first].repeat < 0) return;
    const BlockWriter& writer = writers[at - first];
    shares = true;
    if (reported) return;
    if (writer.repeat < repeat && !accumulates) {
      ReportStaleRepeat(walk, at, repeat, writer.repeat);
      reported = true;
    } else if (writer.repeat == repeat && writer.block != block && same_size) {
      // Moving data down writes no block that is still to be read, and chips are seen to bear it.
      ReportOverlap(walk, writer.block < block ? Severity::kError : Severity::kWarning, at,
                    "within a repeat they must coincide exactly or not at all; otherwise what a "
                    "chip computes is not defined");
      reported = writer.block < block;
    }
  });
  return shares;
}

}  // namespace

void ReportStaleRepeat(const LaneWalk& walk, int64_t block, int64_t reader, int64_t writer) {
  ReportOverlap(walk, Severity::kError, block,
                fmt::format("repeat {} reads what repeat {} has written there. A chip may give it "
                            "the old values or the new; use another destination",
                            reader, writer));
}

void CheckBitsOverlap(const LaneWalk& walk, const Address& bits, const VectorOperand& source) {
  const int64_t pitch = walk.per_repeat() / 8;
  const int64_t end = bits.offset + walk.repeats() * pitch;
  if (end <= source.address.offset || walk.EndOf(source) <= bits.offset) return;
  ForEachBlock(walk, source, [&](int64_t repeat, int64_t /*block*/, int64_t at) {
    const int64_t within = at * kBlockBytes - bits.offset;
    if (within >= 0 && within / pitch < repeat) ReportStaleRepeat(walk, at, repeat, within / pitch);
  });
}

bool CheckLaneOverlap(const LaneWalk& walk, const VectorOperand& d, const VectorOperand& source,
                      bool may_accumulate) {
  if (walk.EndOf(d) <= source.address.offset || walk.EndOf(source) <= d.address.offset) {
    return false;
  }
  const bool same_size = SizeOf(d.dtype) == SizeOf(source.dtype);
  const bool coincide = same_size && d.address.offset == source.address.offset &&
                        d.block_stride == source.block_stride &&
                        (walk.repeats() == 1 || walk.RepeatPitch(d) == walk.RepeatPitch(source));
  if (coincide && (walk.repeats() == 1 || walk.RepeatPitch(d) >= walk.RepeatSpan(d))) return true;
  return CheckBlockByBlock(walk, d, source, may_accumulate);
}

}  // namespace tilebench
