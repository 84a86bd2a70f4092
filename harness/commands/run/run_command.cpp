// `run`, and `merge`, which ends as `run` does.

#include <algorithm>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>

#include "tilebench/base/error.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/runner/prepared_suite.h"
#include "tilebench/runner/run_folder.h"
#include "tilebench/toolkit/compiler/project_error.h"

namespace tilebench::cli {
namespace {

// Moves the lines' times out of the results. Built-in kernels have no source to show.
Sources TakeSources(const std::vector<PreparedCase>& cases, std::vector<CaseResult>& results) {
  std::map<std::string, const PreparedCase*> by_name;
  for (const PreparedCase& prepared : cases) by_name[prepared.spec().name()] = &prepared;
  Sources sources;
  TextStore texts;
  for (CaseResult& result : results) {
    if (!by_name.contains(result.name)) continue;
    Listing listing = texts.ListingOf(result, by_name[result.name]->KernelFiles());
    if (!listing.texts.empty()) sources.cases[result.name].b = std::move(listing);
    for (LaunchTiming& launch : result.timing.warm) launch.lines.clear();
  }
  return sources;
}

class RunCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {
        "run",
        "Run, check and time cases, and write a run folder",
        {"tilebench run smoke",
         "tilebench run cases.json --filter conv3d --out results/mine --dump",
         "tilebench run --set op=addcustom --set 'params.shape=[4096,4096]' --set dtype=bfloat16",
         "tilebench run FOLDER --input x=64x4096:bfloat16 --attr eps=1e-6 --reference golden.py:f",
         "tilebench run nightly --shard 0/4 --out shards/0"}};
  }

  void Declare(Options& options) override {
    constexpr int64_t kMaxSpans = 1'000'000;
    cases_.Declare(options);
    out_.Declare(options, "The run folder (default: a new one under results/)");
    options.Flag("--dump", dump_, "Save the inputs, outputs and references as .npy files");
    DeclareTimingOnly(options, timing_only_);
    DeclareNoVerify(options, verify_);
    options.Parsed(
        "--shard I/N", [this](const std::string& text) { shard_ = ParseShard(text); },
        "Run part I of N, counting from 0; `merge` joins the parts");
    options.Integer(
        "--timeline-spans N", timeline_spans_, 0, kMaxSpans,
        "Detail of trace_view.json, in spans per launch (default: 8000, fewer past 12 cases)");
  }

  Exit Run(Console& console) override {
    if (dump_ && timing_only_) {
      throw InputError("--timing-only computes nothing for --dump to save; give one or the other");
    }
    SuiteOptions options = cases_.ForSuite(console);
    StartWorkerEarly(options);
    PreparedSuite prepared = PrepareSuite(cases_.Load(), {.contains = IsA<ProjectError>});
    ResultFolder folder(out_.path, out_.overwrite);

    options.run = {.timing_only = timing_only_,
                   .verify = verify_,
                   .timeline_spans =
                       timeline_spans_ >= 0 ? timeline_spans_ : TimelineSpansFor(prepared.size()),
                   .dump_folder = dump_ ? folder.staging() / kTensorsFolder : ""};
    if (shard_) prepared = TakeShard(prepared, *shard_, options.run);
    options.run.by_line = std::ranges::any_of(
        prepared.cases, [](const PreparedCase& one) { return !one.KernelFiles().empty(); });

    tilebench::Run run = {Provenance::Current(), RunSuite(prepared, options), shard_};
    const Sources sources = TakeSources(prepared.cases, run.cases);
    return PublishRun(run, folder, console, sources);
  }

 private:
  CaseOptions cases_;
  OutputFolder out_;
  bool dump_ = false;
  bool timing_only_ = false;
  bool verify_ = true;
  std::optional<Shard> shard_;
  int64_t timeline_spans_ = -1;
};

class MergeCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"merge",
            "Join the run folders of a suite's shards into one",
            {"tilebench merge shards/0 shards/1 shards/2 shards/3 --out results/whole"}};
  }

  void Declare(Options& options) override {
    options.Texts("DIR", shards_, "The run folder of every shard, in any order").Required();
    out_.Declare(options, "The joined run folder (default: a new one under results/)");
  }

  Exit Run(Console& console) override {
    const tilebench::Run run = MergeRuns({shards_.begin(), shards_.end()});
    ResultFolder folder(out_.path, out_.overwrite);
    Sources sources;
    for (const std::filesystem::path shard : shards_) {
      sources.cases.merge(ReadSources(shard).cases);
      if (!exists(shard / kTensorsFolder)) continue;
      copy(shard / kTensorsFolder, folder.staging() / kTensorsFolder,
           std::filesystem::copy_options::recursive);
    }
    return PublishRun(run, folder, console, sources);
  }

 private:
  std::vector<std::string> shards_;
  OutputFolder out_;
};

TILEBENCH_REGISTER_COMMAND(RunCommand);
TILEBENCH_REGISTER_COMMAND(MergeCommand);

}  // namespace
}  // namespace tilebench::cli
