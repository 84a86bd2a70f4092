#include "tilebench/toolkit/ascendc/basic/cube/mmad.h"

#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"

namespace tilebench::ascendc::detail {

void IssueMmad(const Site& site, const Address& c, const Address& a, const Address& b, DType dtype,
               const AscendC::MmadParams& params, std::optional<Address> bias) {
  constexpr int64_t kMaxExtent = 4095;
  constexpr uint8_t kReleasesTile = 3;
  Program& program = Program::Current();
  program.RequireRange(site, "m", params.m, 0, kMaxExtent);
  program.RequireRange(site, "n", params.n, 0, kMaxExtent);
  program.RequireRange(site, "k", params.k, 0, kMaxExtent);
  if (!bias && params.cmatrixSource && !params.cmatrixInitVal) bias = {Space::kBiasTable};
  const bool can_disable_gemv = program.device().architecture >= kArchitecture950;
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
                  .bias = bias});
}

}  // namespace tilebench::ascendc::detail
