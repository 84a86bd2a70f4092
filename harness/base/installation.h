#pragma once

#include <filesystem>
#include <string_view>

namespace tilebench {

std::string_view Version();

// The folder that holds lib/, include/ and share/: the build tree, or the install prefix. It is
// found from the library's own location, so an installation can be moved.
const std::filesystem::path& InstallRoot();

// Holds devices/ and suites/.
std::filesystem::path ProfilesFolder();

// The address of `symbol` in lib/tilebench/<module>.so, which stays loaded. Throws InputError if
// either is missing, with the system's reason and then `cure`.
void* LoadFromModule(std::string_view module, const char* symbol, std::string_view cure);

}  // namespace tilebench
