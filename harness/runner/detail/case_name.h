#pragma once

#include <string>

#include "tilebench/runner/detail/definition.h"

namespace tilebench {

// The name of a case that gives none: "addcustom_64x64_float16_ascend910b2". It is the same whether
// defaults are spelt out or not.
std::string DerivedName(const JsonField& definition);
// Whether DerivedName already tells apart cases that differ at this key.
bool ShowsInDerivedName(const JsonField& definition, const KeyPath& key);

// What a sweep adds to a name when `key` takes `value`: "bfloat16", "block_dim24", "stride1x2x2".
std::string SweepLabel(const KeyPath& key, const Json& value);

}  // namespace tilebench
