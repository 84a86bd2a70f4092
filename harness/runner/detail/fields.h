#pragma once

#include <string>

#include "tilebench/base/error.h"
#include "tilebench/base/json.h"

namespace tilebench {

// Calls `parse`, and puts the field's file and key in front of any InputError from it.
template <typename Parse>
auto AtField(const JsonField& field, Parse parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    field.Fail(error.what());
  }
}

// For a string that names something: ParseName(field["dtype"], ParseDType).
template <typename Parse>
auto ParseName(const JsonField& field, Parse parse) {
  const std::string name = field.AsString();
  return AtField(field, [&] { return parse(name); });
}

}  // namespace tilebench
