#include "kernels/conv2d_backprop_input_fusion/detail/placement.h"

#include <fmt/core.h>

#include <bit>

#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiling.h"

namespace tilebench::conv2d {
namespace {

int ChipCores(const Device& device) {
  return device.cores(device.is_dsp() ? CoreKind::kDsp : CoreKind::kCube);
}

// With the workspace. Throws InputError for a tensor too large to count.
int64_t TensorBytes(const LaunchParam& param) {
  int64_t bytes = sizeof(DspTiling);
  for (const TensorSpec& tensor : {param.inputs[0], param.inputs[1], param.outputs[0]}) {
    bytes += ElementCount(tensor.shape) * SizeOf(tensor.dtype);
  }
  return bytes;
}

}  // namespace

Status CheckPlacement(const LaunchParam& param) {
  const Device& device = param.device;
  const int64_t mask = param.params.Int("core_mask");
  const int cores = ChipCores(device);
  if (mask != kEveryCore && (mask <= 0 || std::bit_width(static_cast<uint64_t>(mask)) > cores)) {
    return Status::Invalid(
        fmt::format("core_mask is {0} ({0:#x}), but {1} has {2} cores; "
                    "set one or more of bits 0 to {3}, and no other",
                    mask, device.name, cores, cores - 1));
  }
  if (IsResident(param) && !device.is_dsp()) {
    return Status::Invalid(fmt::format(
        "params.storage: only a DSP has private storage; leave it out on {}", device.name));
  }
  if (IsResident(param) && FreePrivateBytes(param) < kLeastTileBytes) {
    return Status::Invalid(fmt::format(
        "dy, w, dx and the workspace need {} bytes of private memory, but a core of {} "
        "has {}; use shared storage",
        TensorBytes(param) + kLeastTileBytes, device.name, device.capacity(Space::kPrivate)));
  }
  return Status::OkStatus();
}

bool IsResident(const LaunchParam& param) { return param.params.String("storage") == "private"; }

int UsableCores(const LaunchParam& param) {
  if (IsResident(param)) return 1;
  const int64_t mask = param.params.Int("core_mask");
  return mask == kEveryCore ? ChipCores(param.device) : std::popcount(static_cast<uint64_t>(mask));
}

int64_t FreePrivateBytes(const LaunchParam& param) {
  return param.device.capacity(Space::kPrivate) - (IsResident(param) ? TensorBytes(param) : 0);
}

}  // namespace tilebench::conv2d
