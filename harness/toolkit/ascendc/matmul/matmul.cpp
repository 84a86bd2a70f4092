#include "tilebench/toolkit/ascendc/matmul/matmul.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/matmul/factor_feed.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"
#include "tilebench/toolkit/ascendc/matmul/staging.h"
#include "tilebench/toolkit/ascendc/matmul/tiling_checks.h"

namespace tilebench::ascendc::detail {
namespace {

using AscendC::CubeFormat;

// `rows` and `columns` are the shape as it is stored. NZ cuts it into columns `nz_width` wide.
StoredMatrix MatrixAt(const Address& address, const MatmulOperand& operand, int64_t rows,
                      int64_t columns, int64_t nz_width) {
  if (operand.row_pitch != 0) return {address, operand.dtype, operand.row_pitch};
  if (operand.format == CubeFormat::NZ) {
    return {address, operand.dtype, RoundUp(rows, kFractalRows), nz_width};
  }
  const int64_t unit =
      operand.format == CubeFormat::ND_ALIGN ? kBlockBytes / SizeOf(operand.dtype) : 1;
  return {address, operand.dtype, RoundUp(columns, unit)};
}

// A or B, of which `outer` counts along m or n.
Factor FactorOf(const MatmulOperand& operand, bool is_k_inner, int64_t outer, int64_t k) {
  if (operand.is_sparse) k /= 2;
  if (operand.has_nibbles) {
    return {{*operand.address, operand.dtype, (is_k_inner ? k : outer) / 2}, is_k_inner, true};
  }
  return {MatrixAt(*operand.address, operand, is_k_inner ? outer : k, is_k_inner ? k : outer,
                   kBlockBytes / SizeOf(operand.dtype)),
          is_k_inner};
}

// The same outside GM, where a tensor holds only the single part.
Factor LocalFactorOf(const Site& site, const MatmulOperand& operand, bool is_k_inner, int64_t outer,
                     int64_t k) {
  Program& program = Program::Current();
  Factor factor = FactorOf(operand, is_k_inner, outer, k);
  StoredMatrix& matrix = factor.matrix;
  const int64_t size = SizeOf(operand.dtype);
  const int64_t row_bytes = (is_k_inner ? k : outer) * size;
  if (factor.is_in_l1() && !is_k_inner) matrix.pitch = PadToSquare(k, operand.dtype);
  if (matrix.nz_width == 0 && program.architecture().Find("Matmul.padded_rows_in_UB") != nullptr) {
    matrix.pitch = RoundUp(row_bytes, kBlockBytes) / size;
  }
  const int64_t bytes = matrix.nz_width == 0
                            ? ((is_k_inner ? outer : k) - 1) * matrix.pitch * size + row_bytes
                            : matrix.pitch * RoundUp(row_bytes, kBlockBytes);
  if (!factor.is_in_l1() && bytes > operand.local_bytes) {
    program.Fault(FindingKind::kOutOfBounds, site,
                  fmt::format("an operand in UB has {} bytes, and its single shape needs {}",
                              operand.local_bytes, bytes));
  }
  return factor;
}

// Where the cube core finds an operand that the kernel has in UB or L1.
Address HandOver(const Site& site, const MatmulOperand& operand, Address address, int64_t bytes) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the tensor", address, {SpaceOf(operand.position)});
  if (address.space == Space::kL1) {
    RequireForm(site, "Matmul.from_L1", "take an operand in L1");
    if (operand.format != CubeFormat::NZ) Unsupported("a Matmul operand in L1 that is not NZ");
    // The cube program does not know this one's queues.
    if (IsServedL1(address) && address.buffer >= 0) {
      CheckHeld(std::exchange(address.buffer, -1), Access::kRead, site);
    }
    return address;
  }
  program.RequireSpace(site, "the tensor", address, {Space::kUb});
  RequireForm(site, "Matmul.from_UB", "take an operand in UB");
  if (!MatmulClientOf(program).has_server) {
    Unsupported("a Matmul operand in UB, unless a cube core serves this vector core");
  }
  OrderPipes(site, {PIPE_V, PIPE_MTE3});
  return StageInGm(site, &operand, address, bytes);
}

// Of C.
int64_t NzWidthOf(const AscendC::MatmulConfig& config) {
  return config.isEnableChannelSplit ? kFractalRows / 2 : kFractalRows;
}

Buffering BufferingOf(const AscendC::TCubeTiling& t, const AscendC::MatmulConfig& config) {
  // The vendor's library doubles L0A and L0B together or not at all.
  const int l0_buffers = t.dbL0A == 1 || t.dbL0B == 1 ? 1 : 0;
  return {.a = {std::max(t.depthA1, 0), std::max(t.stepM, 1), std::max(t.stepKa, 1), l0_buffers},
          .b = {std::max(t.depthB1, 0), std::max(t.stepN, 1), std::max(t.stepKb, 1), l0_buffers},
          .l0c_buffers = t.dbL0C,
          .fetches_steps = config.doMultiDataLoad || config.doSpecialMDL,
          .uses_unit_flag = config.enUnitFlag && !config.isEnableChannelSplit};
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
  // A constant tiling brings its own buffering, so that of a host's with other blocks is not used.
  const bool has_other_blocks =
      is_constant() && (fixed_.baseM != tiling_.baseM || fixed_.baseN != tiling_.baseN ||
                        fixed_.baseK != tiling_.baseK);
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
    if (has_other_blocks) tiling_.*field = 0;
    settle(field, 0);
  }
  n_of_c_ = 0;
  SpendOnProduct(Program::Current().device().timing->scalar.matmul_start_cycles, is_constant());
  MatmulClientOf().engine.EndWalk(walk_);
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
                       bool is_transposed, int64_t bytes) {
  // A bias takes C's MatmulType by default, so one in GM may have any position.
  const bool is_local = !IsGlobal(address.space);
  if (is_local != operand.is_local() && (is_local || &operand != &bias_)) {
    Unsupported("a Matmul operand that is not at the position of its MatmulType");
  }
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
  operand.address = is_local ? HandOver(site, operand, address, bytes) : address;
  operand.local_bytes = bytes;
  operand.is_transposed = is_transposed;
  Rewind();
}

void MatmulState::BindBias(const Site& site, const Address& address, int64_t bytes) {
  if (address.space == Space::kL1) Unsupported("a Matmul whose bias is in L1");
  RequireCall(site, "Matmul.bias", bias_.dtype);
  if (IsComplete(tiling_) && tiling_.isBias == 0 && fixed_.depthA1 == 0) {
    Program::Current().Fault(FindingKind::kIllegalInstruction, site,
                             "the tiling's isBias is 0, so a chip has set no memory aside for a "
                             "bias; enable the bias in the host's tiling");
  }
  Bind(site, bias_, address, false, bytes);
}

void MatmulState::SetHF32(bool enable, int32_t ties_away) {
  if (enable) RequireCall(CallSite("SetHF32"), "Matmul.HF32");
  hf32_ = enable;
  hf32_ties_away_ = ties_away != 0;
}

void MatmulState::End() {
  MatmulClientOf().engine.EndWalk(walk_);
  Rewind();
  const void*& unended = MatmulClientOf().unended;
  if (unended == this) unended = nullptr;
}

void MatmulState::WaitIterateAll() { AwaitProduct(CallSite("WaitIterateAll")); }

bool MatmulState::is_quantized() const {
  return IsFloat(a_.dtype) ? SizeOf(c_.dtype) == 1 : c_.dtype != DType::kInt32;
}

bool MatmulState::is_shared() const {
  return a_.is_shared && b_.is_shared && MatmulClientOf().has_server;
}

int64_t MatmulState::TileCount(const Site& site) const {
  if (unsupported_ != nullptr) Unsupported(unsupported_);
  if (is_quantized() && DrainPipe() != PIPE_FIX) Unsupported("a quantised Matmul on this chip");
  if (fixed_.cfg.enableRelu) RequireCall(site, "Matmul.enableRelu");
  const DType sums = IsFloat(a_.dtype) ? DType::kFloat32 : DType::kInt32;
  RequireCall(site, "Matmul", a_.dtype, is_quantized() ? sums : c_.dtype);
  const AscendC::TCubeTiling& t = tiling_;
  if (std::min({t.baseM, t.baseN, t.baseK, t.singleCoreK}) <= 0 ||
      std::min({t.M, t.N, t.Ka, t.Kb, t.singleCoreM, t.singleCoreN, n_of_c_}) < 0) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "a size of the product is negative, or was never set; give "
                            "REGIST_MATMUL_OBJ or Init a TCubeTiling with M, N and Ka");
  }
  return CeilDiv(t.singleCoreM, t.baseM) * CeilDiv(t.singleCoreN, t.baseN) * StepsApart();
}

int64_t MatmulState::StepsApart() const {
  return fixed_.cfg.isPartialOutput ? CeilDiv(tiling_.singleCoreK, tiling_.baseK) : 1;
}

bool MatmulState::Advance(const Site& site, bool accumulates, bool waits,
                          const std::optional<Address>& sums) {
  is_asynchronous_ = !waits;
  const int64_t tiles = TileCount(site);
  if (accumulates && tiles > 1 && !sums) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "with enPartialSum, a chip needs the single part of C to be one tile");
  }
  is_tile_due_ = ++tile_ < tiles;
  if (is_tile_due_) {
    if (StepsApart() > 1) walk_ = NewWalk();  // L1 holds nothing of this step
    CubeProduct product = Product(site, tile_ % StepsApart());
    product.sums = sums;
    StartTile(product, tile_ / StepsApart(), accumulates);
  } else {
    Rewind();
  }
  return is_tile_due_;
}

CubeProduct MatmulState::Product(const Site& site, int64_t step) const {
  Program& program = Program::Current();
  RequireOperands(site);
  CheckCallbacks(site);
  if (a_.has_nibbles) CheckNibbles(site);
  if (b_.is_sparse) CheckSparse(site);
  const int per_k = a_.has_nibbles ? 2 : 1;
  const AscendC::TCubeTiling& t = tiling_;
  CubeProduct product{
      .site = site,
      .walk = walk_,
      .a = a_.is_local() ? LocalFactorOf(site, a_, !a_.is_transposed, t.singleCoreM, t.singleCoreK)
                         : FactorOf(a_, !a_.is_transposed, t.M, t.Ka),
      .b = b_.is_local() ? LocalFactorOf(site, b_, b_.is_transposed, t.singleCoreN, t.singleCoreK)
                         : FactorOf(b_, b_.is_transposed, t.N, t.Kb),
      .size = {t.singleCoreM, t.singleCoreN, t.singleCoreK / per_k},
      .base = {t.baseM, t.baseN, t.baseK / per_k},
      .buffering = BufferingOf(t, fixed_.cfg),
      .walks_n_first = t.iterateOrder == 1,
      .tiles = tiles_,
      .relu = fixed_.cfg.enableRelu,
      .is_constant = is_constant(),
      .hf32 = hf32_,
      .hf32_ties_away = hf32_ties_away_,
      .local_workspace = local_workspace_,
      .callbacks = callbacks_,
      .object = number_};
  if (bias_.address) product.bias = StoredMatrix{*bias_.address, bias_.dtype};
  if (bias_.address && bias_.local_bytes > 0 &&
      bias_.local_bytes < int64_t{t.singleCoreN} * SizeOf(bias_.dtype)) {
    program.Fault(FindingKind::kOutOfBounds, site, "the bias in UB is shorter than singleCoreN");
  }
  if (is_quantized()) {
    if (!scale_ && !scales_) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   "a C of this type needs a scale; call SetQuantScalar or SetQuantVector first");
    }
    product.scale = scale_;
    product.scales = scales_;
  }
  if (b_.is_sparse) {
    product.sparse_indices = {*sparse_indices_, DType::kUint8, RoundUp(t.N, kFractalRows),
                              kIndexRowBytes};
  }
  if (fixed_.cfg.isPartialOutput) {
    const int64_t first = step * product.base.k;
    product.a = product.a.From(0, first);
    product.b = product.b.From(0, first);
    product.size.k = std::min(product.base.k, product.size.k - first);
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
              ? MatrixAt(to.address, c_, t.M, n_of_c_ != 0 ? n_of_c_ : t.N, NzWidthOf(fixed_.cfg))
              : MatrixAt(to.address, c_, t.singleCoreM, t.singleCoreN, kFractalRows),
          static_cast<Atomic>(to.atomic)};
}

int64_t MatmulState::Compute(const Site& site, int64_t tile, const Destination& to) const {
  ProductRequest request{Product(site, tile % StepsApart()), tile / StepsApart(),
                         OutputOf(site, to)};
  const Tile place = request.product.TileAt(*request.tile);
  StoredMatrix& c = request.output.c;
  c = to.is_packed ? MatrixAt(to.address, c_, place.rows, place.columns, NzWidthOf(fixed_.cfg))
                   : c.From(place.row, place.column);
  // A callback moves only what goes to GM.
  if (!IsGlobal(to.address.space)) request.product.callbacks.copy.c = nullptr;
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
    RequestProduct({Product(site), std::nullopt, OutputOf(site, to), is_shared()}, !to.is_awaited);
    if (MatmulClientOf().is_dual_master && (!to.is_asynchronous || to.is_awaited)) {
      AnnounceProduct(site, !to.is_awaited);
    }
    return;
  }
  for (int64_t tile = 0; tile < tiles; ++tile) {
    const int64_t elements = Compute(site, tile, to);
    if (to.is_packed) to.address.offset += elements * SizeOf(c_.dtype);
  }
}

}  // namespace tilebench::ascendc::detail
