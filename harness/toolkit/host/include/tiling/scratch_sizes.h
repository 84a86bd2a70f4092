#pragma once

#include <cstdint>

#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_structs.h"

// The bytes of scratch that the high-level calls without a tiling need. `min` is the least that
// draws no finding, and with `max` a call need not work in pieces. `size` is an element's bytes,
// and `reuses` the call's isReuseSource. A ...FactorSize function gives the same as a multiple of
// the source's bytes, `nodes`, and `extra` bytes besides, for sources of 256 bytes or more.
namespace tilebench::host {

// `call` is a row of the library's table of elementwise calls.
void MathSizes(const char* call, const ge::Shape& shape, uint32_t size, bool option, uint32_t& max,
               uint32_t& min);
void MathFactors(const char* call, uint32_t size, uint32_t& nodes, uint32_t& extra);

}  // namespace tilebench::host

// X(the name in the host's functions, the call)
// clang-format off
#define TILEBENCH_MATH_SIZES(X)                                                                   \
  X(Acos, "Acos") X(Acosh, "Acosh") X(Asin, "Asin") X(Asinh, "Asinh") X(Atan, "Atan")             \
  X(Atanh, "Atanh") X(Axpy, "Axpy.with_scratch") X(Ceil, "Ceil") X(Clamp, "ClampMax")             \
  X(Cos, "Cos") X(Cosh, "Cosh") X(Erf, "Erf") X(Erfc, "Erfc") X(Floor, "Floor") X(Fmod, "Fmod")   \
  X(Frac, "Frac") X(GeGLU, "GeGLU") X(Hypot, "Hypot") X(Log, "Log") X(Log10, "Log10")             \
  X(Log2, "Log2") X(ReGlu, "ReGlu") X(Sigmoid, "Sigmoid") X(Sign, "Sign") X(Sin, "Sin")           \
  X(Sinh, "Sinh") X(Tan, "Tan") X(Tanh, "Tanh") X(Trunc, "Trunc") X(Xor, "Xor")                \
  X(Digamma, "Digamma") X(Lgamma, "Lgamma")
// clang-format on

namespace AscendC {

#define TILEBENCH_DEFINE_SIZES(Name, call)                                                      \
  inline void Get##Name##MaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,      \
                                       uint32_t& max, uint32_t& min) {                          \
    tilebench::host::MathSizes(call, shape, size, reuses, max, min);                            \
  }                                                                                             \
  inline void Get##Name##TmpBufferFactorSize(uint32_t size, uint32_t& nodes, uint32_t& extra) { \
    tilebench::host::MathFactors(call, size, nodes, extra);                                     \
  }
TILEBENCH_MATH_SIZES(TILEBENCH_DEFINE_SIZES)
#undef TILEBENCH_DEFINE_SIZES

// Elementwise calls whose functions have other parameters.
bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                         uint32_t& min);
void GetExpTmpBufferFactorSize(uint32_t size, uint32_t& nodes, uint32_t& extra);
void GetRoundMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                           const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                           uint32_t& min);
void GetRoundTmpBufferFactorSize(const platform_ascendc::PlatformAscendC& platform, uint32_t size,
                                 uint32_t& nodes, uint32_t& extra);
inline constexpr auto& GetRintMaxMinTmpSize = GetRoundMaxMinTmpSize;
inline constexpr auto& GetRintTmpBufferFactorSize = GetRoundTmpBufferFactorSize;
void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool is_integer,
                           uint32_t size, bool reuses, uint32_t& max, uint32_t& min);
void GetPowerTmpBufferFactorSize(bool base_is_tensor, bool exponent_is_tensor, bool is_integer,
                                 uint32_t size, uint32_t& nodes, uint32_t& extra);
void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min,
                            bool reuses = false);
void GetSwiGLUTmpBufferFactorSize(uint32_t size, uint32_t& nodes, uint32_t& extra);
void GetSiluTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                    uint32_t& min);
inline constexpr auto& GetSwishTmpSize = GetSiluTmpSize;
// For all three Gelus, with highPrecision or without.
void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min);
uint32_t GetGeluMaxTmpSize(const ge::Shape& shape, uint32_t size);
uint32_t GetGeluMinTmpSize(const ge::Shape& shape, uint32_t size);
inline void GetArangeMaxMinTmpSize(uint32_t& max, uint32_t& min) { max = min = 0; }
inline constexpr auto& GetArithProgressionMaxMinTmpSize = GetArangeMaxMinTmpSize;

void GetReduceSumMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                               bool is_padded, bool reuses, uint32_t& max, uint32_t& min);
void GetReduceMaxMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                               bool is_padded, bool reuses, uint32_t& max, uint32_t& min);
inline constexpr auto& GetReduceMeanMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto& GetReduceMinMaxMinTmpSize = GetReduceMaxMaxMinTmpSize;
inline constexpr auto& GetReduceAnyMaxMinTmpSize = GetReduceMaxMaxMinTmpSize;
inline constexpr auto& GetReduceAllMaxMinTmpSize = GetReduceMaxMaxMinTmpSize;
void GetReduceProdMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                                bool is_padded, bool reuses, uint32_t& max, uint32_t& min);
void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                                  uint32_t& min);
void GetSumMaxMinTmpSize(uint32_t n, uint32_t size, bool reuses, uint32_t& max, uint32_t& min);
void GetMeanMaxMinTmpSize(uint32_t n, uint32_t size, uint32_t sum_size, bool reuses, uint32_t& max,
                          uint32_t& min);
void GetMeanTmpBufferFactorSize(uint32_t size, uint32_t& nodes, uint32_t& extra);
void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool is_last_axis, bool reuses,
                            uint32_t& max, uint32_t& min);

void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                               const ge::Shape& from, const ge::Shape& to, uint32_t size,
                               bool reuses, uint32_t& max, uint32_t& min);
uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                        uint32_t size);
// For the 950's form of Sort, which is not emulated. Host code for other chips calls it too, and
// gets the size of the records.
enum class SortType : uint8_t { RADIX_SORT, MERGE_SORT };
struct SortConfig {
  SortType type = SortType::RADIX_SORT;
  bool isDescend = false;
  bool hasSrcIndex = false;
  bool hasDstIndex = false;
};
void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ge::DataType index_type,
                          bool reuses, const SortConfig& config, uint32_t& max, uint32_t& min);
uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& platform, uint32_t count,
                          uint32_t size);

// A scalar source has the shape {1}.
void GetSelectMaxMinTmpSize(const ge::Shape& src0, const ge::Shape& src1, uint32_t size,
                            const ge::Shape& mask, uint32_t mask_size, bool reuses_mask,
                            uint32_t& max, uint32_t& min);
uint32_t GetSelectMaxTmpSize(const ge::Shape& src0, const ge::Shape& src1, uint32_t size,
                             const ge::Shape& mask, uint32_t mask_size, bool reuses_mask);
uint32_t GetSelectMinTmpSize(const ge::Shape& src0, const ge::Shape& src1, uint32_t size,
                             const ge::Shape& mask, uint32_t mask_size, bool reuses_mask);
inline constexpr auto& GetSelectWithBytesMaskMaxMinTmpSize = GetSelectMaxMinTmpSize;
inline constexpr auto& GetSelectWithBytesMaskMaxTmpSize = GetSelectMaxTmpSize;
inline constexpr auto& GetSelectWithBytesMaskMinTmpSize = GetSelectMinTmpSize;
void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                             uint32_t& min);
uint32_t GetDropOutMaxTmpSize(const ge::Shape& shape, uint32_t size, bool reuses);
uint32_t GetDropOutMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses);

void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t mean_size,
                                   bool reuses, bool is_in_place, uint32_t& max, uint32_t& min);
void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses,
                                     uint32_t& max, uint32_t& min);
bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform,
                               const ge::Shape& from, const ge::Shape& to, ge::DataType type,
                               const TransDataConfig& formats, uint32_t& max, uint32_t& min);

void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max,
                                 uint32_t& min);
void GetAscendQuantTmpBufferFactorSize(uint32_t& nodes, uint32_t& extra);
void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max,
                                   uint32_t& min);
void GetAscendDequantTmpBufferFactorSize(const ge::Shape& shape, uint32_t& nodes, uint32_t& extra);
void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                     bool is_transposed, ge::DataType from, ge::DataType to,
                                     uint32_t& max, uint32_t& min);
uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                      bool is_transposed, ge::DataType from, ge::DataType to);
uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                      bool is_transposed, ge::DataType from, ge::DataType to);
void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& shape, const ge::Shape& scale,
                                           bool is_transposed, ge::DataType from, ge::DataType to,
                                           uint32_t& nodes, uint32_t& extra);

}  // namespace AscendC
