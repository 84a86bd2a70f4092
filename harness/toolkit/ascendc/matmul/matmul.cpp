#include "tilebench/toolkit/ascendc/matmul/matmul.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"
#include "tilebench/toolkit/ascendc/matmul/tiling_checks.h"

namespace tilebench::ascendc::detail {
namespace {

using AscendC::CubeFormat;

// `rows` and `columns` are the shape as it is stored. NZ cuts it into columns `nz_width` wide.
StoredMatrix MatrixAt(const Address& address, const MatmulOperand& operand, int64_t rows,
                      int64_t columns, int64_t nz_width) {
  if (operand.format == CubeFormat::NZ) {
    return {address, operand.dtype, RoundUp(rows, kFractalRows), nz_width};
  }
  const int64_t unit =
      operand.format == CubeFormat::ND_ALIGN ? kBlockBytes / SizeOf(operand.dtype) : 1;
  return {address, operand.dtype, RoundUp(columns, unit)};
}

// A or B, of which `outer` counts along m or n.
Factor FactorOf(const MatmulOperand& operand, bool is_k_inner, int64_t outer, int64_t k) {
  return {MatrixAt(*operand.address, operand, is_k_inner ? outer : k, is_k_inner ? k : outer,
                   kBlockBytes / SizeOf(operand.dtype)),
          is_k_inner};
}

bool IsQuantized(DType input, DType output) {
  return IsFloat(input) ? SizeOf(output) == 1 : output != DType::kInt32;
}

Buffering BufferingOf(const AscendC::TCubeTiling& t, const AscendC::MatmulConfig& config) {
  // The vendor's library doubles L0A and L0B together or not at all.
  const int l0_buffers = t.dbL0A == 1 || t.dbL0B == 1 ? 1 : 0;
  return {.a = {std::max(t.depthA1, 0), std::max(t.stepM, 1), std::max(t.stepKa, 1), l0_buffers},
          .b = {std::max(t.depthB1, 0), std::max(t.stepN, 1), std::max(t.stepKb, 1), l0_buffers},
          .l0c_buffers = t.dbL0C,
          .fetches_steps = config.doMultiDataLoad || config.doSpecialMDL,
          .uses_unit_flag = config.enUnitFlag};
}

// The vendor's library compiles these forms for any chip, but gets them right only on some.
void RequireForm(const Site& site, const CallName& form, const char* what,
                 FindingKind kind = FindingKind::kIllegalInstruction) {
  Program& program = Program::Current();
  if (program.architecture().Find(form) != nullptr) return;
  program.Fault(kind, site, fmt::format("on {}, a Matmul cannot {}", program.device().name, what));
}

}  // namespace

void MatmulState::Init(const AscendC::TCubeTiling* tiling, AscendC::TPipe* /*pipe*/) {
  using AscendC::TCubeTiling;
  // One tile of this size fills L0C, and two steps of it fill L0B.
  constexpr int kDefaultBaseM = 128;
  constexpr int kDefaultBaseN = 256;
  constexpr int kDefaultBaseKBytes = 128;
  tiling_ = tiling != nullptr ? *tiling : static_cast<const TCubeTiling&>(fixed_);
  if (fixed_.cfg.iterateOrder != options::IterateOrder::UNDEF) {
    tiling_.iterateOrder = static_cast<int32_t>(fixed_.cfg.iterateOrder);
  }
  const auto settle = [&](int32_t TCubeTiling::*size, int32_t fallback) {
    if (fixed_.*size > 0) tiling_.*size = fixed_.*size;
    if (tiling_.*size == 0) tiling_.*size = fallback;
  };
  settle(&TCubeTiling::singleCoreM, tiling_.M);
  settle(&TCubeTiling::singleCoreN, tiling_.N);
  settle(&TCubeTiling::singleCoreK, tiling_.Ka);
  settle(&TCubeTiling::M, tiling_.singleCoreM);
  settle(&TCubeTiling::N, tiling_.singleCoreN);
  settle(&TCubeTiling::Ka, tiling_.singleCoreK);
  settle(&TCubeTiling::Kb, tiling_.Ka);
  settle(&TCubeTiling::baseM, kDefaultBaseM);
  settle(&TCubeTiling::baseN, kDefaultBaseN);
  settle(&TCubeTiling::baseK, kDefaultBaseKBytes / SizeOf(a_.dtype));
  for (const auto field : {&TCubeTiling::depthA1, &TCubeTiling::depthB1, &TCubeTiling::stepM,
                           &TCubeTiling::stepN, &TCubeTiling::stepKa, &TCubeTiling::stepKb,
                           &TCubeTiling::dbL0A, &TCubeTiling::dbL0B, &TCubeTiling::dbL0C}) {
    settle(field, 0);
  }
  n_of_c_ = 0;
  SpendOnProduct(Program::Current().device().timing->scalar.matmul_start_cycles, is_constant());
  RegistersOf().matmul.engine.EndWalk(walk_);
  Rewind();
}

void MatmulState::Rewind() {
  walk_ = NewWalk();
  tile_ = kBeforeFirstTile;
  is_tile_due_ = false;
}

void MatmulState::SetOrgShape(int m, int n, int k_of_a, int k_of_b, int n_of_c) {
  tiling_.M = m;
  tiling_.N = n;
  tiling_.Ka = k_of_a;
  tiling_.Kb = k_of_b;
  n_of_c_ = n_of_c;
}

void MatmulState::SetSingleShape(int m, int n, int k) {
  if (m != -1) tiling_.singleCoreM = m;
  if (n != -1) tiling_.singleCoreN = n;
  if (k != -1) tiling_.singleCoreK = k;
  Rewind();
}

void MatmulState::Bind(const Site& site, MatmulOperand& operand, const Address& address,
                       bool is_transposed) {
  if (is_transposed && !operand.may_be_transposed) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "a chip transposes a matrix only if its MatmulType allows it; set "
                            "ISTRANS, the fourth argument, to true");
  }
  if (operand.may_be_transposed && !is_transposed && SizeOf(operand.dtype) != 2 &&
      IsComplete(tiling_) && &operand != &bias_) {
    Program::Current().Report(
        FindingKind::kIllegalInstruction, Severity::kWarning, site,
        "the MatmulType has ISTRANS, and the matrix is not transposed. Unless "
        "its elements have 16 bits, a chip may then lay out L1 otherwise than "
        "the tiling did");
  }
  operand.address = address;
  operand.is_transposed = is_transposed;
  Rewind();
}

void MatmulState::BindBias(const Site& site, const Address& address) {
  RequireCall(site, "Matmul.bias", bias_.dtype);
  if (IsComplete(tiling_) && tiling_.isBias == 0 && fixed_.depthA1 == 0) {
    Program::Current().Fault(FindingKind::kIllegalInstruction, site,
                             "the tiling's isBias is 0, so a chip has set no memory aside for a "
                             "bias; enable the bias in the host's tiling");
  }
  Bind(site, bias_, address, false);
}

void MatmulState::SetHF32(bool enable, int32_t ties_away) {
  if (enable) RequireCall(CallSite("SetHF32"), "Matmul.HF32");
  hf32_ = enable;
  hf32_ties_away_ = ties_away != 0;
}

void MatmulState::End() {
  RegistersOf().matmul.engine.EndWalk(walk_);
  Rewind();
  const void*& unended = RegistersOf().matmul.unended;
  if (unended == this) unended = nullptr;
}

void MatmulState::WaitIterateAll() { AwaitProduct(CallSite("WaitIterateAll")); }

void MatmulState::CheckUse(const Site& site, const Destination& to, bool is_whole) const {
  Program& program = Program::Current();
  MatmulClient& client = RegistersOf(program).matmul;
  const bool to_ub = !IsGlobal(to.address.space);
  if (to.is_asynchronous || (!is_whole && is_asynchronous_)) {
    RequireForm(site, is_whole ? CallName("Matmul.async_IterateAll") : "Matmul.async_Iterate",
                "make this call in its asynchronous form");
  }
  if (to.is_packed) RequireForm(site, "Matmul.sequential", "take enSequentialWrite");
  if (is_whole && to_ub) RequireForm(site, "Matmul.all_to_UB", "IterateAll into UB");
  if (a_.format == CubeFormat::VECTOR) RequireForm(site, "Matmul.VECTOR", "take a VECTOR");
  if (c_.format == CubeFormat::ND_ALIGN) RequireForm(site, "Matmul.ND_ALIGN", "write ND_ALIGN");
  if (a_.is_transposed && a_.dtype == DType::kInt8) {
    RequireForm(site, "Matmul.transposed_int8", "transpose an A of int8");
  }
  if (c_.format == CubeFormat::ND && tiling_.N * SizeOf(c_.dtype) % kBlockBytes != 0) {
    RequireForm(site, "Matmul.ragged_rows", "write rows that are no multiple of 32 bytes in ND",
                FindingKind::kMisaligned);
  }
  if (!is_whole && is_asynchronous_ && to_ub && !has_workspace_ && client.has_server &&
      !program.device().has_l0c_to_ub) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  "a chip keeps the tiles of an asynchronous Iterate in GM until they are taken; "
                  "call SetWorkspace before Iterate");
  }
  if (client.unended != nullptr && client.unended != this) {
    program.Report(FindingKind::kQueueMisuse, Severity::kWarning, site,
                   "another Matmul object has computed, and has not called End. On a chip the two "
                   "may then use the same buffers");
  }
  // A cube core that serves IterateAll ends it by itself.
  client.unended = is_whole && client.has_server ? nullptr : this;
}

int64_t MatmulState::TileCount(const Site& site) const {
  if (unsupported_ != nullptr) Unsupported(unsupported_);
  const bool is_quantized = IsQuantized(a_.dtype, c_.dtype);
  if (is_quantized && DrainPipe() != PIPE_FIX) Unsupported("a quantised Matmul on this chip");
  if (fixed_.cfg.enableRelu) RequireCall(site, "Matmul.enableRelu");
  const DType sums = IsFloat(a_.dtype) ? DType::kFloat32 : DType::kInt32;
  RequireCall(site, "Matmul", a_.dtype, is_quantized ? sums : c_.dtype);
  const AscendC::TCubeTiling& t = tiling_;
  if (std::min({t.baseM, t.baseN, t.baseK, t.singleCoreK}) <= 0 ||
      std::min({t.M, t.N, t.Ka, t.Kb, t.singleCoreM, t.singleCoreN, n_of_c_}) < 0) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "a size of the product is negative, or was never set; give "
                            "REGIST_MATMUL_OBJ or Init a TCubeTiling with M, N and Ka");
  }
  return CeilDiv(t.singleCoreM, t.baseM) * CeilDiv(t.singleCoreN, t.baseN);
}

bool MatmulState::Advance(const Site& site, bool accumulates, bool waits) {
  is_asynchronous_ = !waits;
  const int64_t tiles = TileCount(site);
  if (accumulates && tiles > 1) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "with enPartialSum, a chip needs the single part of C to be one tile");
  }
  is_tile_due_ = ++tile_ < tiles;
  if (is_tile_due_) {
    StartTile(Product(site), tile_, accumulates);
  } else {
    Rewind();
  }
  return is_tile_due_;
}

CubeProduct MatmulState::Product(const Site& site) const {
  Program& program = Program::Current();
  if (!a_.address || !b_.address) {
    program.Fail(FindingKind::kIllegalInstruction, site, "call SetTensorA and SetTensorB first");
  }
  const AscendC::TCubeTiling& t = tiling_;
  CubeProduct product{.site = site,
                      .walk = walk_,
                      .a = FactorOf(a_, !a_.is_transposed, t.M, t.Ka),
                      .b = FactorOf(b_, b_.is_transposed, t.N, t.Kb),
                      .size = {t.singleCoreM, t.singleCoreN, t.singleCoreK},
                      .base = {t.baseM, t.baseN, t.baseK},
                      .buffering = BufferingOf(t, fixed_.cfg),
                      .walks_n_first = t.iterateOrder == 1,
                      .relu = fixed_.cfg.enableRelu,
                      .is_constant = is_constant(),
                      .hf32 = hf32_,
                      .hf32_ties_away = hf32_ties_away_,
                      .local_workspace = local_workspace_};
  if (bias_.address) product.bias = StoredMatrix{*bias_.address, bias_.dtype};
  if (IsQuantized(a_.dtype, c_.dtype)) {
    if (!scale_ && !scales_) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   "a C of this type needs a scale; call SetQuantScalar or SetQuantVector first");
    }
    product.scale = scale_;
    product.scales = scales_;
  }
  if (IsComplete(t)) CheckTiling(t, product);
  return product;
}

ProductOutput MatmulState::OutputOf(const Site& site, const Destination& to) const {
  Program& program = Program::Current();
  program.RequireRange(site, "enAtomic", to.atomic, 0, static_cast<int>(Atomic::kMin));
  if (to.atomic != 0) program.RequireSpace(site, "an atomic C", to.address, {Space::kGm});
  const AscendC::TCubeTiling& t = tiling_;
  return {IsGlobal(to.address.space)
              ? MatrixAt(to.address, c_, t.M, n_of_c_ != 0 ? n_of_c_ : t.N, kFractalRows)
              : MatrixAt(to.address, c_, t.singleCoreM, t.singleCoreN, kFractalRows),
          static_cast<Atomic>(to.atomic)};
}

int64_t MatmulState::Compute(const Site& site, int64_t tile, const Destination& to) const {
  ProductRequest request{Product(site), tile, OutputOf(site, to)};
  const Tile place = request.product.TileAt(tile);
  StoredMatrix& c = request.output.c;
  c = to.is_packed ? MatrixAt(to.address, c_, place.rows, place.columns, kFractalRows)
                   : c.From(place.row, place.column);
  RequestProduct(request);
  return place.rows * place.columns;
}

void MatmulState::ComputeTile(const Site& site, const Destination& to) {
  if (is_asynchronous_ && !is_tile_due_) ++tile_;
  is_tile_due_ = false;
  if (tile_ == kBeforeFirstTile || tile_ >= TileCount(site)) {
    Program::Current().Fail(FindingKind::kQueueMisuse, site,
                            "there is no tile to take; call it once for each that Iterate gives");
  }
  CheckUse(site, to, false);
  Compute(site, tile_, to);
}

void MatmulState::ComputeAll(const Site& site, Destination to) {
  const int64_t tiles = TileCount(site);
  Rewind();
  if (tiles == 0) return;
  CheckUse(site, to, true);
  if (IsGlobal(to.address.space) && !to.is_packed) {
    return RequestProduct({Product(site), std::nullopt, OutputOf(site, to)}, !to.is_awaited);
  }
  for (int64_t tile = 0; tile < tiles; ++tile) {
    const int64_t elements = Compute(site, tile, to);
    if (to.is_packed) to.address.offset += elements * SizeOf(c_.dtype);
  }
}

void MatmulState::ComputeBatch(const Site& site, Destination to, Pair counts, Pair strides,
                               bool accumulates) {
  Program& program = Program::Current();
  RequireForm(site, "Matmul.batch", "multiply a batch");
  if (batch_ && !RegistersOf(program).matmul.has_server) {
    accumulates = counts[0] != 0;
    to.atomic = static_cast<uint8_t>(counts[1]);
    counts = *batch_;
  }
  const auto [least, most] = std::minmax(counts[0], counts[1]);
  if (least <= 0 || most % least != 0 || !fixed_.cfg.doNorm || IsQuantized(a_.dtype, c_.dtype)) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "a batch needs the Norm template, no quantisation, and positive counts of A and B "
                 "of which one divides the other; a cube core gives them with SetBatchNum");
  }
  const AscendC::TCubeTiling& t = tiling_;
  const Pair sizes{int64_t{t.M} * t.Ka, int64_t{t.N} * t.Kb};
  const auto is_dense = [&](int side) {
    return strides[side] == 0 || strides[side] == sizes[side];
  };
  if (accumulates || to.is_packed || !IsGlobal(to.address.space) || !is_dense(0) || !is_dense(1) ||
      a_.format != CubeFormat::ND || b_.format != CubeFormat::ND || c_.format != CubeFormat::ND ||
      t.M != t.singleCoreM || t.N != t.singleCoreN || t.Ka != t.singleCoreK || t.Kb != t.Ka) {
    Unsupported("this IterateBatch; it takes whole ND matrices that lie end to end in GM");
  }
  if (TileCount(site) == 0) return;
  const CubeProduct first = Product(site);
  const std::optional<Address> bias = bias_.address;
  // The shorter side repeats each of its matrices.
  for (int64_t index = 0; index < most; ++index) {
    a_.address = first.a.matrix.origin + index / (most / counts[0]) * sizes[0] * SizeOf(a_.dtype);
    b_.address = first.b.matrix.origin + index / (most / counts[1]) * sizes[1] * SizeOf(b_.dtype);
    if (bias && fixed_.cfg.isBiasBatch) bias_.address = *bias + index * t.N * SizeOf(bias_.dtype);
    ComputeAll(site, to);
    to.address.offset += int64_t{t.M} * t.N * SizeOf(c_.dtype);
  }
  a_.address = first.a.matrix.origin;
  b_.address = first.b.matrix.origin;
  bias_.address = bias;
}

}  // namespace tilebench::ascendc::detail
