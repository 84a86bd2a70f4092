#pragma once

#include <string>

#include "tilebench/times/analysis/compare.h"

namespace tilebench {

// A few words on what accounts for a row's change: its kernel, launches, programs and pipes; and on
// any launches that were set aside. Pipe times are per launch, or per case if `whole_case`.
std::string ExplainRow(const ComparedRow& row, bool whole_case);

}  // namespace tilebench
