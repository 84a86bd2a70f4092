#include "tilebench/toolkit/project/project_kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/chip/emulator/launch.h"
#include "tilebench/tensor/rounding.h"
#include "tilebench/toolkit/ascendc/basic/constants.h"
#include "tilebench/toolkit/compiler/project_error.h"
#include "tilebench/toolkit/project/signatures.h"

namespace tilebench::project {
namespace {

// A kernel may read a larger struct than the host filled, and use none of the rest. As on a chip,
// the rest is garbage.
constexpr size_t kSpareTilingBytes = 16 << 10;

// The vendor's build defines these for an absent input too. Those that the case defines stay.
void DefineTypes(const std::vector<Parameter>& parameters, const Operands& operands,
                 size_t signature, loader::KernelSpec& spec) {
  for (size_t at = 0; at < parameters.size(); ++at) {
    Operands one = {{operands[at].empty() ? Operand() : operands[at].front()}};
    ApplySignature({parameters[at]}, signature, one);
    const Operand& operand = one[0][0];
    const std::string name = Uppercase(parameters[at].name);
    if (!loader::IsIdentifier(name) || !IsKnownType(operand.dtype)) continue;
    spec.defines.emplace("DTYPE_" + name, loader::CTypeName(ParseDType(operand.dtype)));
    spec.defines.emplace("ORIG_DTYPE_" + name, loader::TypeCodeName(ParseDType(operand.dtype)));
    spec.defines.emplace("FORMAT_" + name, "FORMAT_" + operand.stored_format);
  }
}

void AddArguments(const std::vector<Parameter>& parameters, const Operands& operands,
                  std::vector<loader::Argument>& args) {
  for (size_t at = 0; at < parameters.size(); ++at) {
    loader::TensorList names;
    for (const Operand& operand : operands[at]) names.push_back(operand.name);
    if (parameters[at].presence == Presence::kList) {
      args.emplace_back(names);
    } else {
      args.emplace_back(names.empty() ? "" : names.front());
    }
  }
}

// Completes the call's shapes, and gives its tensors.
std::vector<DeviceTensor> StoreAll(const LaunchParam& param, Call& call) {
  std::vector<DeviceTensor> tensors;
  for (Operands* side : {&call.inputs, &call.outputs}) {
    for (std::vector<Operand>& list : *side) {
      for (Operand& operand : list) {
        const auto planned = std::ranges::find(param.outputs, operand.name, &TensorSpec::name);
        if (planned != param.outputs.end()) operand.shape = planned->shape;
        DeviceTensor tensor = Store(operand, param.dtype, *call.attrs);
        if (std::ranges::count(tensors, tensor.name, &DeviceTensor::name) == 0) {
          tensors.push_back(std::move(tensor));
        }
      }
    }
  }
  return tensors;
}

loader::HostTiling ForKernel(const Tiling& tiling) {
  if (tiling.block_dim < 1 || tiling.block_dim > kMaxBlockDim) {
    throw ProjectError(
        fmt::format("the project's tiling asks for {} blocks, and a launch takes 1 to {}",
                    tiling.block_dim, kMaxBlockDim));
  }
  loader::TilingStruct data{.integers = tiling.numbers};
  data.bytes.resize(tiling.bytes.size() + kSpareTilingBytes, std::byte{kPoisonByte});
  std::ranges::copy(std::as_bytes(std::span(tiling.bytes)), data.bytes.begin());
  // With less than the system's part, the kernel's own is empty.
  return {data, tiling.key, tiling.block_dim,
          std::max<int64_t>(tiling.workspace_bytes, AscendC::RESERVED_WORKSPACE)};
}

class ProjectKernel final : public UserKernel {
 public:
  ProjectKernel(std::shared_ptr<const Project> project, Call call, loader::KernelSpec spec)
      : project_(std::move(project)), call_(std::move(call)), spec_(std::move(spec)) {}

  [[nodiscard]] std::string Name() const override { return spec_.entry; }
  [[nodiscard]] std::string Summary() const override {
    return "from " + spec_.folder.filename().string();
  }
  [[nodiscard]] std::vector<Knob> Knobs() const override { return spec_.knobs; }
  [[nodiscard]] const std::filesystem::path& source() const override { return spec_.source; }
  [[nodiscard]] bool compiled() const override { return Last().compiled; }
  [[nodiscard]] std::string fingerprint() const override { return Last().fingerprint; }
  [[nodiscard]] std::set<std::filesystem::path> files() const override {
    std::set<std::filesystem::path> files = Last().files;
    files.insert(project_->host_files().begin(), project_->host_files().end());
    return files;
  }

  Status CanSupport(const LaunchParam& /*param*/) const override { return Status::OkStatus(); }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    Call call = call_;
    const std::vector<DeviceTensor> tensors = StoreAll(param, call);
    LaunchParam untuned = param;
    untuned.tuning.erase(kBlockDim);
    Status status = TileOnce(call, tensors, untuned, info);
    if (!status.Ok() || !param.tuning.contains(kBlockDim)) return status;

    // Only the built kernel says which cores a block takes.
    const auto blocks = static_cast<int>(param.tuning.at(kBlockDim));
    const int vectors_per_cube = std::max(1, param.device.cores(CoreKind::kVector) /
                                                 std::max(1, param.device.cores(CoreKind::kCube)));
    const bool counts_vectors = info.launches.back().kind == LaunchKind::kVector;
    call.cube_cores = counts_vectors ? CeilDiv(blocks, vectors_per_cube) : blocks;
    call.vector_cores = counts_vectors ? blocks : blocks * vectors_per_cube;
    return TileOnce(call, tensors, untuned, info);
  }

 private:
  struct Built {
    bool compiled = false;
    std::string fingerprint;
    std::set<std::filesystem::path> files;
  };

  [[nodiscard]] Built Last() const {
    const std::scoped_lock lock(mutex_);
    return last_;
  }

  Status TileOnce(const Call& call, const std::vector<DeviceTensor>& tensors,
                  const LaunchParam& param, KernelInfo& info) const {
    const Tiling tiling = project_->Tile(call, *spec_.replies);
    loader::KernelSpec spec = spec_;
    spec.host = ForKernel(tiling);
    spec.declarations = tiling.declarations;
    info = {.tensors = tensors};
    project_->ApplyTiling(tiling, spec, info.tensors);
    const std::shared_ptr<const UserKernel> kernel = MakeUserKernel(std::move(spec));

    Status status = kernel->Tile(param, info);
    if (!status.Ok()) return status;
    info.launches.back().type = project_->definition().op;  // as in a chip's profile
    info.tiling.emplace(info.tiling.begin(), "tiling_key", static_cast<int64_t>(tiling.key));

    const std::scoped_lock lock(mutex_);
    last_ = {last_.compiled || kernel->compiled(),
             HashOf(kernel->fingerprint() + std::string(tiling.bytes.begin(), tiling.bytes.end())),
             kernel->files()};
    return status;
  }

  std::shared_ptr<const Project> project_;
  Call call_;
  loader::KernelSpec spec_;
  mutable std::mutex mutex_;
  mutable Built last_;
};

}  // namespace

std::shared_ptr<const UserKernel> MakeProjectKernel(std::shared_ptr<const Project> project,
                                                    Call call, size_t signature,
                                                    loader::KernelSpec spec) {
  const Definition& definition = project->definition();
  DefineTypes(definition.inputs, call.inputs, signature, spec);
  DefineTypes(definition.outputs, call.outputs, signature, spec);
  std::vector<loader::Argument>& args = spec.args.emplace();
  AddArguments(definition.inputs, call.inputs, args);
  AddArguments(definition.outputs, call.outputs, args);
  args.insert(args.end(), {loader::kWorkspaceArgument, loader::kTilingArgument});
  return std::make_shared<ProjectKernel>(std::move(project), std::move(call), std::move(spec));
}

}  // namespace tilebench::project
