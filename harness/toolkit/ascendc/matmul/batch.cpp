// A Matmul's batches, each of which is one IterateAll for every matrix of C.

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/matmul/factor_feed.h"
#include "tilebench/toolkit/ascendc/matmul/matmul.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"
#include "tilebench/toolkit/ascendc/matmul/tiling_checks.h"

namespace tilebench::ascendc::detail {
namespace {

using AscendC::LayoutMode;

// An operand's axes, from the tiling. Each matrix is s x d, and b, n and g number the matrices.
struct BatchAxes {
  int64_t b;
  int64_t s;
  int64_t n;
  int64_t g;
  int64_t d;
};

// Of A, B and C.
std::array<BatchAxes, 3> BatchAxesOf(const AscendC::TCubeTiling& t) {
  return {{{t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD},
           {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD},
           {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2}}};
}

// The matrices lie side by side, rather than end to end.
bool IsInterleaved(LayoutMode layout) {
  return layout == LayoutMode::BSNGD || layout == LayoutMode::SBNGD;
}

void RequireAxes(const Site& site, const BatchAxes& axes) {
  if (std::min({axes.b, axes.s, axes.n, axes.g, axes.d}) > 0) return;
  Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                          "this batch needs the tiling's ALayoutInfo, BLayoutInfo and CLayoutInfo "
                          "fields, and one of them is not positive");
}

// Sets the pitch of the operand's rows, and returns the bytes from one matrix to the next. A single
// matrix is stored as `rows` x `columns`.
int64_t LayOutBatch(const Site& site, MatmulOperand& operand, const BatchAxes& axes, int64_t rows,
                    int64_t columns, int64_t stride) {
  const bool is_nd = operand.format == AscendC::CubeFormat::ND;
  if (IsInterleaved(operand.layout)) {
    RequireAxes(site, axes);
    if (!is_nd) Unsupported("a batch in BSNGD or SBNGD whose format is not ND");
    operand.row_pitch =
        (operand.layout == LayoutMode::SBNGD ? axes.b : 1) * axes.n * axes.g * axes.d;
    return (stride != 0 ? stride : columns) * SizeOf(operand.dtype);
  }
  const int64_t side = PadToSquare(1, operand.dtype);
  if (!is_nd && (operand.format != AscendC::CubeFormat::NZ || rows % side != 0 ||
                 columns % side != 0 || (stride != 0 && stride != rows * columns))) {
    Unsupported("a batch whose matrices are neither ND, nor NZ in whole fractals and end to end");
  }
  return (stride != 0 ? stride : rows * columns) * SizeOf(operand.dtype);
}

// Which of an operand's matrices makes matrix `index` of C. The first of its axes g, n and b that
// is 1 where the other operand's is not, is repeated.
int64_t MatrixInBatch(const BatchAxes& own, const BatchAxes& other, int64_t index) {
  const int64_t heads = other.n * other.g;
  if (own.g == 1 && other.g != 1) return index / other.g;
  if (own.n == 1 && other.n != 1) return index % other.g + index / heads;
  if (own.b == 1 && other.b != 1) return index % heads + index / (heads * other.b);
  return index;
}

// The bytes from an operand's start to its matrix number `index`.
int64_t OffsetInBatches(const MatmulOperand& operand, const BatchAxes& axes, int64_t index) {
  const int64_t heads = axes.n * axes.g;
  int64_t rows_of_d = index * axes.s;
  if (operand.layout == LayoutMode::SBNGD) rows_of_d = index;
  if (operand.layout == LayoutMode::BSNGD) {
    rows_of_d = index / heads * heads * axes.s + index % heads;
  }
  return rows_of_d * axes.d * SizeOf(operand.dtype);
}

}  // namespace

void MatmulState::CheckBatch(const Site& site, Pair counts) const {
  Program& program = Program::Current();
  const auto [least, most] = std::minmax(counts[0], counts[1]);
  if (least <= 0 || most % least != 0 || !fixed_.cfg.doNorm || is_quantized()) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "a batch needs the Norm template, no quantisation, and positive counts of A and B "
                 "of which one divides the other; a cube core gives them with SetBatchNum");
  }
  if (a_.layout != b_.layout || a_.layout == LayoutMode::NONE || c_.layout == LayoutMode::NONE) {
    program.Fail(
        FindingKind::kIllegalInstruction, site,
        "a batch needs a LayoutMode in the MatmulTypes of A, B and C, the same for A and B");
  }
  if (b_.is_sparse) Unsupported("a batch of sparse matrices");
  if (a_.has_nibbles) {
    program.Fail(FindingKind::kIllegalInstruction, site, "no chip multiplies a batch of int4b_t");
  }
  const AscendC::TCubeTiling& t = tiling_;
  const auto axes = BatchAxesOf(t);
  if (a_.layout != LayoutMode::NORMAL) {
    RequireForm(site, "Matmul.batch_layouts", "take a batch in a LayoutMode other than NORMAL");
    for (const BatchAxes& of_operand : axes) RequireAxes(site, of_operand);
    if (axes[2].g == 1 && (axes[0].g != 1 || axes[1].g != 1)) {
      Unsupported("a batch that sums over its G axis");
    }
  }
  if (a_.layout == LayoutMode::BSNGD &&
      (counts[0] > axes[0].n * axes[0].g || counts[1] > axes[1].n * axes[1].g)) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  "in BSNGD, one batch takes at most N * G matrices; loop over the B axis");
  }
  if (a_.layout != LayoutMode::NORMAL ||
      fixed_.cfg.batchMode == options::BatchMode::BATCH_LESS_THAN_L1) {
    const double rows = static_cast<double>(counts[0]) * RoundUp(t.singleCoreM, kFractalRows) +
                        static_cast<double>(counts[1]) * RoundUp(t.singleCoreN, kFractalRows);
    const double bytes = rows * RoundUp(int64_t{t.singleCoreK} * SizeOf(a_.dtype), kBlockBytes);
    if (bytes > static_cast<double>(program.device().capacity(Space::kL1))) {
      program.Fault(FindingKind::kBufferOverflow, site,
                    fmt::format("a chip keeps this batch's {:.0f} bytes of A and B in L1, which "
                                "holds {}; take fewer, or use LayoutMode::NORMAL with "
                                "BATCH_LARGE_THAN_L1",
                                bytes, program.device().capacity(Space::kL1)));
    }
  }
}

void MatmulState::ComputeBatch(const Site& site, Destination to, Pair counts, Pair strides,
                               bool accumulates) {
  Program& program = Program::Current();
  RequireForm(site, "Matmul.batch", "multiply a batch");
  if (batch_ && !MatmulClientOf(program).has_server) {
    accumulates = counts[0] != 0;
    to.atomic = static_cast<uint8_t>(counts[1]);
    counts = *batch_;
  }
  CheckBatch(site, counts);
  const AscendC::TCubeTiling& t = tiling_;
  const CopyFunctions& copy = callbacks_.copy;
  if (accumulates || to.is_packed || !IsGlobal(to.address.space) || a_.is_local() ||
      b_.is_local() || c_.format != AscendC::CubeFormat::ND) {
    Unsupported("a batch outside GM, with enPartialSum or enSequentialWrite, or whose C is not ND");
  }
  if (copy.a != nullptr || copy.b != nullptr || copy.c != nullptr || is_shared() ||
      fixed_.cfg.enableMixDualMaster) {
    Unsupported("a batch with callbacks, with IBSHARE on A and B, or with enableMixDualMaster");
  }
  if (!IsInterleaved(a_.layout) &&
      (t.M != t.singleCoreM || t.N != t.singleCoreN || t.Ka != t.singleCoreK || t.Kb != t.Ka)) {
    Unsupported("a batch in NORMAL or BNGS1S2 of parts of matrices");
  }
  if (TileCount(site) == 0) return;
  RequireOperands(site);

  const std::array before{a_, b_, c_, bias_};
  const auto axes = BatchAxesOf(t);
  const int64_t m = t.singleCoreM;
  const int64_t n = t.singleCoreN;
  const int64_t k = t.singleCoreK;
  const Pair steps{a_.is_transposed ? LayOutBatch(site, a_, axes[0], k, m, strides[0])
                                    : LayOutBatch(site, a_, axes[0], m, k, strides[0]),
                   b_.is_transposed ? LayOutBatch(site, b_, axes[1], n, k, strides[1])
                                    : LayOutBatch(site, b_, axes[1], k, n, strides[1])};
  const int64_t step_of_c = LayOutBatch(site, c_, axes[2], m, n, 0);
  const int64_t most = std::max(counts[0], counts[1]);
  const auto address_of = [&](int side, int64_t index) {
    // In NORMAL, the shorter side repeats each of its matrices.
    const int64_t matrix = a_.layout == LayoutMode::NORMAL
                               ? index / (most / counts[side])
                               : MatrixInBatch(axes[side], axes[1 - side], index);
    if (matrix >= counts[side]) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   "batchA and batchB differ otherwise than the tiling's layouts of A and B do");
    }
    return *before[side].address + matrix * steps[side];
  };
  for (int64_t index = 0; index < most; ++index) {
    a_.address = address_of(0, index);
    b_.address = address_of(1, index);
    ComputeAll(site, to);
    to.address.offset += step_of_c;
    if (bias_.address && fixed_.cfg.isBiasBatch) bias_.address->offset += n * SizeOf(bias_.dtype);
  }
  std::tie(a_, b_, c_, bias_) = std::tuple_cat(before);
}

void MatmulState::ComputeBatches(const Site& site, int64_t batches, Pair counts, Pair strides,
                                 bool is_packed) {
  Program& program = Program::Current();
  RequireForm(site, "Matmul.NBatch", "take IterateNBatch");
  if (!fixed_.cfg.isNBatch || workspace_ == nullptr || !MatmulClientOf(program).has_server) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "this needs isNBatch in the MatmulConfig, a vector core of a mixed kernel, and "
                 "SetWorkspace for the results");
  }
  RequireOperands(site);
  const auto axes = BatchAxesOf(tiling_);
  for (const BatchAxes& of_operand : axes) RequireAxes(site, of_operand);
  const std::array before{a_, b_, bias_};
  const int64_t most = std::max(counts[0], counts[1]);
  for (int64_t batch = 0; batch < batches; ++batch) {
    a_.address = *before[0].address + OffsetInBatches(a_, axes[0], batch * counts[0]);
    b_.address = *before[1].address + OffsetInBatches(b_, axes[1], batch * counts[1]);
    const Address c = GlobalAddress(workspace_) + OffsetInBatches(c_, axes[2], batch * most);
    ComputeBatch(site, {c, 0, is_packed}, counts, strides, false);
    // As on a chip, the bias moves on from batch to batch even without isBiasBatch.
    if (bias_.address) bias_.address->offset += most * axes[2].d * SizeOf(bias_.dtype);
  }
  std::tie(a_, b_, bias_) = std::tuple_cat(before);
  batches_due_ = batches;
  taken_bytes_ = 0;
}

void* MatmulState::TakeBatch(const Site& site, int64_t matrices) {
  if (batches_due_ == 0) {
    Program::Current().Fail(FindingKind::kQueueMisuse, site,
                            "there is no batch to take; call it once for each of IterateNBatch's");
  }
  --batches_due_;
  const int64_t bytes = matrices * tiling_.singleCoreM * tiling_.singleCoreN * SizeOf(c_.dtype);
  return static_cast<std::byte*>(workspace_) + std::exchange(taken_bytes_, taken_bytes_ + bytes);
}

}  // namespace tilebench::ascendc::detail
