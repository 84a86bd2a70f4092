#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/tensors.h"

namespace AscendC {

struct MmadParams {
  constexpr MmadParams(int64_t rows = 0, int64_t columns = 0, int64_t depth = 0, int64_t flag = 0,
                       bool from_bias = false, bool from_zero = true)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}
  // The first chip's form.
  constexpr MmadParams(int64_t rows, int64_t columns, int64_t depth, bool accumulates,
                       int32_t /*offset*/, bool /*sparse*/, bool /*winograd_a*/,
                       bool /*winograd_b*/)
      : MmadParams(rows, columns, depth, 0, false, !accumulates) {}

  uint32_t m;
  uint32_t n;
  uint32_t k;
  uint8_t unitFlag;
  bool cmatrixSource;
  bool cmatrixInitVal;
  bool isBias = false;  // the old way to accumulate
  bool kDirectionAlign = false;
  bool disableGemv = false;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

void IssueMmad(const Site& site, const Address& c, const Address& a, const Address& b, DType dtype,
               const AscendC::MmadParams& params, std::optional<Address> bias = {});

template <typename Sum, typename Left, typename Right>
constexpr DType FactorType() {
  static_assert(std::is_same_v<Left, Right> &&
                    AscendC::SupportType<Left, half, bfloat16_t, float, int8_t>() &&
                    std::is_same_v<Sum, std::conditional_t<sizeof(Left) == 1, int32_t, float>>,
                "Mmad takes half, bfloat16_t or float into float, or int8_t into int32_t");
  return DTypeOf<Left>();
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const MmadParams& params) {
  lowering::IssueMmad(tilebench::CallSite("Mmad"), dst.address(), fm.address(), filter.address(),
                      lowering::FactorType<T, U, S>(), params);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const LocalTensor<V>& bias, const MmadParams& params) {
  lowering::IssueMmad(tilebench::CallSite("Mmad"), dst.address(), fm.address(), filter.address(),
                      lowering::FactorType<T, U, S>(), params, bias.address());
}

// The order in which the cube walks a tile changes neither the values nor the modelled time.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool /*row_major*/) {}

}  // namespace AscendC
