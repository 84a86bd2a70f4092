#pragma once

#include <string>
#include <vector>

namespace tilebench {

// The interpreters to try in turn for one that has some package: $TILEBENCH_PYTHON alone, or else
// python3 in each folder of PATH and then the system's. They need not exist.
std::vector<std::string> PythonCandidates();

}  // namespace tilebench
