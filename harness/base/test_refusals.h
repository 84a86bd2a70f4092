#pragma once

#include <gmock/gmock.h>

#include <string>

#include "tilebench/base/error.h"

namespace tilebench {

// For tests: matches a function that throws an InputError with these words in its message.
inline auto IsRefusedWith(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

}  // namespace tilebench
