// The rules on a Matmul's forms: which of them a chip has, and which are emulated.

#include "tilebench/toolkit/ascendc/matmul/matmul.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"
#include "tilebench/toolkit/ascendc/matmul/tiling_checks.h"

namespace tilebench::ascendc::detail {

using AscendC::CubeFormat;

void MatmulState::CheckSharing(const Site& site, const Destination& to, bool is_whole) const {
  Program& program = Program::Current();
  const bool is_dual_master = MatmulClientOf(program).is_dual_master;
  if (a_.is_shared || b_.is_shared) RequireForm(site, "Matmul.IBSHARE", "take IBSHARE");
  if (fixed_.cfg.enableMixDualMaster) {
    RequireForm(site, "Matmul.dual_master", "take enableMixDualMaster");
  }
  if (!is_shared() && !is_dual_master) return;
  if (!is_whole || to.is_packed || !IsGlobal(to.address.space)) {
    Unsupported(
        "any result but IterateAll's in GM, with enableMixDualMaster or IBSHARE on A and B");
  }
  if (is_dual_master &&
      (a_.is_local() || b_.is_local() ||
       (program.config().vectors_per_cube > 1 && !(a_.is_shared && b_.is_shared)))) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  "enableMixDualMaster needs A and B in GM, and with two vector cores to a cube "
                  "core, IBSHARE on both");
  }
}

void MatmulState::CheckCallbacks(const Site& site) const {
  const CopyFunctions& copy = callbacks_.copy;
  if (copy.a == nullptr && copy.b == nullptr && copy.c == nullptr) return;
  RequireForm(site, "Matmul.callbacks", "take callbacks");
  const bool is_mdl = fixed_.cfg.doMultiDataLoad || fixed_.cfg.doSpecialMDL;
  if (is_mdl &&
      ((copy.a != nullptr && tiling_.stepM > 1) || (copy.b != nullptr && tiling_.stepN > 1))) {
    Unsupported("a callback for A or B in MDL with a stepM or stepN above 1");
  }
  if ((copy.a != nullptr && a_.is_local()) || (copy.b != nullptr && b_.is_local())) {
    Unsupported("a callback for an operand outside GM");
  }
  if (copy.c != nullptr && is_quantized()) Unsupported("a callback for a quantised C");
}

void MatmulState::CheckNibbles(const Site& site) const {
  RequireForm(site, "Matmul.int4", "multiply int4b_t");
  const AscendC::TCubeTiling& t = tiling_;
  if (a_.is_transposed) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                            "no chip transposes an A of int4b_t");
  }
  const int row_of_b = b_.is_transposed ? t.Kb : t.N | t.baseN;
  if (((t.Ka | t.singleCoreK | t.baseK | row_of_b) & 1) != 0) {
    Program::Current().Fail(FindingKind::kMisaligned, site,
                            "rows of int4b_t must be whole bytes; K must be even, and so must N "
                            "unless B is transposed");
  }
  if (a_.is_local() || b_.is_local() || a_.format != CubeFormat::ND ||
      b_.format != CubeFormat::ND || callbacks_.copy.a != nullptr || callbacks_.copy.b != nullptr) {
    Unsupported("a Matmul of int4b_t with callbacks for A or B, or other than ND in GM");
  }
}

void MatmulState::CheckSparse(const Site& site) const {
  RequireForm(site, "MmadWithSparse", "multiply a sparse matrix");
  if (b_.dtype != DType::kInt8 || b_.has_nibbles || !b_.is_transposed || !sparse_indices_) {
    Program::Current().Fail(
        FindingKind::kIllegalInstruction, site,
        "a sparse B must be of int8_t and transposed, and needs SetSparseIndex");
  }
  const AscendC::TCubeTiling& t = tiling_;
  if (b_.is_local() || callbacks_.copy.b != nullptr || fixed_.cfg.isPartialOutput ||
      t.baseK % (2 * kBlockBytes) != 0 || t.singleCoreK % 4 != 0) {
    Unsupported(
        "a sparse B outside GM, with a callback or isPartialOutput, or without a baseK in 64s and "
        "a K in fours");
  }
}

void MatmulState::CheckOutputOptions(const Site& site, const Destination& to, bool is_whole) const {
  Program& program = Program::Current();
  if (fixed_.cfg.isEnableChannelSplit) {
    RequireForm(site, "Matmul.channel_split", "take isEnableChannelSplit");
    if (c_.format != CubeFormat::NZ || c_.dtype != DType::kFloat32 || !IsGlobal(to.address.space)) {
      program.Fail(FindingKind::kIllegalInstruction, site,
                   "isEnableChannelSplit needs a C of floats, in NZ and in GM");
    }
  }
  if (!fixed_.cfg.isPartialOutput) return;
  RequireForm(site, "Matmul.partial_output", "take isPartialOutput");
  if (is_whole || !to.is_packed || is_asynchronous_ || bias_.address || a_.is_local() ||
      b_.is_local()) {
    Unsupported(
        "isPartialOutput, but for a waiting Iterate and GetTensorC with enSequentialWrite, from GM "
        "and without a bias");
  }
}

void MatmulState::RequireOperands(const Site& site) const {
  if (a_.address && b_.address) return;
  Program::Current().Fail(FindingKind::kIllegalInstruction, site,
                          "call SetTensorA and SetTensorB first");
}

void MatmulState::CheckUse(const Site& site, const Destination& to, bool is_whole) const {
  Program& program = Program::Current();
  MatmulClient& client = MatmulClientOf(program);
  const bool to_ub = !IsGlobal(to.address.space);
  CheckSharing(site, to, is_whole);
  CheckOutputOptions(site, to, is_whole);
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
  if (!is_whole && is_asynchronous_ && to_ub && workspace_ == nullptr && client.has_server &&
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
  client.unended = is_whole && (client.has_server || client.is_dual_master) ? nullptr : this;
}

}  // namespace tilebench::ascendc::detail
