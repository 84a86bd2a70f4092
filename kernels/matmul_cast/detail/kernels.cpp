#include "kernels/matmul_cast/detail/kernels.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/common/checks.h"
#include "kernels/matmul_cast/detail/program.h"
#include "kernels/matmul_cast/detail/tiler.h"

namespace tilebench::matmul_cast {
namespace {

// What the three kernels share: the knobs, the tiling, and the tensors that the user sees.
class TiledKernel : public Kernel {
 public:
  explicit TiledKernel(SumsIn source) : source_(source) {}

  [[nodiscard]] std::vector<Knob> Knobs() const override { return TilingKnobs(); }

  Status CanSupport(const LaunchParam& param) const override {
    const Device& device = param.device;
    if (Status status = CheckAscend(device); !status.Ok()) return status;
    if (source_ == SumsIn::kUb && !device.has_l0c_to_ub) {
      return Status::Unsupported(fmt::format(
          "it needs a path from L0C to UB, which {} lacks; ascend950 has one", device.name));
    }
    return Status::OkStatus();
  }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    Tiling tiling{};
    if (Status status = ChooseTiling(param, source_, tiling); !status.Ok()) return status;
    const int64_t tiles = tiling.tiles().size();
    const int64_t blocks =
        param.tuning.Get(kBlockDim, std::min<int64_t>(tiles, param.device.cores(CoreKind::kCube)));
    info.tensors = {OnDevice(param.inputs[0]), OnDevice(param.inputs[1]),
                    OnDevice(param.outputs[0]), TilingTensor("tiling", tiling)};
    info.tuning = TuningOf(tiling);
    info.tuning[kBlockDim] = blocks;
    info.tiling = {{"tiles", tiles}, {"accumulators", tiling.accumulators}};
    AddLaunches(param.device, tiling, blocks, info);
    return Status::OkStatus();
  }

 private:
  virtual void AddLaunches(const Device& device, const Tiling& tiling, int64_t blocks,
                           KernelInfo& info) const = 0;

  SumsIn source_;
};

class FusedUbKernel final : public TiledKernel {
 public:
  FusedUbKernel() : TiledKernel(SumsIn::kUb) {}
  [[nodiscard]] std::string Name() const override { return "fused_ub"; }
  [[nodiscard]] std::string Summary() const override {
    return "one mixed launch; the cube writes each tile into the vector cores' UB";
  }

 private:
  void AddLaunches(const Device& /*device*/, const Tiling& tiling, int64_t blocks,
                   KernelInfo& info) const override {
    info.tiling.emplace_back("slots", tiling.slots);
    info.launches = {{.type = "MatMulCast",
                      .kind = LaunchKind::kMix,
                      .block_dim = blocks,
                      .entry = EntryOf(FusedThroughUb),
                      .inputs = {"a", "b"},
                      .outputs = {"c"},
                      .extras = {"tiling"}}};
  }
};

class FusedGmKernel final : public TiledKernel {
 public:
  FusedGmKernel() : TiledKernel(SumsIn::kGm) {}
  [[nodiscard]] std::string Name() const override { return "fused_gm"; }
  [[nodiscard]] std::string Summary() const override {
    return "one mixed launch; tiles reach the vector cores through a small workspace in GM";
  }

 private:
  void AddLaunches(const Device& /*device*/, const Tiling& tiling, int64_t blocks,
                   KernelInfo& info) const override {
    info.tiling.emplace_back("slots", tiling.slots);
    const int64_t busy_blocks = std::min(blocks, tiling.tiles().size());
    info.tensors.push_back(
        {"workspace", DType::kFloat32, {busy_blocks, tiling.slots, tiling.tile_elements()}});
    info.launches = {{.type = "MatMulCast",
                      .kind = LaunchKind::kMix,
                      .block_dim = blocks,
                      .entry = EntryOf(FusedThroughGm),
                      .inputs = {"a", "b"},
                      .outputs = {"c"},
                      .extras = {"workspace", "tiling"}}};
  }
};

class UnfusedKernel final : public TiledKernel {
 public:
  UnfusedKernel() : TiledKernel(SumsIn::kGm) {}
  [[nodiscard]] std::string Name() const override { return "unfused"; }
  [[nodiscard]] std::string Summary() const override {
    return "two launches: MatMul writes the whole float32 product, and Cast reads it back";
  }

 private:
  void AddLaunches(const Device& device, const Tiling& tiling, int64_t blocks,
                   KernelInfo& info) const override {
    const int64_t cast_blocks =
        std::min<int64_t>(tiling.strips().size(), device.cores(CoreKind::kVector));
    info.tiling.emplace_back("cast_block_dim", cast_blocks);
    info.tensors.push_back({"product", DType::kFloat32, {tiling.m, CubePitch(tiling.n)}});
    info.launches = {{.type = "MatMul",
                      .kind = LaunchKind::kCube,
                      .block_dim = blocks,
                      .entry = EntryOf(MatmulAlone),
                      .inputs = {"a", "b"},
                      .outputs = {"product"},
                      .extras = {"tiling"}},
                     {.type = "Cast",
                      .kind = LaunchKind::kVector,
                      .block_dim = cast_blocks,
                      .entry = EntryOf(CastAlone),
                      .inputs = {"product"},
                      .outputs = {"c"},
                      .extras = {"tiling"}}};
  }
};

}  // namespace

std::vector<std::shared_ptr<const Kernel>> MakeKernels() {
  return {std::make_shared<FusedUbKernel>(), std::make_shared<FusedGmKernel>(),
          std::make_shared<UnfusedKernel>()};
}

}  // namespace tilebench::matmul_cast
