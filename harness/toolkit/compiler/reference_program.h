#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// A user's reference function in C++, as a program that answers calls of it.
namespace tilebench {

// Compiles it for the host, or finds it in the compile cache. Throws InputError with the compiler's
// first errors.
std::filesystem::path BuildReferenceProgram(const std::filesystem::path& source,
                                            const std::string& function);

// The first line of `source` among those that these addresses in the program came from, or 0.
int64_t SourceLineOf(const std::filesystem::path& program, const std::vector<int64_t>& addresses,
                     const std::filesystem::path& source);

}  // namespace tilebench
