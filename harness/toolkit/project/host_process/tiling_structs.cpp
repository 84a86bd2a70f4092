#include "tilebench/toolkit/project/host_process/tiling_structs.h"

#include <fmt/core.h>

#include <cstring>
#include <set>

#include "register/tilingdata_base.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

namespace tilebench::project {
namespace {

using optiling::TilingDef;

std::string CTypeOf(const TilingDef::Field& field) {
  if (field.kind == 'b') return "bool";
  if (field.kind == 'f') return field.bytes == sizeof(float) ? "float" : "double";
  return fmt::format("{}int{}_t", field.kind == 'u' ? "u" : "", 8 * field.bytes);
}

// A struct comes after those that it holds.
void Declare(const TilingDef& tiling, std::set<std::string>& declared, std::string& text) {
  if (!declared.insert(tiling.GetTilingClassName()).second) return;
  std::string members;
  bool follows_struct = false;
  for (const TilingDef::Field& field : tiling.fields()) {
    const bool is_struct = field.kind == 's';
    if (is_struct) Declare(tiling.StructAt(field), declared, text);
    // The toolkit's own structs may have less alignment here than the host gives them.
    members += fmt::format("  {}{} {}{};\n", is_struct || follows_struct ? "alignas(8) " : "",
                           is_struct ? tiling.StructAt(field).GetTilingClassName() : CTypeOf(field),
                           field.name, field.count > 0 ? fmt::format("[{}]", field.count) : "");
    follows_struct = is_struct;
  }
  text += fmt::format("struct alignas(8) {} {{\n{}}};\n", tiling.GetTilingClassName(), members);
}

void ReadNumbers(const TilingDef& layout, Tiling& tiling) {
  for (const TilingDef::Field& field : layout.fields()) {
    const bool is_integer = field.count == 0 && field.kind != 's' && field.kind != 'f';
    if (!is_integer || field.in_buffer + field.bytes > tiling.bytes.size()) continue;
    int64_t value = 0;
    std::memcpy(&value, &tiling.bytes[field.in_buffer], field.bytes);
    const int unused_bits = field.kind == 'i' ? 64 - 8 * static_cast<int>(field.bytes) : 0;
    tiling.numbers.emplace_back(field.name, value << unused_bits >> unused_bits);
  }
}

}  // namespace

void DeclareTilingStructs(const std::string& op, Tiling& tiling) {
#define TILEBENCH_NAME(Name, FIELDS) #Name,
  std::set<std::string> declared = {TILEBENCH_LIBRARY_TILINGS(TILEBENCH_NAME)};
  const auto& classes = optiling::TilingClasses();
  for (const auto& [owner, make] : classes) {
    if (owner == op || owner.starts_with(op + '_')) Declare(*make(), declared, tiling.declarations);
  }
  auto chosen = classes.find(fmt::format("{}_{}", op, tiling.key));
  if (chosen == classes.end()) chosen = classes.find(op);
  if (chosen == classes.end()) {
    tiling.declarations += "struct TilebenchTiling {};\n";
    return;
  }
  const std::shared_ptr<TilingDef> layout = chosen->second();
  tiling.declarations +=
      fmt::format("struct TilebenchTiling : {} {{}};\n", layout->GetTilingClassName());
  ReadNumbers(*layout, tiling);
}

}  // namespace tilebench::project
