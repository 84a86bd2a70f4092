#pragma once

#include <algorithm>

#include "kernel_operator.h"
#include "kernels/common/program.h"
#include "kernels/matmul_cast/detail/tiling.h"

namespace tilebench::matmul_cast {

// Streams one operand of a block's tiles through L1, in pieces along k. Each piece is Nz: a matrix
// in columns of fractals.
template <typename T, AscendC::TPosition kPosition>
class L1Feed {
 public:
  __aicore__ L1Feed(AscendC::TPipe& pipe, GM_ADDR operand, const Tiling& tiling,
                    const BlockTiles& tiles)
      : tiling_(tiling),
        tiles_(tiles),
        depth_(tiling.base_k * (kIsLeft ? tiling.step_a : tiling.step_b)),
        pieces_(tiles.size() * CeilDiv(tiling.k, depth_)),
        operand_(GlobalAt<T>(operand)) {
    pipe.InitBuffer(queue_, tiling.buffers,
                    depth_ * (kIsLeft ? tiling.base_m : tiling.base_n) * sizeof(T));
  }

  // Starts every load up to `ahead` pieces past the one that is in use, or is next.
  __aicore__ void Fetch(int64_t ahead) {
    for (; fetched_ < std::min(released_ + ahead + 1, pieces_); ++fetched_) {
      if (to_fetch_.begin == 0) tile_ = tiles_[next_turn_++];
      Load(tile_, to_fetch_);
      to_fetch_ = After(to_fetch_);
    }
  }

  // Calls read(piece, `part` within it, the piece's depth). Parts of k come in order, tile by tile.
  __aicore__ void Read(Share part, const auto& read) {
    const Share span = to_read_;
    if (part.begin == span.begin) piece_ = queue_.template DeQue<T>();
    read(piece_, Share{part.begin - span.begin, part.end - span.begin}, span.size());
    if (part.end == span.end) {
      queue_.FreeTensor(piece_);
      ++released_;
      to_read_ = After(span);
    }
  }

 private:
  static constexpr int64_t kC0 = kBlockBytes / sizeof(T);
  static constexpr bool kIsLeft = kPosition == AscendC::TPosition::A1;

  // The next piece's part of k. Pieces are stepped through, since a division by their number would
  // keep the scalar unit busier than the cube.
  [[nodiscard]] Share After(Share span) const {
    const int64_t begin = span.end == tiling_.k ? 0 : span.end;
    return {begin, std::min(begin + depth_, tiling_.k)};
  }

  __aicore__ void Load(const Fragment& tile, Share span) {
    const AscendC::LocalTensor<T> piece = queue_.template AllocTensor<T>();
    if constexpr (kIsLeft) {
      CopyToNz(piece, {tile.row, span.begin, tile.rows, span.size()}, tiling_.k);
    } else {
      CopyToNz(piece, {span.begin, tile.column, span.size(), tile.columns}, tiling_.n);
      // 32-bit fractals are transposed in pairs, and the copy may have made an odd number.
      if (const int64_t copied = RoundUp(tile.columns, kC0); copied < CubePitch(tile.columns)) {
        const int64_t rows = RoundUp(span.size(), kFractalRows);
        AscendC::Fill(piece[copied * rows], AscendC::InitConstValueParams<T>(1, rows, 0, 0));
      }
    }
    queue_.EnQue(piece);
  }

  __aicore__ void CopyToNz(const AscendC::LocalTensor<T>& piece, const Fragment& source,
                           int64_t pitch) const {
    const bool at_once = pitch <= kMaxCopyPitch;
    AscendC::Nd2NzParams params;
    params.ndNum = 1;
    params.nValue = at_once ? source.rows : 1;
    params.dValue = source.columns;
    params.srcDValue = at_once ? pitch : source.columns;
    params.dstNzC0Stride = RoundUp(source.rows, kFractalRows);
    params.dstNzNStride = 1;
    for (int64_t row = 0; row < source.rows; row += params.nValue) {
      AscendC::DataCopy(piece[row * kC0], operand_[(source.row + row) * pitch + source.column],
                        params);
    }
  }

  const Tiling& tiling_;
  BlockTiles tiles_;
  int64_t depth_;
  int64_t pieces_;  // of all tiles
  int64_t fetched_ = 0;
  int64_t released_ = 0;
  Share to_fetch_ = After({0, 0});
  Share to_read_ = to_fetch_;
  int64_t next_turn_ = 0;
  Fragment tile_ = {};  // that is being fetched
  AscendC::GlobalTensor<T> operand_;
  AscendC::TQue<kPosition, 2> queue_;
  AscendC::LocalTensor<T> piece_;
};

}  // namespace tilebench::matmul_cast
