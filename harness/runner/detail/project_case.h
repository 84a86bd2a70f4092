#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tilebench/runner/case.h"
#include "tilebench/toolkit/compiler/user_kernel.h"
#include "tilebench/toolkit/project/project.h"

// A case with a `project` is a custom case whose gaps the project's own code fills.
namespace tilebench {

bool IsProjectCase(const JsonField& definition);

// Throws InputError if its host code does not build.
std::shared_ptr<const project::Project> ProjectOf(const JsonField& definition);

// What the case itself says of each input, in the definition's order.
project::Operands StatedInputs(const JsonField& definition, const project::Definition& op);

struct BoundProject {
  // The custom case. It names the operator, calls each tensor of a list "x[0]", and gives every
  // type. It leaves out only the shapes of outputs that its reference is to give.
  std::shared_ptr<const Json> definition;
  std::shared_ptr<const UserKernel> kernel;
  std::vector<std::string> notices;
};

// Runs the project's shape inference. The last two are as in KernelSpec. Throws InputError.
BoundProject BindProject(const Case& spec, std::shared_ptr<HostReplies> replies, bool for_debugger);

}  // namespace tilebench
