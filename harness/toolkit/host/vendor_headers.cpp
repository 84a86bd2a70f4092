#include "tilebench/toolkit/host/vendor_headers.h"

#include <fmt/core.h>

#include <iterator>
#include <sstream>

namespace tilebench::host {
namespace {

// Each of `names`, with .h after it and under each of `folders`, stands for `header`.
struct Family {
  const char* header;
  const char* folders;
  const char* names;
};

constexpr Family kFamilies[] = {
    {"graph/types.h", "graph", "ascend_string c_types ge_error_codes utils/type_utils"},
    {"tiling/platform/platform_ascendc.h", "platform",
     "platform_ascendc platform_info platform_info_def platform_infos_def soc_spec"},
    {"tilebench/toolkit/compiler/detail/securec_stand_in.h", ".", "securec"},
};

std::vector<std::string> WordsOf(const char* text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

const std::vector<std::pair<std::string, std::string>>& StandIns() {
  static const auto all = [] {
    std::vector<std::pair<std::string, std::string>> files;
    for (const Family& family : kFamilies) {
      for (const std::string& folder : WordsOf(family.folders)) {
        for (const std::string& name : WordsOf(family.names)) {
          files.emplace_back(fmt::format("{}/{}.h", folder, name),
                             fmt::format("#include <{}>\n", family.header));
        }
      }
    }
    return files;
  }();
  return all;
}

}  // namespace tilebench::host
