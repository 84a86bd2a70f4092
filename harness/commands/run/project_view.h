#pragma once

#include "tilebench/commands/common/document.h"
#include "tilebench/toolkit/project/messages.h"

namespace tilebench::cli {

// A project's inputs, outputs and attributes, and the types that go together.
void AddDefinition(const project::Definition& definition, Document& document);

}  // namespace tilebench::cli
