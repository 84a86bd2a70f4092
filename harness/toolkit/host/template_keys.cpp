#include "tilebench/toolkit/host/template_keys.h"

#include <algorithm>
#include <cinttypes>

#include "tilebench/toolkit/host/framework/logging.h"

namespace tilebench::host {

std::vector<uint64_t> ExpandChoices(const std::vector<uint64_t>& list) {
  constexpr size_t kMostChoices = 1 << 20;
  if (list.size() < 2) return {};
  if (list[0] == ASCENDC_TPL_UI_LIST) return {list.begin() + 1, list.end()};
  std::vector<uint64_t> choices;
  size_t next = 2;
  for (uint64_t range = 0; range < list[1] && next + 1 < list.size(); ++range, next += 2) {
    for (uint64_t value = list[next]; value <= list[next + 1] && choices.size() < kMostChoices;) {
      choices.push_back(value++);
    }
  }
  if (list[0] == ASCENDC_TPL_UI_MIX) choices.insert(choices.end(), list.begin() + next, list.end());
  return choices;
}

uint64_t EncodeKey(const std::vector<KeyField>& fields, const std::vector<uint64_t>& values) {
  uint64_t key = 0;
  int shift = 0;
  for (size_t index = 0; index < std::min(fields.size(), values.size()); ++index) {
    const auto& [name, bits, choices] = fields[index];
    const size_t place = std::ranges::find(choices, values[index]) - choices.begin();
    if (!choices.empty() && place == choices.size()) {
      LogError("", 0, "GET_TPL_TILING_KEY: %" PRIu64 " is not among the declared values of %s",
               values[index], name);
      return INVALID_TILING_KEY;
    }
    if (shift + bits > 64) {
      LogError("", 0, "GET_TPL_TILING_KEY: the declared arguments take more than 64 bits");
      return INVALID_TILING_KEY;
    }
    key |= (choices.empty() ? values[index] : place) << shift;
    shift += bits;
  }
  return key;
}

}  // namespace tilebench::host
