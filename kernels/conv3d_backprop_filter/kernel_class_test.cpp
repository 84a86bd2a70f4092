// The kernel-side class, driven by the host API through the vendor's calls alone.

#include <memory>

#include "kernel_operator.h"
#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "kernels/conv3d_backprop_filter/detail/geometry.h"
#include "kernels/conv3d_backprop_filter/detail/schedule.h"
#include "kernels/conv3d_backprop_filter/detail/vector_programs.h"
#include "kernels/conv3d_backprop_filter/test_support.h"
#include "lib/conv_backprop/conv3d_bp_filter_api.h"
#include "tiling/tiling_api.h"

namespace tilebench::conv3d {
namespace {

using ConvCommonApi::ConvDtype;
using ConvCommonApi::ConvFormat;
using ConvCommonApi::TPosition;

template <typename T>
using Gradient = ConvBackpropApi::Conv3DBackpropFilter<
    ConvBackpropApi::ConvType<TPosition::GM, ConvFormat::NDC1HWC0, T>,
    ConvBackpropApi::ConvType<TPosition::GM, ConvFormat::ND, int32_t>,
    ConvBackpropApi::ConvType<TPosition::GM, ConvFormat::NDC1HWC0, T>,
    ConvBackpropApi::ConvType<TPosition::GM, ConvFormat::FRACTAL_Z_3D, float>>;

template <typename T>
__global__ __aicore__ void UsersKernel(GM_ADDR x, GM_ADDR dy, GM_ADDR dw, GM_ADDR tiling) {
  const auto& data = *reinterpret_cast<__gm__ const Conv3DBackpropFilterTilingData*>(tiling);
  const TConv3DBpFilterTiling& t = data.dwTiling;
  const auto [unit_m, unit_n, unit_k] = data.basicBlockTiling;
  const int64_t c0 = t.channelSize;
  const int64_t taps = t.hk * t.wk;
  const int64_t m = t.cout1G * c0;
  const int64_t n = t.cin1G * c0 * taps;
  Gradient<T> op;
  op.Init(&t);
  const Shape grid = {
      t.batch, t.dout, t.dk, CeilDiv(m, unit_m), CeilDiv(n, unit_n), CeilDiv(t.ho, t.singleCoreHo)};
  for (int64_t task = AscendC::GetBlockIdx(); task < ElementCount(grid);
       task += AscendC::GetBlockNum()) {
    const Shape at = Unravel(task, grid);
    const int64_t depth = at[1] * t.strideD + at[2] * t.dilationD - t.padFront;
    if (depth < 0 || depth >= t.di) continue;
    const int64_t first_m = at[3] * unit_m;
    const int64_t first_n = at[4] * unit_n;
    const int64_t row = at[5] * t.singleCoreHo;
    const int64_t dy_block = (at[0] * t.dout + at[1]) * CeilDiv(t.cout, c0) + first_m / c0;
    const int64_t x_block = (at[0] * t.di + depth) * t.cin1G + first_n / taps / c0;
    const int64_t x_row = std::max<int64_t>(row * t.strideH - t.padUp, 0);
    op.SetGradOutput(GlobalAt<T>(dy)[(dy_block * t.ho + row) * t.wo * c0]);
    op.SetInput(GlobalAt<T>(x)[(x_block * t.hi + x_row) * t.wi * c0]);
    op.SetSingleShape(std::min<int64_t>(unit_m, t.cout - first_m),
                      std::min<int64_t>(unit_n, n - first_n), unit_k);
    op.SetStartPosition(row);
    while (op.Iterate()) {
      op.GetTensorC(GlobalAt<float>(dw)[(at[2] * n + first_n) * m + first_m * c0]);
    }
    op.ctx.isFirstIter_ = true;
  }
  op.End();
}

class UsersHost : public Kernel {
 public:
  explicit UsersHost(uint64_t l1_bytes) : l1_bytes_(l1_bytes) {}

  [[nodiscard]] std::string Name() const override { return "users"; }
  [[nodiscard]] std::string Summary() const override { return ""; }
  Status CanSupport(const LaunchParam& /*param*/) const override { return Status::OkStatus(); }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    const Geometry g = GeometryOf(param);
    const bool wide = param.dtype == DType::kFloat32;
    ConvBackpropApi::Conv3dBpFilterTiling tiler(ConvBackpropApi::PlatformInfo{
        .l1Size = l1_bytes_, .l0CSize = 131072, .l0ASize = 65536, .l0BSize = 65536});
    tiler.SetInputType(TPosition::GM, ConvFormat::NDC1HWC0,
                       wide ? ConvDtype::FLOAT32 : ConvDtype::FLOAT16);
    tiler.SetWeightShape(g.out_channels, g.in_channels, g.d.kernel, g.h.kernel, g.w.kernel);
    tiler.SetInputShape(g.batch, g.in_channels, g.d.input, g.h.input, g.w.input);
    tiler.SetGradOutputShape(g.batch, g.out_channels, g.d.output, g.h.output, g.w.output);
    tiler.SetPadding(g.d.pad_before, g.d.pad_after, g.h.pad_before, g.h.pad_after, g.w.pad_before,
                     g.w.pad_after);
    tiler.SetStride(g.d.stride, g.h.stride, g.w.stride);
    tiler.SetDilation(g.d.dilation, g.h.dilation, g.w.dilation);
    Conv3DBackpropFilterTilingData data;
    if (tiler.GetTiling(data) != 0) return Status::Invalid(tiler.GetLastError());

    info.tensors = {OnDevice(param.inputs[0], {Format::kNdc1hwc0, g.c0()}),
                    OnDevice(param.inputs[1], {Format::kNdc1hwc0, g.c0()}),
                    OnDevice(param.outputs[0], {Format::kFractalZ3d, g.c0()}),
                    TilingTensor("tiling", data)};
    AddMemSet(param.device, "dw", g.d.kernel * g.m() * g.n(), info);
    info.launches.push_back({.type = "Users",
                             .kind = LaunchKind::kCube,
                             .block_dim = 3,
                             .entry = EntryOf(wide ? UsersKernel<float> : UsersKernel<half>),
                             .inputs = {"x", "dy"},
                             .outputs = {"dw"},
                             .extras = {"tiling"}});
    return Status::OkStatus();
  }

 private:
  uint64_t l1_bytes_;
};

TEST(Conv3dKernelClass, RunsWhateverTheHostApiReturns) {
  Dice dice(3);
  for (int i = 0; i < 40 && !HasFailure(); ++i) {
    Request request = AnyRequest(dice, 1);
    if (request.dtype == DType::kBfloat16) request.dtype = DType::kFloat16;
    // A small L1 makes the tiler shrink its block.
    request.own_kernel = std::make_shared<UsersHost>(dice.OneOf({524032, 524032, 81920}));
    ExpectRight(PlanOf(request));
  }
}

TEST(Conv3dKernelClass, KeepsAStepOfTilesResident) {
  // K is one base block. The first has a step of 3 tiles along M, and the second along N.
  for (Request request :
       {Conv({1, 64, 1, 9, 9}, {300, 64, 1, 3, 3}), Conv({1, 32, 1, 9, 9}, {400, 32, 1, 3, 3})}) {
    request.own_kernel = std::make_shared<UsersHost>(524032);
    const Plan plan = PlanOf(request);
    const std::vector<Tensor> inputs = InputsOf(plan, Distribution::kIntegers);
    ExpectRight(plan, inputs);

    const Execution execution = Execute(plan, inputs);
    int copies = 0;
    int products = 0;
    for (const auto& program : execution.traces.back().programs) {
      copies += std::ranges::count(program.events, Opcode::kCopy, &Event::opcode);
      products += std::ranges::count(program.events, Opcode::kMmad, &Event::opcode);
    }
    EXPECT_LT(copies, products) << "each Mmad should not need two loads of its own";
  }
}

// One tile of 16 x 144, written packed at the start of dw without atomics, is the whole gradient.
TEST(Conv3dKernelClass, SharesTheKernelsPipeAndWritesSequentially) {
  Request request = Conv({1, 16, 1, 8, 8}, {16, 16, 1, 3, 3});
  request.kernel = "deterministic";
  Plan plan = PlanOf(request);
  plan.info.launches.at(0).entry = [](std::span<uint8_t* const> args) {
    const auto schedule = ReadTiling<Schedule>(args[3]);
    AscendC::TPipe pipe;
    Gradient<half> op;
    op.Init(&schedule.core.dw);
    op.SetInput(GlobalAt<half>(args[0]));
    op.SetGradOutput(GlobalAt<half>(args[1]));
    op.SetSingleShape(16, 144, 36);
    while (op.Iterate()) op.GetTensorC(GlobalAt<float>(args[2]), 0, true);
    EXPECT_FALSE(op.Iterate());
    op.End();
  };
  ExpectRight(plan);
}

}  // namespace
}  // namespace tilebench::conv3d
