#include "kernels/matmul_cast/detail/program.h"

#include "kernel_operator.h"
#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "kernels/matmul_cast/detail/cast_stage.h"
#include "kernels/matmul_cast/detail/cube_stage.h"

namespace tilebench::matmul_cast {
namespace {

constexpr uint8_t kCubeAndVectors = 2;  // the mode of a cross-core flag

// In a mixed kernel, a block's cube and its two vector cores get the same answer.
BlockTiles OwnPartOf(const TileGrid& grid) {
  return {grid, AscendC::GetBlockNum(), AscendC::GetBlockIdx() / AscendC::GetTaskRatio()};
}

// Calls use(stage) with a CubeStage of the input's type.
__aicore__ void WithCubeStage(AscendC::TPipe& pipe, GM_ADDR a, GM_ADDR b, const Tiling& tiling,
                              const auto& use) {
  ascendc::WithFloatType(tiling.input, [&]<typename T>(T) {
    use(CubeStage<T>(pipe, a, b, tiling, OwnPartOf(tiling.tiles())));
  });
}

// Calls use(stage) with a CastStage of the output's type.
__aicore__ void WithCastStage(AscendC::TPipe& pipe, GM_ADDR c, const Tiling& tiling, SumsIn source,
                              const auto& use) {
  const auto with = [&]<typename T>(T) { use(CastStage<T>(pipe, c, tiling, source)); };
  if (tiling.output == DType::kInt32) return with(int32_t{});
  if (tiling.output == DType::kInt8) return with(int8_t{});
  ascendc::WithFloatType(tiling.output, with);
}

// A block's tiles pass from its cube to its two vector cores through a ring of slots. Each slot has
// one flag that says that it is filled, and one that it is drained. Every signal is awaited, so
// none is left over for the next program.
class Handover {
 public:
  __aicore__ explicit Handover(const Tiling& tiling)
      : tiles_(OwnPartOf(tiling.tiles())), slots_(tiling.slots) {}

  [[nodiscard]] int64_t block() const { return tiles_.block; }

  // On the cube: store(tile, slot) is one Fixpipe.
  __aicore__ void Fill(auto& cube, const auto& store) const {
    cube.Run([&](int64_t turn) {
      if (turn >= slots_) AscendC::CrossCoreWaitFlag<kCubeAndVectors, PIPE_FIX>(Drained(turn));
      store(tiles_[turn], turn % slots_);
      AscendC::CrossCoreSetFlag<kCubeAndVectors, PIPE_FIX>(Filled(turn));
    });
  }

  // On a vector core: cast(its rows of the tile, the first of them, slot) reads on pipe kReader.
  template <pipe_t kReader>
  __aicore__ void Drain(const auto& cast) const {
    for (int64_t turn = 0; turn < tiles_.size(); ++turn) {
      const Fragment tile = tiles_[turn];
      const int64_t first_row = AscendC::GetSubBlockIdx() * tile.half_rows();
      AscendC::CrossCoreWaitFlag<kCubeAndVectors, kReader>(Filled(turn));
      cast(tile.Rows(first_row, tile.half_rows()), first_row, turn % slots_);
      if (turn + slots_ < tiles_.size()) {
        AscendC::CrossCoreSetFlag<kCubeAndVectors, kReader>(Drained(turn));
      }
    }
  }

 private:
  [[nodiscard]] uint16_t Filled(int64_t turn) const { return turn % slots_; }
  [[nodiscard]] uint16_t Drained(int64_t turn) const { return slots_ + turn % slots_; }

  BlockTiles tiles_;
  int64_t slots_;
};

}  // namespace

__global__ __aicore__ void FusedThroughUb(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR tiling_address) {
  const auto tiling = ReadTiling<Tiling>(tiling_address);
  const Handover handover(tiling);
  // Both kinds of core reserve the slots first, so they agree on the addresses.
  AscendC::TPipe pipe;
  AscendC::TBuf<AscendC::TPosition::VECCALC> ring;
  const int64_t slot_elements = tiling.tile_elements() / kVectorsPerCube;
  pipe.InitBuffer(ring, tiling.slots * slot_elements * sizeof(float));
  const AscendC::LocalTensor<float> slots = ring.Get<float>();

  if ASCEND_IS_AIC {
    WithCubeStage(pipe, a, b, tiling, [&](auto&& cube) {
      handover.Fill(cube, [&](const Fragment& /*tile*/, int64_t slot) {
        cube.StoreToUb(slots[slot * slot_elements]);
      });
    });
  } else {
    WithCastStage(pipe, c, tiling, SumsIn::kUb, [&](auto&& stage) {
      handover.Drain<PIPE_V>([&](const Fragment& rows, int64_t /*first_row*/, int64_t slot) {
        stage.FromUb(slots[slot * slot_elements], rows);
      });
    });
  }
}

__global__ __aicore__ void FusedThroughGm(GM_ADDR a, GM_ADDR b, GM_ADDR c, GM_ADDR workspace,
                                          GM_ADDR tiling_address) {
  const auto tiling = ReadTiling<Tiling>(tiling_address);
  const Handover handover(tiling);
  const auto slot_at = [&](int64_t slot) {
    return GlobalAt<float>(
        workspace)[(handover.block() * tiling.slots + slot) * tiling.tile_elements()];
  };
  AscendC::TPipe pipe;

  if ASCEND_IS_AIC {
    WithCubeStage(pipe, a, b, tiling, [&](auto&& cube) {
      handover.Fill(cube, [&](const Fragment& tile, int64_t slot) {
        cube.StoreToGm(slot_at(slot), CubePitch(tile.columns));
      });
    });
  } else {
    WithCastStage(pipe, c, tiling, SumsIn::kGm, [&](auto&& stage) {
      handover.Drain<PIPE_MTE2>([&](const Fragment& rows, int64_t first_row, int64_t slot) {
        const int64_t pitch = CubePitch(rows.columns);
        stage.FromGm(slot_at(slot)[first_row * pitch], pitch, rows);
      });
    });
  }
}

__global__ __aicore__ void MatmulAlone(GM_ADDR a, GM_ADDR b, GM_ADDR product,
                                       GM_ADDR tiling_address) {
  const auto tiling = ReadTiling<Tiling>(tiling_address);
  const BlockTiles tiles = OwnPartOf(tiling.tiles());
  const int64_t pitch = CubePitch(tiling.n);
  AscendC::TPipe pipe;
  WithCubeStage(pipe, a, b, tiling, [&](auto&& cube) {
    cube.Run([&](int64_t turn) {
      cube.StoreToGm(GlobalAt<float>(product)[tiles[turn].row * pitch + tiles[turn].column], pitch);
    });
  });
}

__global__ __aicore__ void CastAlone(GM_ADDR product, GM_ADDR c, GM_ADDR tiling_address) {
  const auto tiling = ReadTiling<Tiling>(tiling_address);
  const BlockTiles strips = OwnPartOf(tiling.strips());
  const int64_t pitch = CubePitch(tiling.n);
  AscendC::TPipe pipe;
  WithCastStage(pipe, c, tiling, SumsIn::kGm, [&](auto&& stage) {
    for (int64_t turn = 0; turn < strips.size(); ++turn) {
      const Fragment strip = strips[turn];
      stage.FromGm(GlobalAt<float>(product)[strip.row * pitch + strip.column], pitch, strip);
    }
  });
}

}  // namespace tilebench::matmul_cast
