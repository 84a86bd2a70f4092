#include "tilebench/values/precision/tally.h"

#include "tilebench/values/precision/detail/blocks.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench::precision {

void Tally::AddBad(const Tensor& output, int64_t index) {
  if (bad++ == 0) first_bad = index;
  if (IsPoison(output, index)) ++unwritten;
}

void Tally::Merge(const Tally& later) {
  extremes.Merge(later.extremes);
  if (bad == 0) first_bad = later.first_bad;
  bad += later.bad;
  unwritten += later.unwritten;
}

Tally TallyBad(const Tensor& actual, const Tensor& truth, int64_t count, const Allowance& allowance,
               uint8_t* mask) {
  return ReduceBlocks<Tally>(count, [&](Tally& tally, Share block) {
    BlockBuffer actual_buffer;
    BlockBuffer truth_buffer;
    std::array<uint8_t, kBlockElements> flag_buffer;
    const std::span<const double> values = ReadBlock(actual, block, actual_buffer);
    const std::span<const double> wanted = ReadBlock(truth, block, truth_buffer);
    uint8_t* flags = mask != nullptr ? mask + block.begin : flag_buffer.data();
    tally.extremes.Merge(FindExtremes(values, wanted));
    if (allowance.MarkBad(actual, block, values, wanted, flags) == 0) return;
    for (int64_t i = 0; i < block.size(); ++i) {
      if (flags[i] != 0) tally.AddBad(actual, block.begin + i);
    }
  });
}

}  // namespace tilebench::precision
