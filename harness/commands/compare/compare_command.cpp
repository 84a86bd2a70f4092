// `compare` and `summary`: the commands that read profiles.

#include <nlohmann/json.hpp>
#include <optional>

#include "tilebench/base/error.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/compare/compare_view.h"

namespace tilebench::cli {
namespace {

class CompareCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"compare",
            "Say whether profile B is faster or slower than A, and why",
            {"tilebench compare results/before results/after",
             "tilebench compare old/kernel_details.csv new/kernel_details.csv --format markdown",
             "tilebench compare --a old1 --a old2 --a old3 --b new1 --b new2 --b new3",
             "tilebench compare unfused fused --fused RmsNorm=28 --expect 'Cast=+0'"}};
  }

  void Declare(Options& options) override {
    options.Texts("PROFILES", pair_, "A, the baseline, and B");
    options.Texts("--a PROFILE", a_, "A profile of the baseline");
    options.Texts("--b PROFILE", b_, "A profile of the candidate");
    DeclareLaunchFilter(options, filter_);
    shared_.Declare(options);
  }

  Exit Run(Console& console) override {
    if (pair_.size() == 2) {
      a_.insert(a_.begin(), pair_[0]);
      b_.insert(b_.begin(), pair_[1]);
    }
    if (a_.empty() || b_.empty() || (!pair_.empty() && pair_.size() != 2)) {
      throw InputError("compare takes two profiles, A and B, or --a and --b for each profile");
    }
    std::vector<std::filesystem::path> paths(a_.begin(), a_.end());
    paths.insert(paths.end(), b_.begin(), b_.end());
    const std::vector<Profile> profiles = ReadProfiles(paths, filter_);
    const ProfileComparison comparison = CompareProfiles(
        std::span(profiles).first(a_.size()), std::span(profiles).last(b_.size()), shared_.compare);
    shared_.Print(comparison, ComparisonDocument(comparison, shared_.top), console);
    if (console.json()) console.PrintJson(ToJson(comparison));
    return FailIf(shared_.Fails(comparison));
  }

 private:
  std::vector<std::string> pair_;
  std::vector<std::string> a_;
  std::vector<std::string> b_;
  LaunchFilter filter_;
  ComparisonOptions shared_;
};

class SummaryCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"summary",
            "Show where a profile's time goes",
            {"tilebench summary results/mine",
             "tilebench summary kernel_details.csv --step 3 --filter Conv --by shape"}};
  }

  void Declare(Options& options) override {
    options
        .Text("PROFILE", profile_,
              "A run folder, a profiler's folder or file, or Google Benchmark JSON")
        .Required();
    DeclareLaunchFilter(options, filter_);
    DeclareCacheState(options, cache_);
    options.Choice("--by", by_, {"type", "name", "shape"}, "Show this table alone");
    DeclareTopRows(options, top_);
  }

  Exit Run(Console& console) override {
    const ProfileSummary summary = SummarizeProfile(ReadProfiles({profile_}, filter_)[0], cache_);
    if (console.json()) console.PrintJson(ToJson(summary));
    console.Print(SummaryDocument(summary, top_, by_));
    return Exit::kOk;
  }

 private:
  std::string profile_;
  LaunchFilter filter_;
  std::optional<CacheState> cache_;
  std::string by_;
  int64_t top_ = kDefaultTopRows / 2;  // as there are three tables
};

TILEBENCH_REGISTER_COMMAND(CompareCommand);
TILEBENCH_REGISTER_COMMAND(SummaryCommand);

}  // namespace
}  // namespace tilebench::cli
