#include "kernels/common/checks.h"

#include <fmt/core.h>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/address.h"

namespace tilebench {

Status CheckAscend(const Device& device) {
  if (device.is_dsp()) {
    return Status::Unsupported(fmt::format(
        "it needs an Ascend chip's cube and vector cores, which {} lacks", device.name));
  }
  if (!device.table->cores.coupled) return Status::OkStatus();
  return Status::Unsupported(
      fmt::format("it is written for separate cube and vector cores, and those of {} are coupled",
                  device.name));
}

Status CheckAscendFloat(DType dtype) {
  if (IsFloat(dtype) && dtype != DType::kFloat64) return Status::OkStatus();
  return Status::Invalid(
      fmt::format("dtype: expected float16, bfloat16 or float32, not {}", Name(dtype)));
}

Status CheckHf32(const LaunchParam& param) {
  if (!param.params.Bool("hf32")) return Status::OkStatus();
  if (param.device.hf32_fraction_bits == 0) {
    return Status::Invalid(
        fmt::format("params.hf32: {} has no HF32; leave hf32 out", param.device.name));
  }
  if (param.dtype != DType::kFloat32) {
    return Status::Invalid(
        fmt::format("params.hf32: it rounds float32 inputs, but dtype is {}; "
                    "set dtype to float32, or leave hf32 out",
                    Name(param.dtype)));
  }
  return Status::OkStatus();
}

Status CheckBaseBlock(const Tuning& tuning) {
  for (const char* knob : {"base_m", "base_n", "base_k"}) {
    if (const int64_t side = tuning.Get(knob, kFractalRows); side % kFractalRows != 0) {
      return Status::Invalid(
          fmt::format("tuning.{}: expected a multiple of {}, not {}", knob, kFractalRows, side));
    }
  }
  return Status::OkStatus();
}

}  // namespace tilebench
