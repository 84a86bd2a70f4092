#include "tilebench/commands/triage/triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/commands/common/case_options.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/triage/divergence.h"
#include "tilebench/commands/triage/model_dump.h"
#include "tilebench/commands/triage/triage_view.h"

namespace tilebench::cli {
namespace {

constexpr int64_t kTriageFindingsShown = 5;

class TriageCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"triage",
            "Say where and why an output is wrong, or that it is sound",
            {"tilebench triage case.json",
             "tilebench triage case.json --actual dw=dump.bin --layout FRACTAL_Z_3D",
             "tilebench triage --actual out.npy --expected golden.pt:y",
             "tilebench triage --actual npu_dump --expected gpu_dump"}};
  }

  void Declare(Options& options) override {
    cases_.Declare(options);
    options.Texts(
        "--actual NAME=FILE", actual_,
        "An output dumped from a chip, or an msprobe folder (default: the emulated output)");
    options.Parsed(
        "--layout NAME",
        [this](const std::string& name) { dump_.layout.format = ParseFormat(name); },
        "The dump's layout, if it is the device's: FRACTAL_Z_3D, NDC1HWC0");
    options.Parsed(
        "--dtype NAME", [this](const std::string& name) { dump_.dtype = ParseDType(name); },
        "The type of the dump's elements (default: the output's)");
    options
        .Integer("--orders N", triage_.other_orders, 0, 1000,
                 "How many other orders of atomic adds to try")
        .ShowDefault();
    options.Text("--expected FILE", expected_file_,
                 "With no case: the right values, or their msprobe folder");
    options.Parsed(
        "--expected-dtype NAME",
        [this](const std::string& name) { expected_dtype_ = ParseDType(name); },
        "With no case: their type in a raw file (default: the dump's)");
    options.Integers("--shape N,N,...", shape_, 0, INT64_MAX,
                     "With no case: the shape, if neither file has it");
  }

  Exit Run(Console& console) override {
    for (const std::string& word : actual_) triage_.dumps.push_back(DumpOf(word));
    const TriageReport report = cases_.given() ? WithCase(console) : WithFiles();
    console.Print(TriageDocument(report, kTriageFindingsShown));
    if (console.json()) console.PrintJson(ToJson(report));
    return FailIf(report.status() == CaseStatus::kFail);
  }

 private:
  // "NAME=FILE", or a file alone, whose own name may hold a "=".
  [[nodiscard]] DumpedOutput DumpOf(const std::string& word) const {
    DumpedOutput dump = {.file = dump_};
    std::error_code ignored;
    const size_t equals =
        std::filesystem::exists(word, ignored) ? std::string::npos : word.find('=');
    if (equals != std::string::npos) dump.name = word.substr(0, equals);
    dump.file.file = word.substr(equals + 1);
    if (dump.file.file.empty()) throw InputError(fmt::format("--actual {} names no file", word));
    return dump;
  }

  TriageReport WithCase(Console& console) {
    if (!expected_file_.empty() || expected_dtype_ || !shape_.empty()) {
      throw InputError(
          "a case brings its own reference, so --expected, --expected-dtype and --shape go only "
          "without one");
    }
    if (actual_.empty() && (dump_.dtype || dump_.layout.format != Format::kNd)) {
      throw InputError("--layout and --dtype describe the file of --actual, and there is none");
    }
    if (const auto& sources = cases_.selection.sources;
        sources.size() == 2 && std::ranges::all_of(sources, IsModelDump)) {
      throw InputError("to compare two msprobe dumps, say --actual FOLDER --expected FOLDER");
    }
    const std::vector<Case> cases =
        cases_.LoadWithoutPrograms("triage needs the right values, which only the program knows");
    if (cases.size() > 1) {
      throw InputError(fmt::format(
          "triage takes one case, but there are {}; pick one with --filter, such as '^{}$'",
          cases.size(), cases[0].name()));
    }
    triage_.suite = cases_.ForSuite(console);
    return TriageCase(PreparedCase(cases[0]), triage_);
  }

  [[nodiscard]] TriageReport WithFiles() const {
    if (triage_.dumps.size() != 1 || expected_file_.empty()) {
      throw InputError("triage takes a case, or else one --actual FILE and --expected FILE");
    }
    const std::filesystem::path& actual = triage_.dumps[0].file.file;
    if (IsModelDump(actual) && IsModelDump(expected_file_)) {
      if (dump_.dtype || dump_.layout.format != Format::kNd || expected_dtype_ || !shape_.empty()) {
        throw InputError(
            "an msprobe dump describes its own tensors; leave out the types, --layout and --shape");
      }
      return TriageModelDumps(actual, expected_file_);
    }
    TensorFile expected = {.file = expected_file_, .dtype = expected_dtype_};
    if (!shape_.empty()) expected.shape = shape_;
    return TriageFiles(triage_.dumps[0], expected);
  }

  CaseOptions cases_;
  std::vector<std::string> actual_;
  TensorFile dump_;  // what --layout and --dtype say of every dump
  std::string expected_file_;
  std::optional<DType> expected_dtype_;
  Shape shape_;
  TriageOptions triage_;
};

TILEBENCH_REGISTER_COMMAND(TriageCommand);

}  // namespace
}  // namespace tilebench::cli
