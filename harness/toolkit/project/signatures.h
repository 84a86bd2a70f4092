#pragma once

#include <string>
#include <vector>

#include "tilebench/ops/kernel_info.h"
#include "tilebench/toolkit/project/messages.h"

// A signature is one of the combinations of types and formats that a definition declares.
namespace tilebench::project {

// Those that agree with every type and format that the call states, by number. Those in plain
// formats come first.
std::vector<size_t> MatchingSignatures(const Definition& definition, const Call& call);

// The first of them. Throws ProjectError, with what the definition does take, if there is none.
size_t ChooseSignature(const Definition& definition, const Call& call);

// Gives the signature's types and formats to the operands that have none.
void ApplySignature(const std::vector<Parameter>& parameters, size_t signature, Operands& operands);

// Fills in an operand's stored shape, and gives the tensor that holds it. A block of channels takes
// 32 bytes of `block_type`, and a filter is laid out by the attribute `groups`. Throws InputError
// for a type or a format that tilebench lacks.
DeviceTensor Store(Operand& operand, DType block_type, const Json& attrs);

// Whether tilebench has tensors of that type.
bool IsKnownType(const std::string& dtype);

}  // namespace tilebench::project
