// Each structure that stands for a set of bytes, against a plain bit set.

#include <gtest/gtest.h>

#include <bitset>
#include <deque>
#include <random>

#include "tilebench/chip/hazards/detail/access_log.h"
#include "tilebench/chip/hazards/detail/byte_set.h"

namespace tilebench::hazards {
namespace {

using Bitmap = std::bitset<512>;

// Its rows and planes may interleave, overlap or repeat.
Region RandomRegion(std::mt19937& random, int64_t offsets) {
  const auto below = [&](int64_t limit) { return static_cast<uint32_t>(random() % limit); };
  return {.planes = 1 + below(3),
          .rows = 1 + below(4),
          .row_bytes = 1 + below(3),
          .offset = below(offsets),
          .row_pitch = 3 * below(4),
          .plane_pitch = 5 * below(5)};
}

Bitmap BitmapOf(const Region& region) {
  Bitmap bits;
  for (int64_t row = 0; row < region.planes * region.rows; ++row) {
    const int64_t begin = region.offset + row / region.rows * region.plane_pitch +
                          row % region.rows * region.row_pitch;
    for (int64_t byte = 0; byte < region.row_bytes; ++byte) bits.set(begin + byte);
  }
  return bits;
}

TEST(Footprint, RunsAndSharedBytesAreExact) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 30000; ++trial) {
    const Region a = RandomRegion(random, 40);
    const Region b = RandomRegion(random, 40);
    Bitmap runs;
    ForEachRun(a, [&](Interval run) {
      for (int64_t byte = run.begin; byte < run.end; ++byte) runs.set(byte);
    });
    ASSERT_EQ(runs, BitmapOf(a)) << trial;

    const Bitmap both = runs & BitmapOf(b);
    const Interval shared = SharedBytes(a, b).value_or(Interval{});
    ASSERT_EQ(!shared.empty(), both.any()) << trial;
    for (int64_t byte = shared.begin; byte < shared.end; ++byte) ASSERT_TRUE(both[byte]) << trial;
  }
}

TEST(ByteSet, AgreesWithOneFlagPerByte) {
  constexpr int64_t kBytes = 3 * 4096 + 100;
  std::mt19937 random(2);
  const auto random_range = [&] {
    const int64_t begin = random() % kBytes;
    const int64_t length = 1 + random() % (random() % 8 == 0 ? 6000 : 100);
    return Interval{begin, std::min(begin + length, kBytes)};
  };
  ByteSet set;
  std::vector<char> flags(kBytes);
  const auto find = [&](Interval range, char flag) -> int64_t {
    return std::find(flags.data() + range.begin, flags.data() + range.end, flag) - flags.data();
  };
  for (int step = 0; step < 5000; ++step) {
    const Interval range = random_range();
    const bool add = random() % 2 == 0;
    if (add) {
      ASSERT_EQ(set.Add(range), find(range, 1) != range.end) << step;
    } else {
      set.Remove(range);
    }
    std::fill(flags.data() + range.begin, flags.data() + range.end, add);

    const Interval asked = random_range();
    const int64_t gap = find(asked, 0);
    ASSERT_EQ(set.FirstGap(asked), (Interval{gap, find({gap, asked.end}, 1)})) << step;
    ASSERT_EQ(set.Contains(asked), gap == asked.end) << step;
  }
}

TEST(AccessLog, FindsTheLastOverlapBeforeAndAfterItSortsItself) {
  std::mt19937 random(3);
  AccessLog log;
  std::deque<Region> regions;
  std::vector<Bitmap> bitmaps;
  for (uint32_t time = 1; time <= 400; ++time) {
    log.Append(regions.emplace_back(RandomRegion(random, 200)), time);
    bitmaps.push_back(BitmapOf(regions.back()));
    for (int query = 0; query < 10; ++query) {
      const Region asked = RandomRegion(random, 400);
      const Bitmap bits = BitmapOf(asked);
      const uint32_t after = random() % time;
      uint32_t last = time;
      while (last > after && (bitmaps[last - 1] & bits).none()) --last;
      const auto hit = log.LastOverlap(asked, after);
      ASSERT_EQ(hit ? hit->time : after, last) << time;
    }
  }
}

}  // namespace
}  // namespace tilebench::hazards
