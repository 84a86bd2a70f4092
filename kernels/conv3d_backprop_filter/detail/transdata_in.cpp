// TransData from NCDHW to NDC1HWC0. An item is a run of pixels of one channel block in one plane:
// c0 rows in the source, which TransDataTo5HD turns into one run of the target.

#include <algorithm>

#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "kernels/conv3d_backprop_filter/detail/vector_launch.h"
#include "kernels/conv3d_backprop_filter/detail/vector_programs.h"

namespace tilebench::conv3d {
namespace {

struct ToBlocksTiling {
  int64_t batch = 0;
  int64_t groups = 0;
  int64_t channels = 0;  // of one group
  int64_t blocks = 0;    // likewise
  int64_t depth = 0;
  int64_t area = 0;
  int64_t per_item = 0;  // pixels; a multiple of 16

  [[nodiscard]] int64_t runs() const { return CeilDiv(area, per_item); }
  [[nodiscard]] int64_t items() const { return batch * depth * groups * blocks * runs(); }
};

// T is an unsigned integer as wide as the elements, since only bits are moved.
template <typename T>
class ToBlocks {
 public:
  __aicore__ ToBlocks(GM_ADDR source, GM_ADDR target, const ToBlocksTiling& tiling)
      : t_(tiling), source_(GlobalAt<T>(source)), target_(GlobalAt<T>(target)) {
    pipe_.InitBuffer(rows_, 2, kC0 * RowPitch() * sizeof(T));
    pipe_.InitBuffer(pixels_, 2, kC0 * t_.per_item * sizeof(T));
  }

  __aicore__ void Process(int64_t item) {
    const int64_t first_pixel = item % t_.runs() * t_.per_item;
    const int64_t length = std::min(t_.per_item, t_.area - first_pixel);
    const int64_t block_plane = item / t_.runs();  // in the target's order
    const int64_t first_channel = block_plane % t_.blocks * kC0;
    const int64_t group = block_plane / t_.blocks % t_.groups;
    const int64_t plane = block_plane / t_.blocks / t_.groups;
    const int64_t channel = (plane / t_.depth * t_.groups + group) * t_.channels + first_channel;
    const int64_t channels = std::min(kC0, t_.channels - first_channel);

    CopyIn((channel * t_.depth + plane % t_.depth) * t_.area + first_pixel, channels, length);
    Transpose(channels, length);
    AscendC::LocalTensor<T> pixels = pixels_.template DeQue<T>();
    AscendC::DataCopy(target_[(block_plane * t_.area + first_pixel) * kC0], pixels, length * kC0);
    pixels_.FreeTensor(pixels);
  }

 private:
  static constexpr int64_t kC0 = kBlockBytes / sizeof(T);
  static constexpr int64_t kList = 16;  // the blocks, and the pixels, in one repeat

  // The extra block puts the rows in different banks.
  __aicore__ int64_t RowPitch() const { return t_.per_item + kC0; }

  __aicore__ void CopyIn(int64_t offset, int64_t channels, int64_t length) {
    const int64_t volume = t_.depth * t_.area;
    const int64_t padded = RoundUp(length, kC0);
    const bool gap_fits = volume * sizeof(T) <= UINT32_MAX;
    AscendC::DataCopyExtParams params;
    params.blockCount = gap_fits ? channels : 1;
    params.blockLen = length * sizeof(T);
    params.srcStride = gap_fits ? (volume - length) * sizeof(T) : 0;
    params.dstStride = (RowPitch() - padded) / kC0;
    const AscendC::DataCopyPadExtParams<T> pad(true, 0, padded - length, 0);
    const AscendC::LocalTensor<T> rows = rows_.template AllocTensor<T>();
    for (int64_t row = 0; row < channels; row += params.blockCount) {
      AscendC::DataCopyPad(rows[row * RowPitch()], source_[offset + row * volume], params, pad);
    }
    rows_.EnQue(rows);
  }

  __aicore__ void Transpose(int64_t channels, int64_t length) {
    AscendC::LocalTensor<T> rows = rows_.template DeQue<T>();
    const AscendC::LocalTensor<T> pixels = pixels_.template AllocTensor<T>();
    // Zeros go wherever a repeat reads and the copy has not written.
    for (int64_t row = 0; row < kC0; ++row) {
      const int64_t copied = row < channels ? RoundUp(length, kC0) : 0;
      const int64_t missing = RoundUp(length, kList) - copied;
      if (missing > 0) AscendC::Duplicate(rows[row * RowPitch() + copied], T{0}, missing);
    }
    AscendC::PipeBarrier<PIPE_V>();

    // With 32-bit elements a repeat is two 8 x 8 transposes, whose results alternate in the list.
    constexpr int64_t kSquares = kList / kC0;
    AscendC::LocalTensor<T> sources[kList];
    AscendC::LocalTensor<T> targets[kList];
    for (int64_t i = 0; i < kList; ++i) {
      sources[i] = rows[i % kC0 * RowPitch() + i / kC0 * kC0];
      targets[i] = pixels[(i % kSquares * kC0 + i / kSquares) * kC0];
    }
    AscendC::TransDataTo5HDParams params;
    params.repeatTimes = CeilDiv(length, kList);
    // A single repeat would be shifted by its strides.
    params.srcRepStride = params.repeatTimes > 1 ? kSquares : 0;
    params.dstRepStride = params.repeatTimes > 1 ? kList : 0;
    AscendC::TransDataTo5HD(targets, sources, params);
    pixels_.EnQue(pixels);
    rows_.FreeTensor(rows);
  }

  ToBlocksTiling t_;
  AscendC::GlobalTensor<T> source_;
  AscendC::GlobalTensor<T> target_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> rows_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> pixels_;
};

template <typename T>
__global__ __aicore__ void TransDataIn(GM_ADDR source, GM_ADDR target, GM_ADDR tiling) {
  const auto t = ReadTiling<ToBlocksTiling>(tiling);
  ToBlocks<T> kernel(source, target, t);
  const Share items = ShareOfThisBlock(t.items());
  for (int64_t item = items.begin; item < items.end; ++item) kernel.Process(item);
}

}  // namespace

void AddTransDataIn(const Device& device, const std::string& source, const DeviceTensor& target,
                    KernelInfo& info) {
  const Shape& shape = target.shape;
  const int64_t channels = shape[1] / target.layout.groups;
  const ToBlocksTiling tiling = {.batch = shape[0],
                                 .groups = target.layout.groups,
                                 .channels = channels,
                                 .blocks = CeilDiv(channels, target.layout.c0),
                                 .depth = shape[2],
                                 .area = shape[3] * shape[4],
                                 .per_item = UbBufferBytes(device) / kBlockBytes};
  const auto kernel = SizeOf(target.dtype) == 2 ? TransDataIn<uint16_t> : TransDataIn<uint32_t>;
  AddVectorLaunch(
      device,
      {.type = "TransData", .entry = EntryOf(kernel), .inputs = {source}, .outputs = {target.name}},
      tiling, info);
}

}  // namespace tilebench::conv3d
