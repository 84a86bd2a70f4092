#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tilebench {

using PathList = std::vector<std::filesystem::path>;

// Whether the file's name begins and ends so.
bool IsNamed(const std::filesystem::path& file, std::string_view prefix, std::string_view suffix);

// The CSV file in `file`'s folder whose name begins with `prefix`, or an empty path. Of several,
// it is the one with `file`'s time stamp, or else the last by name.
std::filesystem::path FindBeside(const std::filesystem::path& file, std::string_view prefix);

// Of the process that wrote the file; kNoRank if neither it nor its folder says.
int32_t RankOfFile(const std::filesystem::path& file);

struct FoundProfiles {
  // The files that together hold each rank's launches, in order. A lone profile may have kNoRank.
  std::map<int32_t, PathList> by_rank;
  std::vector<std::string> notes;
};

// Under a profiler's output folder. Throws InputError if it holds no profile, or several that are
// not of different ranks.
FoundProfiles FindProfileFiles(const std::filesystem::path& folder);

}  // namespace tilebench
