#include "tilebench/toolkit/ascendc/library/tally.h"

#include <iterator>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/vector.h"

namespace tilebench::ascendc::detail {
namespace {

struct BasicTraits {
  VectorCost cost;
  uint8_t sources;
};

// By Basic.
constexpr BasicTraits kBasicTraits[] = {
    {VectorCost::kSimple, 1}, {VectorCost::kSimple, 2},  {VectorCost::kCast, 1},
    {VectorCost::kFill, 0},   {VectorCost::kMove, 1},    {VectorCost::kMath, 1},
    {VectorCost::kDivide, 2}, {VectorCost::kCompact, 1}, {VectorCost::kReduce, 1},
    {VectorCost::kSum, 1},    {VectorCost::kBlockSum, 1}};
static_assert(std::size(kBasicTraits) == static_cast<int>(Basic::kBlockSum) + 1);

}  // namespace

void Tally::Add(Basic kind, int64_t length, int64_t calls, int64_t barriers) {
  if (length <= 0 || calls <= 0) return;
  const auto in_all_pieces = [&](int64_t count) { return static_cast<uint32_t>(count * pieces_); };
  const auto [cost, sources] = kBasicTraits[static_cast<int>(kind)];
  const int64_t bytes = length * element_bytes_;
  sequence_.runs.push_back({.cost = cost,
                            .element_bytes = static_cast<uint8_t>(element_bytes_),
                            .sources = sources,
                            .is_ragged = bytes % kRepeatBytes != 0,
                            .calls = in_all_pieces(calls),
                            .repeats = static_cast<uint32_t>(CeilDiv(bytes, kRepeatBytes)),
                            .barriers = in_all_pieces(barriers),
                            .scalar_waits = in_all_pieces(std::exchange(waits_, 0)),
                            .scalar_reads = in_all_pieces(std::exchange(reads_, 0))});
}

}  // namespace tilebench::ascendc::detail
