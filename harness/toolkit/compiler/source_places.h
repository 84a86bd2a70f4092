#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace tilebench {

// Goes before the option for line tables. In clang's DWARF 5, the addr2line of binutils 2.40 takes
// one file for another.
inline constexpr const char* kReadableDwarf = "-gdwarf-4";

// "file:line" for each of these addresses in the program, and for each call inlined there, as far
// as its line tables say.
std::vector<std::string> SourcePlacesOf(const std::filesystem::path& program,
                                        const std::vector<int64_t>& addresses);

}  // namespace tilebench
