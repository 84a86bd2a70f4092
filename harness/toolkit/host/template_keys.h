#pragma once

#include <cstdint>
#include <vector>

#include "graph/types.h"
#include "tilebench/toolkit/host/template_key_codes.h"

// A tiling key that packs a kernel's template arguments, the first in its lowest bits.
namespace tilebench::host {

struct KeyField {
  const char* name = "";
  int bits = 8;
  // For an integer, the key holds its place among these. Any other field holds the value itself.
  std::vector<uint64_t> choices = {};
};

// The integers of a list that starts with an ASCENDC_TPL_UI_ code: either they follow, or a count
// of ranges does, then both ends of each, and then any single ones.
std::vector<uint64_t> ExpandChoices(const std::vector<uint64_t>& list);

// All ones, with an error logged, if a value is not among its choices.
uint64_t EncodeKey(const std::vector<KeyField>& fields, const std::vector<uint64_t>& values);

// Any number, bool or enum. The macros list them in braces, where a last comma is allowed.
struct KeyValue {
  template <typename Value>
  KeyValue(Value given) : value(static_cast<uint64_t>(given)) {}  // NOLINT: implicit
  explicit operator uint64_t() const { return value; }
  uint64_t value;
};

inline std::vector<uint64_t> KeyValues(std::initializer_list<KeyValue> values) {
  return {values.begin(), values.end()};
}

}  // namespace tilebench::host

// NOLINTBEGIN(readability-identifier-naming)
constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;
#define TILEBENCH_CODE(name, code, ...) C_DT_##name = (code),
enum C_DataType { TILEBENCH_GE_DATA_TYPES(TILEBENCH_CODE) };
#undef TILEBENCH_CODE
#define TILEBENCH_CODE(name, code) C_FORMAT_##name = (code),
enum C_Format { TILEBENCH_GE_FORMATS(TILEBENCH_CODE) };
#undef TILEBENCH_CODE
// NOLINTEND(readability-identifier-naming)

#define ASCENDC_TPL_ARGS_DECL(op, ...) \
  static const std::vector<::tilebench::host::KeyField> g_tilingDeclareParams = {__VA_ARGS__}
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
  { #name, bits, ::tilebench::host::ExpandChoices(::tilebench::host::KeyValues({__VA_ARGS__})) }
#define ASCENDC_TPL_BOOL_DECL(name, ...) \
  { #name, 1 }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) \
  { #name, 8 }
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
// Which of them are built is a matter for the kernel's compiler.
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) \
  ::tilebench::host::EncodeKey(g_tilingDeclareParams, ::tilebench::host::KeyValues({__VA_ARGS__}))
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
