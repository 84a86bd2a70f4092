#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tilebench/times/records/kernel_details.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// Reads a run folder, a profiler's folder or file, or Google Benchmark JSON, as listed in
// docs/reference/profiles.md. The result has at least one timed launch. `encoding` is as in
// Decoding. A folder that has `rank` among others is read for that one alone. Throws InputError.
Profile ReadProfile(const std::filesystem::path& path, const std::string& encoding = "",
                    std::optional<int32_t> rank = {});

// Whether ReadProfile takes the file for a SQLite database, rather than for text.
bool IsDatabase(const std::filesystem::path& file);

// The same for the bytes of one kernel_details.csv, op_summary or OpBasicInfo. `origin` starts
// every message.
Profile ParseProfileCsv(std::string_view bytes, const std::string& origin);

// What reading these launches' kernel_details.csv files would give; but there may be none.
Profile ProfileOfLaunches(std::span<const ModelledLaunch> warm,
                          std::span<const ModelledLaunch> cold, const std::string& origin);

// Whether ReadProfile is the one to read this path: it is no case file and no suite's name.
bool LooksLikeProfile(const std::filesystem::path& path, const std::string& encoding = "");

}  // namespace tilebench
