#pragma once

#include <optional>

#include "tilebench/commands/explain/advice.h"
#include "tilebench/commands/explain/checks/subject.h"

// Each check looks for one fault in the traces, and replays them only if it finds that fault.
namespace tilebench::detail {

// buffering.cpp
std::optional<Advice> CheckBuffering(const Subject& subject);

// barriers.cpp
std::optional<Advice> CheckBarriers(const Subject& subject);

// transfers.cpp
std::optional<Advice> CheckAlignment(const Subject& subject);
std::optional<Advice> CheckRowLength(const Subject& subject);
std::optional<Advice> CheckCopySize(const Subject& subject);
std::optional<Advice> CheckSameAddress(const Subject& subject);
std::optional<Advice> CheckL2Bypass(const Subject& subject);

// cores.cpp
std::optional<Advice> CheckBanks(const Subject& subject);
std::optional<Advice> CheckScalarAccess(const Subject& subject);
std::optional<Advice> CheckBalance(const Subject& subject);
std::optional<Advice> CheckProgramCount(const Subject& subject);

}  // namespace tilebench::detail
