#pragma once

// The C library's `index` is no part of a device, and is the name of a public operator.
#define index tilebench_c_index
#include <strings.h>
#undef index

#include <concepts>
#include <type_traits>

#include "kernel_operator.h"
#include "tilebench/toolkit/ascendc/basic/intrinsics.h"
#include "tilebench/toolkit/compiler/detail/entry.h"
#ifndef TILEBENCH_CODES_ARE_CONSTANTS
#include "tilebench/toolkit/compiler/detail/type_codes.h"
#endif
#include "tilebench/toolkit/host/template_key_codes.h"

// What the vendor's compiler and build give an operator project. The loader includes this before a
// user's kernel, and then defines TILING_KEY_VAR and the struct TilebenchTiling.

namespace AscendC {
// From the first toolkits: this block's share of a tensor, at `count` elements a block.
template <typename T>
GM_ADDR ParamOffset(GM_ADDR tensor, int64_t count) {
  return tensor + GetBlockIdx() * count * sizeof(T);
}

template <typename T>
struct SizeOfBits
    : std::integral_constant<uint32_t, std::is_same_v<T, int4b_t> ? 4 : 8 * sizeof(T)> {};
}  // namespace AscendC

// Global names. They come through a using-directive, so that a source may declare its own.
namespace tilebench::loader::built_in {
namespace matmul = ::AscendC;
using AscendC::CFG_MDL, AscendC::CFG_NORM, AscendC::CubeFormat, AscendC::GetMDLConfig,
    AscendC::GetMMConfig, AscendC::GetNormalConfig, AscendC::GetSysWorkSpacePtr,
    AscendC::LayoutMode, AscendC::MatmulApiStaticTiling, AscendC::MatmulConfig,
    AscendC::MatmulConfigMode, AscendC::MatmulShapeParams;
#define TILEBENCH_USE_STRUCT(Name, FIELDS) using AscendC::Name;
TILEBENCH_LIBRARY_TILINGS(TILEBENCH_USE_STRUCT)
#undef TILEBENCH_USE_STRUCT

// The type whose DT_ code this is.
template <int kCode>
struct TypeFromId {
  using type = void;  // NOLINT(readability-identifier-naming): the vendor's name
};
#define TILEBENCH_TYPE(code, Type) \
  template <>                      \
  struct TypeFromId<code> : std::type_identity<Type> {};
TILEBENCH_TYPE(DT_BOOL, bool)
TILEBENCH_TYPE(DT_INT4, AscendC::int4b_t)
TILEBENCH_TYPE(DT_INT8, int8_t)
TILEBENCH_TYPE(DT_UINT8, uint8_t)
TILEBENCH_TYPE(DT_INT16, int16_t)
TILEBENCH_TYPE(DT_UINT16, uint16_t)
TILEBENCH_TYPE(DT_INT32, int32_t)
TILEBENCH_TYPE(DT_UINT32, uint32_t)
TILEBENCH_TYPE(DT_INT64, int64_t)
TILEBENCH_TYPE(DT_UINT64, uint64_t)
TILEBENCH_TYPE(DT_FLOAT16, half)
TILEBENCH_TYPE(DT_BF16, bfloat16_t)
TILEBENCH_TYPE(DT_FLOAT, float)
TILEBENCH_TYPE(DT_DOUBLE, double)
#undef TILEBENCH_TYPE

// Variadic, so that a function of the user's or of the C library with the same name is preferred.
// NOLINTBEGIN(readability-identifier-naming): the vendor's names
template <typename... Pair>
requires(sizeof...(Pair) == 2) constexpr std::common_type_t<Pair...> min(Pair... pair) {
  return AscendC::Std::min(pair...);
}
template <typename... Pair>
requires(sizeof...(Pair) == 2) constexpr std::common_type_t<Pair...> max(Pair... pair) {
  return AscendC::Std::max(pair...);
}
template <std::convertible_to<double>... One>
constexpr std::common_type_t<One...> abs(One... value) {
  return ((value < 0 ? -value : value), ...);
}
template <std::convertible_to<double>... One>
std::common_type_t<float, One...> sqrt(One... value) {
  return __builtin_sqrt(value...);
}
// NOLINTEND(readability-identifier-naming)
}  // namespace tilebench::loader::built_in

using namespace tilebench::loader::built_in;  // NOLINT(google-build-using-namespace)
using AscendC::PRINTF, AscendC::printf;
#ifndef assert
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif

#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// A registered struct hides the one made from the case's fields. At file scope only a variable can
// hide a struct, so it is one that can be called: either way, TilebenchTiling() has the tiling's
// type.
#define REGISTER_TILING_DEFAULT(...) \
  [[maybe_unused]] static constexpr __VA_ARGS__ (*TilebenchTiling)() = nullptr
#define REGISTER_TILING_FOR_TILINGKEY(...)
#define REGISTER_NONE_TILING

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names being declared
#define GET_TILING_DATA(name, tiling) \
  GET_TILING_DATA_WITH_STRUCT(decltype(TilebenchTiling()), name, tiling)
#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  auto name = ::tilebench::loader::ReadTiling<Struct>(tiling);
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling) \
  GET_TILING_DATA_WITH_STRUCT(Struct, name##Whole, tiling)   \
  auto& name = name##Whole.member;
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) \
  GET_TILING_DATA_WITH_STRUCT(Struct, name##Whole, tiling)    \
  Struct* name = &name##Whole;
#define COPY_TILING_WITH_STRUCT(Struct, source, name) const Struct* name = (const Struct*)&(source);
#define COPY_TILING_WITH_ARRAY(Element, count, source, name) \
  const Element(*name)[count] = (const Element(*)[count]) & (source);
#define __tiling_data_ptr__

// The host's way of declaring a tiling struct, in a header that the kernel shares. A program has
// the host's own.
#ifndef TILEBENCH_PROGRAM
#define BEGIN_TILING_DATA_DEF(Struct) struct Struct {
#define TILING_DATA_FIELD_DEF(Type, name) Type name;
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name) Type name[count];
#define TILING_DATA_FIELD_DEF_STRUCT(Struct, name) Struct name;
#define END_TILING_DATA_DEF \
  }                         \
  ;
#define REGISTER_TILING_DATA_CLASS(...)
#endif
// NOLINTEND(bugprone-macro-parentheses)

// These list the template arguments to build a kernel for, which template_arguments.h reads.
#define TILEBENCH_TEMPLATE_LIST(label, ...) static_assert(true, label #__VA_ARGS__);
#define ASCENDC_TPL_ARGS_DECL(...) TILEBENCH_TEMPLATE_LIST("tilebench.declared", __VA_ARGS__)
#define ASCENDC_TPL_SEL(...) TILEBENCH_TEMPLATE_LIST("tilebench.selected", __VA_ARGS__)

// Notes to the vendor's build.
#define ENABLE_FEATURE_FOR_COMPILE(...)
#define ENABLE_DETERMINISTIC()

// As on a chip, it prints nothing.
#define KERNEL_LOG(...)

#define __bf16 bfloat16_t
