#include "tilebench/commands/common/shared_options.h"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <filesystem>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/base/text_reader.h"
#include "tilebench/times/analysis/compare.h"

namespace tilebench::cli {
namespace {

constexpr const char* kThresholdHelp = "The least change that counts, such as 2.5%";

std::string ThresholdText(double fraction) { return fmt::format("{:g}%", 100 * fraction); }

// `target` is a double, or an optional one.
void DeclarePercentage(Options& options, const std::string& name, auto& target,
                       std::string_view help, std::string_view fallback) {
  const auto take = [&target](const std::string& text) { target = ParseThreshold(text); };
  options.Parsed(name + " PERCENT", take, fmt::format("{} (default: {})", help, fallback));
}

}  // namespace

void DeclareFilter(Options& options, std::string& regex) {
  // It may be empty, and then matches everything.
  options.Parsed(
      "--filter REGEX", [&regex](const std::string& text) { regex = text; },
      "Take only matching cases (by name) or kernels (by name, type or case)");
}

void DeclareEncoding(Options& options, std::string& encoding) {
  const auto take = [&encoding](const std::string& name) {
    RequireKnownEncoding(name);
    encoding = name;
  };
  options.Parsed("--encoding NAME", take,
                 "Encoding of the profiles or case files, such as gbk or cp1252 (default: UTF-8, "
                 "else GB18030)");
}

void DeclareTimingOnly(Options& options, bool& timing_only) {
  options.Flag("--timing-only", timing_only,
               "Skip the arithmetic; device times and hazards are the same");
}

void DeclareNoVerify(Options& options, bool& verify) {
  options.Parsed(
      "--no-verify", [&verify](const std::string&) { verify = false; },
      "Do not check the outputs against the reference", Options::Arity::kFlag);
}

void DeclareNoFigures(Options& options, bool& figures) {
  options.Parsed(
      "--no-figures", [&figures](const std::string&) { figures = false; },
      "Write the report without figures, which needs no Python", Options::Arity::kFlag);
}

void DeclareOverwrite(Options& options, bool& overwrite) {
  options.Flag("--overwrite", overwrite,
               "Replace an earlier result; other files in its folder stay");
}

void OutputFolder::Declare(Options& options, const std::string& help) {
  options.Text("--out DIR", path, help);
  DeclareOverwrite(options, overwrite);
}

std::unique_ptr<ResultFolder> OutputFolder::Claim(const std::string& marker) const {
  return path.empty() ? nullptr : std::make_unique<ResultFolder>(path, overwrite, marker);
}

void OutputFile::Declare(Options& options, const std::string& help) {
  options.Text("--out FILE", path, help);
  DeclareOverwrite(options, overwrite);
}

void OutputFile::RequireRoom() const {
  namespace fs = std::filesystem;
  if (path.empty()) return;
  const auto refuse = [&](std::string_view why) {
    throw InputError(fmt::format("{}: {}", path, why));
  };
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (path.ends_with('/') || is_directory(status)) refuse("is a folder; --out takes a file");
  if (is_other(status)) refuse("is a device or a pipe; --out takes a file");
  if (!overwrite && exists(fs::symlink_status(path, ignored))) {
    refuse("already exists; choose another --out, or add --overwrite");
  }
  fs::path nearest = fs::absolute(path).parent_path();
  while (!exists(nearest, ignored) && nearest.has_relative_path()) nearest = nearest.parent_path();
  if (!is_directory(nearest, ignored) || access(nearest.c_str(), W_OK) != 0) {
    refuse(nearest.string() + " is not a folder that can be written; choose another --out");
  }
}

void OutputFile::Write(std::string_view content) const {
  if (path.empty()) return;
  RequireRoom();
  WriteFileAtomically(path, content);
}

void DeclareLaunchFilter(Options& options, LaunchFilter& filter) {
  DeclareFilter(options, filter.keep);
  DeclareEncoding(options, filter.encoding);
  DeclareStepAndExclude(options, filter);
}

void DeclareRank(Options& options, std::optional<int32_t>& rank) {
  const auto take = [&rank](const std::string& text) {
    int32_t number = -1;
    const char* const end = text.data() + text.size();
    if (std::from_chars(text.data(), end, number).ptr != end || number < 0) {
      throw InputError(fmt::format("expected a rank such as 0, not '{}'", Printable(text)));
    }
    rank = number;
  };
  options.Parsed("--rank N", take, "Take only this rank of a profile that has several");
}

void DeclareStepAndExclude(Options& options, LaunchFilter& filter) {
  DeclareRank(options, filter.rank);
  options.Parsed(
      "--step STEPS", [&filter](const std::string& text) { filter.steps = ParseSteps(text); },
      "Take only these steps of a profile: 3, 3-7 or 3,5-7");
  options.Parsed(
      "--exclude REGEX", [&filter](const std::string& text) { filter.exclude = text; },
      "Leave out a profile's matching kernels (by name, type or case)");
}

void DeclareExpectedLaunches(Options& options, std::vector<LaunchExpectation>& expected) {
  options.Parsed(
      "--expect KERNEL[@SHAPES]=+N",
      [&expected](const std::string& text) { expected.push_back(ParseExpectedLaunches(text)); },
      "Fail unless KERNEL has N more launches than in the baseline; -N means fewer, N alone the "
      "total, and N/step per step",
      Options::Arity::kMany);
}

void DeclareCacheState(Options& options, std::optional<CacheState>& cache) {
  const auto take = [&cache](const std::string& state) {
    cache = state == "warm" ? CacheState::kWarm : CacheState::kCold;
  };
  options.Choice("--cache", take, {"warm", "cold"},
                 "Use the times with a warm L2, or with an empty one (default: warm)");
}

void DeclareThreshold(Options& options, double& fraction) {
  DeclarePercentage(options, "--threshold", fraction, kThresholdHelp, ThresholdText(fraction));
}

void DeclareThreshold(Options& options, std::optional<double>& fraction) {
  DeclarePercentage(options, "--threshold", fraction, kThresholdHelp,
                    fmt::format("{} modelled, {} measured", ThresholdText(kModelledThreshold),
                                ThresholdText(kMeasuredThreshold)));
}

void DeclareFixedCostThreshold(Options& options, double& fraction) {
  DeclarePercentage(options, "--fixed-cost-threshold", fraction,
                    "The least rise in a fitted cost that counts", ThresholdText(fraction));
}

void DeclareTopRows(Options& options, int64_t& top) {
  options.Integer("--top N", top, 0, INT32_MAX, "Rows to show in each table; 0 is all")
      .ShowDefault();
}

}  // namespace tilebench::cli
