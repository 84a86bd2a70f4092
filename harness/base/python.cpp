#include "tilebench/base/python.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace tilebench {

std::vector<std::string> PythonCandidates() {
  const char* chosen = std::getenv("TILEBENCH_PYTHON");
  if (chosen != nullptr && *chosen != 0) return {chosen};
  const char* path = std::getenv("PATH");
  std::istringstream folders(std::string(path != nullptr ? path : "") + ":/usr/local/bin:/usr/bin");
  std::vector<std::string> candidates;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::string python = folder + "/python3";
    if (folder.starts_with('/') && std::ranges::count(candidates, python) == 0) {
      candidates.push_back(python);
    }
  }
  return candidates;
}

}  // namespace tilebench
