#pragma once

#include <string>
#include <string_view>

namespace tilebench {

// Text that HTML and XML show as it is, in an attribute too. Control characters, and bytes that
// either forbids, are written as \xNN.
std::string MarkupText(std::string_view text);

}  // namespace tilebench
