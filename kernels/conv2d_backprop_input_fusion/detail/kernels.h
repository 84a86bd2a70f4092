#pragma once

#include <memory>
#include <vector>

#include "tilebench/ops/kernel.h"

namespace tilebench::conv2d {

constexpr const char* kOperationName = "conv2d_backprop_input_fusion";
// The Type column of every kernel's profile row.
constexpr const char* kLaunchType = "Conv2DBackpropInputFusion";
constexpr const char* kBuffersKnob = "buffers";
constexpr const char* kPrivateBytesKnob = "private_bytes";

std::shared_ptr<const Kernel> MakeDspDepthwiseKernel();
std::shared_ptr<const Kernel> MakeDspPointwiseKernel();
std::shared_ptr<const Kernel> MakeDspGeneralKernel();
std::shared_ptr<const Kernel> MakeCubeKernel();

// In order of preference.
inline std::vector<std::shared_ptr<const Kernel>> MakeKernels() {
  return {MakeDspDepthwiseKernel(), MakeDspPointwiseKernel(), MakeDspGeneralKernel(),
          MakeCubeKernel()};
}

}  // namespace tilebench::conv2d
