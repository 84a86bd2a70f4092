#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/types.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

// The template arguments of a Matmul.
namespace AscendC {

// ND_ALIGN pads each row of C to a whole block. VECTOR is an A of one row.
enum class CubeFormat : uint8_t { ND, NZ, ND_ALIGN, VECTOR };
enum class LayoutMode : uint8_t { NONE, NORMAL };

template <TPosition kPosition, CubeFormat kFormat, typename Element, bool kTransposes = false,
          LayoutMode kLayout = LayoutMode::NONE, bool kIsShared = false>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = kPosition;
  static constexpr CubeFormat format = kFormat;
  static constexpr bool isTrans = kTransposes;
  static constexpr LayoutMode layout = kLayout;
  static constexpr bool ibShare = kIsShared;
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

// The vendor's templates differ in how they move data, and here all move it alike.
struct MatmulConfig : MatmulShapeParams {
  // The vendor's has other fields, in another order, so a list of values must not compile.
  constexpr MatmulConfig(const MatmulShapeParams& shape = {}) : MatmulShapeParams(shape) {}

  bool enUnitFlag = false;
  bool enableSetBias = true;
  bool intrinsicsCheck = false;
};
inline constexpr MatmulConfig CFG_NORM;
inline constexpr MatmulConfig CFG_MDL;
enum class MatmulConfigMode : uint8_t { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL };

template <MatmulConfigMode>
constexpr MatmulConfig GetMMConfig(const MatmulShapeParams& shape = {}) {
  return {shape};
}
template <typename... Hints>
constexpr MatmulConfig GetNormalConfig(Hints... /*hints*/) {
  return {};
}
template <typename... Hints>
constexpr MatmulConfig GetMDLConfig(Hints... /*hints*/) {
  static_assert(sizeof...(Hints) <= 10, "tilebench has no enableMixDualMaster");
  return {};
}

struct MatmulApiStaticTiling : TCubeTiling {
  MatmulConfig cfg;
};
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

}  // namespace AscendC
