#include <filesystem>

#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/run/publish_run.h"
#include "tilebench/runner/merge.h"

namespace tilebench::cli {
namespace {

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
    for (const std::filesystem::path shard : shards_) {
      if (!exists(shard / kTensorsFolder)) continue;
      copy(shard / kTensorsFolder, folder.staging() / kTensorsFolder,
           std::filesystem::copy_options::recursive);
    }
    return PublishRun(run, folder, console);
  }

 private:
  std::vector<std::string> shards_;
  OutputFolder out_;
};

TILEBENCH_REGISTER_COMMAND(MergeCommand);

}  // namespace
}  // namespace tilebench::cli
