#include "kernels/conv3d_backprop_filter/detail/kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "kernels/common/checks.h"
#include "kernels/common/tiling.h"
#include "kernels/conv3d_backprop_filter/detail/cube_program.h"
#include "kernels/conv3d_backprop_filter/detail/schedule.h"
#include "kernels/conv3d_backprop_filter/detail/vector_programs.h"
#include "tilebench/base/text.h"
#include "tilebench/ops/plan.h"

namespace tilebench::conv3d {
namespace {

// x, dy and dw as the cube takes them.
struct CubeTensors {
  DeviceTensor x, dy, dw;

  explicit CubeTensors(const LaunchParam& param) {
    const Geometry g = MergedGeometryOf(param);
    x = OnDevice(param.inputs[0], {Format::kNdc1hwc0, g.c0(), g.groups});
    dy = OnDevice(param.inputs[1], x.layout);
    dw = OnDevice(param.outputs[0],
                  {Format::kFractalZ3d, g.c0(), param.params.Int("groups"), MergedGroups(param)});
    // The user's names then belong to the NCDHW tensors, and these are workspaces.
    if (param.params.Bool("transdata")) {
      for (DeviceTensor* tensor : {&x, &dy, &dw}) tensor->name += "_blocked";
    }
  }
};

// Tiling takes time in proportion to the gradient, so a case far too large is refused first.
Status CheckSize(const CubeTensors& tensors, const Device& device) {
  const int64_t bytes = DeviceBytes(tensors.x) + DeviceBytes(tensors.dy) + DeviceBytes(tensors.dw);
  if (bytes <= device.capacity(Space::kGm)) return Status::OkStatus();
  return Status::Invalid(
      fmt::format("x, dy and dw take {} with their channels padded, and {} has {} of memory; "
                  "shrink params.input or params.weight",
                  FormatBytes(bytes), device.name, FormatBytes(device.capacity(Space::kGm))));
}

// The cube's launch, with the one before or after it that combines the slices.
void AddGradient(const LaunchParam& param, const CubeTensors& tensors, Combine combine,
                 const Schedule& schedule, int64_t blocks, KernelInfo& info) {
  const Device& device = param.device;
  const int64_t size = schedule.gradient_size();
  const bool stores_slices = combine == Combine::kStored && schedule.slices > 1;
  const std::string output = stores_slices ? "partial_sums" : tensors.dw.name;
  if (stores_slices) info.tensors.push_back({output, DType::kFloat32, {schedule.slices, size}});
  info.tensors.push_back(TilingTensor("tiling", schedule));
  info.tensors.push_back(TableTensor("unit_starts", DealUnits(schedule, device, blocks)));

  if (combine == Combine::kAtomic) AddMemSet(device, output, size, info);
  info.launches.push_back({.type = "Conv3DBackpropFilter",
                           .kind = LaunchKind::kCube,
                           .block_dim = blocks,
                           .entry = CubeEntry(param.dtype, combine),
                           .inputs = {tensors.x.name, tensors.dy.name},
                           .outputs = {output},
                           .extras = {"tiling", "unit_starts"}});
  if (stores_slices) AddOrderedSum(device, output, schedule.slices, tensors.dw.name, size, info);
}

// The host side of both kernels, which differ only in how the slices of a sum are combined.
class FilterGradientKernel final : public Kernel {
 public:
  explicit FilterGradientKernel(Combine combine) : combine_(combine) {}

  [[nodiscard]] std::string Name() const override {
    return combine_ == Combine::kAtomic ? "split_k_atomic" : "deterministic";
  }
  [[nodiscard]] std::string Summary() const override {
    return combine_ == Combine::kAtomic
               ? "MemSet, then the cores add their parts of each sum atomically"
               : "no atomics: parts of a sum are stored, then added in a fixed order";
  }

  [[nodiscard]] std::vector<Knob> Knobs() const override {
    std::vector<Knob> knobs = CoreKnobs();
    knobs.push_back({"split_k",
                     "slices into which each tile's sum is cut for the cores",
                     1,
                     kMaxSlices,
                     {1, 2, 4, 8, 24}});
    knobs.push_back({kMergedGroupsKnob,
                     "groups that the cube takes as one; a divisor of groups",
                     1,
                     1024,
                     {1, 4, 8, 16, 32}});
    return knobs;
  }

  Status CanSupport(const LaunchParam& param) const override { return CheckAscend(param.device); }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    const Device& device = param.device;
    const int64_t groups = param.params.Int("groups");
    const int64_t merged = MergedGroups(param);
    if (Status status = CheckMergedGroups(groups, merged); !status.Ok()) return status;
    const CubeTensors tensors(param);
    if (Status status = CheckSize(tensors, device); !status.Ok()) return status;
    Schedule schedule;
    if (Status status = ChooseCoreTiling(param, schedule.core, info.tuning); !status.Ok()) {
      return status;
    }
    std::optional<int64_t> given_blocks;
    if (param.tuning.contains(kBlockDim)) given_blocks = param.tuning.at(kBlockDim);
    if (combine_ == Combine::kAtomic) {
      schedule.slices =
          param.tuning.Get("split_k", SlicesForBalance(schedule, device, given_blocks));
      schedule.rounds = RoundsForL2(schedule, device);
    } else {
      // Stored slices do not follow block_dim, so that the result's bits do not either.
      schedule.slices = param.tuning.Get("split_k", SlicesWorthStoring(schedule, device));
    }
    const int64_t blocks = given_blocks.value_or(
        std::min<int64_t>(device.cores(CoreKind::kCube), schedule.tiles() * schedule.slices));
    info.tuning.insert(
        {{"split_k", schedule.slices}, {kBlockDim, blocks}, {kMergedGroupsKnob, merged}});
    const auto& t = schedule.core.dw;
    info.tiling = {{"tiles", schedule.tiles()},
                   {"l2_rounds", schedule.rounds},
                   {"l0c_buffers", t.cl0Pbuffer},
                   {"l1_bytes_per_x_buffer", t.bl1Bound * SizeOf(param.dtype)}};

    info.tensors = {tensors.x, tensors.dy, tensors.dw};
    const bool transdata = param.params.Bool("transdata");
    if (transdata) {
      for (const TensorSpec& spec : {param.inputs[0], param.inputs[1], param.outputs[0]}) {
        info.tensors.push_back(OnDevice(spec, {Format::kNcdhw}));
      }
      AddTransDataIn(device, param.inputs[0].name, tensors.x, info);
      AddTransDataIn(device, param.inputs[1].name, tensors.dy, info);
    }
    AddGradient(param, tensors, combine_, schedule, blocks, info);
    if (transdata) AddTransDataOut(device, tensors.dw, param.outputs[0].name, info);
    return Status::OkStatus();
  }

 private:
  Combine combine_;
};

}  // namespace

std::vector<std::shared_ptr<const Kernel>> MakeKernels() {
  return {std::make_shared<FilterGradientKernel>(Combine::kAtomic),
          std::make_shared<FilterGradientKernel>(Combine::kStored)};
}

}  // namespace tilebench::conv3d
