#include "tilebench/toolkit/project/detail/mki_operator.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/base/letter_case.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/rounding.h"
#include "tilebench/toolkit/ascendc/basic/constants.h"
#include "tilebench/toolkit/compiler/cmake_script.h"
#include "tilebench/toolkit/compiler/declarations.h"
#include "tilebench/toolkit/compiler/project_error.h"
#include "tilebench/toolkit/project/chip_names.h"

namespace tilebench::project {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

// The operator's folder and those above it, up to the nearest that has an `include`, and that one.
std::vector<fs::path> LibraryFolders(const fs::path& folder) {
  constexpr size_t kMaxDepth = 5;
  std::vector<fs::path> folders = {folder};
  std::error_code ignored;
  while (folders.size() < kMaxDepth && !exists(folders.back() / ".git", ignored) &&
         folders.back().parent_path().has_relative_path()) {
    folders.push_back(folders.back().parent_path());
    if (!is_directory(folders.back() / "include", ignored)) continue;
    folders.push_back(folders.back() / "include");
    break;
  }
  return folders;
}

LaunchKind KindOfChannel(const std::string& channel) {
  if (channel == "vector") return LaunchKind::kVector;
  if (channel == "cube") return LaunchKind::kCube;
  if (channel == "mix") return LaunchKind::kMix;
  throw InputError("add_kernel: " + UnknownName("core", channel, Names{"vector", "cube", "mix"}));
}

// The struct that is named like the operation, or else the only one. Null if there is none.
const Declaration* OpParamAmong(const std::vector<Declaration>& structs, const std::string& op) {
  const auto found = std::ranges::find_if(structs, [&](const Declaration& each) {
    return IsSameName(each.name.substr(each.name.rfind(':') + 1) + "Operation", op);
  });
  if (found != structs.end()) return &*found;
  return structs.size() == 1 ? structs.data() : nullptr;
}

bool Mentions(const std::string& name, const char* word) {
  return Lowercase(name).find(word) != std::string::npos;
}

// Only the tiling says whether the first is the sync address, and that needs the tensors. So its
// name decides here, and ApplyTiling checks the outcome.
Names TensorParameters(Names parameters) {
  if (!parameters.empty() && (Mentions(parameters[0], "sync") || Mentions(parameters[0], "ffts"))) {
    parameters.erase(parameters.begin());
  }
  return parameters;
}

Names Numbered(const char* prefix, size_t count) {
  Names names;
  for (size_t at = 0; at < count; ++at) names.push_back(fmt::format("{}{}", prefix, at));
  return names;
}

// Gives the argument its memory, and what the host puts there before the launch.
void AddMemory(const LaunchArgument& argument, std::vector<DeviceTensor>& tensors) {
  auto tensor = std::ranges::find(tensors, argument.name, &DeviceTensor::name);
  if (argument.bytes) {
    if (tensor != tensors.end() || *argument.bytes < 0) {
      throw ProjectError(fmt::format(
          "the project's tiling asks for {} bytes as '{}', which is no size, or a tensor's name",
          *argument.bytes, argument.name));
    }
    tensor = tensors.insert(tensors.end(), {.name = argument.name, .shape = {*argument.bytes}});
  }
  if (argument.zeroed_bytes == 0 && argument.content.empty()) return;
  const int64_t bytes = ElementCount(tensor->shape) * SizeOf(tensor->dtype);
  if (argument.zeroed_bytes < 0 || argument.zeroed_bytes > bytes) {
    throw ProjectError(fmt::format(
        "the project's tiling clears {} bytes of {} with SetMemsetInfo, and that has {}",
        argument.zeroed_bytes, argument.name, bytes));
  }
  tensor->content.assign(bytes, std::byte{kPoisonByte});
  std::ranges::copy(std::as_bytes(std::span(argument.content)), tensor->content.begin());
  std::fill_n(tensor->content.begin(), argument.zeroed_bytes, std::byte{0});
}

}  // namespace

bool IsMkiOperator(const fs::path& folder) {
  return std::ranges::count(ReadCmakeScript(folder), "add_operation", &CmakeCommand::name) > 0;
}

MkiOperator::MkiOperator(ProjectChoice choice)
    : choice_(std::move(choice)),
      device_(LoadDevice(choice_.device)),
      include_dirs_(choice_.include_dirs) {
  const fs::path folder = choice_.folder = canonical(choice_.folder);
  std::ranges::move(LibraryFolders(folder), std::back_inserter(include_dirs_));
  const auto path_of = [&](const std::string& word) { return weakly_canonical(folder / word); };
  bool is_chosen = false;  // an add_kernel belongs to the add_operation before it
  for (const CmakeCommand& command : ReadCmakeScript(folder)) {
    const Names& words = command.words;
    if (command.name == "add_operation" && !words.empty()) {
      is_chosen = name_.empty() && (choice_.op.empty() || IsSameName(choice_.op, words[0]));
      if (!is_chosen) continue;
      name_ = words[0];
      for (const std::string& word : std::span(words).subspan(1)) {
        if (std::ranges::count(host_sources_, path_of(word)) == 0) {
          host_sources_.push_back(path_of(word));
        }
      }
    } else if (command.name == "add_kernel" && is_chosen && words.size() >= 5) {
      KernelEntry kernel{
          words[0], Lowercase(words[1]), KindOfChannel(words[2]), path_of(words[3]), words[4], {}};
      std::ranges::transform(command.After("INCLUDE_DIRECTORIES"),
                             std::back_inserter(kernel.include_dirs), path_of);
      Names chips = {kernel.chip};
      if (kernel.chip == "ascend910b") {
        chips.emplace_back("ascend910_93");  // Mki's one name for both
        if (std::ranges::count(chips, ChipName(device_)) > 0) kernels_.push_back(kernel);
      }
      std::ranges::copy_if(chips, std::back_inserter(chips_), [&](const std::string& chip) {
        return std::ranges::count(chips_, chip) == 0;
      });
    }
  }
  const std::string script = Printable((folder / "CMakeLists.txt").string());
  if (host_sources_.empty()) {
    throw InputError(fmt::format(
        "{} has no add_operation({} SOURCES) that lists its sources, itself or through `set`",
        script, Printable(choice_.op.empty() ? "NAME" : choice_.op)));
  }
  if (kernels_.empty()) {
    throw InputError(fmt::format(
        "{} has no add_kernel for {}{}{}; only kernels in Ascend C are emulated, and no binary or "
        "AI CPU kernel",
        script, ChipName(device_), chips_.empty() ? "" : ", only for ", fmt::join(chips_, ", ")));
  }
}

HostLibrary MkiOperator::BuildHost() const {
  const HostOptions options{include_dirs_};
  std::vector<fs::path> rest = host_sources_;
  std::vector<HostObject> objects;
  // The first source that sees the OpParam registers it.
  std::ranges::sort(rest, {}, [](const fs::path& source) {
    return std::pair(!Mentions(source.filename(), "operation"), source);
  });
  for (auto source = rest.begin(); source != rest.end(); ++source) {
    const std::vector<Declaration> structs = HostStructs(*source, options, "OpParam::");
    const Declaration* param = OpParamAmong(structs, name_);
    if (param == nullptr) continue;
    std::string members = "-DTILEBENCH_OP_MEMBERS=";
    for (const std::string& member : param->parts) {
      members += fmt::format("TILEBENCH_MEMBER({})", member);
    }
    objects = CompileHostSources(
        {*source}, {include_dirs_, {"-DTILEBENCH_OP_PARAM=::" + param->name, members}});
    rest.erase(source);
    break;
  }
  std::ranges::move(CompileHostSources(rest, options), std::back_inserter(objects));
  HostLibrary library{.file = LinkHostLibrary(objects),
                      .sources = {choice_.folder / "CMakeLists.txt"}};
  for (const HostObject& object : objects) {
    library.sources.insert(object.sources.begin(), object.sources.end());
  }
  return library;
}

void MkiOperator::Complete(Definition& definition, std::set<fs::path>& read) {
  definition.chips = chips_;
  const size_t inputs = definition.inputs.size();
  const size_t outputs = definition.outputs.size();
  const auto has_stated_inputs = [&](const Names& names) {
    return std::ranges::all_of(choice_.inputs, [&](const std::string& stated) {
      return std::ranges::count(std::span(names).first(inputs), stated) > 0;
    });
  };
  Names names = Numbered("in", inputs);
  names_by_position_ = !choice_.inputs.empty() && has_stated_inputs(names);
  // Stated in full, they may name an input, which is then changed in place.
  std::ranges::copy(names_by_position_ && choice_.outputs.size() == outputs
                        ? choice_.outputs
                        : Numbered("out", outputs),
                    std::back_inserter(names));

  std::optional<size_t> chosen;
  for (size_t at = 0; at < kernels_.size() && !names_by_position_; ++at) {
    read.insert(kernels_[at].source);
    const Names own = TensorParameters(KernelParameters(BuildOf(kernels_[at]), device_));
    if (own.size() < names.size() ||
        std::ranges::count(std::span(own).first(names.size()), "") > 0) {
      continue;
    }
    if (!chosen || has_stated_inputs(own)) {
      chosen = at;
      std::copy_n(own.begin(), names.size(), names.begin());
    }
    if (has_stated_inputs(own)) break;
  }
  names_by_position_ = !chosen;
  std::swap(kernels_[0], kernels_[chosen.value_or(0)]);
  for (size_t at = 0; at < inputs; ++at) definition.inputs[at].name = names[at];
  for (size_t at = 0; at < outputs; ++at) definition.outputs[at].name = names[inputs + at];
  definition.kernel_function = kernels_[0].function;
}

void MkiOperator::Select(const KernelEntry& kernel, loader::KernelSpec& spec) {
  spec.source = kernel.source;
  spec.entry = kernel.function;
  spec.kind = kernel.kind;
  std::ranges::copy(kernel.include_dirs, std::back_inserter(spec.include_dirs));
}

loader::KernelSpec MkiOperator::BuildOf(const KernelEntry& kernel) const {
  loader::KernelSpec spec;
  spec.folder = choice_.folder;
  spec.for_chip = true;
  spec.include_dirs = include_dirs_;
  Select(kernel, spec);
  return spec;
}

loader::KernelSpec MkiOperator::KernelBuild() const { return BuildOf(kernels_[0]); }

void MkiOperator::ApplyTiling(const Tiling& tiling, loader::KernelSpec& spec,
                              std::vector<DeviceTensor>& tensors) const {
  const auto kernel = std::ranges::find(kernels_, tiling.kernel, &KernelEntry::host_class);
  if (kernel == kernels_.end()) {
    throw ProjectError(
        fmt::format("GetBestKernel chose {}, which has no add_kernel for {}; only kernels in "
                    "Ascend C are emulated",
                    Printable(tiling.kernel), kernels_[0].chip));
  }
  if (kernel != kernels_.begin()) Select(*kernel, spec);

  // A kernel may leave off the last arguments. After them all comes an address for overflow flags.
  const Names parameters = KernelParameters(BuildOf(*kernel), device_);
  std::vector<LaunchArgument> arguments = tiling.arguments;
  Names passed(arguments.size());
  std::ranges::transform(arguments, passed.begin(), &LaunchArgument::name);
  arguments.push_back({"overflow_flags", 512});
  const auto mismatch = [&](const char* advice) {
    return ProjectError(fmt::format("Mki passes ({}), and the kernel {} takes ({}){}",
                                    fmt::join(passed, ", "), kernel->function,
                                    fmt::join(parameters, ", "), advice));
  };
  if (parameters.size() > arguments.size()) throw mismatch("");
  arguments.resize(parameters.size());

  spec.args.emplace();
  spec.host.workspace_bytes.reset();
  for (size_t at = 0; at < arguments.size(); ++at) {
    const LaunchArgument& argument = arguments[at];
    const bool is_tiling = argument.name == loader::kTilingArgument;
    if (at + 1 == parameters.size() && Mentions(parameters[at], "tiling") && !is_tiling) {
      throw mismatch("");
    }
    const bool named_it = !names_by_position_ && kernel == kernels_.begin();
    if (named_it && !argument.bytes && !is_tiling && argument.name != parameters[at]) {
      throw mismatch("; if that is meant, call the inputs in0, in1 and so on");
    }
    AddMemory(argument, tensors);
    const auto tensor = std::ranges::find(tensors, argument.name, &DeviceTensor::name);
    const bool is_absent = !is_tiling && !argument.bytes && ElementCount(tensor->shape) == 0;
    spec.args->emplace_back(is_absent ? "" : argument.name);
    if (argument.name == loader::kWorkspaceArgument) spec.host.workspace_bytes = argument.bytes;
  }
  spec.system_workspace = spec.host.workspace_bytes.value_or(0) >= AscendC::RESERVED_WORKSPACE;
}

}  // namespace tilebench::project
