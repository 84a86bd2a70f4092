#include "tilebench/toolkit/ascendc/matmul/tiling_checks.h"

#include <fmt/core.h>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/rules.h"

namespace tilebench::ascendc::detail {
namespace {

// In double, since the fields are anything that a kernel wrote.
void CheckFits(const Site& site, const char* what, double bytes, Space space) {
  Program& program = Program::Current();
  const int64_t capacity = program.device().capacity(space);
  if (bytes <= static_cast<double>(capacity)) return;
  program.Fault(FindingKind::kBufferOverflow, site,
                fmt::format("by the tiling's {}, a chip needs {:.0f} bytes of {}, which holds {}",
                            what, bytes, Name(space), capacity));
}

void CheckDepth(const Site& site, const char* rule, int64_t depth, int64_t steps) {
  if (depth == steps || depth == 2 * steps) return;
  Program::Current().Report(
      FindingKind::kIllegalInstruction, Severity::kWarning, site,
      fmt::format("the vendor asks for a tiling whose {}, or twice that; they are {} and {}", rule,
                  depth, steps));
}

}  // namespace

void RequireForm(const Site& site, const CallName& form, const char* what, FindingKind kind) {
  Program& program = Program::Current();
  if (program.architecture().Find(form) != nullptr) return;
  program.Fault(kind, site, fmt::format("on {}, a Matmul cannot {}", program.device().name, what));
}

void CheckTiling(const AscendC::TCubeTiling& tiling, const CubeProduct& product) {
  constexpr double kSumBytes = 4;
  const Site& site = product.site;
  const int64_t size = SizeOf(product.a.matrix.dtype);
  const bool k_is_only_inner = product.a.is_k_inner && product.b.is_k_inner;
  RequireMultiple(site, "baseM", tiling.baseM, kFractalRows);
  RequireMultiple(site, "baseN", tiling.baseN, kFractalRows);
  const int64_t k_unit = k_is_only_inner ? kBlockBytes / size : kFractalRows;
  RequireMultiple(site, "baseK", tiling.baseK, product.a.has_nibbles ? kNibbleSquareSide : k_unit);

  const double a_bytes = static_cast<double>(tiling.baseM) * product.base.k * size;
  const double b_bytes = static_cast<double>(tiling.baseN) * product.KOfB(product.base.k) * size;
  // The vendor's library doubles L0A and L0B together or not at all.
  const int copies = tiling.dbL0A == 2 && tiling.dbL0B == 2 ? 2 : 1;
  CheckFits(site, "baseM, baseK and dbL0A", a_bytes * copies, Space::kL0A);
  CheckFits(site, "baseN, baseK and dbL0B", b_bytes * copies, Space::kL0B);
  CheckFits(site, "baseM, baseN and dbL0C",
            kSumBytes * tiling.baseM * tiling.baseN * (tiling.dbL0C == 2 ? 2 : 1), Space::kL0C);
  CheckFits(site, "base sizes, depthA1 and depthB1",
            (product.a.is_in_l1() ? 0 : a_bytes * tiling.depthA1) +
                (product.b.is_in_l1() ? 0 : b_bytes * tiling.depthB1),
            Space::kL1);
  CheckDepth(site, "depthA1 is stepM * stepKa", tiling.depthA1,
             int64_t{tiling.stepM} * tiling.stepKa);
  CheckDepth(site, "depthB1 is stepN * stepKb", tiling.depthB1,
             int64_t{tiling.stepN} * tiling.stepKb);
}

}  // namespace tilebench::ascendc::detail
