#pragma once

#include <cmath>
#include <cstdint>

#include "tilebench/toolkit/ascendc/library/library_call.h"

namespace tilebench::ascendc::detail {

// The sources for which the vendor's reference promises a result.
struct Domain {
  const char* text = nullptr;  // null for all
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double gap = 0;  // about zero
};

struct MathRules {
  CallRules call;
  ScratchUse scratch;
  bool spoils_source = false;
  Domain domain;
};

// Of a high-level elementwise call on `count` elements. `option` is its isReuseSource or its
// highPrecision. A call's sources are "src", or "src0" and "src1".
MathRules MathRulesOf(const CallName& name, bool option, DType dtype, int64_t count);

// Its basic instructions, on sources of this type. Null for a call that is one of them. `terms` are
// those of an Exp by a series.
CountPiece MathCountsOf(const CallName& name, bool option, DType dtype, int terms);

}  // namespace tilebench::ascendc::detail
