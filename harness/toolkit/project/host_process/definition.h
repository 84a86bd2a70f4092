#pragma once

#include <string>

#include "tilebench/toolkit/host/framework/op_def.h"
#include "tilebench/toolkit/project/messages.h"

namespace tilebench::project {

// As the definition stands for the process's chip, with every signature spelt out.
Definition Describe(const std::string& op, ops::OpDef definition);

std::string TypeNameOf(ge::DataType type);
ge::DataType TypeCalled(const std::string& name);

}  // namespace tilebench::project
