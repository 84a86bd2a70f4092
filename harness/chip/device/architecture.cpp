#include "tilebench/chip/device/architecture.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/json_fields.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

std::vector<std::string> WordsOf(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

ElementType ParseElementType(std::string_view name) {
  return name == "int4" ? ElementType::Int4() : ParseDType(name);
}

// A word is "any", a type, or a source's type and a destination's, as in "float16>float32".
void AddSignatures(const std::string& words, Signatures& signatures) {
  for (const std::string& word : WordsOf(words)) {
    if (word == "any") return signatures.AddAll();
    const size_t arrow = word.find('>');
    signatures.Add(ParseElementType(word.substr(0, arrow)),
                   ParseElementType(arrow == std::string::npos ? word : word.substr(arrow + 1)));
  }
}

// The enumerator with this Name(), among the first `count`.
template <typename Enum>
Enum ParseEnum(std::string_view what, const std::string& name, int count) {
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = Name(static_cast<Enum>(i));
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(UnknownName(what, name, names));
  return static_cast<Enum>(found - names.begin());
}
Space ParseSpace(const std::string& name) { return ParseEnum<Space>("memory", name, kSpaceCount); }
Pipe ParsePipe(const std::string& name) { return ParseEnum<Pipe>("pipe", name, kPipeCount); }

std::vector<std::string> ReadWords(JsonFields& f, std::string_view key) {
  std::string text;
  f(key, text);
  return WordsOf(text);
}

// A word is NAME, which is defined as 1, or NAME=VALUE.
void AddMacros(const std::vector<std::string>& words, Macros& macros) {
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    macros[word.substr(0, equals)] = equals == std::string::npos ? "1" : word.substr(equals + 1);
  }
}

void ReadCore(JsonFields& f, Architecture::Core& core) {
  for (const std::string& name : ReadWords(f, "pipes")) {
    core.pipes.set(static_cast<int>(ParsePipe(name)));
  }
  for (const std::string& name : ReadWords(f, "memories")) {
    core.memories.set(static_cast<int>(ParseSpace(name)));
  }
  AddMacros(ReadWords(f, "macros"), core.macros);
}

void ReadCores(JsonFields& f, Architecture::Cores& cores) {
  std::optional<Architecture::Core> coupled;
  f.Object("coupled", coupled, ReadCore);
  if (coupled) {
    cores = {.coupled = true, .cube = *coupled, .vector = *coupled};
    return;
  }
  f("vectors_per_cube", cores.vectors_per_cube);
  f.Object("cube", [&](JsonFields& f) { ReadCore(f, cores.cube); });
  f.Object("vector", [&](JsonFields& f) { ReadCore(f, cores.vector); });
}

// A row is {"GM>UB": "mte2"}. The core that has the local end runs the path; of two, the source's.
void ReadPaths(JsonFields& f, Architecture& table) {
  constexpr const char* kMovers[kMoverCount] = {"copy", "load", "drain", "fill"};
  for (int mover = 0; mover < kMoverCount; ++mover) {
    std::map<std::string, std::string> rows;
    f(kMovers[mover], rows);
    for (const auto& [ends, pipe] : rows) {
      const size_t arrow = ends.find('>');
      const Space from = ParseSpace(ends.substr(0, arrow));
      const Space to = arrow == std::string::npos ? from : ParseSpace(ends.substr(arrow + 1));
      const bool on_cube = table.cores.cube.memories[static_cast<int>(IsGlobal(from) ? to : from)];
      const bool is_emulated = pipe != "not emulated";
      table.paths[Architecture::PathIndex(static_cast<Mover>(mover), from, to)] = {
          is_emulated ? ParsePipe(pipe) : Pipe::kScalar,
          on_cube ? CoreKind::kCube : CoreKind::kVector, is_emulated};
    }
  }
}

void ReadCopiesAndCube(JsonFields& f, Architecture& table) {
  f.Object("copies", [&](JsonFields& f) {
    f("skips_empty", table.copies.skips_empty);
    f("wide_strides", table.copies.wide_strides);
    f("nz_through_ub", table.copies.nz_through_ub);
    f("nz_float_columns", table.copies.nz_float_columns);
    f("bias_unit_bytes", table.copies.bias_unit_bytes);
    f("scale_buffer_bytes", table.copies.scale_buffer_bytes);
  });
  f.Object("cube", [&](JsonFields& f) {
    f("l0a_is_nz", table.cube.l0a_is_nz);
    f("can_disable_gemv", table.cube.can_disable_gemv);
    f("has_unit_flags", table.cube.has_unit_flags);
    f("load_start_counts_strides", table.cube.load_start_counts_strides);
    f("fills_whole_fractals", table.cube.fills_whole_fractals);
    f("pipe_zeroes_padding", table.cube.pipe_zeroes_padding);
    f("matrix_stride_rows", table.cube.matrix_stride_rows);
    f("quantization_shifts", table.cube.quantization_shifts);
  });
}

void ReadArchitecture(JsonFields& f, Architecture& table) {
  f.Header("architecture", 1);
  f("name", table.name);
  f.Object("cores", [&](JsonFields& f) { ReadCores(f, table.cores); });
  f.Object("positions", [&](JsonFields& f) {
    f.Enum("C1", table.positions.c1, ParseSpace);
    f.Enum("C2", table.positions.c2, ParseSpace);
  });
  f.Object("paths", [&](JsonFields& f) { ReadPaths(f, table); });
  f("constants", table.constants);
  f.Object("platform", [&](JsonFields& f) {
    f("soc_version", table.platform.soc_version);
    f("withheld_bytes", table.platform.withheld_bytes);
    f("workspace_bytes", table.platform.workspace_bytes);
    f("l2_bytes_per_cycle", table.platform.l2_bytes_per_cycle);
    f("memory_bytes_per_cycle", table.platform.memory_bytes_per_cycle);
  });
  ReadCopiesAndCube(f, table);
  f.Object("vector", [&](JsonFields& f) {
    f("in_order", table.vector.in_order);
    f("count_sets_mask", table.vector.count_sets_mask);
    f("compare_by_repeat", table.vector.compare_by_repeat);
    f("sums_repeats_in_turn", table.vector.sums_repeats_in_turn);
    f("skips_masked_blocks", table.vector.skips_masked_blocks);
    f("bitwise_lanes_are_16_bit", table.vector.bitwise_lanes_are_16_bit);
    f("approximates_reciprocals", table.vector.approximates_reciprocals);
    f("reductions_use_work", table.vector.reductions_use_work);
    f("scale_starts_unset", table.vector.scale_starts_unset);
    f("select_scratch_bytes", table.vector.select_scratch_bytes);
  });
  f.Object("sync", [&](JsonFields& f) {
    f("wait_heeds_mode", table.sync.wait_heeds_mode);
    f("preset_cube_flags", table.sync.preset_cube_flags);
  });
  f.Object("library", [&](JsonFields& f) {
    f("works_in_ub", table.library.works_in_ub);
    f("sorts_proposals", table.library.sorts_proposals);
  });
}

// A row of calls.json is {"Add Sub": {"2201 3510": "float16 float32", "3510": "int64"}}: the names,
// and the types that some architectures take. Any other lacks the call. Groups only order the file.
void ReadCalls(JsonFields& f, Architecture& table) {
  f.Header("calls", 1);
  using TypesByArchitectures = std::map<std::string, std::string>;
  std::map<std::string, std::map<std::string, TypesByArchitectures>> groups;
  f("calls", groups);
  const std::string id = std::to_string(table.id);
  for (const auto& [group, rows] : groups) {
    for (const auto& [names, row] : rows) {
      for (const auto& [ids, types] : row) {
        if (std::ranges::count(WordsOf(ids), id) == 0) continue;
        for (const std::string& name : WordsOf(names)) {
          AddSignatures(types, table.calls[CallName::Hash(name)]);
        }
      }
    }
  }
}

[[noreturn]] void FailUnknown(const std::filesystem::path& folder, int id) {
  std::vector<std::string> known;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    known.push_back(file.path().stem());
  }
  std::ranges::sort(known);
  throw InputError(fmt::format("must be one of {}, not {}", fmt::join(known, ", "), id));
}

}  // namespace

std::string_view Name(ElementType type) {
  return type == ElementType::Int4() ? "int4" : Name(static_cast<DType>(type.index));
}

Signatures& CallTable::operator[](uint64_t hash) {
  Slot& slot = slots_[IndexOf(hash)];
  if (slot.hash == 0 && ++size_ == kSlots) {
    throw InputError(fmt::format("an architecture lists at most {} calls", kSlots - 1));
  }
  slot.hash = hash;
  return slot.signatures;
}

std::string Signatures::Describe() const {
  std::vector<std::string> items;
  for (size_t index = 0; index < pairs_.size(); ++index) {
    if (!pairs_[index]) continue;
    const ElementType from = static_cast<DType>(index / ElementType::kCount);
    const ElementType to = static_cast<DType>(index % ElementType::kCount);
    items.push_back(from == to ? std::string(Name(to))
                               : fmt::format("{} to {}", Name(from), Name(to)));
  }
  if (items.size() < 2) return items.empty() ? "no type" : items[0];
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

const Architecture& LoadArchitecture(int id) {
  static std::mutex mutex;
  static std::map<int, Architecture> loaded;
  const std::scoped_lock lock(mutex);
  if (const auto found = loaded.find(id); found != loaded.end()) return found->second;

  const std::filesystem::path folder = ProfilesFolder() / "architectures";
  const std::filesystem::path file = folder / fmt::format("{}.json", id);
  if (!std::filesystem::exists(file)) FailUnknown(folder, id);
  Architecture table{.id = id};
  ReadFields(file, [&](JsonFields& f) { ReadArchitecture(f, table); });
  ReadFields(ProfilesFolder() / "calls.json", [&](JsonFields& f) { ReadCalls(f, table); });
  return loaded[id] = std::move(table);
}

}  // namespace tilebench
