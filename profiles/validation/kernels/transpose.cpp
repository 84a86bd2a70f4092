// A batch of matrices, transposed tile by tile through the scalar unit, with a copy for each row.
#include "pieces.h"

struct TransposeTiling {
  uint32_t blocks;
  uint32_t batches;
  uint32_t height;
  uint32_t width;
  uint32_t tile;
  uint32_t buffers;
};

class ScalarTranspose {
 public:
  __aicore__ void Run(GM_ADDR x, GM_ADDR y, GM_ADDR tiling_address) {
    const auto* tiling = reinterpret_cast<__gm__ TransposeTiling*>(tiling_address);
    if (GetBlockIdx() >= tiling->blocks) return;
    height_ = tiling->height;
    width_ = tiling->width;
    tile_height_ = tile_width_ = tiling->tile;
    across_ = Pieces(width_, tile_width_);
    per_batch_ = Pieces(height_, tile_height_) * across_;
    pipe_.InitBuffer(in_, tiling->buffers, tile_height_ * tile_width_ * sizeof(half));
    pipe_.InitBuffer(out_, tiling->buffers, tile_height_ * tile_width_ * sizeof(half));
    const Share share(uint64_t{tiling->batches} * per_batch_, tiling->blocks);
    for (uint32_t i = 0; i < share.count; ++i) Move(x, y, share.first + i);
  }

 private:
  __aicore__ void Move(GM_ADDR from, GM_ADDR to, uint32_t tile) {
    const uint64_t batch = tile / per_batch_;
    const uint32_t within = tile % per_batch_;
    const uint32_t top = within / across_ * tile_height_;
    const uint32_t left = within % across_ * tile_width_;
    const uint32_t rows = Least(tile_height_, height_ - top);
    const uint32_t columns = Least(tile_width_, width_ - left);

    LocalTensor<half> x = in_.AllocTensor<half>();
    for (uint32_t r = 0; r < rows; ++r) {
      const uint64_t at = (batch * height_ + top + r) * width_ + left;
      DataCopyPad(x[r * tile_width_], Global<half>(from + at * sizeof(half)), OneRun<half>(columns),
                  {});
    }
    in_.EnQue(x);

    x = in_.DeQue<half>();
    LocalTensor<half> y = out_.AllocTensor<half>();
    for (uint32_t r = 0; r < rows; ++r) {
      for (uint32_t c = 0; c < columns; ++c) {
        y.SetValue(c * tile_height_ + r, x.GetValue(r * tile_width_ + c));
      }
    }
    out_.EnQue(y);
    in_.FreeTensor(x);

    y = out_.DeQue<half>();
    for (uint32_t c = 0; c < columns; ++c) {
      const uint64_t at = (batch * width_ + left + c) * height_ + top;
      DataCopyPad(Global<half>(to + at * sizeof(half)), y[c * tile_height_], OneRun<half>(rows));
    }
    out_.FreeTensor(y);
  }

  TPipe pipe_;
  InputQueue in_;
  OutputQueue out_;
  uint32_t height_, width_, tile_height_, tile_width_, across_, per_batch_;
};

extern "C" __global__ __aicore__ void transpose(GM_ADDR a, GM_ADDR y, GM_ADDR tiling) {
  ScalarTranspose().Run(a, y, tiling);
}
