#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/tensors.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

// The template arguments of a Matmul.

// Kernels see these only through matmul_intf.h, as on a chip, and may otherwise use the names for
// their own ends.
namespace AscendC::matmul_options {

enum class BatchMode : uint8_t {
  NONE,
  BATCH_LESS_THAN_L1,
  BATCH_LARGE_THAN_L1,
  SINGLE_LARGE_THAN_L1
};
enum BatchOutMode : uint8_t { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 255,
};

// Sizes that are fixed when the kernel is compiled. A zero leaves one to the tiling.
struct MatmulShapeParams {
  uint32_t singleCoreM = 0;
  uint32_t singleCoreN = 0;
  uint32_t singleCoreK = 0;
  uint32_t basicM = 0;
  uint32_t basicN = 0;
  uint32_t basicK = 0;
};
struct MatmulQuantParams {
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
};
struct MatmulBatchParams {
  bool isNBatch = false;
  BatchMode batchMode = BatchMode::NONE;
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode = SINGLE_BATCH;
};
struct MatmulFuncParams {
  bool intrinsicsCheck = false;
  bool enVecND2NZ = false;
  bool enableDoubleCache = false;
  bool enableL1CacheUB = false;
  uint32_t doMTE2Preload = 0;
  IterateOrder iterateOrder = IterateOrder::ORDER_M;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableReuse = true;
  bool enableUBReuse = false;
  bool isPartialOutput = false;
  bool isA2B2Shared = false;
  bool isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false;
  bool enableL1BankConflictOptimise = false;
  bool enableRelu = false;
};
struct MatmulBiasParams {
  bool enableSetBias = true;
};

// In the vendor's order, since kernels list the values. The template (doNorm, doMultiDataLoad) and
// enUnitFlag choose how data moves; finer tuning is ignored. Fields that would change a result are
// honoured, or else refused (see UnsupportedOption).
struct MatmulConfig {
  bool doNorm = false;
  bool doBasicBlock = false;
  bool doMultiDataLoad = false;
  uint32_t basicM = 0;
  uint32_t basicN = 0;
  uint32_t basicK = 0;
  bool intrinsicsCheck = false;
  bool isNBatch = false;
  bool enVecND2NZ = false;
  bool doSpecialBasicBlock = false;
  uint32_t doMTE2Preload = 0;
  uint32_t singleCoreM = 0;
  uint32_t singleCoreN = 0;
  uint32_t singleCoreK = 0;
  uint32_t stepM = 0;
  uint32_t stepN = 0;
  uint32_t baseMN = 0;
  uint32_t singleCoreMN = 0;
  bool enUnitFlag = true;
  bool isPerTensor = false;
  bool hasAntiQuantOffset = false;
  bool doIBShareNorm = false;
  bool doSpecialMDL = false;
  bool enableInit = true;
  BatchMode batchMode = BatchMode::NONE;
  bool enableEnd = true;
  bool enableGetTensorC = true;
  bool enableSetOrgShape = true;
  bool enableSetBias = true;
  bool enableSetTail = true;
  bool enableQuantVector = true;
  bool enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true;
  bool enableUBReuse = false;
  bool enableL1CacheUB = false;
  bool intraBlockPartSum = false;
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType = ScheduleType::INNER_PRODUCT;
  bool enableDoubleCache = false;
  bool isBiasBatch = true;
  bool enableStaticPadZeros = false;
  bool isPartialOutput = false;
  bool enableMixDualMaster = false;
  bool isA2B2Shared = false;
  bool isEnableChannelSplit = false;
  bool enableKdimReorderLoad = false;
  bool isCO1Shared = false;
  uint32_t sharedCO1BufferSize = 64 * 1024;
  BatchOutMode bmmOutMode = SINGLE_BATCH;
  bool enableL1BankConflictOptimise = false;
  bool enableRelu = false;
};

constexpr MatmulConfig GetNormalConfig(bool checks = false, bool loops = false,
                                       bool vector_nz = false,
                                       BatchMode batch = BatchMode::BATCH_LESS_THAN_L1,
                                       bool reuses = true, IterateOrder order = IterateOrder::UNDEF,
                                       ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                                       bool unit_flag = true, bool dual_master = false,
                                       BatchOutMode out = SINGLE_BATCH) {
  return {.doNorm = true,
          .intrinsicsCheck = checks,
          .isNBatch = loops,
          .enVecND2NZ = vector_nz,
          .enUnitFlag = unit_flag,
          .batchMode = batch,
          .enableReuse = reuses,
          .enableUBReuse = true,
          .iterateOrder = order,
          .scheduleType = schedule,
          .enableMixDualMaster = dual_master,
          .bmmOutMode = out};
}

constexpr MatmulConfig GetMDLConfig(bool checks = false, bool loops = false, uint32_t preload = 0,
                                    bool vector_nz = false, bool per_tensor = false,
                                    bool has_offset = false, bool unit_flag = false,
                                    bool reuses = true, bool reuses_ub = true,
                                    bool caches_ub = false, bool dual_master = false,
                                    bool reorders_k = false, bool avoids_conflicts = false) {
  return {.doMultiDataLoad = true,
          .intrinsicsCheck = checks,
          .isNBatch = loops,
          .enVecND2NZ = vector_nz,
          .doMTE2Preload = preload,
          .enUnitFlag = unit_flag,
          .isPerTensor = per_tensor,
          .hasAntiQuantOffset = has_offset,
          .enableReuse = reuses,
          .enableUBReuse = reuses_ub,
          .enableL1CacheUB = caches_ub,
          .enableMixDualMaster = dual_master,
          .enableKdimReorderLoad = reorders_k,
          .enableL1BankConflictOptimise = avoids_conflicts};
}

constexpr MatmulConfig GetSpecialMDLConfig(bool checks = false, bool loops = false,
                                           uint32_t preload = 0, bool vector_nz = false,
                                           bool per_tensor = false, bool has_offset = false) {
  MatmulConfig config = GetMDLConfig(checks, loops, preload, vector_nz, per_tensor, has_offset);
  config.doMultiDataLoad = false;
  config.doSpecialMDL = true;
  return config;
}

constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool checks = false,
                                      bool loops = false,
                                      BatchMode batch = BatchMode::BATCH_LESS_THAN_L1) {
  return {.doBasicBlock = true,
          .basicM = m,
          .basicN = n,
          .basicK = k,
          .intrinsicsCheck = checks,
          .isNBatch = loops,
          .enUnitFlag = false,
          .batchMode = batch,
          .enableUBReuse = true};
}

constexpr MatmulConfig GetIBShareNormConfig(bool checks = false, bool loops = false,
                                            bool vector_nz = false,
                                            BatchMode batch = BatchMode::BATCH_LESS_THAN_L1,
                                            bool caches_twice = false, bool unit_flag = true) {
  MatmulConfig config = GetNormalConfig(checks, loops, vector_nz, batch);
  config.doNorm = false;
  config.doIBShareNorm = true;
  config.enableDoubleCache = caches_twice;
  config.enUnitFlag = unit_flag;
  return config;
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

}  // namespace AscendC::matmul_options

namespace tilebench::ascendc::detail {

namespace options = AscendC::matmul_options;

constexpr void Configure(options::MatmulConfig& config, const options::MatmulShapeParams& shape) {
  config.singleCoreM = shape.singleCoreM;
  config.singleCoreN = shape.singleCoreN;
  config.singleCoreK = shape.singleCoreK;
  config.basicM = shape.basicM;
  config.basicN = shape.basicN;
  config.basicK = shape.basicK;
}
constexpr void Configure(options::MatmulConfig& config, const options::MatmulQuantParams& quant) {
  config.isPerTensor = quant.isPerTensor;
  config.hasAntiQuantOffset = quant.hasAntiQuantOffset;
}
constexpr void Configure(options::MatmulConfig& config, const options::MatmulBatchParams& batch) {
  config.isNBatch = batch.isNBatch;
  config.batchMode = batch.batchMode;
  config.isBiasBatch = batch.isBiasBatch;
  config.bmmOutMode = batch.bmmOutMode;
}
constexpr void Configure(options::MatmulConfig& config, const options::MatmulBiasParams& bias) {
  config.enableSetBias = bias.enableSetBias;
}
constexpr void Configure(options::MatmulConfig& config, const options::MatmulFuncParams& features) {
  config.intrinsicsCheck = features.intrinsicsCheck;
  config.enVecND2NZ = features.enVecND2NZ;
  config.enableDoubleCache = features.enableDoubleCache;
  config.enableL1CacheUB = features.enableL1CacheUB;
  config.doMTE2Preload = features.doMTE2Preload;
  config.iterateOrder = features.iterateOrder;
  config.scheduleType = features.scheduleType;
  config.enableReuse = features.enableReuse;
  config.enableUBReuse = features.enableUBReuse;
  config.isPartialOutput = features.isPartialOutput;
  config.isA2B2Shared = features.isA2B2Shared;
  config.isEnableChannelSplit = features.isEnableChannelSplit;
  config.enableKdimReorderLoad = features.enableKdimReorderLoad;
  config.enableL1BankConflictOptimise = features.enableL1BankConflictOptimise;
  config.enableRelu = features.enableRelu;
}

// The first option that would change a result and is not emulated, or null.
constexpr const char* UnsupportedOption(const options::MatmulConfig& config) {
  if (config.intraBlockPartSum) return "a Matmul with intraBlockPartSum";
  return nullptr;
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

using matmul_options::CFG_MDL, matmul_options::CFG_NORM, matmul_options::GetMDLConfig,
    matmul_options::GetNormalConfig, matmul_options::MatmulConfig,
    matmul_options::MatmulShapeParams;

enum class MatmulConfigMode : uint8_t {
  CONFIG_NORM,
  CONFIG_MDL,
  CONFIG_SPECIALMDL,
  CONFIG_IBSHARE
};

// Takes any of the Matmul...Params structs, in any order.
template <MatmulConfigMode kMode, typename First = MatmulShapeParams, typename... Rest>
constexpr MatmulConfig GetMMConfig(const First& first = {}, const Rest&... rest) {
  constexpr MatmulConfig kPresets[] = {CFG_NORM, CFG_MDL, matmul_options::GetSpecialMDLConfig(),
                                       matmul_options::CFG_IBSHARE_NORM};
  MatmulConfig config = kPresets[static_cast<int>(kMode)];
  lowering::Configure(config, first);
  (lowering::Configure(config, rest), ...);
  return config;
}

struct MatmulApiStaticTiling : TCubeTiling {
  MatmulConfig cfg;
};
constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }
template <typename... MatmulTypes>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t /*l1_bytes*/ = 0) {
  MatmulApiStaticTiling fixed{.cfg = config};
  fixed.singleCoreM = config.singleCoreM;
  fixed.singleCoreN = config.singleCoreN;
  fixed.singleCoreK = config.singleCoreK;
  fixed.baseM = config.basicM;
  fixed.baseN = config.basicN;
  fixed.baseK = config.basicK;
  return fixed;
}

// ND_ALIGN pads each row of C to a whole block. VECTOR is an A of one row. ZN, ZZ, NN and SCALAR
// are refused.
enum class CubeFormat : uint8_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
// Of a batch.
enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };

template <TPosition kPosition, CubeFormat kFormat, typename Element, bool kTransposes = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false,
          TPosition kOrigin = TPosition::GM>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = kPosition;
  static constexpr CubeFormat format = kFormat;
  static constexpr bool isTrans = kTransposes;
  static constexpr LayoutMode layout = kLayout;
  static constexpr bool ibShare = kIsShared;
  static constexpr TPosition srcPos = kOrigin;
};

template <TPosition kPosition, TPosition kIndexPosition, CubeFormat kFormat, typename Element,
          bool kTransposes = false, LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
struct SparseMatmulType : MatmulType<kPosition, kFormat, Element, kTransposes, kLayout, kIsShared> {
  static constexpr TPosition indexPosition = kIndexPosition;
};

}  // namespace AscendC
