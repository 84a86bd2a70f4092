#include "tilebench/runner/plugins.h"

#include <dlfcn.h>

#include <cstdlib>
#include <sstream>
#include <string>

#include "tilebench/base/error.h"

namespace tilebench {

std::vector<std::filesystem::path> PluginPaths() {
  const char* list = std::getenv("TILEBENCH_PLUGINS");
  std::istringstream entries(list == nullptr ? "" : list);
  std::vector<std::filesystem::path> paths;
  for (std::string entry; std::getline(entries, entry, ':');) {
    if (!entry.empty()) paths.push_back(std::filesystem::absolute(entry));
  }
  return paths;
}

void LoadPlugins() {
  for (const std::filesystem::path& path : PluginPaths()) {
    if (dlopen(path.c_str(), RTLD_NOW) == nullptr) {
      throw InputError(std::string("TILEBENCH_PLUGINS: ") + dlerror());
    }
  }
}

}  // namespace tilebench
