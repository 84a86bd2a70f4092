#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// The pieces of the text that a compiler is given.
namespace tilebench::loader {

std::string Define(std::string_view name, std::string_view value);

// What follows counts as line 1 of a file of that name.
std::string StartFile(std::string_view name);

// As UTF-8. Throws InputError.
std::string ReadSource(const std::filesystem::path& source);

}  // namespace tilebench::loader
