// conv_parameter.h's functions: each describes its call as a Request, and runs that as `run` would.

#include <fmt/core.h>

#include <cstring>
#include <exception>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>

#include "conv_parameter.h"
#include "kernels/conv2d_backprop_input_fusion/detail/dsp_tiling.h"
#include "kernels/conv2d_backprop_input_fusion/detail/kernels.h"
#include "tilebench/base/error.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/ops/execute.h"
#include "tilebench/ops/registry.h"

namespace tilebench::conv2d {
namespace {

struct CallerState {
  std::string chip;      // empty for the default
  char error[512] = {};  // an array, so that reporting a lack of memory needs none
  std::optional<TilebenchDspProfile> profile;
  std::string profiled_chip;
  std::string profiled_kernel;
};

thread_local CallerState caller;

struct Call {
  DType dtype;
  TilebenchDspStorage storage;
  const void* dy;
  const void* w;
  void* dx;
  const ConvParameter* parameter;
  int core_mask = 1;
};

// Keeps every exception from C's frames. Returns whether `work` succeeded.
template <typename Work>
bool RecordingErrors(Work work) noexcept {
  const auto record = [](const char* message) {
    std::strncpy(caller.error, message, sizeof caller.error - 1);
    return false;
  };
  caller.error[0] = '\0';
  try {
    work();
    return true;
  } catch (const std::exception& error) {
    return record(error.what());
  } catch (...) {
    return record("an unknown error");
  }
}

void RequirePointer(const char* name, const void* pointer) {
  if (pointer == nullptr) throw InputError(fmt::format("{} is null", name));
}

void RequireField(const char* field, int64_t value, int64_t right, const char* source) {
  if (value == right) return;
  throw InputError(fmt::format("{} is {}, but must be {}, as {}", field, value, right, source));
}

void CheckEachField(const ConvParameter& p) {
  using Fields = std::initializer_list<std::pair<const char*, int>>;
  const auto require_at_least = [](int least, Fields fields) {
    for (const auto& [field, value] : fields) {
      if (value >= least) continue;
      throw InputError(fmt::format("{} is {}, but must be at least {}", field, value, least));
    }
  };
  require_at_least(1, {{"input_batch_", p.input_batch_},
                       {"input_h_", p.input_h_},
                       {"input_w_", p.input_w_},
                       {"input_channel_", p.input_channel_},
                       {"output_channel_", p.output_channel_},
                       {"kernel_h_", p.kernel_h_},
                       {"kernel_w_", p.kernel_w_},
                       {"stride_h_", p.stride_h_},
                       {"stride_w_", p.stride_w_},
                       {"dilation_h_", p.dilation_h_},
                       {"dilation_w_", p.dilation_w_},
                       {"group_", p.group_}});
  require_at_least(
      0, {{"pad_u_", p.pad_u_}, {"pad_d_", p.pad_d_}, {"pad_l_", p.pad_l_}, {"pad_r_", p.pad_r_}});
  if (p.input_channel_ % p.group_ != 0 || p.output_channel_ % p.group_ != 0) {
    throw InputError(
        fmt::format("group_ is {}, but must divide input_channel_ and output_channel_", p.group_));
  }
}

// The operator's parameters for a ConvParameter whose fields agree with one another.
Params CheckedParams(const ConvParameter* parameter) {
  RequirePointer("conv_param", parameter);
  const ConvParameter& p = *parameter;
  CheckEachField(p);
  Params params{
      {"input", Shape{p.input_batch_, p.input_h_, p.input_w_, p.input_channel_}},
      {"weight", Shape{p.output_channel_, p.kernel_h_, p.kernel_w_, p.input_channel_ / p.group_}},
      {"stride", Shape{p.stride_h_, p.stride_w_}},
      {"dilation", Shape{p.dilation_h_, p.dilation_w_}},
      {"padding", Shape{p.pad_u_, p.pad_d_, p.pad_l_, p.pad_r_}},
      {"groups", int64_t{p.group_}}};
  if (const Status status = CheckConvolution(kForm, params); !status.Ok()) {
    throw InputError(status.message());
  }

  const Geometry geometry = GeometryOf(params);
  const char* const by_geometry = "the input, kernel, stride, dilation and pads give";
  RequireField("output_batch_", p.output_batch_, p.input_batch_, "input_batch_ is");
  RequireField("output_h_", p.output_h_, geometry.height.output, by_geometry);
  RequireField("output_w_", p.output_w_, geometry.width.output, by_geometry);
  RequireField("nweights_", p.nweights_, ElementCount(geometry.WeightShape()),
               "output_channel_ * kernel_h_ * kernel_w_ * input_channel_ / group_ is");
  return params;
}

// The workspace holds the tiling. In private memory it holds the tiles too.
int64_t LeastWorkspace(TilebenchDspStorage storage) {
  return sizeof(DspTiling) + (storage == TILEBENCH_DSP_PRIVATE ? kLeastTileBytes : 0);
}

Request RequestOf(const Call& call) {
  Request request{
      .params = CheckedParams(call.parameter), .device = caller.chip, .dtype = call.dtype};
  RequirePointer("dy", call.dy);
  RequirePointer("w", call.w);
  RequirePointer("dx", call.dx);
  RequirePointer("workspace_", call.parameter->workspace_);
  const int64_t workspace = call.parameter->buffer_size_;
  if (workspace < LeastWorkspace(call.storage)) {
    throw InputError(fmt::format("buffer_size_ is {}, but the workspace needs at least {} bytes",
                                 workspace, LeastWorkspace(call.storage)));
  }
  if (request.device.empty()) request.device = call.dtype == DType::kFloat32 ? "ft78ne" : "mt7004";
  request.params["core_mask"] = int64_t{call.core_mask};
  if (call.storage == TILEBENCH_DSP_PRIVATE) {
    request.params["storage"] = std::string("private");
    request.tuning[kPrivateBytesKnob] = workspace - static_cast<int64_t>(sizeof(DspTiling));
  }
  return request;
}

Tensor CopyOf(const void* elements, const TensorSpec& spec) {
  Tensor tensor(spec.dtype, spec.shape);
  std::memcpy(tensor.data(), elements, tensor.bytes());
  return tensor;
}

void KeepProfile(const Plan& plan, const Execution& execution) {
  const CaseTiming timing = TimeLaunches(execution.traces, plan.param.device);
  const LaunchTiming& warm = timing.warm.front();
  const CoreTimes& cores = warm.on(CoreKind::kDsp);
  caller.profiled_chip = plan.param.device.name;
  caller.profiled_kernel = plan.kernel->Name();
  caller.profile = {.chip = caller.profiled_chip.c_str(),
                    .kernel = caller.profiled_kernel.c_str(),
                    .cores = cores.cores,
                    .calibrated = plan.param.device.calibrated,
                    .warm_us = TotalMicroseconds(timing.warm),
                    .cold_us = TotalMicroseconds(timing.cold),
                    .vector_us = cores.busy(Pipe::kVector),
                    .dma_in_us = cores.busy(Pipe::kMte2),
                    .dma_out_us = cores.busy(Pipe::kMte3),
                    .multiply_adds = warm.traffic.multiply_adds,
                    .ddr_read_bytes = warm.traffic.memory_read_bytes,
                    .ddr_write_bytes = warm.traffic.memory_write_bytes};
}

void Convolve(const Call& call) noexcept {
  caller.profile.reset();
  RecordingErrors([&] {
    const Plan plan = MakePlan(FindOperation(kOperationName), RequestOf(call));
    const Execution execution = Execute(plan, std::vector{CopyOf(call.dy, plan.param.inputs[0]),
                                                          CopyOf(call.w, plan.param.inputs[1])});
    for (const Finding& finding : FindHazards(execution.traces)) {
      if (finding.severity == Severity::kError) throw std::runtime_error(finding.message);
    }
    KeepProfile(plan, execution);
    const Tensor& dx = execution.outputs.front();
    std::memcpy(call.dx, dx.data(), dx.bytes());
  });
}

}  // namespace

// A function with C linkage is the same function in any namespace.
extern "C" {

void hp_conv2dbackpropinputfusion_s(const half* dy, const half* w, half* dx,
                                    ConvParameter* conv_param, int core_mask) {
  Convolve({DType::kFloat16, TILEBENCH_DSP_SHARED, dy, w, dx, conv_param, core_mask});
}

void fp_conv2dbackpropinputfusion_s(const float* dy, const float* w, float* dx,
                                    ConvParameter* conv_param, int core_mask) {
  Convolve({DType::kFloat32, TILEBENCH_DSP_SHARED, dy, w, dx, conv_param, core_mask});
}

void hp_conv2dbackpropinputfusion_p(const half* dy, const half* w, half* dx,
                                    ConvParameter* conv_param) {
  Convolve({DType::kFloat16, TILEBENCH_DSP_PRIVATE, dy, w, dx, conv_param});
}

void fp_conv2dbackpropinputfusion_p(const float* dy, const float* w, float* dx,
                                    ConvParameter* conv_param) {
  Convolve({DType::kFloat32, TILEBENCH_DSP_PRIVATE, dy, w, dx, conv_param});
}

size_t conv2dbackpropinputfusion_workspace_size(const ConvParameter* conv_param,
                                                TilebenchDspStorage storage) {
  return RecordingErrors([&] { CheckedParams(conv_param); }) ? LeastWorkspace(storage) : 0;
}

int tilebench_dsp_select_chip(const char* chip) {
  const bool selected = RecordingErrors([&] {
    if (chip != nullptr && !LoadDevice(chip).is_dsp()) {
      throw InputError(fmt::format("{} is not a DSP; choose ft78ne or mt7004", chip));
    }
    caller.chip = chip == nullptr ? "" : chip;
  });
  return selected ? 0 : -1;
}

const char* tilebench_dsp_last_error() { return caller.error[0] == '\0' ? nullptr : caller.error; }

const TilebenchDspProfile* tilebench_dsp_last_profile() {
  return caller.profile ? &*caller.profile : nullptr;
}

}  // extern "C"
}  // namespace tilebench::conv2d
