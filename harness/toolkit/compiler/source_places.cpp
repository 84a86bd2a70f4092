#include "tilebench/toolkit/compiler/source_places.h"

#include <fmt/core.h>

#include <sstream>

#include "tilebench/base/process.h"

namespace tilebench {

// addr2line comes with the linker that made the program.
std::vector<std::string> SourcePlacesOf(const std::filesystem::path& program,
                                        const std::vector<int64_t>& addresses) {
  if (addresses.empty()) return {};
  std::vector<std::string> command = {"addr2line", "--inlines", "--exe", program};
  for (const int64_t address : addresses) command.push_back(fmt::format("{:#x}", address));
  std::istringstream lines(RunProcess(command).out);
  std::vector<std::string> places;
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.rfind(" (discriminator"));
    if (line.starts_with('?') || line.ends_with('?') || line.ends_with(":0")) continue;
    places.push_back(line);
  }
  return places;
}

}  // namespace tilebench
