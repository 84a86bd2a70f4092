#include "tilebench/toolkit/ascendc/matmul/cube_product.h"

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/cube/mmad.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

using AscendC::TPosition;

constexpr int64_t kSumBytes = 4;

// The side of the least square that a load can transpose. Operands are padded to it.
int64_t SquareSide(DType dtype) { return SizeOf(dtype) == 1 ? kBlockBytes : kFractalRows; }

// Two buffers if they fit, otherwise one.
int BuffersThatFit(TPosition position, int64_t bytes) {
  return 2 * bytes <= AscendC::TPipe::Spare(position).bytes ? 2 : 1;
}

// A queue through which one buffer passes at a time: filled, used, and then released.
class Stage : private Queue {
 public:
  Stage(const Site& site, TPosition position, int64_t bytes)
      : Queue(position, HandoverOf(TPosition::GM, position), 1), site_(site) {
    const int count = BuffersThatFit(position, bytes);
    Attach(site, AscendC::TPipe::Take(site, position, count * bytes), count);
  }

  template <typename Filler>
  Address Fill(const Filler& fill) {
    held_ = Allocate(site_);
    fill(held_.address);
    Push(site_, held_, pipes_);
    return Pop(site_).address;
  }
  void Release() const { Free(site_, held_); }
  // Lets no later load overtake the last users of these buffers.
  void Finish() const { AwaitFreed(site_); }

 private:
  const Site& site_;
  LocalView held_;
};

// Carries A or B from GM through L1 into L0.
class FactorFeed {
 public:
  // The sizes are padded: of a tile's outer axis, and of k in L1 and in L0.
  FactorFeed(const Site& site, TPosition l0, DType dtype, int64_t outer, int64_t l1_k, int64_t l0_k)
      : site_(site),
        size_(SizeOf(dtype)),
        side_(SquareSide(dtype)),
        is_k_major_(l0 == TPosition::B2 || KeepsL0aInNz()),
        l1_(site, TPosition::A1, outer * l1_k * size_),
        l0_(site, l0, outer * l0_k * size_) {}

  // Brings the factor's first `outer` by `k` elements into L1, in columns one block wide.
  void Fetch(const Factor& factor, int64_t outer, int64_t k) {
    const StoredMatrix& stored = factor.matrix;
    const int64_t rows = factor.is_k_inner ? outer : k;
    const int64_t row_bytes = (factor.is_k_inner ? k : outer) * size_;
    is_k_inner_ = factor.is_k_inner;
    outer_ = outer;
    column_pitch_ = RoundUp(rows, side_) * kBlockBytes;
    fetched_ = l1_.Fill([&](const Address& to) {
      if (stored.nz_width == 0) {
        CopyToNz(site_, {to, stored.origin, row_bytes, rows, kBlockBytes, stored.pitch * size_},
                 {column_pitch_});
      } else {
        Copy(site_, {to, stored.origin, rows * kBlockBytes, CeilDiv(row_bytes, kBlockBytes),
                     column_pitch_, stored.pitch * kBlockBytes});
      }
    });
  }

  // Brings `k` of what was fetched, from `first` on, into L0.
  Address Load(int64_t first, int64_t k) {
    return l0_.Fill([&](const Address& to) { LoadFractals(site_, LoadOf(to, first, k)); });
  }

  [[nodiscard]] const Stage& l1() const { return l1_; }
  [[nodiscard]] const Stage& l0() const { return l0_; }

 private:
  [[nodiscard]] FractalLoad LoadOf(const Address& to, int64_t first, int64_t k) const {
    const int64_t per_block = kBlockBytes / size_;
    const int64_t outer_fractals = RoundUp(outer_, side_) / kFractalRows;
    const int64_t k_fractals = RoundUp(k, side_) / per_block;
    const int64_t outer_pitch = (is_k_major_ ? 1 : k_fractals) * kFractalBytes;
    const int64_t k_pitch = (is_k_major_ ? outer_fractals : 1) * kFractalBytes;
    if (is_k_inner_) {
      return {.to = to,
              .from = fetched_ + first / per_block * column_pitch_,
              .element_bytes = size_,
              .inner = {CeilDiv(outer_, kFractalRows), outer_pitch, kFractalBytes},
              .outer = {CeilDiv(k, per_block), k_pitch, column_pitch_}};
    }
    // Where a square's second fractal was never fetched, the first stands in: nothing uses either.
    const bool is_stacked = size_ == 1;
    const bool has_second = is_stacked ? k > kFractalRows : outer_ > per_block;
    const int64_t second = is_stacked ? kFractalBytes : column_pitch_;
    return {.to = to,
            .from = fetched_ + first * kBlockBytes,
            .element_bytes = size_,
            .inner = {CeilDiv(outer_, side_), side_ / kFractalRows * outer_pitch,
                      side_ / per_block * column_pitch_},
            .outer = {CeilDiv(k, side_), side_ / per_block * k_pitch, side_ * kBlockBytes},
            .transposes = true,
            .to_second = is_stacked ? outer_pitch : k_pitch,
            .from_second = has_second ? second : 0};
  }

  const Site& site_;
  int64_t size_;
  int64_t side_;
  bool is_k_major_;  // L0 keeps the fractals of one block of k together
  Stage l1_;
  Stage l0_;
  // Of the last Fetch.
  Address fetched_;
  bool is_k_inner_ = true;
  int64_t outer_ = 0;
  int64_t column_pitch_ = 0;
};

class BiasFeed {
 public:
  BiasFeed(const Site& site, int64_t columns)
      : site_(site),
        columns_(columns),
        l1_(site, TPosition::C1, columns * kSumBytes),
        table_(site, TPosition::C2, columns * kSumBytes) {}

  Address Load(const StoredMatrix& bias, int64_t count) {
    const Address fetched = l1_.Fill(
        [&](const Address& to) { Copy(site_, {to, bias.origin, count * SizeOf(bias.dtype)}); });
    const Address loaded =
        table_.Fill([&](const Address& to) { LoadBias(site_, to, fetched, bias.dtype, columns_); });
    l1_.Release();
    return loaded;
  }
  void Release() const { table_.Release(); }
  void Finish() const {
    l1_.Finish();
    table_.Finish();
  }

 private:
  const Site& site_;
  int64_t columns_;
  Stage l1_;
  Stage table_;
};

// On a core without a Fixpipe or a bias table, the bias and C pass through UB.
class UbPassage {
 public:
  UbPassage(const Site& site, const LocalView& workspace, int64_t columns)
      : site_(site), workspace_(workspace) {
    if (workspace.bytes >= kFractalRows * columns * kSumBytes) return;
    Program::Current().Fail(FindingKind::kBufferOverflow, site,
                            "on this chip a Matmul moves C through UB, at least 16 rows of baseN "
                            "sums at a time; give it that memory with SetLocalWorkspace");
  }

  // Starts every row of a tile in L0C from the bias.
  void SpreadBias(const StoredMatrix& bias, int64_t count, const MatrixProduct& step) const {
    const Address& row = workspace_.address;
    const Address fetched = row + step.n * kSumBytes;
    const int64_t size = SizeOf(bias.dtype);
    OrderPipes(site_, {PIPE_V, PIPE_MTE2});
    CopyPadded(site_, {size == kSumBytes ? row : fetched, bias.origin, count * size},
               {.right = (step.n - count) * size, .element_bytes = size, .bits = 0});
    OrderPipes(site_, {PIPE_MTE2, PIPE_V});
    if (size != kSumBytes) {
      Apply(site_, {.op = VectorOp::kCast}, {.count = step.n}, {row, DType::kFloat32},
            {fetched, bias.dtype});
      IssueBarrier(site_, PIPE_V);
    }
    for (int64_t column = 0; column < step.n / kFractalRows; ++column) {
      Copy(site_, {step.c + column * step.m * kSumRowBytes, row + column * kSumRowBytes,
                   kSumRowBytes, step.m, kSumRowBytes, 0});
    }
    OrderPipes(site_, {PIPE_V, PIPE_M});
  }

  // Does what `drain` describes, into GM, as many rows at a time as the workspace holds.
  void Store(const Drain& drain) const {
    const int64_t size = SizeOf(drain.to_dtype);
    const bool is_nz = drain.column_width != 0;
    const int64_t padded_row = RoundUp(drain.n, kFractalRows) * size;
    const int64_t most = workspace_.bytes / padded_row;
    for (int64_t first = 0; first < drain.m; first += most) {
      Drain part = drain;
      part.to = workspace_.address;
      part.from.offset += first * kSumRowBytes;
      part.m = std::min(most, drain.m - first);
      part.to_pitch = is_nz ? part.m * kFractalRows * size : padded_row;
      DrainAccumulators(site_, part);
      OrderPipes(site_, {PIPE_V, PIPE_MTE3});
      Copy(site_, {drain.to + first * (is_nz ? kFractalRows * size : drain.to_pitch), part.to,
                   is_nz ? part.to_pitch : drain.n * size,
                   is_nz ? CeilDiv(drain.n, kFractalRows) : part.m, drain.to_pitch, part.to_pitch});
      OrderPipes(site_, {PIPE_MTE3, PIPE_V});
    }
  }

  void Finish() const {
    IssueBarrier(site_, PIPE_V);
    LeaveGarbage(site_, workspace_.address, workspace_.bytes);
  }

 private:
  const Site& site_;
  LocalView workspace_;
};

class ProductRun {
 public:
  explicit ProductRun(const CubeProduct& product)
      : product_(product),
        site_(product.site),
        dtype_(product.a.matrix.dtype),
        base_{Padded(std::min(product.base.m, product.size.m)),
              Padded(std::min(product.base.n, product.size.n)),
              Padded(std::min(product.base.k, product.size.k))},
        passage_(DrainPipe() == PIPE_FIX
                     ? std::nullopt
                     : std::make_optional<UbPassage>(site_, product.local_workspace, base_.n)),
        bias_(product.bias && !passage_ ? std::make_optional<BiasFeed>(site_, base_.n)
                                        : std::nullopt),
        l1_k_(DepthInL1()),
        a_(site_, TPosition::A2, dtype_, base_.m, l1_k_, base_.k),
        b_(site_, TPosition::B2, dtype_, base_.n, l1_k_, base_.k) {}

  // Unit flags order L0C, or else plain flags, so it needs no queue.
  void Run() {
    const int64_t tile_bytes = base_.m * base_.n * kSumBytes;
    const int count = BuffersThatFit(TPosition::CO1, tile_bytes);
    const Address sums = AscendC::TPipe::Take(site_, TPosition::CO1, count * tile_bytes).address;
    const int64_t tiles =
        CeilDiv(product_.size.m, product_.base.m) * CeilDiv(product_.size.n, product_.base.n);
    for (int64_t index = 0; index < tiles; ++index) {
      const Tile tile = product_.TileAt(index);
      Accumulate(tile, sums + index % count * tile_bytes);
      Store(tile, sums + index % count * tile_bytes);
    }
    for (const Stage* stage : {&a_.l1(), &a_.l0(), &b_.l1(), &b_.l0()}) stage->Finish();
    if (bias_) bias_->Finish();
    if (passage_) passage_->Finish();
  }

 private:
  [[nodiscard]] int64_t Padded(int64_t extent) const { return RoundUp(extent, SquareSide(dtype_)); }

  // A few steps of k at once make the rows that come from GM long enough to be quick.
  [[nodiscard]] int64_t DepthInL1() const {
    constexpr int64_t kMaxSteps = 4;
    const int64_t step_bytes = (base_.m + base_.n) * base_.k * SizeOf(dtype_);
    const int64_t spare = AscendC::TPipe::Spare(TPosition::A1).bytes;
    return base_.k * std::clamp<int64_t>(spare / (2 * step_bytes), 1, kMaxSteps);
  }

  [[nodiscard]] UnitFlag UnitFlagOfStep(bool is_last) const {
    if (passage_) return UnitFlag::kNone;
    return is_last ? UnitFlag::kPass : UnitFlag::kKeep;
  }

  void Accumulate(const Tile& tile, const Address& sums) {
    const int64_t k = product_.size.k;
    for (int64_t start = 0; start < k; start += l1_k_) {
      const int64_t depth = std::min(l1_k_, k - start);
      a_.Fetch(product_.a.From(tile.row, start), tile.rows, depth);
      b_.Fetch(product_.b.From(tile.column, start), tile.columns, depth);
      for (int64_t at = 0; at < depth; at += base_.k) {
        const int64_t step = std::min(base_.k, depth - at);
        MultiplyStep(tile, {.c = sums,
                            .a = a_.Load(at, step),
                            .b = b_.Load(at, step),
                            .dtype = dtype_,
                            .m = Padded(tile.rows),
                            .n = Padded(tile.columns),
                            .k = step,
                            .accumulates = start + at > 0,
                            .pads_k_to_16 = true,
                            .unit_flag = UnitFlagOfStep(start + at + step == k)});
      }
      a_.l1().Release();
      b_.l1().Release();
    }
  }

  void MultiplyStep(const Tile& tile, MatrixProduct step) {
    constexpr int64_t kFractalsThatNeedNoBarrier = 10;
    if (bias_ && !step.accumulates) {
      step.bias = bias_->Load(product_.bias->From(0, tile.column), tile.columns);
    } else if (product_.bias && !step.accumulates) {
      passage_->SpreadBias(product_.bias->From(0, tile.column), tile.columns, step);
      step.accumulates = true;
    }
    Multiply(site_, step);
    if (step.m / kFractalRows * (step.n / kFractalRows) < kFractalsThatNeedNoBarrier) {
      IssueBarrier(site_, PIPE_M);
    }
    a_.l0().Release();
    b_.l0().Release();
    if (step.bias) bias_->Release();
  }

  void Store(const Tile& tile, const Address& sums) const {
    const StoredMatrix c = product_.c.From(tile.row, tile.column);
    const Drain drain{.to = c.origin,
                      .from = sums,
                      .to_dtype = c.dtype,
                      .from_dtype = IsFloat(dtype_) ? DType::kFloat32 : DType::kInt32,
                      .m = tile.rows,
                      .n = tile.columns,
                      .from_pitch = Padded(tile.rows) * kFractalRows * kSumBytes,
                      .column_width = c.nz_width,
                      .to_pitch = c.pitch * std::max<int64_t>(c.nz_width, 1) * SizeOf(c.dtype),
                      .unit_flag = !passage_};
    const bool to_ub = !IsGlobal(c.origin.space);
    if (passage_) {
      OrderPipes(site_, {PIPE_M, PIPE_V});
      to_ub ? DrainAccumulators(site_, drain) : passage_->Store(drain);
      OrderPipes(site_, {PIPE_V, PIPE_M});
      return;
    }
    if (to_ub) OrderPipes(site_, {PIPE_V, PIPE_FIX});
    DrainAccumulators(site_, drain);
    if (to_ub) OrderPipes(site_, {PIPE_FIX, PIPE_V});
  }

  const CubeProduct& product_;
  const Site& site_;
  DType dtype_;
  ProductSize base_;  // padded
  std::optional<UbPassage> passage_;
  std::optional<BiasFeed> bias_;
  int64_t l1_k_;
  FactorFeed a_;
  FactorFeed b_;
};

}  // namespace

Tile CubeProduct::TileAt(int64_t index) const {
  const int64_t down = CeilDiv(size.m, base.m);
  const int64_t across = CeilDiv(size.n, base.n);
  const int64_t row = (walks_n_first ? index / across : index % down) * base.m;
  const int64_t column = (walks_n_first ? index % across : index / down) * base.n;
  return {row, column, std::min(base.m, size.m - row), std::min(base.n, size.n - column)};
}

void RunProduct(const CubeProduct& product) {
  Program& program = Program::Current();
  Registers& registers = RegistersOf(program);
  const Modes modes = program.modes();
  const auto reserved = registers.reserved;
  const auto buffers = std::ssize(registers.buffers);
  const auto queues = std::ssize(registers.queues);
  const Site atomic_since = registers.copies.atomic_since;
  if (product.atomic != Atomic::kNone) SetAtomicMode(product.site, product.atomic, product.c.dtype);
  if (product.hf32) {
    program.modes().hf32 = true;
    program.modes().hf32_ties =
        product.hf32_ties_away ? Hf32Ties::kAwayFromZero : Hf32Ties::kToEven;
  }

  ProductRun(product).Run();

  // The memory and the queues were only borrowed.
  program.modes() = modes;
  registers.copies.atomic_since = atomic_since;
  registers.reserved = reserved;
  registers.buffers.erase(registers.buffers.begin() + buffers, registers.buffers.end());
  registers.queues.erase(registers.queues.begin() + queues, registers.queues.end());
}

}  // namespace tilebench::ascendc::detail
