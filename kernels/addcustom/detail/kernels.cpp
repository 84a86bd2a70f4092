#include "kernels/addcustom/detail/kernels.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/addcustom/detail/program.h"
#include "kernels/addcustom/detail/tiling.h"
#include "kernels/common/checks.h"
#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/address.h"
#include "tilebench/ops/launch_param.h"

namespace tilebench::addcustom {
namespace {

// Shares begin on a line of L2, since transfers that straddle lines are slower.
constexpr int64_t kGrainBytes = 512;
// A core adds about this much of a tensor in the time that it takes to start one more.
constexpr int64_t kCoreStartBytes = 2 << 10;
// Transfers of this size come near the peak bandwidth.
constexpr int64_t kTileBytes = 16 << 10;

std::vector<Knob> TilingKnobs() {
  return {
      {"tile_length",
       "elements in a tile, a multiple of 32 bytes",
       8,
       1 << 20,
       {1024, 2048, 4096, 8192, 12288, 16128}},
      {"buffers",
       "tiles of each tensor in UB; 2 is double buffering",
       1,
       kMaxBuffers,
       {1, 2, 3, 4}},
      {"preload",
       "tiles loaded ahead of the first add; at most `buffers`",
       1,
       kMaxBuffers,
       {1, 2, 3, 4}},
      {"bypass_l2", "1 keeps the inputs out of L2", 0, 1, {0, 1}},
  };
}

// block_dim, given or chosen.
// Starting n cores takes time in proportion to n, and their work in proportion to 1 / n. The sum is
// least where the two are equal.
int64_t BlocksFor(const LaunchParam& param) {
  const int64_t bytes = ElementCount(param.inputs[0].shape) * SizeOf(param.dtype);
  const int64_t balanced = std::llround(std::sqrt(bytes / kCoreStartBytes));
  return param.tuning.Get(kBlockDim,
                          std::clamp<int64_t>(balanced, 1, param.device.cores(CoreKind::kVector)));
}

// Keeps the knobs that are given and chooses the rest, or says why they cannot be kept.
Status ChooseTiling(const LaunchParam& param, Tiling& tiling) {
  const Tuning& given = param.tuning;
  const int64_t preload = given.Get("preload", 1);
  const int64_t buffers = given.Get("buffers", std::max<int64_t>(preload, 2));
  if (preload > buffers) {
    return Status::Invalid(fmt::format(
        "tuning.preload: {} tiles need as many buffers, not {}; lower it, or raise tuning.buffers",
        preload, buffers));
  }

  const int64_t size = SizeOf(param.dtype);
  const int64_t grain = kGrainBytes / size;
  const bool adds_in_float = param.dtype == DType::kBfloat16 && !param.device.has_vector_bfloat16;
  const int64_t capacity = param.device.capacity(Space::kUb);
  // The buffers of x, y and z, and float32 copies of x and y.
  const int64_t ub_per_element = 3 * buffers * size + (adds_in_float ? 2 * sizeof(float) : 0);
  const int64_t longest = RoundDown((capacity - kBankShiftBytes) / ub_per_element, grain);
  const int64_t tile_length =
      given.Get("tile_length", std::max(std::min(kTileBytes / size, longest), grain));
  if (tile_length * size % kBlockBytes != 0) {
    return Status::Invalid(fmt::format("tuning.tile_length: expected a multiple of {}, not {}",
                                       kBlockBytes / size, tile_length));
  }
  if (const int64_t needed = tile_length * ub_per_element + kBankShiftBytes; needed > capacity) {
    return Status::Invalid(
        fmt::format("{} buffers of {} elements need {} bytes of UB, which holds {}; "
                    "lower tuning.tile_length or tuning.buffers",
                    buffers, tile_length, needed, capacity));
  }

  const int64_t length = ElementCount(param.inputs[0].shape);
  tiling = {.length = length,
            // A short tensor is shared more finely, so that every block asked for has work.
            .grain = length >= BlocksFor(param) * grain ? grain : kBlockBytes / size,
            .tile_length = static_cast<int32_t>(tile_length),
            .buffers = static_cast<int32_t>(buffers),
            .preload = static_cast<int32_t>(preload),
            .adds_in_float = adds_in_float,
            .inputs_bypass_l2 = given.Get("bypass_l2", 0) != 0};
  return Status::OkStatus();
}

// The value that each of TilingKnobs took.
Tuning TuningOf(const Tiling& tiling) {
  return {{"tile_length", tiling.tile_length},
          {"buffers", tiling.buffers},
          {"preload", tiling.preload},
          {"bypass_l2", tiling.inputs_bypass_l2}};
}

// Each block streams its share of the elements through UB, a tile at a time.
class TiledKernel final : public Kernel {
 public:
  [[nodiscard]] std::string Name() const override { return "tiled"; }
  [[nodiscard]] std::string Summary() const override {
    return "streams tiles through UB on the vector cores";
  }
  [[nodiscard]] std::vector<Knob> Knobs() const override { return TilingKnobs(); }

  // The type is checked here and not by the operation, since a user's kernel may add integers.
  Status CanSupport(const LaunchParam& param) const override {
    if (param.device.cores(CoreKind::kVector) == 0) {
      return Status::Unsupported("it needs an Ascend chip");
    }
    if (param.dtype == DType::kBfloat16 &&
        !param.device.table->Find("Cast.NONE")->Has(DType::kBfloat16, DType::kFloat32)) {
      return Status::Unsupported(
          fmt::format("{} has no bfloat16; use float16 or float32", param.device.name));
    }
    return CheckAscendFloat(param.dtype);
  }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    Tiling tiling{};
    if (Status status = ChooseTiling(param, tiling); !status.Ok()) return status;
    const int64_t blocks = BlocksFor(param);
    info.tensors = {OnDevice(param.inputs[0]), OnDevice(param.inputs[1]),
                    OnDevice(param.outputs[0]), TilingTensor("tiling", tiling)};
    info.launches = {
        {.type = "AddCustom",
         .kind = LaunchKind::kVector,
         .block_dim = blocks,
         .entry = EntryFor(param.dtype, param.device.table->Find("DataCopyPad") != nullptr),
         .inputs = {"x", "y"},
         .outputs = {"z"},
         .extras = {"tiling"}}};
    info.tuning = TuningOf(tiling);
    info.tuning[kBlockDim] = blocks;
    info.tiling = {
        {"tiles_per_block", CeilDiv(CeilDiv(tiling.length, blocks), tiling.tile_length)}};
    return Status::OkStatus();
  }
};

}  // namespace

std::vector<std::shared_ptr<const Kernel>> MakeKernels() {
  return {std::make_shared<TiledKernel>()};
}

}  // namespace tilebench::addcustom
