#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tilebench/base/json.h"

namespace tilebench {

// The case once for each way in which its project's definition lets the inputs that have no type
// take one; or the case itself, if there is no choice. A `name` gains the types.
std::vector<Json> WithEachType(const JsonField& definition,
                               const std::function<void(const std::string&)>& warn);

}  // namespace tilebench
