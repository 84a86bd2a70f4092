#pragma once

#include <vector>

#include "tilebench/commands/nightly/history.h"
#include "tilebench/times/analysis/earlier_nights.h"

namespace tilebench {

// The nights that a measured profile is held to, oldest first: the baseline, which has a profile,
// with the first passing nights after it, `count` in all, for the level; the last `count` passing
// nights for the noise; and the failed ones among those. A night that is damaged, or is
// another one's profile again, is left out.
std::vector<EarlierNight> ReadEarlierNights(const History& history, const Snapshot& baseline,
                                            const Profile& tonight, int64_t count);

}  // namespace tilebench
