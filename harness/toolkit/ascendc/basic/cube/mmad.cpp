#include "tilebench/toolkit/ascendc/basic/cube/mmad.h"

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"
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
  std::vector<std::byte>& indices = RegistersOf(program).sparse_indices;
  indices.resize(capacity / kElementsPerIndexByte);
  return std::span(indices).subspan(matrix.offset / kElementsPerIndexByte);
}

}  // namespace

bool KeepsL0aInNz() { return Program::Current().architecture().cube.l0a_is_nz; }

void LoadSparse(const Site& site, const Address& to, const Address& from, const Address& indices,
                int64_t first, int64_t fractals) {
  constexpr int64_t kIndexBytes = kFractalBytes / kElementsPerIndexByte;
  if (!Program::Current().Runs(CoreKind::kCube, site)) return;
  const std::span<std::byte> table = SparseIndicesOf(site, to);
  // This checks that the fractals fit L0B, and so that their indices fit the table.
  Load2d(site, to, from, 1, AscendC::LoadData2DParams(first, fractals, 1));
  LoadTable(site, Pipe::kMte1, table.first(fractals * kIndexBytes), indices + first * kIndexBytes);
}

void IssueMmad(const Site& site, const Address& c, const Address& a, const Address& b, DType dtype,
               const AscendC::MmadParams& params, std::optional<Address> bias, bool is_sparse) {
  constexpr int64_t kMaxExtent = 4095;
  constexpr uint8_t kReleasesTile = 3;
  Program& program = Program::Current();
  program.RequireRange(site, "m", params.m, 0, kMaxExtent);
  program.RequireRange(site, "n", params.n, 0, kMaxExtent);
  program.RequireRange(site, "k", params.k, 0, kMaxExtent);
  if (!bias && params.cmatrixSource && !params.cmatrixInitVal) bias = {Space::kBiasTable};
  const bool can_disable_gemv = program.architecture().cube.can_disable_gemv;
  Multiply(site, {.c = c,
                  .a = a,
                  .b = b,
                  .dtype = dtype,
                  .m = params.m,
                  .n = params.n,
                  .k = params.k,
                  .accumulates = !bias && (params.isBias || !params.cmatrixInitVal),
                  .a_is_vector = params.m == 1 && !(params.disableGemv && can_disable_gemv),
                  .pads_k_to_16 = params.kDirectionAlign,
                  .unit_flag = params.unitFlag == kReleasesTile,
                  .bias = bias,
                  .sparse_indices = is_sparse ? SparseIndicesOf(site, b).data() : nullptr});
}

}  // namespace tilebench::ascendc::detail
