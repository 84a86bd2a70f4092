#include "tilebench/toolkit/project/project.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <nlohmann/json.hpp>

#include "tilebench/base/text.h"
#include "tilebench/toolkit/project/chip_names.h"
#include "tilebench/toolkit/project/detail/build_settings.h"
#include "tilebench/toolkit/project/detail/host_library.h"
#include "tilebench/toolkit/project/detail/mki_operator.h"

namespace tilebench::project {
namespace {

namespace fs = std::filesystem;

using Stamps = std::map<fs::path, fs::file_time_type>;

// A folder's time changes when a file is added to it.
Stamps StampsOf(const HostLibrary& library) {
  Stamps stamps;
  std::error_code gone;
  for (const fs::path& file : library.sources) {
    for (const fs::path& each : {file, file.parent_path()}) {
      stamps[each] = last_write_time(each, gone);
    }
  }
  if (!exists(library.file, gone)) stamps.clear();
  return stamps;
}

// The file named as the definition says, or like the operator; or else the only one.
fs::path KernelSource(const fs::path& folder, const Definition& definition) {
  SourceTree::Paths sources = FilesIn(folder);
  std::erase_if(sources, [](const fs::path& file) {
    return file.extension() != ".cpp" && file.extension() != ".asc";
  });
  const std::string& name = definition.kernel_file.empty() ? definition.op : definition.kernel_file;
  for (const fs::path& source : sources) {
    if (IsSameName(source.stem().string(), name)) return source;
  }
  if (sources.size() == 1) return sources[0];
  throw InputError(fmt::format("{} has no .cpp file named after {}", Printable(folder.string()),
                               Printable(name)));
}

}  // namespace

struct Project::Parts {
  ProjectChoice choice;
  SourceTree tree;
  HostLibrary library;
  Stamps stamps;
  std::optional<MkiOperator> mki = {};

  [[nodiscard]] HostReply Ask(Question question, const Call& call, HostReplies& replies) const {
    if (mki) return library.Ask({question, choice.device, mki->name(), call}, replies);
    const std::string op = choice.op.empty() ? tree.folder().filename().string() : choice.op;
    return library.Ask({question, choice.device, op, call}, replies);
  }
};

bool IsProject(const fs::path& folder) {
  std::error_code ignored;
  return is_directory(folder / "op_host", ignored) || IsMkiOperator(folder);
}

std::shared_ptr<const Project> Project::Open(const ProjectChoice& choice) {
  static std::mutex mutex;
  static std::map<ProjectChoice, std::shared_ptr<const Project>> opened;
  const std::scoped_lock lock(mutex);
  // No other project depends on the case, so all cases share it.
  std::shared_ptr<const Project>& project =
      opened[IsMkiOperator(choice.folder)
                 ? choice
                 : ProjectChoice{choice.folder, choice.op, choice.device, choice.include_dirs}];
  if (project == nullptr || StampsOf(project->parts_->library) != project->parts_->stamps) {
    project = std::make_shared<Project>(Project(choice));
  }
  return project;
}

Project::Project(const ProjectChoice& choice) {
  if (!IsProject(choice.folder)) {
    throw InputError(
        fmt::format("'{}' is no operator's folder, as it has no op_host and no add_operation",
                    Printable(choice.folder.string())));
  }
  const Device device = LoadDevice(choice.device);
  chip_ = ChipName(device);
  const SourceTree tree(canonical(choice.folder), ArchitectureFolder(device));
  HostReplies replies;
  if (IsMkiOperator(tree.folder())) {
    const MkiOperator mki(choice);
    const auto parts = std::make_shared<Parts>(Parts{choice, tree, mki.BuildHost(), {}, mki});
    const Call call{.attrs = std::make_shared<Json>(Json::parse(choice.attrs))};
    definition_ = parts->Ask(Question::kDescribe, call, replies).definition;
    parts->mki->Complete(definition_, parts->library.sources);
    parts->stamps = StampsOf(parts->library);
    parts_ = parts;
    return;
  }
  const HostLibrary library = BuildHostLibrary(tree, {choice.include_dirs});
  parts_ = std::make_shared<Parts>(Parts{choice, tree, library, StampsOf(library)});
  definition_ = parts_->Ask(Question::kDescribe, {}, replies).definition;
  if (!choice.op.empty() && !IsSameName(choice.op, definition_.op)) {
    throw InputError(fmt::format("the project defines {}, not {}; leave `op` out", definition_.op,
                                 Printable(choice.op)));
  }
}

const std::set<fs::path>& Project::host_files() const { return parts_->library.sources; }

Operands Project::InferOutputs(const Call& call, HostReplies& replies) const {
  if (call.outputs.empty()) return {};  // it only changes its inputs
  return parts_->Ask(Question::kInfer, call, replies).outputs;
}

Tiling Project::Tile(const Call& call, HostReplies& replies) const {
  if (!definition_.has_tiling) {
    throw InputError(
        fmt::format("no host source of the project registers a tiling function for {} on {}{}",
                    definition_.op, chip_, parts_->library.left_out));
  }
  return parts_->Ask(Question::kTile, call, replies).tiling;
}

void Project::ApplyTiling(const Tiling& tiling, loader::KernelSpec& spec,
                          std::vector<DeviceTensor>& tensors) const {
  if (parts_->mki) parts_->mki->ApplyTiling(tiling, spec, tensors);
}

std::string Project::AutoSyncNotice() const { return NoticeOnAutoSync(parts_->tree); }

loader::KernelSpec Project::KernelBuild() const {
  if (parts_->mki) return parts_->mki->KernelBuild();
  const SourceTree& tree = parts_->tree;
  loader::KernelSpec spec;
  spec.folder = tree.folder();
  spec.for_chip = spec.is_wrapped = spec.system_workspace = true;
  spec.find_header = std::bind_front(&SourceTree::FindKernelHeader, tree);
  // Sources choose their headers by the toolkit's version.
  spec.defines = {
      {"ASC_DEVKIT_MAJOR", "9"}, {"ASC_DEVKIT_MINOR", "0"}, {"ASCENDC_TPL_KERNEL", "1"}};
  ApplyBuildSettings(tree, definition_.op, chip_, spec);
  if (spec.source.empty()) spec.source = KernelSource(tree.folder() / "op_kernel", definition_);
  spec.include_dirs.push_back(tree.folder() / "op_kernel");
  spec.guesses_entry = definition_.kernel_function.empty();
  spec.entry = spec.guesses_entry ? spec.source.stem().string() : definition_.kernel_function;
  if (!loader::IsIdentifier(spec.entry)) spec.entry = "kernel";
  return spec;
}

}  // namespace tilebench::project
