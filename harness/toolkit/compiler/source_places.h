#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace tilebench {

// "file:line" for each of these addresses in the program, and for each call inlined there, as far
// as its line tables say.
std::vector<std::string> SourcePlacesOf(const std::filesystem::path& program,
                                        const std::vector<int64_t>& addresses);

}  // namespace tilebench
