#pragma once

#include <string>
#include <vector>

#include "tilebench/times/records/profile.h"

namespace tilebench {

// The profile's own notes, and which of its cases failed or have uncalibrated times.
std::vector<std::string> NotesOn(const Profile& profile);

}  // namespace tilebench
