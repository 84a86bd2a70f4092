#pragma once

#include <string>
#include <string_view>

#include "tilebench/toolkit/compiler/detail/recipe.h"
#include "tilebench/toolkit/compiler/detail/source_report.h"

// Why a kernel does not compile, in a few lines.
namespace tilebench::loader {

// The name in "fatal error: 'x.h' file not found", or nothing.
std::string MissingHeader(std::string_view errors);

// The first errors, at the user's own lines. Unknown names are all listed, without the errors that
// follow from them.
std::string ExplainErrors(const SourceReport& report, const Recipe& recipe);

// For what has no report: the output of the preprocessor, the linker or another compiler.
std::string ExplainOutput(std::string_view output, const std::filesystem::path& source);

}  // namespace tilebench::loader
