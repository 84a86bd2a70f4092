#include "tilebench/chip/device/architecture.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <mutex>
#include <sstream>
#include <vector>

#include "tilebench/base/installation.h"
#include "tilebench/base/json_fields.h"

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

void ReadArchitecture(JsonFields& f, Architecture& table) {
  f.Header("architecture", 1);
  f("name", table.name);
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

  // The groups only order the file. A call that stands in several rows takes the types of all.
  std::map<std::string, std::map<std::string, std::string>> groups;
  f("calls", groups);
  for (const auto& [group, rows] : groups) {
    for (const auto& [names, types] : rows) {
      for (const std::string& name : WordsOf(names)) {
        AddSignatures(types, table.calls[CallName::Hash(name)]);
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
  return loaded[id] = std::move(table);
}

}  // namespace tilebench
