#include "tilebench/toolkit/ascendc/basic/cube/mmad.h"

#include <fmt/core.h>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

namespace {

constexpr int64_t kElementsPerIndexByte = 4;

// The indices of the matrix at this place in L0B, and all that follow.
std::span<std::byte> SparseIndicesOf(const Site& site, const Address& matrix) {
  Program& program = Program::Current();
  const int64_t capacity = program.device().capacity(Space::kL0B);
  program.RequireSpace(site, "the sparse matrix", matrix, {Space::kL0B});
  program.RequireRange(site, "the offset in L0B", matrix.offset, 0, capacity);
  std::vector<std::byte>& indices = RegistersOf(program).cube.sparse_indices;
  indices.resize(capacity / kElementsPerIndexByte);
  return std::span(indices).subspan(matrix.offset / kElementsPerIndexByte);
}

void CheckProductTypes(const Site& site, const ProductTypes& types, bool has_bias) {
  Program& program = Program::Current();
  RequireCall(site, has_bias ? CallName("Mmad.bias") : "Mmad", types.left, types.sum);
  const bool mixes_signs = types.left == DType::kUint8 && types.right == DType::kInt8;
  if (types.right != types.left && !mixes_signs) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 fmt::format("no chip multiplies {} by {}", Name(types.left), Name(types.right)));
  }
  if (types.bias != types.sum) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  fmt::format("the bias is {}, and a chip reads it as {}, the type of the sums",
                              Name(types.bias), Name(types.sum)));
  }
}

}  // namespace

bool KeepsL0aInNz() { return Program::Current().architecture().cube.l0a_is_nz; }

void LoadSparse(const Site& site, const Address& to, const Address& from, const Address& indices,
                int64_t first, int64_t fractals) {
  constexpr int64_t kIndexBytes = kFractalBytes / kElementsPerIndexByte;
  RequireCall(site, "LoadDataWithSparse");
  if (!Program::Current().Runs(CoreKind::kCube, site)) return;
  const std::span<std::byte> table = SparseIndicesOf(site, to);
  // This checks that the fractals fit L0B, and so that their indices fit the table.
  Load2d(site, to, from, MovedTypeOf<int8_t>(), AscendC::LoadData2DParams(first, fractals, 1));
  LoadTable(site, Pipe::kMte1, table.first(fractals * kIndexBytes), indices + first * kIndexBytes);
}

void IssueMmad(const Site& site, const Address& c, const Address& a, const Address& b,
               const ProductTypes& types, const AscendC::MmadParams& params,
               std::optional<Address> bias, bool is_sparse) {
  constexpr int64_t kMaxExtent = 4095;
  Program& program = Program::Current();
  const Architecture::Cube& cube = program.architecture().cube;
  if (is_sparse) RequireCall(site, "MmadWithSparse");
  CheckProductTypes(site, types, bias || params.cmatrixSource);
  if (!program.Runs(CoreKind::kCube, site)) return;
  program.RequireRange(site, "m", params.m, 0, kMaxExtent);
  program.RequireRange(site, "n", params.n, 0, kMaxExtent);
  program.RequireRange(site, "k", params.k, 0, kMaxExtent);
  if (is_sparse && params.m == 1) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 "an m of 1 makes A a plain row, which a sparse product cannot take");
  }
  if (params.kDirectionAlign && types.left == DType::kFloat32 && !cube.l0a_is_nz) {
    RequireCall(site, "Mmad.kDirectionAlign");
  }
  const bool from_zero = params.cmatrixInitVal && (bias || !params.isBias);
  if (from_zero && (bias || params.cmatrixSource)) {
    program.Report(FindingKind::kIllegalInstruction, Severity::kWarning, site,
                   "cmatrixInitVal is true, so a chip starts from zero and ignores the bias");
    bias.reset();
  } else if (!bias && params.cmatrixSource) {
    bias = {Space::kBiasTable};
  }
  // A "bias" that is the result's own place in L0C asks to accumulate.
  if (bias && bias->space == Space::kL0C && bias->offset == c.offset) bias.reset();
  const bool has_nibbles = types.left == ElementType::Int4();
  if (has_nibbles && params.k % 2 != 0) Unsupported("Mmad of int4b_t with an odd k");
  const UnitFlag unit_flag = UnitFlagOf(site, params.unitFlag);
  Multiply(site, {.c = c,
                  .a = a,
                  .b = b,
                  .dtype = has_nibbles ? DType::kInt8 : static_cast<DType>(types.left.index),
                  .has_nibbles = has_nibbles,
                  .b_is_signed = types.right == DType::kInt8,
                  .sums_halves = types.sum == DType::kFloat16,
                  .m = params.m,
                  .n = params.n,
                  .k = has_nibbles ? params.k / 2 : params.k,
                  .accumulates = !bias && !from_zero,
                  .a_is_vector = params.m == 1 && !(params.disableGemv && cube.can_disable_gemv),
                  .pads_k_to_16 = params.kDirectionAlign,
                  .unit_flag = unit_flag,
                  .bias = bias,
                  .sparse_indices = is_sparse ? SparseIndicesOf(site, b).data() : nullptr});
  if (params.k == 0) return;
  RegistersOf(program).cube.unit_flags.OnProduct(
      site, unit_flag, c.offset,
      {params.m * kSumRowBytes, CeilDiv(params.n, kFractalRows),
       RoundUp(params.m, kFractalRows) * kSumRowBytes});
}

}  // namespace tilebench::ascendc::detail
