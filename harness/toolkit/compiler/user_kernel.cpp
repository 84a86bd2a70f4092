#include "tilebench/toolkit/compiler/user_kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/emulator/launch.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"
#include "tilebench/toolkit/compiler/detail/cached_build.h"
#include "tilebench/toolkit/compiler/detail/loaded_entry.h"
#include "tilebench/toolkit/compiler/detail/tables.h"
#include "tilebench/toolkit/compiler/detail/tiling_command.h"

namespace tilebench {
namespace loader {
namespace {

std::vector<std::string> NamesOf(const std::vector<TensorSpec>& tensors) {
  std::vector<std::string> names(tensors.size());
  std::ranges::transform(tensors, names.begin(), &TensorSpec::name);
  return names;
}

std::vector<std::string> Joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

bool Contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

// The vendor's order: inputs, outputs, workspace, tiling.
std::vector<Argument> UsualArguments(const LaunchParam& param, const HostTiling& host) {
  const std::vector<std::string> tensors = Joined(NamesOf(param.inputs), NamesOf(param.outputs));
  std::vector<Argument> args(tensors.begin(), tensors.end());
  if (host.workspace_bytes) args.emplace_back(kWorkspaceArgument);
  if (host.tiling) args.emplace_back(kTilingArgument);
  return args;
}

// Adds the operator's tensors, and the workspace and tiling if the kernel takes them, unless `info`
// has them.
void AddTensors(const LaunchParam& param, const HostTiling& host, const std::vector<Argument>& args,
                bool zero_workspace, KernelInfo& info, Launch& launch) {
  const auto wanted = [&](const std::string& name) {
    return std::ranges::find(info.tensors, name, &DeviceTensor::name) == info.tensors.end();
  };
  for (const std::vector<TensorSpec>* tensors : {&param.inputs, &param.outputs}) {
    for (const TensorSpec& tensor : *tensors) {
      if (wanted(tensor.name)) info.tensors.push_back(OnDevice(tensor));
    }
  }
  launch.inputs = NamesOf(param.inputs);
  launch.outputs = NamesOf(param.outputs);
  const std::vector<std::string> passed = TensorsIn(args);
  if (Contains(passed, kWorkspaceArgument) && wanted(kWorkspaceArgument)) {
    const int64_t bytes = host.workspace_bytes.value_or(0);
    info.tensors.push_back({.name = kWorkspaceArgument,
                            .shape = {bytes},
                            .content = std::vector<std::byte>(zero_workspace ? bytes : 0)});
  }
  if (Contains(passed, kTilingArgument) && wanted(kTilingArgument)) {
    const std::vector<std::byte> bytes = host.tiling.value_or(TilingStruct()).bytes;
    info.tensors.push_back(
        {.name = kTilingArgument, .shape = {std::ssize(bytes)}, .content = bytes});
  }
  for (const std::string& name : passed) {
    if (!Contains(launch.Arguments(), name)) launch.extras.push_back(name);
  }
}

// Room for a tile and for operands, for each vector program that a Matmul can serve.
void AddMatmulScratch(const Device& device, KernelInfo& info, Launch& launch) {
  const int64_t programs =
      std::min<int64_t>(launch.block_dim * kVectorsPerCube, AscendC::lowering::kMailboxBlocks);
  info.tensors.push_back(
      {.name = kMatmulScratch,
       .shape = {programs * (device.capacity(Space::kL0C) + device.capacity(Space::kUb))}});
  launch.extras.emplace_back(kMatmulScratch);
}

// In the order in which the launch's entry gets their addresses.
std::vector<DeviceTensor> TensorsOf(const Launch& launch, const KernelInfo& info) {
  std::vector<DeviceTensor> tensors;
  for (const std::string& name : Joined(Joined(launch.inputs, launch.outputs), launch.extras)) {
    tensors.push_back(*std::ranges::find(info.tensors, name, &DeviceTensor::name));
  }
  return tensors;
}

// Those of the command's words that name a file from the case's folder: its script, say.
std::set<std::filesystem::path> TilingCommandFiles(const KernelSpec& spec) {
  std::set<std::filesystem::path> files;
  for (const std::string& word : spec.tiling_command) {
    const std::filesystem::path file = (spec.folder / word).lexically_normal();
    std::error_code ignored;
    if (!word.starts_with('/') && is_regular_file(file, ignored)) files.insert(file);
  }
  return files;
}

LaunchKind KindOf(BlockCores cores) {
  if (cores.cubes == 0) return LaunchKind::kVector;
  return cores.vectors == 0 ? LaunchKind::kCube : LaunchKind::kMix;
}

struct BuiltKernel {
  std::string entry;
  LaunchKind kind;
  int vectors_per_cube;
  Libraries libraries;
};

void AddTables(const BuiltKernel& built, KernelInfo& info) {
  const auto add = [&](const std::filesystem::path& library, CoreKind core) {
    if (auto tables = TablesOf(library, core)) info.tensors.push_back(*std::move(tables));
  };
  if (built.kind != LaunchKind::kCube) add(built.libraries.vector, CoreKind::kVector);
  if (built.kind != LaunchKind::kVector) add(built.libraries.cube, CoreKind::kCube);
}

class SourceKernel final : public UserKernel {
 public:
  explicit SourceKernel(KernelSpec spec) : spec_(std::move(spec)) {}

  [[nodiscard]] std::string Name() const override { return spec_.entry; }
  [[nodiscard]] std::string Summary() const override {
    return "from " + spec_.source.filename().string();
  }
  [[nodiscard]] std::vector<Knob> Knobs() const override { return spec_.knobs; }
  [[nodiscard]] const std::filesystem::path& source() const override { return spec_.source; }
  [[nodiscard]] bool compiled() const override { return compiled_; }
  [[nodiscard]] std::string fingerprint() const override {
    const std::scoped_lock lock(mutex_);
    return fingerprint_;
  }
  [[nodiscard]] std::set<std::filesystem::path> files() const override {
    const std::scoped_lock lock(mutex_);
    return files_;
  }

  Status CanSupport(const LaunchParam& param) const override {
    if (param.device.is_dsp()) {
      return Status::Unsupported(fmt::format(
          "it is Ascend C, and {} is a DSP; set `device` to an Ascend chip", param.device.name));
    }
    if (!spec_.args) return Status::OkStatus();
    const std::vector<std::string> known =
        Joined(Joined(NamesOf(param.inputs), NamesOf(param.outputs)),
               {kWorkspaceArgument, kTilingArgument});
    const std::vector<std::string> passed = TensorsIn(*spec_.args);
    for (const std::string& name : passed) {
      if (Contains(known, name)) continue;
      return Status::Invalid("kernel.args: " + UnknownName("tensor", name, known));
    }
    for (const TensorSpec& output : param.outputs) {
      if (Contains(passed, output.name)) continue;
      return Status::Invalid(fmt::format(
          "kernel.args: the output '{}' is not among them, so the kernel cannot write it",
          output.name));
    }
    return Status::OkStatus();
  }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    HostTiling host = ChooseTiling(param, spec_.kind.value_or(LaunchKind::kVector), info.tuning);
    const auto arguments = [&] { return spec_.args ? *spec_.args : UsualArguments(param, host); };
    BuiltKernel built = BuildAll(param, {{}, arguments(), host, info.tuning});
    // The tiling command was told the number of vector cores, which the source does not run on.
    if (!spec_.kind && built.kind != LaunchKind::kVector && !spec_.tiling_command.empty()) {
      host = ChooseTiling(param, built.kind, info.tuning);
      built = BuildAll(param, {{}, arguments(), host, info.tuning});
    }
    if (host.tiling) info.tiling = host.tiling->integers;

    Launch launch{.type = built.entry.substr(0, built.entry.find('<')),
                  .kind = built.kind,
                  .block_dim = info.tuning.at(kBlockDim),
                  .vectors_per_cube = built.vectors_per_cube,
                  .auto_sync = spec_.auto_sync};
    AddTensors(param, host, arguments(), spec_.zero_workspace, info, launch);
    if (spec_.system_workspace && Contains(launch.extras, kWorkspaceArgument)) {
      if (host.workspace_bytes.value_or(0) < AscendC::RESERVED_WORKSPACE) {
        return Status::Invalid(fmt::format(
            "kernel.workspace_bytes: with system_workspace it includes the system's part of 16 MiB "
            "({} bytes), which GetUserWorkspace skips, and it is only {}",
            AscendC::RESERVED_WORKSPACE, host.workspace_bytes.value_or(0)));
      }
      launch.system_workspace = kWorkspaceArgument;
    }
    if (built.kind == LaunchKind::kMix) AddMatmulScratch(param.device, info, launch);
    AddTables(built, info);
    launch.entry = LoadedEntry(built.libraries, arguments(), TensorsOf(launch, info),
                               spec_.is_wrapped ? AscendC::RESERVED_WORKSPACE : 0);
    info.launches.push_back(std::move(launch));
    return Status::OkStatus();
  }

 private:
  // Fills `tuning` with the value of every knob. A tiling command has the last word on block_dim.
  HostTiling ChooseTiling(const LaunchParam& param, LaunchKind kind, Tuning& tuning) const {
    const bool commanded = !spec_.tiling_command.empty();
    tuning = spec_.knob_defaults;
    tuning[kBlockDim] = spec_.host.block_dim.value_or(commanded ? CoresFor(param.device, kind) : 1);
    for (const auto& [knob, value] : param.tuning) tuning[knob] = value;
    if (!commanded) return spec_.host;
    HostTiling host = RunTilingCommand(spec_, param, tuning);
    if (host.block_dim) tuning[kBlockDim] = *host.block_dim;
    return host;
  }

  // As the vendor does, a mixed kernel is compiled once for each kind of core.
  [[nodiscard]] BuiltKernel BuildAll(const LaunchParam& param, Variant variant) const {
    std::string hashed_text;
    std::set<std::filesystem::path> files = TilingCommandFiles(spec_);
    files.insert(spec_.source);
    const auto build_for = [&](std::optional<CoreKind> core) {
      variant.core = core;
      const Recipe recipe = MakeRecipe(spec_, param, variant);
      Build build = FindOrCompile(recipe);
      hashed_text += recipe.Text();
      for (const std::string& flag : recipe.cxxflags) hashed_text += flag;
      for (const auto& [file, content] : UsersFiles(build.compiled.inputs)) {
        hashed_text += content;
        files.insert((recipe.folder / file).lexically_normal());
      }
      if (build.is_new) compiled_ = true;
      return build;
    };
    std::optional<CoreKind> core;
    if (spec_.kind) core = spec_.kind == LaunchKind::kCube ? CoreKind::kCube : CoreKind::kVector;
    const Build first = build_for(core);
    const BlockCores cores = first.compiled.cores;
    BuiltKernel built{.entry = first.compiled.entry,
                      .kind = spec_.kind.value_or(KindOf(cores)),
                      .vectors_per_cube = cores == BlockCores{1, 1} ? 1 : kVectorsPerCube,
                      .libraries = {first.library, first.library}};
    if (built.kind == LaunchKind::kMix) built.libraries.cube = build_for(CoreKind::kCube).library;
    const std::scoped_lock lock(mutex_);
    fingerprint_ = HashOf(hashed_text);
    files_ = std::move(files);
    return built;
  }

  KernelSpec spec_;
  mutable std::atomic<bool> compiled_ = false;
  mutable std::mutex mutex_;
  mutable std::string fingerprint_;
  mutable std::set<std::filesystem::path> files_;
};

}  // namespace
}  // namespace loader

std::shared_ptr<const UserKernel> MakeUserKernel(loader::KernelSpec spec) {
  return std::make_shared<loader::SourceKernel>(std::move(spec));
}

}  // namespace tilebench
