#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tilebench/toolkit/compiler/detail/preprocessed.h"
#include "tilebench/toolkit/compiler/detail/source_report.h"

namespace tilebench::loader {

// The instance of a kernel that a tiling key stands for.
struct TemplateChoice {
  std::string arguments;            // "<half, 20, 1>"
  std::optional<BlockCores> cores;  // if the lists say
};

// By the source's ASCENDC_TPL_ARGS_DECL; nothing if it has none. Throws ProjectError for a key that
// names no instance, or one that ASCENDC_TPL_SEL leaves out, as a chip would have no such kernel.
std::optional<TemplateChoice> ChooseTemplate(const Preprocessed& unit, uint64_t tiling_key);

}  // namespace tilebench::loader
