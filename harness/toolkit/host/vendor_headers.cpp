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
    {"platform/platform_info.h", "platform", "platform_info_def platform_infos_def soc_spec"},
    {"tiling/platform/platform_ascendc.h", "platform utils/tiling/platform", "platform_ascendc"},
    {"tiling/tiling_structs.h", "kernel_tiling", "kernel_tiling"},
    {"tiling/tiling_api.h", ". adv_api lib", "tiling_api"},
    {"tiling/matmul_tiling.h", "adv_api/matmul lib/matmul matmul tiling/matmul tiling/matrix",
     "bmm_tiling matmul_tiling matmul_tiling_base matmul_tilingdata"},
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
