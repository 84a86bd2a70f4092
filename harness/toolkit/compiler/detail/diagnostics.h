#pragma once

#include <string>
#include <string_view>

#include "tilebench/toolkit/compiler/detail/recipe.h"

namespace tilebench::loader {

// What g++, clang or the linker printed, cut down to the first few errors at the user's own lines.
// Names that our Ascend C lacks are listed as such, without the errors that follow from them.
std::string ExplainFailure(std::string_view output, const Recipe& recipe);

}  // namespace tilebench::loader
