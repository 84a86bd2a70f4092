#include "tilebench/toolkit/ascendc/matmul/cube_product.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/matmul/bias_feed.h"
#include "tilebench/toolkit/ascendc/matmul/factor_feed.h"

namespace tilebench::ascendc::detail {
namespace {

using AscendC::TPipe;
using AscendC::TPosition;

constexpr int64_t kScaleBytes = sizeof(uint64_t);

const TimingConstants::Scalar& ScalarCosts() { return Program::Current().device().timing->scalar; }

}  // namespace

// All that decides where a product's buffers lie. Products that agree in it can share them.
struct Layout {
  explicit Layout(const CubeProduct& product)
      : dtype(product.a.matrix.dtype),
        n_unit(product.b.has_nibbles_along_outer() ? kNibbleSquareSide : PadToSquare(1, dtype)),
        base{PadToSquare(std::min(product.base.m, product.size.m), dtype),
             RoundUp(std::min(product.base.n, product.size.n), n_unit),
             RoundUp(std::min(product.base.k, product.size.k),
                     PadToSquare(1, dtype) * (product.sparse_indices ? 2 : 1))},
        steps(CeilDiv(product.size.k, base.k)),
        buffering(product.buffering),
        has_bias(product.bias.has_value()),
        has_scales(product.scales.has_value()),
        is_sparse(product.sparse_indices.has_value()),
        borrows_sums(product.sums.has_value()),
        is_in_l1{product.a.is_in_l1(), product.b.is_in_l1()},
        calls_back(product.callbacks.copy.a != nullptr || product.callbacks.copy.b != nullptr) {}

  bool operator==(const Layout&) const = default;

  DType dtype;
  int64_t n_unit;    // to which a load pads B
  ProductSize base;  // padded
  int64_t steps;
  Buffering buffering;
  bool has_bias;
  bool has_scales;
  bool is_sparse;
  bool borrows_sums;
  std::array<bool, 2> is_in_l1;  // A, B
  bool calls_back;               // for either
};

namespace {

// The bytes of L1 that a tiling asks for, if its blocks have this size.
int64_t BytesInL1(const CubeProduct& product, const ProductSize& base) {
  const int64_t of_a = product.a.is_in_l1() ? 0 : product.buffering.a.depth * base.m;
  const int64_t of_b = product.b.is_in_l1() ? 0 : product.buffering.b.depth * base.n;
  return (of_a * base.k + of_b * product.KOfB(base.k)) * SizeOf(product.a.matrix.dtype);
}

// Gives a tile in L0C to the kernel's own function. `drain` says what that stands in for.
void CallCopyOut(const CubeProduct& product, const Tile& tile, const Drain& drain) {
  const int64_t columns = CeilDiv(tile.columns, kFractalRows);
  const bool is_nz = drain.column_width != 0;
  if (drain.from_pitch != RoundUp(tile.rows, kFractalRows) * kSumRowBytes) {
    Unsupported("a callback for C, on a tile from bytes whose rows fill an odd count of fractals");
  }
  if (drain.unit_flag) {
    RegistersOf().cube.unit_flags.OnProduct(product.site, UnitFlag::kPass, drain.from.offset,
                                            {tile.rows * kSumRowBytes, columns, drain.from_pitch});
  }
  const AscendC::matmul_options::DataCopyOutParams params{
      .cBurstNum = static_cast<uint16_t>(columns),
      .burstLen = static_cast<uint16_t>(tile.rows * kSumRowBytes / kBlockBytes),
      .dstStride =
          static_cast<uint32_t>(drain.to_pitch / (is_nz ? kBlockBytes : SizeOf(drain.to_dtype))),
      .oriNSize = static_cast<uint16_t>(is_nz ? 0 : tile.columns),
      .enUnitFlag = drain.unit_flag,
      .curM = static_cast<int>(tile.row / product.base.m),
      .curN = static_cast<int>(tile.column / product.base.n)};
  const AscendC::LocalTensor<int8_t> sums(
      LocalView{drain.from, columns * drain.from_pitch, TPosition::CO1});
  const Callbacks& callbacks = product.callbacks;
  callbacks.copy.c(Program::Current().Bytes(drain.to), sums, &params, callbacks.info,
                   callbacks.data);
}

// The plans for A and B: the tiling's, or else a few steps at once, which make the rows that come
// from GM long enough to be quick. Our padding of bytes can overfill L1 where a chip's does not.
std::pair<L1Plan, L1Plan> PlansOf(const CubeProduct& product, const Layout& layout) {
  // A callback expects one base block, unless the tiling says otherwise.
  const int64_t max_steps = layout.calls_back ? 1 : 4;
  const ProductSize& base = layout.base;
  const int64_t spare = TPipe::Spare(TPosition::A1).bytes;
  Buffering asked = layout.buffering;
  if (asked.a.depth <= 0 || asked.b.depth <= 0 || BytesInL1(product, base) > spare) {
    const int64_t step_bytes = (base.m + base.n) * base.k * SizeOf(layout.dtype);
    const int64_t steps = std::clamp<int64_t>(spare / (2 * step_bytes), 1, max_steps);
    asked.a = asked.b = {.depth = 2 * step_bytes <= spare ? 2 * steps : 1, .k_step = steps};
    asked.fetches_steps = true;
  }
  const auto plan = [&](const Factor& factor, const FactorBuffering& buffering, int64_t step_k,
                        int64_t k) {
    if (factor.is_in_l1()) return L1Plan{.chunk_k = layout.steps * step_k};
    return PlanL1(buffering, asked.fetches_steps, step_k, k);
  };
  return {plan(product.a, asked.a, base.k, product.size.k),
          plan(product.b, asked.b, product.KOfB(base.k), product.KOfB(product.size.k))};
}

void CheckRoomInL1(const CubeProduct& product) {
  const int64_t asked = BytesInL1(product, product.base);
  const LocalView spare = TPipe::Spare(TPosition::A1);
  if (asked <= spare.bytes) return;
  Program::Current().Fault(
      FindingKind::kBufferOverflow, product.site,
      fmt::format("by the tiling's depthA1 and depthB1, a chip needs {} bytes of L1, and the "
                  "kernel's own buffers leave {}",
                  asked, spare.bytes));
}

}  // namespace

// The buffers of one layout, and the instructions that go through them.
class ProductRun {
 public:
  explicit ProductRun(const CubeProduct& product)
      : site_(product.site),
        layout_(product),
        reserved_before_(RegistersOf().reserved),
        has_fixpipe_(DrainPipe() == PIPE_FIX),
        uses_unit_flag_(has_fixpipe_ && product.buffering.uses_unit_flag &&
                        Program::Current().architecture().cube.has_unit_flags),
        bias_(product.bias && has_fixpipe_ ? std::make_optional<BiasFeed>(site_, layout_.base.n)
                                           : std::nullopt),
        scales_(TPipe::Take(site_, TPosition::A1, product.scales ? layout_.base.n * kScaleBytes : 0)
                    .address),
        indices_(layout_.is_sparse ? layout_.base.n * layout_.base.k / 8 : 0),
        indices_in_l1_(TPipe::Take(site_, TPosition::A1, std::ssize(indices_)).address),
        plans_(PlansOf(product, layout_)),
        a_(site_, TPosition::A2, layout_.dtype, layout_.base.m, layout_.base.k, plans_.first,
           product.buffering.a.l0_buffers),
        b_(site_, TPosition::B2, layout_.dtype, layout_.base.n, product.KOfB(layout_.base.k),
           plans_.second, product.buffering.b.l0_buffers),
        sums_(site_, TPosition::CO1, product.sums ? 0 : layout_.base.m * layout_.base.n * kSumBytes,
              product.buffering.l0c_buffers),
        reserved_(RegistersOf().reserved) {
    // An earlier product may have left its last Fixpipe to the unit flags.
    if (has_fixpipe_ && !uses_unit_flag_) OrderPipes(site_, {PIPE_FIX, PIPE_M});
  }

  [[nodiscard]] const Layout& layout() const { return layout_; }

  void Forget() {
    a_.Forget();
    b_.Forget();
  }

  // Goes on with the sums that another run, for tiles of the same size, has left in L0C.
  void InheritSums(const ProductRun& earlier) { in_l0c_ = earlier.in_l0c_ % sums_.count(); }

  void Compute(const CubeProduct& product, const Tile& tile, bool accumulates) {
    site_ = product.site;
    SpendOnProduct(ScalarCosts().matmul_tile_cycles, product.is_constant);
    if (!accumulates && !product.sums) in_l0c_ = sums_.Acquire(site_);
    const Address sums = product.sums.value_or(sums_.At(in_l0c_));
    a_.Begin(product, product.a.From(tile.row, 0), tile.row / product.base.m, tile.rows);
    b_.Begin(product, product.b.From(tile.column, 0), tile.column / product.base.n, tile.columns);
    for (int64_t k = 0; k < product.size.k; k += layout_.base.k) {
      SpendOnProduct(ScalarCosts().matmul_step_cycles, product.is_constant);
      a_.Fetch(k);
      b_.Fetch(product.KOfB(k));
      a_.Await(k);
      b_.Await(product.KOfB(k));
      const int64_t length = std::min(layout_.base.k, product.size.k - k);
      MultiplyStep(product, tile,
                   {.c = sums,
                    .a = a_.Load(k, length),
                    .b = b_.Load(product.KOfB(k), product.KOfB(length)),
                    .dtype = layout_.dtype,
                    .has_nibbles = product.a.has_nibbles,
                    .m = PadToSquare(tile.rows, layout_.dtype),
                    .n = RoundUp(tile.columns, layout_.n_unit),
                    .k = length,
                    .accumulates = accumulates || k > 0,
                    .pads_k_to_16 = true,
                    .unit_flag = UnitFlagOfStep(k + length == product.size.k),
                    .sparse_indices = LoadIndices(product, tile, k, length)});
    }
    if (product.sums) LeaveToKernel(sums, tile);
  }

  void Store(const CubeProduct& product, const Tile& tile, const ProductOutput& output) {
    site_ = product.site;
    const StoredMatrix& c = output.c;
    const std::vector<Quantization> quantization = QuantizationOf(product, tile, c.dtype);
    const Drain drain{.to = c.origin,
                      .from = sums_.At(in_l0c_),
                      .to_dtype = c.dtype,
                      .from_dtype = IsFloat(layout_.dtype) ? DType::kFloat32 : DType::kInt32,
                      .m = tile.rows,
                      .n = tile.columns,
                      .from_pitch = PadToSquare(tile.rows, layout_.dtype) * kSumRowBytes,
                      .column_width = c.nz_width,
                      .to_pitch = c.pitch * std::max<int64_t>(c.nz_width, 1) * SizeOf(c.dtype),
                      .relu = product.relu,
                      .quantization = quantization,
                      .unit_flag = uses_unit_flag_};
    const bool to_ub = !IsGlobal(c.origin.space);
    if (!uses_unit_flag_) {
      sums_.Publish(site_, in_l0c_);
      sums_.Await(site_, in_l0c_);
    }
    if (product.callbacks.copy.c != nullptr) {
      CallCopyOut(product, tile, drain);
    } else if (has_fixpipe_) {
      if (to_ub) OrderPipes(site_, {PIPE_V, PIPE_FIX});
      DrainAccumulators(site_, drain);
      if (to_ub) OrderPipes(site_, {PIPE_FIX, PIPE_V});
    } else {
      const UbPassage passage(site_, product.local_workspace, layout_.base.n);
      to_ub ? DrainAccumulators(site_, drain) : passage.Store(drain);
      passage.Finish();
    }
    if (!uses_unit_flag_) sums_.Release(site_, in_l0c_);
  }

  // The memory was only borrowed. Where the kernel has taken more since, it stays taken.
  void Finish() {
    a_.Finish(site_);
    b_.Finish(site_);
    sums_.Finish(site_);
    if (bias_) bias_->Finish(site_);
    auto& reserved = RegistersOf().reserved;
    for (size_t space = 0; space < reserved.size(); ++space) {
      if (reserved[space] == reserved_[space]) reserved[space] = reserved_before_[space];
    }
  }

 private:
  [[nodiscard]] UnitFlag UnitFlagOfStep(bool is_last) const {
    if (!uses_unit_flag_) return UnitFlag::kNone;
    return is_last ? UnitFlag::kPass : UnitFlag::kKeep;
  }

  // The kernel's own Fixpipe takes the tile, and needs its rows in 16s.
  void LeaveToKernel(const Address& sums, const Tile& tile) const {
    const int64_t pitch = RoundUp(tile.rows, kFractalRows) * kSumRowBytes;
    if (pitch != PadToSquare(tile.rows, layout_.dtype) * kSumRowBytes) {
      Unsupported(
          "Iterate into L0C, on a tile from bytes whose rows fill an odd count of fractals");
    }
    if (!uses_unit_flag_) return;
    RegistersOf().cube.unit_flags.OnProduct(
        site_, UnitFlag::kPass, sums.offset,
        {tile.rows * kSumRowBytes, CeilDiv(tile.columns, kFractalRows), pitch});
  }

  // Those of one step come through L1, in the order of B's fractals in L0B. Null if B is dense.
  const std::byte* LoadIndices(const CubeProduct& product, const Tile& tile, int64_t k,
                               int64_t length) {
    if (!product.sparse_indices) return nullptr;
    constexpr int64_t kPerFractal = 2 * kBlockBytes;  // of A's k
    const StoredMatrix from =
        product.sparse_indices->From(tile.column, k / kPerFractal * kIndexRowBytes);
    Copy(site_,
         {indices_in_l1_, from.origin, RoundUp(tile.columns, kFractalRows) * kIndexRowBytes,
          CeilDiv(length, kPerFractal), RoundUp(tile.columns, layout_.n_unit) * kIndexRowBytes,
          from.pitch * kIndexRowBytes});
    OrderPipes(site_, {PIPE_MTE2, PIPE_MTE1});
    LoadTable(site_, Pipe::kMte1, indices_, indices_in_l1_);
    OrderPipes(site_, {PIPE_MTE1, PIPE_MTE2});
    return indices_.data();
  }

  void MultiplyStep(const CubeProduct& product, const Tile& tile, MatrixProduct step) {
    constexpr int64_t kFractalsThatNeedNoBarrier = 10;
    if (bias_ && !step.accumulates) {
      step.bias = bias_->Load(site_, product.bias->From(0, tile.column), tile.columns);
    } else if (product.bias && !step.accumulates) {
      UbPassage(site_, product.local_workspace, layout_.base.n)
          .SpreadBias(product.bias->From(0, tile.column), tile.columns, step);
      step.accumulates = true;
    }
    Modes& modes = Program::Current().modes();
    const Modes before = modes;
    if (product.hf32) {
      modes.hf32 = true;
      modes.hf32_ties = product.hf32_ties_away ? Hf32Ties::kAwayFromZero : Hf32Ties::kToEven;
    }
    Multiply(site_, step);
    modes = before;
    if (step.m / kFractalRows * (step.n / kFractalRows) < kFractalsThatNeedNoBarrier) {
      IssueBarrier(site_, PIPE_M);
    }
    a_.Release();
    b_.Release();
    if (step.bias) bias_->Release(site_);
  }

  // A scale for each column comes through L1.
  [[nodiscard]] std::vector<Quantization> QuantizationOf(const CubeProduct& product,
                                                         const Tile& tile, DType to) const {
    std::vector<uint64_t> words;
    if (product.scale) words = {*product.scale};
    if (product.scales) {
      words.resize(tile.columns);
      Copy(site_,
           {scales_, *product.scales + tile.column * kScaleBytes, tile.columns * kScaleBytes});
      OrderPipes(site_, {PIPE_MTE2, PIPE_FIX});
      LoadTable(site_, Pipe::kFixpipe, std::as_writable_bytes(std::span(words)), scales_);
      OrderPipes(site_, {PIPE_FIX, PIPE_MTE2});
    }
    std::vector<Quantization> columns(words.size());
    std::ranges::transform(words, columns.begin(), [&](uint64_t word) {
      return QuantizationIn(Program::Current(), site_, word, to);
    });
    return columns;
  }

  Site site_;  // of the latest call
  Layout layout_;
  std::array<int64_t, kSpaceCount> reserved_before_;
  bool has_fixpipe_;
  bool uses_unit_flag_;
  std::optional<BiasFeed> bias_;
  Address scales_;
  std::vector<std::byte> indices_;  // of a sparse B, for one step
  Address indices_in_l1_;
  std::pair<L1Plan, L1Plan> plans_;
  FactorFeed a_;
  FactorFeed b_;
  Stage sums_;
  std::array<int64_t, kSpaceCount> reserved_;
  int in_l0c_ = 0;
};

bool CubeProduct::LeavesOut(int64_t index) const {
  if (tiles == TileChoice::kAll) return false;
  const Tile tile = TileAt(index);
  const int64_t below_diagonal = tile.row / base.m - tile.column / base.n;
  return tiles == TileChoice::kUpper ? below_diagonal > 0 : below_diagonal < 0;
}

int64_t CubeProduct::TileCount() const { return CeilDiv(size.m, base.m) * CeilDiv(size.n, base.n); }

// The walk goes down bands of C that are stepN tiles wide, row by row; or across bands that are
// stepM tiles high, column by column.
Tile CubeProduct::TileAt(int64_t index) const {
  const int64_t down = CeilDiv(size.m, base.m);
  const int64_t across = CeilDiv(size.n, base.n);
  const int64_t length = walks_n_first ? across : down;
  const int64_t step = (walks_n_first ? buffering.a : buffering.b).outer_step;
  const int64_t band_start = index / (step * length) * step;
  const int64_t width = std::min(step, (walks_n_first ? down : across) - band_start);
  const int64_t in_band = index - band_start * length;
  const int64_t along = in_band / width;
  const int64_t aside = band_start + in_band % width;
  const int64_t row = (walks_n_first ? aside : along) * base.m;
  const int64_t column = (walks_n_first ? along : aside) * base.n;
  return {row, column, std::min(base.m, size.m - row), std::min(base.n, size.n - column)};
}

void SpendOnProduct(double cycles, bool is_constant) {
  Program::Current().Spend(is_constant ? cycles * ScalarCosts().matmul_constant_share : cycles);
}

void CubeEngine::Compute(const CubeProduct& product, int64_t tile, bool accumulates) {
  if (product.LeavesOut(tile)) return;
  const Layout layout(product);
  const bool inherits = accumulates && !product.sums;
  if (inherits && !(tile_in_l0c_ && run_->layout().base.m == layout.base.m &&
                    run_->layout().base.n == layout.base.n)) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, product.site,
                            "enPartialSum adds to the tile that the last Iterate left in L0C, and "
                            "there is none of this size; pass false for the first part");
  }
  if (!run_ || run_->layout() != layout) {
    const std::shared_ptr<const ProductRun> earlier = run_;
    Close();
    CheckRoomInL1(product);
    run_ = std::make_shared<ProductRun>(product);
    if (inherits) run_->InheritSums(*earlier);
  }
  if (walk_ != product.walk) run_->Forget();
  walk_ = product.walk;
  run_->Compute(product, product.TileAt(tile), accumulates);
  if (!product.sums) tile_in_l0c_ = tile;
}

void CubeEngine::Take(const CubeProduct& product, int64_t tile, const ProductOutput& output) {
  if (product.LeavesOut(tile)) {
    if (tile + 1 == product.TileCount()) EndWalk(product.walk);
    return;
  }
  if (walk_ != product.walk || tile_in_l0c_ != tile || run_->layout() != Layout(product)) {
    Compute(product, tile);
  }
  Program& program = Program::Current();
  Site& atomic_since = RegistersOf(program).copies.atomic_since;
  const Modes modes = program.modes();
  const Site since = atomic_since;
  if (output.atomic != Atomic::kNone) SetAtomicMode(product.site, output.atomic, output.c.dtype);
  run_->Store(product, product.TileAt(tile), output);
  program.modes() = modes;
  atomic_since = since;
  tile_in_l0c_.reset();
  if (tile + 1 == product.TileCount()) Close();
}

void CubeEngine::EndWalk(int64_t walk) {
  if (walk == walk_) Close();
}

void CubeEngine::Close() {
  if (run_) run_->Finish();
  run_.reset();
  tile_in_l0c_.reset();
}

}  // namespace tilebench::ascendc::detail
