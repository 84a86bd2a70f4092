#include "tilebench/base/installation.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "tilebench/base/error.h"

namespace tilebench {

std::string_view Version() { return TILEBENCH_VERSION; }

const std::filesystem::path& InstallRoot() {
  static const std::filesystem::path root = [] {
    static const char kInsideTheLibrary = 0;
    Dl_info library{};
    dladdr(&kInsideTheLibrary, &library);
    return std::filesystem::canonical(library.dli_fname).parent_path().parent_path();
  }();
  return root;
}

std::filesystem::path ProfilesFolder() { return InstallRoot() / "share/tilebench/profiles"; }

void* LoadFromModule(std::string_view module, const char* symbol, std::string_view cure) {
  const std::filesystem::path path = InstallRoot() / fmt::format("lib/tilebench/{}.so", module);
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* address = handle == nullptr ? nullptr : dlsym(handle, symbol);
  if (address == nullptr) throw InputError(fmt::format("{}; {}", dlerror(), cure));
  return address;
}

}  // namespace tilebench
