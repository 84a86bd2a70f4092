#include "tilebench/toolkit/compiler/detail/tables.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilebench/base/files.h"
#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/compiler/clang/protocol.h"
#include "tilebench/toolkit/compiler/detail/unit.h"

namespace tilebench::loader {
namespace {

std::string TablesName(CoreKind core) {
  return fmt::format("the {} code's constant arrays", Name(core));
}

template <typename T>
T RecordAt(const std::string& file, size_t offset) {
  T record{};
  file.copy(reinterpret_cast<char*>(&record), sizeof record, offset);
  return record;
}

}  // namespace

std::optional<DeviceTensor> TablesOf(const std::filesystem::path& library, CoreKind core) {
  const std::string file = ReadFile(library, kMaxHeaderBytes);
  const auto header = RecordAt<Elf64_Ehdr>(file, 0);
  const auto section = [&](size_t index) {
    return RecordAt<Elf64_Shdr>(file, header.e_shoff + index * header.e_shentsize);
  };
  for (size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr each = section(index);
    if (std::strcmp(&file.at(section(header.e_shstrndx).sh_offset + each.sh_name),
                    kTablesSection) != 0) {
      continue;
    }
    const auto bytes = std::as_bytes(std::span(file).subspan(each.sh_offset, each.sh_size));
    return DeviceTensor{.name = TablesName(core),
                        .shape = {std::ssize(bytes)},
                        .content = {bytes.begin(), bytes.end()}};
  }
  return std::nullopt;
}

}  // namespace tilebench::loader

// Where the device's copy of a constant is. `start` is that of the section.
// NOLINTNEXTLINE(readability-identifier-naming): a C name
extern "C" const void* tilebench_table(tilebench::CoreState* core, const char* constant,
                                       const char* start) {
  const tilebench::Arena& arena = core->program->arena();
  const auto copy =
      std::ranges::find(arena.allocations(), tilebench::loader::TablesName(core->program->core()),
                        &tilebench::Allocation::name);
  if (copy == arena.allocations().end()) return constant;
  return arena.base() + copy->offset + (constant - start);
}
