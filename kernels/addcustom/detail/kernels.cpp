#include "kernels/addcustom/detail/kernels.h"

#include "kernels/addcustom/detail/program.h"
#include "kernels/addcustom/detail/tiler.h"
#include "kernels/common/checks.h"
#include "tilebench/base/arithmetic.h"

namespace tilebench::addcustom {
namespace {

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
    return CheckAscendFloat(param.dtype);
  }

  Status Tile(const LaunchParam& param, KernelInfo& info) const override {
    Tiling tiling{};
    if (Status status = ChooseTiling(param, tiling); !status.Ok()) return status;
    const int64_t blocks = BlocksFor(param);
    info.tensors = {OnDevice(param.inputs[0]), OnDevice(param.inputs[1]),
                    OnDevice(param.outputs[0]), TilingTensor("tiling", tiling)};
    info.launches = {{.type = "AddCustom",
                      .kind = LaunchKind::kVector,
                      .block_dim = blocks,
                      .entry = EntryFor(param.dtype),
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
