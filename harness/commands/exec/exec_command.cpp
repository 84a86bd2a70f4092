// `exec`, which is `run` for one `program` case that its options describe.

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
namespace {

class ExecCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"exec",
            "Build and run a host program, and check and time the kernels that it launches",
            {"tilebench exec add.asc",
             "tilebench exec main.cpp add.cpp --include common --define TILE=512 -- 4096",
             "tilebench exec add.asc --device ascend910b4 --out results/add"}};
  }

  void Declare(Options& options) override {
    options.Texts("SOURCES", sources_, "The program's .asc and .cpp files").Required();
    options.Text("--device NAME", device_, "The chip, or a device file (default: ascend910b2)");
    options.Texts("--include DIR", includes_, "Search this folder for headers");
    options.Texts("--define NAME=VALUE", defines_, "Define a macro; without a value, as 1");
    options.Texts("--set KEY=VALUE", settings_,
                  "Override a key in every case; on its own, describe one case");
    cases_.DeclareLimits(options);
    out_.Declare(options, "The run folder (default: a new one under results/)");
    options.AfterDashes(args_, "The words after -- are the program's arguments.");
  }

  Exit Run(Console& console) override {
    for (const std::string& source : sources_) ReadFile(source, kMaxJsonBytes);  // or say why not
    cases_.selection.settings = {"program=" + FormatJson(Program())};
    if (!device_.empty()) cases_.selection.settings.push_back("device=" + device_);
    std::ranges::copy(settings_, std::back_inserter(cases_.selection.settings));
    SuiteOptions options = cases_.ForSuite(console);
    StartWorkerEarly(options);
    std::vector<Case> cases;
    for (const Case& each : cases_.Load()) cases.emplace_back(each.definition(), "exec");
    const std::vector<PreparedCase> prepared = PrepareAll(cases);
    ResultFolder folder(out_.path, out_.overwrite);
    options.run.timeline_spans = TimelineSpansFor(std::ssize(prepared));
    tilebench::Run run = {Provenance::Current(), RunSuite(prepared, options)};
    for (CaseResult& result : run.cases) {
      result.command = "exec";
      result.arguments = Arguments();
    }
    return PublishRun(run, folder, console);
  }

 private:
  // The words that describe the program, for a shell.
  [[nodiscard]] std::string Arguments() const {
    std::vector<std::string> words(sources_.size());
    std::ranges::transform(sources_, words.begin(), [](const std::string& source) {
      return ShellWord(source.starts_with('-') ? "./" + source : source);
    });
    if (!device_.empty()) words.push_back("--device " + ShellWord(device_));
    for (const std::string& each : includes_) words.push_back("--include " + ShellWord(each));
    for (const std::string& each : defines_) words.push_back("--define " + ShellWord(each));
    for (const std::string& each : settings_) words.push_back("--set " + ShellWord(each));
    if (!args_.empty()) words.emplace_back("--");
    for (const std::string& each : args_) words.push_back(ShellWord(each));
    return fmt::to_string(fmt::join(words, " "));
  }

  [[nodiscard]] Json Program() const {
    Json program = {{"sources", sources_}};
    if (!args_.empty()) program["args"] = args_;
    if (!includes_.empty()) program["include_dirs"] = includes_;
    for (const std::string& define : defines_) {
      const size_t equals = define.find('=');
      program["defines"][define.substr(0, equals)] =
          equals == std::string::npos ? "1" : define.substr(equals + 1);
    }
    return program;
  }

  std::vector<std::string> sources_;
  std::string device_;
  std::vector<std::string> includes_;
  std::vector<std::string> defines_;
  std::vector<std::string> settings_;
  std::vector<std::string> args_;
  CaseOptions cases_;
  OutputFolder out_;
};

TILEBENCH_REGISTER_COMMAND(ExecCommand);

}  // namespace
}  // namespace tilebench::cli
