#pragma once

#include <string_view>

#include "tilebench/toolkit/compiler/detail/preprocessed.h"

namespace tilebench::loader {

// Blanks the free functions of the user's files that nothing leads to from `root`, and the
// <<<...>>> of any launch that remains. What is left is C++, and needs neither the host's libraries
// nor the calls that only the file's other kernels make.
void DropHostCode(Preprocessed& unit, std::string_view root);

}  // namespace tilebench::loader
