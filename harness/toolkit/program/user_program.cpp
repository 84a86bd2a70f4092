#include "tilebench/toolkit/program/user_program.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/json_fields.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/device/device_file.h"
#include "tilebench/ops/host_program.h"
#include "tilebench/toolkit/compiler/cmake_script.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/compiler/program_build.h"
#include "tilebench/toolkit/compiler/user_kernel.h"
#include "tilebench/toolkit/program/detail/process.h"

namespace tilebench {
namespace program {
namespace {

namespace fs = std::filesystem;

struct ProgramSpec {
  ProgramSources sources;
  std::vector<std::string> args;
  fs::path folder;
  bool auto_sync = true;
};

// A number stands for its text.
std::string WordOf(const JsonField& field) {
  return field.json().is_number() ? field.json().dump() : field.AsString();
}

std::vector<std::string> WordsAt(const JsonField& program, const char* key) {
  std::vector<std::string> words;
  if (!program.Has(key)) return words;
  for (const JsonField& item : program[key].Items()) words.push_back(WordOf(item));
  return words;
}

// Whether a CMakeLists.txt beside the sources gives the vendor's option for that.
bool BuildTurnsAutoSyncOff(const std::vector<fs::path>& sources) {
  for (const fs::path& source : sources) {
    for (const CmakeCommand& command : ReadCmakeScript(source.parent_path())) {
      for (const std::string& word : command.words) {
        if (!AutoSyncIn(word).value_or(true)) return true;
      }
    }
  }
  return false;
}

ProgramSpec ParseProgram(const JsonField& program) {
  program.AllowOnly(
      {"sources", "args", "include_dirs", "defines", "cxxflags", "auto_sync", "folder"});
  ProgramSpec spec{.args = WordsAt(program, "args"), .folder = program["folder"].AsString()};
  if (!is_directory(spec.folder)) program["folder"].Fail("is not a folder");
  ProgramSources& sources = spec.sources;
  for (const JsonField& file : program["sources"].Items()) {
    const fs::path path = file.AsString();
    if (!is_regular_file(path)) {
      file.Fail(fmt::format("there is no file {}", Printable(path.string())));
    }
    sources.files.push_back(path);
  }
  if (sources.files.empty()) program["sources"].Fail("is empty; name the program's source files");
  for (const fs::path folder : WordsAt(program, "include_dirs")) {
    if (!is_directory(folder)) {
      program["include_dirs"].Fail(
          fmt::format("there is no folder {}", Printable(folder.string())));
    }
    sources.include_dirs.push_back(folder);
  }
  if (program.Has("defines")) {
    for (const std::string& name : program["defines"].Keys()) {
      const JsonField value = program["defines"][name];
      if (!loader::IsIdentifier(name)) value.Fail("is not a name that a macro can have");
      sources.defines[name] = WordOf(value);
      if (sources.defines[name].find('\n') != std::string::npos) value.Fail("must be one line");
    }
  }
  sources.cxxflags = WordsAt(program, "cxxflags");
  spec.auto_sync = program.Has("auto_sync") ? program["auto_sync"].AsBool()
                                            : !BuildTurnsAutoSyncOff(sources.files);
  return spec;
}

class UserProgram final : public UserKernel, public HostProgram {
 public:
  UserProgram(ProgramSpec spec, BuiltProgram built, std::string device)
      : spec_(std::move(spec)), built_(std::move(built)), device_(std::move(device)) {}

  [[nodiscard]] std::string Name() const override { return source().stem(); }
  [[nodiscard]] std::string Summary() const override {
    return "from " + source().filename().string();
  }
  [[nodiscard]] const fs::path& source() const override { return spec_.sources.files.front(); }
  [[nodiscard]] std::set<fs::path> files() const override { return built_.files; }
  [[nodiscard]] bool compiled() const override { return built_.is_new; }
  [[nodiscard]] std::string fingerprint() const override {
    return HashOf(
        fmt::format("{} {} {}", built_.fingerprint, spec_.auto_sync, fmt::join(spec_.args, "\n")));
  }
  Status CanSupport(const LaunchParam& /*param*/) const override { return Status::OkStatus(); }
  Status Tile(const LaunchParam& /*param*/, KernelInfo& /*info*/) const override {
    return Status::OkStatus();
  }

  [[nodiscard]] Execution Run(const ExecuteOptions& options) const override {
    std::vector<std::string> command = {built_.executable};
    command.insert(command.end(), spec_.args.begin(), spec_.args.end());
    // The macros by which the vendor's older builds are told which parameter is the workspace.
    const auto has = [&](const char* macro) { return spec_.sources.defines.contains(macro); };
    const int workspace_from_end = has("HAVE_TILING") ? 2 : 1;
    return RunProgramProcess(command, spec_.folder,
                             {.device = device_,
                              .vector_library = built_.vector_library,
                              .cube_library = built_.cube_library,
                              .uses_cpu_interface = built_.uses_cpu_interface,
                              .auto_sync = spec_.auto_sync,
                              .workspace_from_end = has("HAVE_WORKSPACE") ? workspace_from_end : 0,
                              .threads = HostThreads(),
                              .atomic_order_seed = static_cast<int64_t>(options.atomic_order_seed),
                              .waived = static_cast<int64_t>(options.waived.to_ullong())});
  }

 private:
  ProgramSpec spec_;
  BuiltProgram built_;
  std::string device_;
};

}  // namespace
}  // namespace program

Plan PlanOfProgram(const JsonField& program, const std::string& device) {
  program::ProgramSpec spec = program::ParseProgram(program);
  Plan plan{.operation = MakeCustomOperation({}, {})};
  AtField(program, [&] {
    const Device& chip = plan.param.device = LoadDevice(device);
    if (chip.is_dsp()) {
      throw InputError(fmt::format(
          "it is Ascend C, and {} is a DSP; set `device` to an Ascend chip", chip.name));
    }
    BuiltProgram built = BuildProgram(spec.sources, chip);
    plan.kernel = std::make_shared<program::UserProgram>(std::move(spec), std::move(built), device);
  });
  return plan;
}

}  // namespace tilebench
