#pragma once

#include <set>
#include <string>
#include <string_view>

#include "tilebench/toolkit/compiler/detail/preprocessed.h"

namespace tilebench::loader {

// Blanks what only the vendor's compiler can parse: the <<<...>>> of a launch, and [aicore].
void DropVendorSyntax(Preprocessed& unit);

// The text after that, with a call of kLaunchFunction behind each launch, for its settings.
std::string WithLaunchesAsCalls(Preprocessed& unit);

// Blanks the free functions of the user's files that no name leads to from `root`. What is left
// needs neither the host's libraries nor the calls that only the file's other kernels make.
// `names` are the offsets in unit.text at which functions are declared. False if all are needed.
bool DropUnreachable(Preprocessed& unit, std::string_view root, const std::set<size_t>& names);

// Those offsets, for a compiler that does not report them.
std::set<size_t> GuessFunctionNames(const Preprocessed& unit);

}  // namespace tilebench::loader
