#pragma once

#include <filesystem>
#include <vector>

namespace tilebench {

// The shared libraries that $TILEBENCH_PLUGINS lists, with colons between them.
std::vector<std::filesystem::path> PluginPaths();

// Loads them, so that their operators register. Throws InputError.
void LoadPlugins();

}  // namespace tilebench
