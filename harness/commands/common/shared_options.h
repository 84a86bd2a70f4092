#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "tilebench/commands/common/options.h"
#include "tilebench/runner/result_folder.h"
#include "tilebench/times/analysis/filter.h"

// Options that mean the same in every command that has them.
namespace tilebench::cli {

void DeclareFilter(Options& options, std::string& regex);
void DeclareEncoding(Options& options, std::string& encoding);
void DeclareTimingOnly(Options& options, bool& timing_only);
void DeclareNoVerify(Options& options, bool& verify);    // the flag clears `verify`
void DeclareNoFigures(Options& options, bool& figures);  // the flag clears `figures`
void DeclareOverwrite(Options& options, bool& overwrite);

// --out DIR --overwrite
struct OutputFolder {
  std::string path;
  bool overwrite = false;

  void Declare(Options& options, const std::string& help);
  // Call it before the work, since it refuses a folder that is taken. Null without --out. `marker`
  // is the file by which ResultFolder knows an earlier result.
  [[nodiscard]] std::unique_ptr<ResultFolder> Claim(const std::string& marker) const;
};

// --out FILE --overwrite
struct OutputFile {
  std::string path;
  bool overwrite = false;

  void Declare(Options& options, const std::string& help);
  // Call it before the work: it refuses a file that is taken or cannot be written.
  void RequireRoom() const;
  // Checks again, then writes atomically. Without --out, neither function does anything.
  void Write(std::string_view content) const;
};

// Options of the commands that read or compare times.

// --filter --encoding --rank --step --exclude
void DeclareLaunchFilter(Options& options, LaunchFilter& filter);
// The last three alone, for a command that has the others from its CaseOptions.
void DeclareStepAndExclude(Options& options, LaunchFilter& filter);
void DeclareRank(Options& options, std::optional<int32_t>& rank);
// --expect
void DeclareExpectedLaunches(Options& options, std::vector<LaunchExpectation>& expected);

// --cache warm|cold
void DeclareCacheState(Options& options, std::optional<CacheState>& cache);

// --threshold, stored as a fraction. The help gives the present value as the default; an empty one
// leaves it to CompareProfiles.
void DeclareThreshold(Options& options, double& fraction);
void DeclareThreshold(Options& options, std::optional<double>& fraction);
// --fixed-cost-threshold, for a command whose --threshold is about times.
void DeclareFixedCostThreshold(Options& options, double& fraction);

// --top, which limits the rows of each table for people.
constexpr int64_t kDefaultTopRows = 20;
void DeclareTopRows(Options& options, int64_t& top);

}  // namespace tilebench::cli
