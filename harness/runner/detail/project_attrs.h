#pragma once

#include <string_view>

#include "tilebench/base/json.h"
#include "tilebench/toolkit/project/messages.h"

namespace tilebench {

// Whether the value is of an attribute's type. A whole number is a float too.
bool IsOfType(const Json& value, std::string_view type);

// The case's `attrs`, and the definition's defaults for the rest. Throws InputError for one that is
// unknown, missing or of the wrong type.
Json CompleteAttrs(const JsonField& definition, const project::Definition& op);

}  // namespace tilebench
