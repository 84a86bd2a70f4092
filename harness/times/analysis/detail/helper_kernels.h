#pragma once

#include <cstdint>

#include "tilebench/times/records/profile.h"

namespace tilebench {

// Kernels that only prepare another kernel's data.
enum class HelperKind : uint8_t { kNone, kCast, kSlice, kMove };

// By its type or, if the profile gives none, by its name.
HelperKind HelperKindOf(const KernelSignature& kernel);

// Whether `helper`, launched just before or just after `fused`, fits the root cause of its kind.
// What the profile does not say is taken to fit.
bool ServesKernel(const KernelSignature& helper, const KernelSignature& fused, bool before);

}  // namespace tilebench
