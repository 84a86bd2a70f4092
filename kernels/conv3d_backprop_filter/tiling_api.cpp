#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "kernels/conv3d_backprop_filter/detail/tiler.h"
#include "tiling/conv_backprop/conv3d_bp_filter_tiling.h"

namespace ConvBackpropApi {
namespace {

namespace conv3d = tilebench::conv3d;
using PlainTiling = AscendC::tiling::Conv3DBackpropFilterTilingData;

// The most that a field of the tiling holds.
constexpr int64_t kMaxField = UINT32_MAX;

constexpr int kDebugLevel = 0;
constexpr int kErrorLevel = 3;

void Log(int level, const std::string& text) {
  const char* const threshold = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  if (threshold != nullptr && threshold[0] >= '0' && threshold[0] <= '0' + level) {
    fmt::print(stderr, "[{}] Conv3dBpFilterTiling: {}", level == kDebugLevel ? "DEBUG" : "ERROR",
               text);
  }
}

// Like the vendor's, this does not ask whether the extents agree with each other, or whether the
// batch is positive: its own examples would fail.
std::string RangeFault(const conv3d::Geometry& g) {
  std::string fault;
  const auto require = [&](const std::string& what, int64_t value, int64_t least) {
    if (fault.empty() && (value < least || value > kMaxField)) {
      fault = fmt::format("{} is {}, and must be from {} to {}", what, value, least, kMaxField);
    }
  };
  if (g.batch > 0) require("the batch", g.batch, 1);
  for (const auto& [name, axis] : {std::pair{"depth", g.d}, {"height", g.h}, {"width", g.w}}) {
    require(fmt::format("the {} given to SetWeightShape", name), axis.kernel, 1);
    require(fmt::format("the {} given to SetInputShape", name), axis.input, 1);
    require(fmt::format("the {} given to SetGradOutputShape", name), axis.output, 1);
    require(fmt::format("the {} stride", name), axis.stride, 1);
    require(fmt::format("the {} dilation", name), axis.dilation, 1);
    require(fmt::format("the first {} pad", name), axis.pad_before, 0);
    require(fmt::format("the second {} pad", name), axis.pad_after, 0);
  }
  require("the number of input channels", g.in_channels, 1);
  require("the number of output channels", g.out_channels, 1);
  if (fault.empty() &&
      (g.h.output > kMaxField / g.w.output || g.h.kernel > kMaxField / g.w.kernel / g.in_channels ||
       std::max({g.m(), g.n(), g.k()}) > kMaxField)) {
    return fmt::format("M, N or K passes {}, the most that the tiling's fields hold", kMaxField);
  }
  return fault;
}

conv3d::Capacities CapacitiesOf(const PlatformInfo& platform) {
  const auto bytes = [](uint64_t size) -> int64_t { return std::min<uint64_t>(size, kMaxField); };
  return {bytes(platform.l1Size), bytes(platform.l0ASize), bytes(platform.l0BSize),
          bytes(platform.l0CSize)};
}

std::string NoBlockFits(const conv3d::Tiler& tiler, const conv3d::Geometry& g,
                        const conv3d::Capacities& capacities) {
  const conv3d::Blocking smallest = {.k = g.c0()};
  if (!tiler.FitsL0(smallest)) {
    return fmt::format(
        "L0A, L0B and L0C hold {}, {} and {} bytes, too few for a base block of one fractal",
        capacities.l0a, capacities.l0b, capacities.l0c);
  }
  return fmt::format(
      "no base block fits L1: with whole input rows, even 16 x 16 x {} needs {} bytes of its {}; "
      "the conv3d_backprop_filter operator runs such a case by cutting the width",
      smallest.k, capacities.l1 + tiler.L1Excess(smallest), capacities.l1);
}

std::string FieldLines(const PlainTiling& data) {
  std::string lines;
  const auto add = [&](const char* name, uint64_t value) {
    lines += fmt::format("{} = {}\n", name, value);
  };
#define LOG_PARAMS(type, name) add("params." #name, data.params.name);
#define LOG_DW(type, name) add("dwTiling." #name, data.dwTiling.name);
#define LOG_BASIC_BLOCK(type, name) add("basicBlockTiling." #name, data.basicBlockTiling.name);
  CONV3D_BP_FILTER_PARAMS_FIELDS(LOG_PARAMS)
  CONV3D_BP_FILTER_DW_FIELDS(LOG_DW)
  CONV3D_BP_FILTER_BASIC_BLOCK_FIELDS(LOG_BASIC_BLOCK)
#undef LOG_PARAMS
#undef LOG_DW
#undef LOG_BASIC_BLOCK
  return lines;
}

}  // namespace

int64_t Conv3dBpFilterTiling::GetTiling(PlainTiling& tiling) {
  using ConvCommonApi::ConvDtype;
  using ConvCommonApi::ConvFormat;
  if (weight_type_.format != ConvFormat::FRACTAL_Z_3D) {
    return Refuse("the weight's format must be FRACTAL_Z_3D");
  }
  if (input_type_.format != ConvFormat::NDC1HWC0) {
    return Refuse("the input's format must be NDC1HWC0");
  }
  if (input_type_.dtype > ConvDtype::BF16) {
    return Refuse("the input's type must be FLOAT16, BF16 or FLOAT32");
  }

  const auto axis = [this](int i) -> tilebench::ConvAxis {
    return {input_[i],    grad_output_[i], weight_[i],   stride_[i],
            dilation_[i], pad_before_[i],  pad_after_[i]};
  };
  const conv3d::Geometry geometry = {
      .batch = batch_,
      .in_channels = cin_,
      .out_channels = cout_,
      .d = axis(0),
      .h = axis(1),
      .w = axis(2),
      .element_bytes = input_type_.dtype == ConvDtype::FLOAT32 ? 4 : 2};
  if (std::string why = RangeFault(geometry); !why.empty()) return Refuse(std::move(why));

  const conv3d::Capacities capacities = CapacitiesOf(platformInfo);
  const conv3d::Tiler tiler(geometry, capacities, conv3d::VendorSplit(geometry));
  if (std::string why = tiler.WholeRowObstacle(); !why.empty()) return Refuse(std::move(why));

  conv3d::Blocking blocking = tiler.VendorBlocking();
  log_ = fmt::format("M = {}, N = {}, K = {}\n", geometry.m(), geometry.n(), geometry.k());
  if (!tiler.Fits(blocking)) {
    const auto fitting = tiler.LargestFitting();
    if (!fitting) return Refuse(NoBlockFits(tiler, geometry, capacities));
    log_ += fmt::format("the vendor's base block, {} x {} x {}, overflows and is replaced\n",
                        blocking.m, blocking.n, blocking.k);
    blocking = *fitting;
  }
  tiling = tiler.Encode(blocking, tiler.InputElements(blocking));
  error_.clear();
  log_ += FieldLines(tiling);
  Log(kDebugLevel, log_);
  return 0;
}

int64_t Conv3dBpFilterTiling::GetTiling(optiling::Conv3DBackpropFilterTilingData& tiling) {
  PlainTiling plain;
  const int64_t result = GetTiling(plain);
  if (result == 0) tiling.LoadFromBuffer(&plain, sizeof plain);
  return result;
}

int64_t Conv3dBpFilterTiling::Refuse(std::string why) {
  error_ = std::move(why);
  log_ = error_ + '\n';
  Log(kErrorLevel, log_);
  return -1;
}

}  // namespace ConvBackpropApi
