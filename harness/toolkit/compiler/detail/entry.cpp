#include "tilebench/toolkit/compiler/detail/entry.h"

#include <fmt/core.h>

#include <cstring>

#include "tilebench/chip/emulator/program.h"

namespace tilebench::loader {

void CopyTiling(void* to, const void* tiling, size_t bytes, const Site& site) {
  Program& program = Program::Current();
  int64_t given = 0;
  if (tiling != nullptr) {
    const int64_t offset = GlobalAddress(tiling).offset;
    const Allocation& allocation = *program.arena().Nearest(offset);
    if (offset >= allocation.offset) given = allocation.offset + allocation.bytes - offset;
  }
  if (static_cast<int64_t>(bytes) > given) {
    program.Fail(FindingKind::kOutOfBounds, site,
                 fmt::format("reads a struct of {} bytes, but the case's `tiling` has {}; list "
                             "every field, in the struct's order and with its type",
                             bytes, given));
  }
  if (bytes == 0) return;
  const Operand fields = {GlobalAddress(tiling), Access::kRead, {static_cast<int64_t>(bytes)}};
  std::memcpy(to, program.AccessScalar({.site = site}, fields), bytes);
}

}  // namespace tilebench::loader
