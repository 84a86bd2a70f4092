#include "kernels/matmul_cast/detail/tiler.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>

#include "kernels/common/checks.h"
#include "kernels/matmul_cast/detail/params.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/address.h"

namespace tilebench::matmul_cast {
namespace {

constexpr int64_t kLargestChosenSide = 256;
constexpr int64_t kMaxSide = 512;
constexpr int64_t kMaxRepeats = 255;  // of one vector instruction
// How far Grown goes: the bytes along k in one load of a or b, and the sums in one cast.
constexpr int64_t kShortLoadBytes = 64;
constexpr int64_t kLongLoadBytes = 512;
constexpr int64_t kLongestLoadBytes = 1024;
constexpr int64_t kStripElements = 8192;
// What the vendor's framework holds back by default. GatherMask uses it on architecture 3510.
constexpr int64_t kReservedUbBytes = (8 << 10) + 256;

// The mean cycles for which a row of a matrix holds the ND to NZ port. Unless the pitch is a
// multiple of a line, rows start all over their lines, and some straddle one.
double RowCycles(const TimingConstants& chip, int64_t bytes, int64_t pitch) {
  const int64_t line = chip.memory.request_bytes;
  const int64_t starts = line / std::gcd(pitch, line);
  const int64_t apart = line / starts;
  // The starts from which the row passes the end of a line, if it is `length` bytes long.
  const auto crossing = [&](int64_t length) {
    const int64_t late_starts = (length - 1) / apart;
    return std::min(1.0, 1.0 * late_starts / starts);
  };
  const double misaligned = std::max(0.0, 1 - 1.0 * apart / chip.memory.aligned_bytes);
  const TimingConstants::Path& port = chip.load_nz;
  return bytes / port.bytes_per_cycle + port.row_cycles +
         crossing((bytes - 1) % line + 1) * port.split_cycles +
         misaligned * crossing(bytes) * port.misaligned_cycles * bytes / line;
}

class Tiler {
 public:
  Tiler(const LaunchParam& param, SumsIn source) : param_(param), source_(source) {}

  // The least that a tile of this size needs, with the knobs that are given.
  [[nodiscard]] Tiling Smallest(int64_t base_m, int64_t base_n) const {
    return {.m = param_.params.Int("m"),
            .n = param_.params.Int("n"),
            .k = param_.params.Int("k"),
            .base_m = base_m,
            .base_n = base_n,
            .base_k = param_.tuning.Get("base_k", kFractalRows),
            .step_a = param_.tuning.Get("step_a", 1),
            .step_b = param_.tuning.Get("step_b", 1),
            .buffers = param_.tuning.Get("buffers", 2),
            .accumulators = 1,
            .slots = 1,
            .cast_rows = param_.tuning.Get("cast_rows", 1),
            .input = param_.dtype,
            .output = OutputTypeOf(param_),
            .rounding = RoundingOf(param_),
            .l0a_is_nz = param_.device.table->cube.l0a_is_nz};
  }

  [[nodiscard]] Status CheckFits(const Tiling& t) const {
    const int64_t l0_column_bytes = t.buffers * t.base_k * SizeOf(t.input);
    const int64_t sums_bytes = source_ == SumsIn::kUb
                                   ? t.slots * t.tile_elements() / kVectorsPerCube * sizeof(float)
                                   : t.buffers * t.strip_bytes(sizeof(float));
    const int64_t results_bytes = t.buffers * t.strip_bytes(SizeOf(t.output)) +
                                  (t.output == DType::kInt8 ? t.strip_bytes(sizeof(int16_t)) : 0);
    const std::tuple<Space, int64_t, const char*> needs[] = {
        {Space::kL0C, t.accumulators * t.tile_elements() * sizeof(float), "base_m or base_n"},
        {Space::kL0A, t.base_m * l0_column_bytes, "base_m, base_k or buffers"},
        {Space::kL0B, t.base_n * l0_column_bytes, "base_n, base_k or buffers"},
        {Space::kL1, (t.base_m * t.step_a + t.base_n * t.step_b) * l0_column_bytes,
         "step_a, step_b or base_k"},
        {Space::kUb, sums_bytes + results_bytes + kReservedUbBytes, "cast_rows, base_m or base_n"}};
    for (const auto& [space, bytes, knobs] : needs) {
      if (bytes > param_.device.capacity(space)) {
        return Status::Invalid(fmt::format("the tiling needs {} of {}, and {} has {}; lower {}",
                                           FormatBytes(bytes), Name(space), param_.device.name,
                                           FormatBytes(param_.device.capacity(space)), knobs));
      }
    }
    return Status::OkStatus();
  }

  // Spends the room that is left, on whatever no knob has fixed. The order is that of their worth.
  [[nodiscard]] Tiling Grown(Tiling t) const {
    const auto grow = [&](const char* knob, int64_t& value, int64_t enough) {
      while (!param_.tuning.contains(knob) && value < enough) {
        value *= 2;
        if (CheckFits(t).Ok()) continue;
        value /= 2;
        return;
      }
    };
    grow("base_k", t.base_k, std::min(t.k, kLargestChosenSide));
    // Both steps grow in turn. Past a long load only a gains: its rows lengthen, while b only gets
    // more of them.
    const auto steps_for = [&](int64_t bytes) {
      return CeilDiv(std::min(t.k, bytes / SizeOf(t.input)), t.base_k);
    };
    for (int64_t bytes = kShortLoadBytes; bytes <= kLongLoadBytes; bytes *= 2) {
      grow("step_a", t.step_a, steps_for(bytes));
      grow("step_b", t.step_b, steps_for(bytes));
    }
    grow("step_a", t.step_a, steps_for(kLongestLoadBytes));
    grow("accumulators", t.accumulators, t.buffers);
    grow("slots", t.slots, t.buffers);
    grow("cast_rows", t.cast_rows, std::min({t.m, kStripElements / t.base_n, kMaxRepeats / 2}));
    return t;
  }

  // A rough count of a launch's cycles, good only for ranking tile sizes. Each of the busiest
  // block's tiles takes as long as its slowest pipe, and the last one must then be cast and stored.
  [[nodiscard]] double Cost(const Tiling& t) const {
    const Device& device = param_.device;
    const TimingConstants& chip = *device.timing;
    const double cycles_per_ns = device.clock_mhz / 1000;
    const int64_t cores = device.cores(CoreKind::kCube);
    const int64_t blocks = std::min({cores, param_.tuning.Get(kBlockDim, cores), t.tiles().size()});

    const double multiply =
        t.tile_elements() / chip.CubeMacsPerCycle(SizeOf(t.input), /*hf32=*/false) * t.k;
    const double bytes = (t.base_m + t.base_n) * SizeOf(t.input) * t.k;
    const int64_t element = SizeOf(t.input);
    const int64_t a_row = std::min(t.k, t.base_k * t.step_a);
    const double port =
        t.base_m * CeilDiv(t.k, a_row) * RowCycles(chip, a_row * element, t.k * element) +
        t.k * RowCycles(chip, std::min(t.n, t.base_n) * element, t.n * element);
    const double load = std::max(port, bytes * blocks / chip.on_chip.gb_per_s * cycles_per_ns);
    const double store = t.tile_elements() * sizeof(float) / chip.store_l0c.bytes_per_cycle;
    const double tile = std::max({multiply, load, store}) + chip.on_chip.latency_ns * cycles_per_ns;
    const double start_ns = chip.launch.cube_core_ns + kVectorsPerCube * chip.launch.vector_core_ns;
    return blocks * start_ns * cycles_per_ns + CeilDiv(t.tiles().size(), blocks) * tile + 2 * store;
  }

  // The lengths to try for one side of a tile, rising.
  [[nodiscard]] std::vector<int64_t> Sides(const char* knob, int64_t extent, bool doubling) const {
    if (param_.tuning.contains(knob)) return {param_.tuning.at(knob)};
    const int64_t largest = std::min(RoundUp(extent, kFractalRows), kLargestChosenSide);
    std::vector<int64_t> sides;
    for (int64_t side = kFractalRows; side < largest; side += doubling ? side : kFractalRows) {
      sides.push_back(side);
    }
    sides.push_back(largest);
    return sides;
  }

 private:
  const LaunchParam& param_;
  SumsIn source_;
};

}  // namespace

std::vector<Knob> TilingKnobs() {
  return {
      {"base_m", "rows of a tile of c, a multiple of 16", 16, kMaxSide, {32, 64, 128, 256}},
      {"base_n", "columns of a tile of c, a multiple of 16", 16, kMaxSide, {32, 64, 128, 256}},
      {"base_k", "depth of one Mmad, a multiple of 16", 16, kMaxSide, {32, 64, 128, 256}},
      {"step_a", "Mmads that one load of a into L1 feeds", 1, 32, {1, 2, 4, 8}},
      {"step_b", "Mmads that one load of b into L1 feeds", 1, 32, {1, 2, 4, 8}},
      {"buffers", "1 takes turns; 2 overlaps loads, arithmetic and stores", 1, 2, {1, 2}},
      {"cast_rows", "rows that a vector core casts at once", 1, kMaxRepeats, {8, 16, 32, 64}},
  };
}

Status ChooseTiling(const LaunchParam& param, SumsIn source, Tiling& tiling) {
  if (Status status = CheckBaseBlock(param.tuning); !status.Ok()) return status;
  const Tiler tiler(param, source);
  const std::vector<int64_t> heights =
      tiler.Sides("base_m", param.params.Int("m"), /*doubling=*/false);
  // Widths below c's own are powers of two, which keep the rows of b and c aligned.
  const std::vector<int64_t> widths =
      tiler.Sides("base_n", param.params.Int("n"), /*doubling=*/true);
  tiling = tiler.Smallest(heights.front(), widths.front());
  if (Status fits = tiler.CheckFits(tiling); !fits.Ok()) return fits;
  for (const int64_t base_n : widths) {
    for (const int64_t base_m : heights) {
      const Tiling least = tiler.Smallest(base_m, base_n);
      if (!tiler.CheckFits(least).Ok()) break;
      const Tiling candidate = tiler.Grown(least);
      if (tiler.Cost(candidate) <= tiler.Cost(tiling)) tiling = candidate;
    }
  }
  return Status::OkStatus();
}

Tuning TuningOf(const Tiling& tiling) {
  return {{"base_m", tiling.base_m},      {"base_n", tiling.base_n}, {"base_k", tiling.base_k},
          {"step_a", tiling.step_a},      {"step_b", tiling.step_b}, {"buffers", tiling.buffers},
          {"cast_rows", tiling.cast_rows}};
}

}  // namespace tilebench::matmul_cast
