#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

// The pieces of the text that a compiler is given.
namespace tilebench::loader {

// Of a user's source or build file.
constexpr int64_t kMaxSourceBytes = int64_t{16} << 20;

std::string Define(std::string_view name, std::string_view value);

// What follows counts as line 1 of a file of that name.
std::string StartFile(std::string_view name);

// As UTF-8. Throws InputError.
std::string ReadSource(const std::filesystem::path& source);

}  // namespace tilebench::loader
