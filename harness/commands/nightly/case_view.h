#pragma once

#include "tilebench/commands/common/document.h"
#include "tilebench/commands/nightly/night.h"

namespace tilebench::cli {

// Whether both have one verdict, and the same commits to answer for it.
bool HaveSameChanges(const NightCase& a, const NightCase& b);

// Why the case has its verdict: the message, the commits, the lines and the reproducer. Where
// `shown` has the same commits, they are referred to and not listed again.
void AddCaseExplanation(const NightCase& gated, const NightCase* shown, Document& document);

// Its findings and notices, but for the one that its message states.
std::vector<Note> WarningsOf(const NightCase& gated);

}  // namespace tilebench::cli
