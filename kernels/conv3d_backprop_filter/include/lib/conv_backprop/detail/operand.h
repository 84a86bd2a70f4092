#pragma once

#include <algorithm>
#include <cstdint>

#include "kernel_operator.h"
#include "lib/conv_backprop/detail/limits.h"
#include "lib/conv_backprop/detail/window.h"

namespace ConvBackpropApi::detail {

// The way of one side of the product from GM, through L1, to L0. Both sides are boxes of an
// NDC1HWC0 plane that LoadData3D unfolds and transposes; dy is the case of a 1x1 kernel.
template <typename T, AscendC::TPosition kL1, AscendC::TPosition kL0>
class Operand {
 public:
  static constexpr int64_t kC0 = kBlockBytes / sizeof(T);

  __aicore__ void Init(AscendC::TPipe& pipe, uint32_t l1_buffers, int64_t l1_elements,
                       uint32_t l0_buffers, int64_t l0_elements) {
    pipe.InitBuffer(l1_, l1_buffers, l1_elements * sizeof(T));
    pipe.InitBuffer(l0_, l0_buffers, l0_elements * sizeof(T));
  }

  // Brings `window` into L1, from the channel blocks of `height` x `width` pixels that begin at
  // source[origin]. `zero_blocks` more blocks follow it there.
  __aicore__ void Load(const AscendC::GlobalTensor<T>& source, int64_t origin, int64_t height,
                       int64_t width, const InputWindow& window, int64_t zero_blocks = 0) {
    Release();
    window_ = window;
    box_ = l1_.template AllocTensor<T>();
    if (window.all_padding()) {
      FillZeros(0, 1);
    } else {
      const int64_t pixel =
          (window.channel_blocks.begin * height + window.h.first) * width + window.w.first;
      CopyBox(source[origin + pixel * kC0], height, width);
      const int64_t area = window.h.count * window.w.count;
      if (zero_blocks > 0) FillZeros(window.channel_blocks.size() * area, zero_blocks * area);
      window_.channel_blocks.end += zero_blocks;
    }
    l1_.EnQue(box_);
    box_ = l1_.template DeQue<T>();
    loaded_ = true;
  }

  // Makes every part of the matrix zero.
  __aicore__ void LoadZeros() { Load({}, 0, 0, 0, {}); }

  // A part of the loaded window's matrix, in L0. The caller gives it back with Free.
  __aicore__ AscendC::LocalTensor<T> Unfold(Share positions, Share columns) {
    AscendC::LoadData3DParamsV2<T> params = window_.all_padding()
                                                ? ZeroMatrix(positions.size(), columns.size())
                                                : PartOfWindow(positions, columns);
    params.enTranspose = kL0 == AscendC::TPosition::A2;  // L0B is transposed unasked
    if (AscendC::lowering::KeepsL0aInNz()) {
      AscendC::LoadDataRepeatParam repeat;
      repeat.dstStride = CeilDiv(columns.size(), kFractal);
      AscendC::SetLoadDataRepeat(repeat);
    }
    const AscendC::LocalTensor<T> part = l0_.template AllocTensor<T>();
    AscendC::LoadData(part, box_, params);
    l0_.EnQue(part);
    return l0_.template DeQue<T>();
  }

  __aicore__ void Free(AscendC::LocalTensor<T>& part) { l0_.FreeTensor(part); }

  __aicore__ void Release() {
    if (loaded_) l1_.FreeTensor(box_);
    loaded_ = false;
  }

 private:
  __aicore__ void CopyBox(const AscendC::GlobalTensor<T>& corner, int64_t height, int64_t width) {
    const int64_t blocks = window_.channel_blocks.size();
    const int64_t row_pitch = window_.h.pitch * width;
    const int64_t area = window_.h.count * window_.w.count;
    if (window_.h.count == 1 || window_.w.count == row_pitch) {
      CopyRuns(0, corner, blocks, area, height * width);
      return;
    }
    for (int64_t block = 0; block < blocks; ++block) {
      CopyRuns(block * area, corner[block * height * width * kC0], window_.h.count, window_.w.count,
               row_pitch);
    }
  }

  // Packs `count` runs into the box from pixel `at` on. A pixel is DataCopy's block of 32 bytes.
  __aicore__ void CopyRuns(int64_t at, const AscendC::GlobalTensor<T>& source, int64_t count,
                           int64_t length, int64_t pitch) {
    const bool gap_fits = pitch - length <= kMaxCopyGap;
    const int64_t per_copy = gap_fits ? kMaxCopyRuns : 1;
    for (int64_t run = 0; run < count; run += per_copy) {
      AscendC::DataCopyParams params;
      params.blockCount = std::min(per_copy, count - run);
      params.blockLen = length;
      params.srcStride = gap_fits ? pitch - length : 0;
      params.dstStride = 0;
      AscendC::DataCopy(box_[(at + run * length) * kC0], source[run * pitch * kC0], params);
    }
  }

  __aicore__ void FillZeros(int64_t at, int64_t pixels) {
    AscendC::InitConstValueParams<uint16_t> params;
    params.repeatTimes = 1;
    params.blockNum = pixels;
    params.dstGap = 0;
    params.initValue = 0;
    AscendC::Fill(box_[at * kC0].template ReinterpretCast<uint16_t>(), params);
  }

  __aicore__ AscendC::LoadData3DParamsV2<T> PartOfWindow(Share positions, Share columns) const {
    const AxisWindow& h = window_.h;
    const AxisWindow& w = window_.w;
    AscendC::LoadData3DParamsV2<T> params;
    params.padList[0] = w.pad_before;
    params.padList[1] = w.pad_after();
    params.padList[2] = h.pad_before;
    params.padList[3] = h.pad_after();
    params.l1H = h.count;
    params.l1W = w.count;
    params.channelSize = window_.channel_blocks.size() * kC0;
    params.mStartPt = positions.begin - window_.first_position;
    params.mExtension = positions.size();
    params.kStartPt = columns.begin - window_.first_column;
    params.kExtension = columns.size();
    params.strideH = h.stride;
    params.strideW = w.stride;
    params.filterH = h.filter % 256;
    params.filterSizeH = h.filter >= 256;
    params.filterW = w.filter % 256;
    params.filterSizeW = w.filter >= 256;
    params.dilationFilterH = h.dilation;
    params.dilationFilterW = w.dilation;
    return params;
  }

  // LoadData3D does nothing for an empty image, and not every chip can fill L0. So this pads one
  // zero pixel until it unfolds to the size wanted, 16 positions to a row.
  __aicore__ static AscendC::LoadData3DParamsV2<T> ZeroMatrix(int64_t positions, int64_t columns) {
    AscendC::LoadData3DParamsV2<T> params;
    params.l1H = params.l1W = 1;
    params.channelSize = kC0;
    params.filterW = columns / kC0;
    params.padList[0] = columns / kC0 - 1;
    params.padList[1] = kFractal - 1;
    params.padList[2] = CeilDiv(positions, kFractal) - 1;
    params.mExtension = RoundUp(positions, kFractal);
    params.kExtension = columns;
    return params;
  }

  AscendC::TQue<kL1, 1> l1_;
  AscendC::TQue<kL0, 1> l0_;
  AscendC::LocalTensor<T> box_;
  InputWindow window_;
  bool loaded_ = false;
};

}  // namespace ConvBackpropApi::detail
