// A whole operator, which builds inside tilebench's tree or outside it: y = factor * x in float32.
#include <algorithm>

#include "kernel_operator.h"
#include "tilebench/ops/registry.h"

namespace scale {

using tilebench::DType;
using tilebench::LaunchParam;
using tilebench::Status;

constexpr int64_t kTileLength = 4096;

// What the host tells the device.
struct Tiling {
  int64_t length;
  float factor;
  int32_t unused = 0;  // in place of padding, since `tune` compares tilings by their bytes
};

// The device code. Each block takes every so many tiles, and waits for one step before the next.
__global__ __aicore__ void Scale(GM_ADDR x, GM_ADDR y, GM_ADDR tiling_bytes) {
  const Tiling& tiling = *reinterpret_cast<__gm__ const Tiling*>(tiling_bytes);
  AscendC::GlobalTensor<float> from;
  AscendC::GlobalTensor<float> to;
  from.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  to.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  const auto tile = AscendC::LocalMemAllocator().Alloc<float>(kTileLength);

  const int64_t step = AscendC::GetBlockNum() * kTileLength;
  for (int64_t at = AscendC::GetBlockIdx() * kTileLength; at < tiling.length; at += step) {
    const int64_t count = std::min(kTileLength, tiling.length - at);
    const AscendC::DataCopyExtParams one_run = {1, count * int64_t{sizeof(float)}, 0, 0, 0};
    AscendC::DataCopyPad(tile, from[at], one_run, {});
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::Muls(tile, tile, tiling.factor, count);
    AscendC::PipeBarrier<PIPE_ALL>();
    AscendC::DataCopyPad(to[at], tile, one_run);
    AscendC::PipeBarrier<PIPE_ALL>();
  }
}

class SerialKernel : public tilebench::Kernel {
 public:
  [[nodiscard]] std::string Name() const override { return "serial"; }
  [[nodiscard]] std::string Summary() const override { return "one tile at a time, in place"; }

  Status CanSupport(const LaunchParam& param) const override {
    return param.dtype == DType::kFloat32 ? Status::OkStatus()
                                          : Status::Unsupported("it takes float32");
  }

  Status Tile(const LaunchParam& param, tilebench::KernelInfo& info) const override {
    const Tiling tiling{param.params.Int("length"), static_cast<float>(param.params.Int("factor"))};
    const int64_t blocks = param.tuning.Get(tilebench::kBlockDim, 8);
    info.tensors = {OnDevice(param.inputs[0]), OnDevice(param.outputs[0]),
                    tilebench::TilingTensor("tiling", tiling)};
    info.launches = {{.type = "Scale",
                      .kind = tilebench::LaunchKind::kVector,
                      .block_dim = blocks,
                      .entry = tilebench::EntryOf(Scale),
                      .inputs = {"x"},
                      .outputs = {"y"},
                      .extras = {"tiling"}}};
    info.tuning = {{tilebench::kBlockDim, blocks}};
    return Status::OkStatus();
  }
};

class ScaleOperation : public tilebench::Operation {
 public:
  ScaleOperation() : Operation({std::make_shared<SerialKernel>()}) {}

  [[nodiscard]] std::string Name() const override { return "scale"; }
  [[nodiscard]] std::string Summary() const override { return "y = factor * x"; }
  [[nodiscard]] DType DefaultDType(const tilebench::Device& /*device*/) const override {
    return DType::kFloat32;
  }
  [[nodiscard]] std::vector<tilebench::ParamSpec> ParamSpecs() const override {
    return {{"length", 0, "elements of x and y", /*required=*/true},
            {"factor", 3, "a small integer"}};
  }

  Status InferShape(LaunchParam& param) const override {
    const int64_t length = param.params.Int("length");
    if (length < 1) return Status::Invalid("params.length: expected 1 or more");
    param.inputs = {{"x", param.dtype, {length}}};
    param.outputs = {{"y", param.dtype, {length}}};
    return Status::OkStatus();
  }

  [[nodiscard]] std::vector<tilebench::Expected> Reference(
      const LaunchParam& param, const std::vector<tilebench::Tensor>& inputs) const override {
    std::vector<double> values = inputs[0].Values();
    for (double& value : values) value *= param.params.Int("factor");
    return {{tilebench::Tensor::FromValues(DType::kFloat64, inputs[0].shape(), values)}};
  }
};

TILEBENCH_REGISTER_OPERATION(ScaleOperation);

}  // namespace scale
