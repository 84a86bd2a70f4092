#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/cube/load_data.h"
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

// Whether the running chip keeps the fractals of one k block together in L0A.
bool KeepsL0aInNz();

struct ProductTypes {
  ElementType sum;
  ElementType left;
  ElementType right;
  ElementType bias = sum;
};
template <typename... Types>
constexpr ProductTypes ProductTypesOf() {
  return {MovedTypeOf<Types>().type...};
}

void IssueMmad(const Site& site, const Address& c, const Address& a, const Address& b,
               const ProductTypes& types, const AscendC::MmadParams& params,
               std::optional<Address> bias = {}, bool is_sparse = false);
// Into L0B, and into the table of indices beside it.
void LoadSparse(const Site& site, const Address& to, const Address& from, const Address& indices,
                int64_t first, int64_t fractals);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const MmadParams& params) {
  lowering::IssueMmad(tilebench::CallSite("Mmad"), dst.address(), fm.address(), filter.address(),
                      lowering::ProductTypesOf<T, U, S>(), params);
}

// The bias counts only with a cmatrixInitVal of false.
template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& fm, const LocalTensor<S>& filter,
          const LocalTensor<V>& bias, const MmadParams& params) {
  lowering::IssueMmad(tilebench::CallSite("Mmad"), dst.address(), fm.address(), filter.address(),
                      lowering::ProductTypesOf<T, U, S, V>(), params, bias.address());
}

// A right matrix that keeps two of every four k, and for each of its fractals 128 bytes that say
// which. Only startIndex and repeatTimes count.
template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                        const LocalTensor<U>& indices, const LoadData2DParams& params) {
  static_assert(std::is_same_v<T, int8_t>, "a sparse matrix holds int8_t");
  lowering::LoadSparse(tilebench::CallSite("LoadDataWithSparse"), dst.address(), src.address(),
                       indices.address(), params.startIndex, params.repeatTimes);
}

// Its k is that of the left matrix, which is whole.
template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& fm,
                    const LocalTensor<U>& filter, const MmadParams& params) {
  static_assert(std::is_same_v<U, int8_t>, "a sparse matrix holds int8_t");
  lowering::IssueMmad(tilebench::CallSite("MmadWithSparse"), dst.address(), fm.address(),
                      filter.address(), lowering::ProductTypesOf<T, U, U>(), params, {}, true);
}

// The order in which the cube walks a tile changes neither the values nor the modelled time.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool /*row_major*/) {}

}  // namespace AscendC
