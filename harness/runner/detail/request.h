#pragma once

#include <memory>

#include "tilebench/base/json.h"
#include "tilebench/ops/plan.h"

namespace tilebench {

bool IsCustom(const JsonField& definition);

// The registered operator that a case's `op` names.
std::shared_ptr<const Operation> OperationOf(const JsonField& definition);

// Refuses a key that no case has, and says where it belongs if it is a parameter or a knob.
void RequireCaseKeys(const JsonField& definition);

// A case's params, device, dtype, tuning and built-in kernel. A user's kernel is not looked at.
Request ParseRequest(const JsonField& definition, const Operation& operation);

}  // namespace tilebench
