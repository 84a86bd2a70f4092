#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace tilebench {

// The files that together hold the one profile under a profiler's output folder, in order. Throws
// InputError if it holds none, or several.
std::vector<std::filesystem::path> FindProfileFiles(const std::filesystem::path& folder);

// Whether the file's name begins and ends so.
bool IsNamed(const std::filesystem::path& file, std::string_view prefix, std::string_view suffix);

// The CSV file in `file`'s folder whose name begins with `prefix`, or an empty path. Of several,
// it is the one with `file`'s time stamp, or else the last by name.
std::filesystem::path FindBeside(const std::filesystem::path& file, std::string_view prefix);

}  // namespace tilebench
