#include "kernels/conv3d_backprop_filter/detail/schedule.h"

#include <algorithm>
#include <cmath>

#include "tilebench/chip/device/timing_constants.h"

namespace tilebench::conv3d {
namespace {

using AscendC::tiling::TConv3DBpFilterTiling;
using ConvBackpropApi::Conv3DBpFilterTask;

constexpr uint32_t kSlowestStride = 8;

int64_t Columns(const TConv3DBpFilterTiling& t) {
  return int64_t{t.cin1G} * t.channelSize * t.hk * t.wk;
}

// Slices begin at multiples of this many positions.
int64_t Grain(const CoreTiling& core) { return core.cut_width ? kFractalRows : core.dw.wo; }

// The elements of x that a tile loads for each position.
double InputPerPosition(const CoreTiling& core, Share columns) {
  const TConv3DBpFilterTiling& t = core.dw;
  const int64_t positions =
      std::min(int64_t{t.stepKb} * t.baseK, int64_t{t.wo} * (core.cut_width ? 1 : t.ho));
  const auto window =
      WindowOf(t, {0, positions}, ConvBackpropApi::detail::BoxOfColumns(t, columns));
  return 1.0 * window.channel_blocks.size() * window.h.extent * window.w.extent * t.channelSize /
         positions;
}

// The scalar unit's cycles for each position. An Mmad takes eight queue calls, as does a load of
// both sides into L1, and the arithmetic around them is reckoned in such calls too.
double IssuingPerPosition(const CoreTiling& core, const TimingConstants& rates) {
  constexpr double kCallsPerMmad = 12;
  constexpr double kCallsPerLoad = 24;
  const TConv3DBpFilterTiling& t = core.dw;
  const int64_t segment = int64_t{t.wo} * (core.cut_width ? 1 : t.ho);
  const int64_t mmads = CeilDiv(segment, t.baseK);
  return (kCallsPerMmad * mmads + kCallsPerLoad * CeilDiv(mmads, t.stepKb)) *
         rates.scalar.queue_call_cycles / segment;
}

// Rough cycles, which only steer the split: the busiest of the cube, MTE1, MTE2 and the scalar
// unit, then Fixpipe.
struct TaskCycles {
  double summing = 0;
  double storing = 0;

  TaskCycles(const Schedule& schedule, const Device& device, const Conv3DBpFilterTask& task) {
    const TimingConstants& rates = *device.timing;
    const TConv3DBpFilterTiling& t = schedule.core.dw;
    const int bytes = kBlockBytes / t.channelSize;
    const double m = RoundUp(task.m.size(), kFractalRows);
    const double n = RoundUp(task.n.size(), kFractalRows);
    const double l2_bytes_per_cycle =
        1000 * rates.on_chip.gb_per_s / device.clock_mhz / device.cores(CoreKind::kCube);
    const double cube = m * n / rates.CubeMacsPerCycle(bytes, t.hf32Flag != 0);
    // A stride slows the unfolding of x, up to a point.
    const double slowdown = (std::min(t.strideW, kSlowestStride) + 1) / 2.0;
    const double unfolding =
        bytes * (m / rates.to_l0a.bytes_per_cycle + n * slowdown / rates.to_l0b.bytes_per_cycle);
    const double loading =
        bytes * (m + InputPerPosition(schedule.core, task.n)) / l2_bytes_per_cycle;
    summing = std::max({cube, unfolding, loading, IssuingPerPosition(schedule.core, rates)}) *
              task.k.size();
    storing = m * n * sizeof(float) / rates.store_l0c.bytes_per_cycle;
  }

  [[nodiscard]] double total() const { return summing + storing; }
};

// The largest tile of the kernel plane with the longest sum.
struct LongestTile {
  TaskCycles cycles;
  int64_t grains;  // the most slices that are not empty; at least 1
};

LongestTile LongestTileOf(const Schedule& schedule, const Device& device) {
  Conv3DBpFilterTask task = schedule.Task(0, {0, 0});
  for (int64_t kd = 0; kd < schedule.core.dw.dk; ++kd) {
    task.k.end = std::max(task.k.end, ConvBackpropApi::SumLength(schedule.core.dw, kd));
  }
  return {{schedule, device, task},
          std::max<int64_t>(CeilDiv(task.k.end, Grain(schedule.core)), 1)};
}

}  // namespace

int64_t Schedule::tiles() const {
  const TConv3DBpFilterTiling& t = core.dw;
  return CeilDiv(Columns(t), t.baseN) * CeilDiv(t.cout, t.baseM) * t.dk * t.group;
}

int64_t Schedule::gradient_size() const {
  const TConv3DBpFilterTiling& t = core.dw;
  return Columns(t) * t.cout1G * t.channelSize * t.dk * t.group;
}

Conv3DBpFilterTask Schedule::Task(int64_t tile, Share part, int64_t round) const {
  using ConvBackpropApi::detail::RunFrom;
  const TConv3DBpFilterTiling& t = core.dw;
  const auto take = [&tile](int64_t count) {
    const int64_t index = tile % count;
    tile /= count;
    return index;
  };
  Conv3DBpFilterTask task;
  task.n = RunFrom(take(CeilDiv(Columns(t), t.baseN)) * t.baseN, t.baseN, Columns(t));
  task.m = RunFrom(take(CeilDiv(t.cout, t.baseM)) * t.baseM, t.baseM, t.cout);
  task.kd = take(t.dk);
  task.group = tile;

  const int64_t length = ConvBackpropApi::SumLength(t, task.kd);
  const int64_t grain = Grain(core);
  const auto start_of = [&](int64_t slice) {
    const int64_t grains = CeilDiv(length, grain) * (round * slices + slice) / (rounds * slices);
    return std::min(grains * grain, length);
  };
  task.k = {start_of(part.begin), start_of(part.end)};
  return task;
}

int64_t SlicesForBalance(const Schedule& schedule, const Device& device,
                         std::optional<int64_t> blocks) {
  constexpr int64_t kUnitsPerBlock = 64;
  const LongestTile tile = LongestTileOf(schedule, device);
  const int64_t most_blocks = blocks.value_or(device.cores(CoreKind::kCube));
  const int64_t fine = CeilDiv(kUnitsPerBlock * most_blocks, schedule.tiles());
  const auto worthwhile = static_cast<int64_t>(tile.cycles.summing / tile.cycles.storing);
  const int64_t one_each = CeilDiv(blocks.value_or(1), schedule.tiles());
  // A block stores once for all its slices of a tile. So if each block has work, more cost nothing.
  const int64_t slices = worthwhile * schedule.tiles() > most_blocks ? fine : worthwhile;
  return std::min({std::max(slices, one_each), tile.grains, kMaxSlices});
}

int64_t SlicesWorthStoring(const Schedule& schedule, const Device& device) {
  const TimingConstants& rates = *device.timing;
  const int64_t cores = device.cores(CoreKind::kCube);
  const LongestTile tile = LongestTileOf(schedule, device);
  const auto nanoseconds = [&](int64_t slices) {
    const double cycles = CeilDiv(schedule.tiles() * slices, cores) *
                          (tile.cycles.summing / slices + tile.cycles.storing);
    const double adding =
        rates.launch.base_ns + rates.launch.vector_core_ns * device.cores(CoreKind::kVector) +
        sizeof(float) * (slices + 1.0) * schedule.gradient_size() / rates.memory.read_gb_per_s;
    return 1000 * cycles / device.clock_mhz + (slices > 1 ? adding : 0);
  };
  int64_t best = 1;
  for (int64_t slices = 2; slices <= std::min(cores, tile.grains); ++slices) {
    if (nanoseconds(slices) < nanoseconds(best)) best = slices;
  }
  return best;
}

int64_t RoundsForL2(const Schedule& schedule, const Device& device) {
  const TConv3DBpFilterTiling& t = schedule.core.dw;
  const int64_t pixels =
      int64_t{t.cin1G} * t.di * t.hi * t.wi + int64_t{t.cout1G} * t.dout * t.ho * t.wo;
  const int64_t bytes = kBlockBytes * pixels * t.group * t.batch;
  const int64_t cache_bytes = device.l2_bytes();
  if (cache_bytes == 0 || 4 * bytes <= 3 * cache_bytes) return 1;
  // A round takes a third of L2, since the cores drift apart. Each stores every tile once more, so
  // it must sum for far longer than it stores.
  constexpr double kLeastSummingPerStoring = 32;
  const TaskCycles tile = LongestTileOf(schedule, device).cycles;
  const auto worthwhile =
      static_cast<int64_t>(tile.summing / tile.storing / kLeastSummingPerStoring);
  return std::clamp<int64_t>(std::min(CeilDiv(3 * bytes, cache_bytes), worthwhile), 1, kMaxSlices);
}

std::vector<int64_t> DealUnits(const Schedule& schedule, const Device& device, int64_t blocks) {
  const int64_t tiles = schedule.tiles();
  const int64_t units = tiles * schedule.slices;
  std::vector<int64_t> starts;
  if (units <= blocks) {
    for (int64_t block = 0; block <= blocks; ++block) starts.push_back(std::min(block, units));
    return starts;
  }
  const auto cycles = [&](int64_t tile) {
    return TaskCycles(schedule, device, schedule.Task(tile, {0, schedule.slices})).total();
  };
  double total = 0;
  for (int64_t tile = 0; tile < tiles; ++tile) total += cycles(tile);

  int64_t tile = 0;
  double before_tile = 0;
  for (int64_t block = 0; block < blocks; ++block) {
    const double due = total * block / blocks;
    while (tile + 1 < tiles && before_tile + cycles(tile) <= due) before_tile += cycles(tile++);
    const double fraction = (due - before_tile) / cycles(tile);
    starts.push_back(tile * schedule.slices + std::llround(fraction * schedule.slices));
  }
  starts.push_back(units);
  return starts;
}

}  // namespace tilebench::conv3d
