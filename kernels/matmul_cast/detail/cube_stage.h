#pragma once

#include <algorithm>

#include "kernel_operator.h"
#include "kernels/common/program.h"
#include "kernels/matmul_cast/detail/l1_feed.h"

namespace tilebench::matmul_cast {

inline constexpr AscendC::FixpipeConfig kRowMajorToUb = {AscendC::CO2Layout::ROW_MAJOR, true};

// The cube's half of every kernel: GM -> L1 -> L0A, L0B -> L0C, one tile of c at a time. Queues
// order the loads. Mmad's and Fixpipe's unit flags order L0C, so a tile leaves fractal by fractal
// while the next one starts, even in a single accumulator.
template <typename T>
class CubeStage {
 public:
  __aicore__ CubeStage(AscendC::TPipe& pipe, GM_ADDR a, GM_ADDR b, const Tiling& tiling,
                       const BlockTiles& tiles)
      : tiling_(tiling), tiles_(tiles), a1_(pipe, a, tiling, tiles), b1_(pipe, b, tiling, tiles) {
    pipe.InitBuffer(a2_, tiling.buffers, tiling.base_m * tiling.base_k * sizeof(T));
    pipe.InitBuffer(b2_, tiling.buffers, tiling.base_k * tiling.base_n * sizeof(T));
    pipe.InitBuffer(l0c_, tiling.accumulators * tiling.tile_elements() * sizeof(float));
  }

  // Multiplies each tile in turn, and calls store(turn), which must call one of the stores below.
  __aicore__ void Run(const auto& store) {
    for (int64_t turn = 0; turn < tiles_.size(); ++turn) {
      tile_ = tiles_[turn];
      sums_ = l0c_.Get<float>()[turn % tiling_.accumulators * tiling_.tile_elements()];
      for (int64_t at = 0; at < tiling_.k; at += tiling_.base_k) {
        // The next loads go first, or they would wait behind a long run of other instructions.
        for (int64_t ahead = 0; ahead < tiling_.buffers; ++ahead) {
          b1_.Fetch(ahead);
          a1_.Fetch(ahead);
        }
        const Share part = {at, std::min(at + tiling_.base_k, tiling_.k)};
        a1_.Read(part, [&](const auto& piece, Share within, int64_t) { LoadLeft(piece, within); });
        b1_.Read(part, [&](const auto&... what) { LoadRight(what...); });
        Accumulate(part);
      }
      store(turn);
    }
  }

  __aicore__ void StoreToGm(const AscendC::GlobalTensor<float>& target, int64_t pitch) {
    AscendC::FixpipeParamsV220 params;
    Describe(params, tile_.rows, pitch);
    AscendC::Fixpipe(target, sums_, params);
  }

  // Half of the rows go to each vector core, at the same address.
  __aicore__ void StoreToUb(const AscendC::LocalTensor<float>& target) {
    AscendC::FixpipeParamsArch3510<AscendC::CO2Layout::ROW_MAJOR> params;
    Describe(params, EvenRows(), CubePitch(tile_.columns));
    params.dualDstCtl = kSplitRows;
    AscendC::Fixpipe<float, float, kRowMajorToUb>(target, sums_, params);
  }

 private:
  static constexpr int64_t kC0 = kBlockBytes / sizeof(T);
  static constexpr int64_t kFractalElements = kFractalRows * kC0;
  // Values of unitFlag: more products follow, or each fractal may leave as soon as it is done.
  static constexpr uint8_t kKeepTile = 2;
  static constexpr uint8_t kPassTile = 3;
  static constexpr uint8_t kSplitRows = 1;  // of dualDstCtl

  static constexpr int64_t Fractals(int64_t extent) { return CeilDiv(extent, kFractalRows); }
  // Even, so that they can be split; and never 1, which Mmad takes to mean another layout of a.
  [[nodiscard]] int64_t EvenRows() const { return tile_.half_rows() * kVectorsPerCube; }

  __aicore__ void LoadLeft(const AscendC::LocalTensor<T>& a1, Share part) {
    const AscendC::LocalTensor<T> a2 = a2_.AllocTensor<T>();
    const int64_t down = Fractals(tile_.rows);
    const int64_t across = CeilDiv(part.size(), kC0);
    if (tiling_.l0a_is_nz) {
      AscendC::LoadData2DParamsV2 params;
      params.kStartPosition = part.begin / kC0;
      params.mStep = down;
      params.kStep = across;
      params.srcStride = down;
      params.dstStride = down;
      AscendC::LoadData(a2, a1, params);
    } else {
      AscendC::LoadData2DParams params;
      params.repeatTimes = down;
      params.srcStride = 1;
      params.dstGap = across - 1;
      for (int64_t column = 0; column < across; ++column) {
        params.startIndex = (part.begin / kC0 + column) * down;
        AscendC::LoadData(a2[column * kFractalElements], a1, params);
      }
    }
    a2_.EnQue(a2);
  }

  // L0B wants each fractal transposed. `depth` rows of b are in L1.
  __aicore__ void LoadRight(const AscendC::LocalTensor<T>& b1, Share part, int64_t depth) {
    const AscendC::LocalTensor<T> b2 = b2_.AllocTensor<T>();
    const int64_t across = Fractals(tile_.columns);
    if (tiling_.l0a_is_nz) {
      AscendC::LoadData2DParamsV2 params;
      params.mStartPosition = part.begin / kFractalRows;
      params.mStep = Fractals(part.size());
      params.kStep = across * kFractalRows / kC0;
      params.srcStride = Fractals(depth);
      params.dstStride = across;
      params.ifTranspose = true;
      AscendC::LoadData(b2, b1, params);
    } else if constexpr (sizeof(T) == 2) {
      AscendC::LoadData2DParams params;
      params.repeatTimes = across;
      params.srcStride = Fractals(depth);
      params.ifTranspose = true;
      for (int64_t row = 0; row < Fractals(part.size()); ++row) {
        params.startIndex = part.begin / kFractalRows + row;
        AscendC::LoadData(b2[row * across * kFractalElements], b1, params);
      }
    } else {
      // The 2-D load transposes only 16-bit types. Img2col can, with b as an image of one row.
      AscendC::LoadData3DParamsV2<T> params;
      params.l1H = params.filterH = params.filterW = params.strideH = params.strideW = 1;
      params.dilationFilterH = params.dilationFilterW = 1;
      params.l1W = RoundUp(depth, kFractalRows);
      params.channelSize = params.kExtension = CubePitch(tile_.columns);
      params.mStartPt = part.begin;
      params.mExtension = RoundUp(part.size(), kFractalRows);
      AscendC::LoadData(b2, b1, params);
    }
    b2_.EnQue(b2);
  }

  __aicore__ void Accumulate(Share part) {
    auto a2 = a2_.DeQue<T>();
    auto b2 = b2_.DeQue<T>();
    AscendC::MmadParams params;
    params.m = EvenRows();
    params.n = CubePitch(tile_.columns);
    params.k = part.size();
    params.cmatrixInitVal = part.begin == 0;
    params.unitFlag = part.end == tiling_.k ? kPassTile : kKeepTile;
    AscendC::Mmad(sums_, a2, b2, params);
    if (NeedsBarrier(params)) AscendC::PipeBarrier<PIPE_M>();
    a2_.FreeTensor(a2);
    b2_.FreeTensor(b2);
  }

  template <typename FixpipeParams>
  __aicore__ void Describe(FixpipeParams& params, int64_t rows, int64_t pitch) const {
    params.mSize = rows;
    params.nSize = CubePitch(tile_.columns);
    params.srcStride = RoundUp(tile_.rows, kFractalRows);
    params.dstStride = pitch;
    params.unitFlag = kPassTile;
  }

  const Tiling& tiling_;
  BlockTiles tiles_;
  L1Feed<T, AscendC::TPosition::A1> a1_;
  L1Feed<T, AscendC::TPosition::B1> b1_;
  AscendC::TQue<AscendC::TPosition::A2, 1> a2_;
  AscendC::TQue<AscendC::TPosition::B2, 1> b2_;
  AscendC::TBuf<AscendC::TPosition::CO1> l0c_;
  AscendC::LocalTensor<float> sums_;
  Fragment tile_ = {};  // the one in `sums_`
};

}  // namespace tilebench::matmul_cast
