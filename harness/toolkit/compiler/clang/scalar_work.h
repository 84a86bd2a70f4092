#pragma once

#include <llvm/IR/Instruction.h>

#include <optional>

#include "tilebench/chip/device/scalar_op.h"

namespace tilebench::pass {

// What an instruction costs the scalar unit. Only what the source spells out counts: loads, stores
// and integer casts are also how a host's calling convention passes a struct.
std::optional<ScalarOp> ScalarOpOf(const llvm::Instruction& instruction);

}  // namespace tilebench::pass
