#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "tilebench/chip/trace/trace.h"
#include "tilebench/ops/plan.h"

namespace tilebench {

// Equal for two executions that issue the same instructions, wherever their source lines are.
std::string FingerprintOfInstructions(std::span<const Trace> traces);

// Equal for two executions that write the same bytes of the outputs, however they share the work.
std::string FingerprintOfWrites(std::span<const Trace> traces,
                                const std::vector<TensorSpec>& outputs);

// Of its contents. A file that cannot be read counts as empty.
std::string FingerprintOfFile(const std::filesystem::path& path);

// Equal for two plans of the same problem, device, kernel, tuning and tiling.
std::string FingerprintOfPlan(const Plan& plan);

}  // namespace tilebench
