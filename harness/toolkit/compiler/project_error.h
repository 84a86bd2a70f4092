#pragma once

#include "tilebench/base/error.h"

namespace tilebench {

// A project cannot serve one case: its host code refuses it or crashes on it, or its definition has
// no such types. The other cases of a run go on.
class ProjectError : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace tilebench
