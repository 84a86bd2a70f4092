#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/base/json.h"

namespace tilebench {

// The documents that a command may be handed without being told which they are.
enum class DocumentKind : uint8_t {
  kRun,
  kNight,
  kComparison,  // of `compare`, or of `ab`, which holds a comparison's keys and more
  kTriage,
  kTrend,
  kFixedCost,
  kSummary,
};

// By its `kind`; or by its other keys, if it is older than that one. None for any other JSON.
std::optional<DocumentKind> KindOfDocument(const Json& document);

}  // namespace tilebench
