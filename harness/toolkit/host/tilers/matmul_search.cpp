#include "tilebench/toolkit/host/tilers/matmul_search.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/timing_constants.h"

namespace tilebench::host {
namespace {

using matmul_tiling::MatrixTraverse;
using Sizes = MatmulRequest::Sizes;

enum Axis : uint8_t { kM, kN, kK };

constexpr int64_t kCubeSide = matmul_tiling::C0_SIZE;
constexpr int64_t kCubeRowBytes = matmul_tiling::C0_BYTE_SIZE;
constexpr int64_t kSumBytes = 4;
constexpr int64_t kScaleBytes = 8;
constexpr int64_t kLargestBase = 1024;

// A kernel may have no code for a smaller last part or tile, so an even cut is worth this much.
constexpr double kUnevenCost = 1.05;
// One copy into L1 spans no more of K than this, so that the cube can start early.
constexpr int64_t kLongestCopyBytes = 512;

// One core's work. The arrays of two are for A and B, whose outer axes are m and n.
struct Choice {
  Sizes single = {};
  Sizes base = {};
  std::array<int64_t, 2> k_step = {};
  std::array<int64_t, 2> depth = {};
  int64_t l0_buffers = 0;
  bool walks_n_first = false;
  double cycles = HUGE_VAL;
};

class Search {
 public:
  explicit Search(const MatmulRequest& request)
      : request_(request),
        bits_(std::max(BitsOf(request.a.type), BitsOf(request.b.type))),
        shape_(ShapeOf(request)) {
    // Loads move squares of 16 x 16, or of 32 bytes a side for narrower types.
    const int64_t side = std::max(kCubeSide, kCubeRowBytes * 8 / bits_);
    unit_ = {std::min(side, kCubeRowBytes), side, request.is_sparse ? 2 * side : side};
  }

  [[nodiscard]] AscendC::TCubeTiling Run() {
    if (request_.single != MatmulRequest::kUnset) {
      Sizes single = request_.single;
      for (const Axis axis : {kM, kN, kK}) {
        single[axis] = single[axis] > 0 ? single[axis] : shape_[axis];
      }
      TryPart(single, 1);
      return Describe(request_.cores);
    }
    const int64_t cores = IsTooSmallToCut() ? 1 : request_.cores;
    for (const int64_t k : Cuts(kK, request_.splits_k ? cores : 1)) {
      for (const int64_t m : Cuts(kM, cores / Parts(kK, k))) {
        for (const int64_t n : Cuts(kN, cores / Parts(kK, k) / Parts(kM, m))) {
          const bool is_even = shape_[kM] % m + shape_[kN] % n + shape_[kK] % k == 0;
          TryPart({m, n, k}, is_even ? 1 : kUnevenCost);
        }
      }
    }
    const Sizes& single = best_.single;
    if (single[kM] == 0) return Describe(0);
    return Describe(Parts(kM, single[kM]) * Parts(kN, single[kN]) * Parts(kK, single[kK]));
  }

 private:
  [[nodiscard]] const MatmulRequest::Operand& Factor(int index) const {
    return index == 0 ? request_.a : request_.b;
  }
  [[nodiscard]] bool IsInL1(int factor) const {
    using enum matmul_tiling::TPosition;
    const auto position = Factor(factor).position;
    return position == TSCM || position == A1 || position == B1;
  }
  [[nodiscard]] bool IsKInner(int factor) const {
    return Factor(factor).is_transposed == (factor == 1);
  }
  [[nodiscard]] int64_t Parts(Axis axis, int64_t size) const { return CeilDiv(shape_[axis], size); }
  [[nodiscard]] int64_t BytesOf(int64_t elements) const { return elements * bits_ / 8; }
  [[nodiscard]] int64_t Padded(const Sizes& sizes, int axis) const {
    return RoundUp(sizes[axis], unit_[axis]);
  }
  [[nodiscard]] int64_t BlockBytes(const Sizes& sizes, int factor) const {
    return BytesOf(Padded(sizes, factor) * Padded(sizes, kK));
  }
  [[nodiscard]] int64_t TileBytes(const Sizes& base) const {
    return Padded(base, kM) * Padded(base, kN) * kSumBytes;
  }
  // In L1, for the bias and for the scales of a C that may be quantised.
  [[nodiscard]] int64_t ColumnBytes(const Sizes& base) const {
    const bool may_scale = bits_ <= 8 || BitsOf(request_.c.type) == 8;
    return Padded(base, kN) * (request_.given.isBias * kSumBytes + (may_scale ? kScaleBytes : 0));
  }
  [[nodiscard]] bool DrainsThroughUb() const {
    return request_.device.table->DrainPipe() != Pipe::kFixpipe;
  }

  // The vendor's tiler leaves such a product whole too, and kernels count on that.
  [[nodiscard]] bool IsTooSmallToCut() const {
    return !request_.splits_k && request_.single_range.most == MatmulRequest::kUnset &&
           Parts(kM, kCubeSide) * Parts(kN, kCubeSide) <= request_.cores &&
           BlockBytes(shape_, 0) <= request_.allowed.l0a &&
           BlockBytes(shape_, 1) <= request_.allowed.l0b;
  }

  static bool IsWithin(const MatmulRequest::Range& range, Axis axis, int64_t size) {
    return size >= range.least[axis] && (range.most[axis] < 0 || size <= range.most[axis]);
  }

  // The sizes that cut an axis into at most this many parts, smallest first.
  [[nodiscard]] std::vector<int64_t> Cuts(Axis axis, int64_t most_parts) const {
    const int64_t unit = std::lcm(unit_[axis], request_.single_unit[axis]);
    const int64_t least = request_.single_range.least[axis];
    std::vector<int64_t> sizes;
    for (int64_t parts = std::min(most_parts, Parts(axis, unit)); parts > 0; --parts) {
      const int64_t size =
          std::min(RoundUp(std::max(Parts(axis, parts), least), unit), shape_[axis]);
      const bool is_new = sizes.empty() || sizes.back() != size;
      if (is_new && IsWithin(request_.single_range, axis, size)) sizes.push_back(size);
    }
    return sizes;
  }

  // The whole part, and the powers of two below it, each moved into the range that was asked for.
  [[nodiscard]] std::vector<int64_t> Bases(Axis axis, const Sizes& single) const {
    if (request_.base[axis] > 0) return {request_.base[axis]};
    const MatmulRequest::Range& range = request_.base_range;
    std::vector<int64_t> sizes;
    const auto add = [&](int64_t size) {
      if (range.most[axis] > 0) size = std::min(size, RoundDown(range.most[axis], unit_[axis]));
      size = RoundUp(std::max<int64_t>({size, range.least[axis], 1}), unit_[axis]);
      const bool is_new = sizes.empty() || sizes.back() != size;
      if (is_new && IsWithin(range, axis, size)) sizes.push_back(size);
    };
    add(single[axis]);
    for (int64_t size = kLargestBase; size >= unit_[axis]; size /= 2) {
      if (size < single[axis]) add(size);
    }
    return sizes;
  }

  void TryPart(const Sizes& single, double weight) {
    if (std::ranges::min(single) <= 0) return;
    const std::vector<int64_t> columns = Bases(kN, single);
    const std::vector<int64_t> depths = Bases(kK, single);
    for (const int64_t m : Bases(kM, single)) {
      for (const int64_t n : columns) {
        const bool is_even = (Padded(single, kM) % m) + (Padded(single, kN) % n) == 0;
        for (const int64_t k : depths) {
          TryBase({single, {m, n, k}}, is_even ? weight : weight * kUnevenCost);
        }
      }
    }
  }

  void TryBase(Choice choice, double weight) {
    const MatmulRequest::Bytes& allowed = request_.allowed;
    const Sizes& base = choice.base;
    choice.l0_buffers = std::min<int64_t>(
        {2, allowed.l0a / BlockBytes(base, 0), allowed.l0b / BlockBytes(base, 1)});
    if (choice.l0_buffers == 0 || TileBytes(base) > allowed.l0c) return;
    if (DrainsThroughUb()
            ? TileBytes(base) > allowed.ub
            : request_.given.isBias * Padded(base, kN) * kSumBytes > allowed.bias_table) {
      return;
    }
    for (const bool n_first : {false, true}) {
      if (request_.traverse == (n_first ? MatrixTraverse::FIRSTM : MatrixTraverse::FIRSTN)) {
        continue;
      }
      choice.walks_n_first = n_first;
      for (const bool keeps : {false, true}) {
        if (!FillL1(choice, keeps)) continue;
        choice.cycles = weight * Cycles(choice);
        if (choice.cycles < best_.cycles) best_ = choice;
      }
    }
  }

  // With `keeps`, all of K stays in L1 for the factor that the walk's next tile shares. The rest of
  // L1 goes to two buffers for each other factor, or failing that to one.
  [[nodiscard]] bool FillL1(Choice& choice, bool keeps) const {
    const int64_t steps = CeilDiv(choice.single[kK], choice.base[kK]);
    const auto is_whole = [&](int factor) {
      return IsInL1(factor) || (keeps && factor == (choice.walks_n_first ? 0 : 1));
    };
    int64_t left_by_kernel = request_.chip.l1;
    int64_t taken = ColumnBytes(choice.base);
    int64_t step_bytes = 0;
    for (const int factor : {0, 1}) {
      if (IsInL1(factor)) {
        left_by_kernel -= BlockBytes(choice.single, factor);
      } else if (is_whole(factor)) {
        taken += steps * BlockBytes(choice.base, factor);
      } else {
        step_bytes += BlockBytes(choice.base, factor);
      }
    }
    const int64_t room = std::min(request_.allowed.l1, left_by_kernel) - taken;
    if (room < step_bytes) return false;
    const int64_t fitting = room / std::max<int64_t>(step_bytes, 1);
    const int64_t longest = std::min(steps, kLongestCopyBytes / BytesOf(choice.base[kK]));
    const int64_t k_step = std::max<int64_t>(std::min(fitting / 2, longest), 1);
    for (const int factor : {0, 1}) {
      choice.k_step[factor] = is_whole(factor) ? steps : k_step;
      choice.depth[factor] = is_whole(factor) ? steps : std::min(fitting, 2 * k_step);
    }
    return true;
  }

  // To fetch a factor's part once, in rows of `row` elements that start at multiples of `start`.
  [[nodiscard]] double FetchCycles(double bytes, int64_t row, int64_t start) const {
    const TimingConstants& chip = *request_.device.timing;
    const TimingConstants::Path& path = chip.load_nz;
    const auto row_bytes = static_cast<double>(row * bits_) / 8;
    const int64_t line = chip.memory.request_bytes;
    const int64_t aligned = std::gcd(BytesOf(start), line);
    // How often a row spills into one more line, and how often it starts off the port's width.
    const double splits = std::max(std::fmod(row_bytes - 1, line) + 1 - aligned, 0.0) / line;
    const double misaligned = std::max(1 - 1.0 * aligned / chip.memory.aligned_bytes, 0.0);
    const double per_row = path.row_cycles + path.split_cycles * splits +
                           path.misaligned_cycles * misaligned * row_bytes / line;
    return bytes / row_bytes * per_row + bytes / path.bytes_per_cycle;
  }

  // An estimate from the timing model's constants, with everything in L2: the busiest pipe, and
  // what no other overlaps, which is the start, the first copies and the last tile's way out.
  [[nodiscard]] double Cycles(const Choice& choice) const {
    const TimingConstants& chip = *request_.device.timing;
    const Sizes& single = choice.single;
    const Sizes& base = choice.base;
    const auto count = [&](int axis) {
      return static_cast<double>(CeilDiv(single[axis], base[axis]));
    };
    const double tiles = count(kM) * count(kN);
    double scalar =
        tiles * (chip.scalar.matmul_tile_cycles + count(kK) * chip.scalar.matmul_step_cycles);
    double loads = 0;
    double fetches = 0;
    double waits = 0;
    for (const int factor : {0, 1}) {
      const auto bytes = static_cast<double>(BlockBytes(single, factor));
      loads +=
          bytes * count(1 - factor) / (factor == 0 ? chip.to_l0a : chip.to_l0b).bytes_per_cycle;
      if (IsInL1(factor)) continue;
      const int64_t span = std::min(choice.k_step[factor] * base[kK], single[kK]);
      const bool is_kept =
          span == single[kK] && (count(factor) == 1 || choice.walks_n_first == (factor == 0));
      const double passes = is_kept ? 1 : count(1 - factor);
      // The Norm template copies block by block.
      const int inner = IsKInner(factor) ? kK : factor;
      const int64_t start = std::gcd(single[inner], count(inner) > 1 ? base[inner] : 0);
      const double pass =
          FetchCycles(bytes, std::min(single[inner], base[inner]), std::gcd(start, shape_[inner]));
      fetches += passes * pass;
      scalar += passes * count(factor) * count(kK) * chip.scalar.matmul_fetch_cycles;
      // With one buffer, the cube waits for every copy.
      const bool is_single = choice.depth[factor] == choice.k_step[factor];
      waits += is_single ? passes * pass : pass / count(factor) * span / single[kK];
    }
    const auto sums = static_cast<double>(Padded(single, kM) * Padded(single, kN));
    const double drains = sums * kSumBytes / chip.store_l0c.bytes_per_cycle;
    double products = sums * Padded(single, kK) / chip.CubeMacsPerCycle(CeilDiv(bits_, 8), false);
    if (choice.l0_buffers == 1) products += loads;
    const auto pipes = {products, loads, fetches, drains, scalar};
    // Pipes never overlap wholly, so the others count a little too.
    const double busy = std::max(pipes) + std::reduce(pipes.begin(), pipes.end()) / 8;
    const double start =
        (chip.launch.base_ns + chip.launch.program_ns) * request_.device.clock_mhz / 1000;
    return start + chip.scalar.matmul_start_cycles + waits + busy + drains / tiles;
  }

  [[nodiscard]] AscendC::TCubeTiling Describe(int64_t cores) const {
    if (best_.cycles == HUGE_VAL) {
      const MatmulRequest::Bytes& bytes = request_.allowed;
      throw InputError(fmt::format(
          "no tiling of {} x {} x {} on {} cores has the sizes that were asked for and fits {} "
          "bytes of L1, {} of L0A, {} of L0B, {} of L0C and {} of the bias table",
          shape_[kM], shape_[kN], shape_[kK], request_.cores, bytes.l1, bytes.l0a, bytes.l0b,
          bytes.l0c, bytes.bias_table));
    }
    AscendC::TCubeTiling t = request_.given;
    t.usedCoreNum = cores;
    std::tie(t.singleCoreM, t.singleCoreN, t.singleCoreK) = std::tuple_cat(best_.single);
    std::tie(t.baseM, t.baseN, t.baseK) = std::tuple_cat(best_.base);
    std::tie(t.stepKa, t.stepKb) = std::tuple_cat(best_.k_step);
    std::tie(t.depthA1, t.depthB1) = std::tuple_cat(best_.depth);
    // Kernels that place each tile of Iterate themselves count on bands of one tile.
    t.stepM = t.stepN = 1;
    t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
    t.iterateOrder = best_.walks_n_first ? 1 : 0;
    t.dbL0A = t.dbL0B = best_.l0_buffers;
    t.shareL0CSize = TileBytes(best_.base);
    t.dbL0C = 2 * t.shareL0CSize <= request_.allowed.l0c ? 2 : 1;
    t.shareL1Size = ColumnBytes(best_.base);
    for (const int factor : {0, 1}) {
      if (!IsInL1(factor)) t.shareL1Size += best_.depth[factor] * BlockBytes(best_.base, factor);
    }
    if (DrainsThroughUb()) t.shareUbSize = t.transLength = t.shareL0CSize;
    return t;
  }

  const MatmulRequest& request_;
  int bits_;
  Sizes shape_;
  Sizes unit_;
  Choice best_;
};

}  // namespace

int BitsOf(matmul_tiling::DataType type) {
  using enum matmul_tiling::DataType;
  switch (type) {
    case DT_FLOAT:
    case DT_INT32:
      return 32;
    case DT_FLOAT16:
    case DT_BF16:
    case DT_BFLOAT16:
    case DT_INT16:
      return 16;
    case DT_INT8:
    case DT_UINT8:
    case DT_HIFLOAT8:
    case DT_FLOAT8_E4M3FN:
    case DT_FLOAT8_E5M2:
      return 8;
    case DT_INT4:
    case DT_FLOAT4_E2M1:
    case DT_FLOAT4_E1M2:
      return 4;
    default:
      return 0;
  }
}

Sizes ShapeOf(const MatmulRequest& request) {
  const auto& [m, n, k] = request.shape;
  const AscendC::TCubeTiling& whole = request.given;
  return {m != -1 ? m : whole.M, n != -1 ? n : whole.N, k != -1 ? k : whole.Ka};
}

AscendC::TCubeTiling SearchMatmulTiling(const MatmulRequest& request) {
  if (std::min({BitsOf(request.a.type), BitsOf(request.b.type), BitsOf(request.c.type)}) == 0) {
    throw InputError("A, B or C has a type that no Matmul takes");
  }
  const Sizes shape = ShapeOf(request);
  for (const Axis axis : {kM, kN, kK}) {
    if (shape[axis] > 0 || request.single[axis] > 0) continue;
    throw InputError(fmt::format("the shape is {} x {} x {}; give positive sizes to SetShape",
                                 shape[kM], shape[kN], shape[kK]));
  }
  if (request.cores < 1) throw InputError(fmt::format("SetDim gave {} cores", request.cores));
  const AscendC::TCubeTiling t = Search(request).Run();
  const int64_t batch_bytes = (int64_t{t.singleCoreM} + t.singleCoreN) * t.singleCoreK *
                              t.BatchNum * BitsOf(request.a.type) / 8;
  if (request.batch_fits_l1 && batch_bytes > request.allowed.l1) {
    throw InputError(fmt::format("a batch of {} takes {} bytes, and L1 has {}", t.BatchNum,
                                 batch_bytes, request.allowed.l1));
  }
  return t;
}

}  // namespace tilebench::host
