#pragma once

#include <utility>

#include "reference/reference.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/values/precision/expected.h"

namespace tilebench {

// What Operation::Reference returns for an output that reference/ has computed. The bound allows
// for HF32 if the operator has params.hf32, and it is set.
inline Expected ExpectedFrom(const LaunchParam& param, reference::Result result, Formula formula) {
  const bool hf32 = param.params.contains("hf32") && param.params.Bool("hf32");
  return {.values = std::move(result.values),
          .terms = result.terms,
          .magnitude = std::move(result.magnitude),
          .operand_fraction_bits = hf32 ? param.device.hf32_fraction_bits : 0,
          .formula = std::move(formula)};
}

}  // namespace tilebench
