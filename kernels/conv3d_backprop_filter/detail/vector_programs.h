#pragma once

#include <cstdint>
#include <string>

#include "tilebench/chip/device/device.h"
#include "tilebench/ops/kernel_info.h"

// The launches on the vector cores that surround the cube's. Each function appends one to `info`,
// with its tiling. The tensors that it names must be there already.
namespace tilebench::conv3d {

// Zeroes `count` floats, a multiple of 8.
void AddMemSet(const Device& device, const std::string& target, int64_t count, KernelInfo& info);

// Adds up `copies` runs of `count` floats, a multiple of 8, in rising order.
void AddOrderedSum(const Device& device, const std::string& source, int64_t copies,
                   const std::string& target, int64_t count, KernelInfo& info);

// From NCDHW to `target`, which is NDC1HWC0.
void AddTransDataIn(const Device& device, const std::string& source, const DeviceTensor& target,
                    KernelInfo& info);

// From `source`, which is FRACTAL_Z_3D and float32, to NCDHW.
void AddTransDataOut(const Device& device, const DeviceTensor& source, const std::string& target,
                     KernelInfo& info);

}  // namespace tilebench::conv3d
