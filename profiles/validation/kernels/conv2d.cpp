// A 3 x 3 convolution with a padding of 1, from NC1HWC0 and FRACTAL_Z. Six cores share an image.
#include "tiles.h"

struct ConvTiling {
  uint32_t channels_in, height, width, channels_out;
};

constexpr uint32_t kPositions = 128, kChannels = 256, kStep = 48, kTaps = 9;

extern "C" __global__ __aicore__ void conv2d(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR tiling) {
  const ConvTiling t = *reinterpret_cast<__gm__ ConvTiling*>(tiling);
  const int64_t image = GetBlockIdx() / 6, own = t.channels_out / 6, pixels = t.height * t.width;
  const LocalTensor<float> sums(TPosition::CO1, 0, 0);
  FreeFlags<HardEvent::MTE1_MTE2> l1_free(2);
  FreeFlags<HardEvent::M_MTE1> l0_free(2);
  uint32_t loads = 0, steps = 0;
  for (int64_t position = 0; position < pixels; position += kPositions) {
    const int64_t first = position / t.width, last = (position + kPositions - 1) / t.width;
    const int64_t top = first > 0 ? first - 1 : 0, end = last + 1 < t.height ? last + 2 : t.height;
    LoadData3DParamsV2<half> unfold;
    unfold.padList[0] = unfold.padList[1] = 1;
    unfold.padList[2] = first == 0;
    unfold.padList[3] = last + 1 == t.height;
    unfold.l1H = end - top;
    unfold.l1W = t.width;
    unfold.channelSize = 16;
    unfold.filterH = unfold.filterW = 3;
    unfold.kExtension = kStep;
    unfold.mExtension = kPositions;
    unfold.mStartPt = position - first * t.width;
    for (int64_t done = 0; done < own; done += kChannels) {
      const int64_t channel = GetBlockIdx() % 6 * own + done;
      for (int64_t group = 0; group < t.channels_in / 16; ++group) {
        const uint32_t side = loads++ % 2;
        const LocalTensor<half> rows(TPosition::A1, side << 16, 0);
        const LocalTensor<half> weights(TPosition::B1, (1 + side) << 17, 0);
        l1_free.Acquire(side);
        DataCopy(
            rows,
            Global<half>(a)[(image * t.channels_in + group * 16) * pixels + top * t.width * 16],
            (end - top) * t.width * 16);
        SetFlag<HardEvent::MTE2_MTE1>(0);
        DataCopy(weights, Global<half>(b)[(group * kTaps * t.channels_out + channel) * 16],
                 DataCopyParams(kTaps, kChannels, t.channels_out - kChannels, 0));
        SetFlag<HardEvent::MTE2_MTE1>(1);
        for (uint32_t k = 0; k < kTaps * 16; k += kStep) {
          const uint32_t l0 = steps++ % 2;
          const LocalTensor<half> left(TPosition::A2, l0 << 15, 0),
              right(TPosition::B2, l0 << 15, 0);
          l0_free.Acquire(l0);
          if (k == 0) WaitFlag<HardEvent::MTE2_MTE1>(0);
          unfold.kStartPt = k;
          LoadData(left, rows, unfold);
          if (k == 0) WaitFlag<HardEvent::MTE2_MTE1>(1);
          LoadFractalRows(right, weights[k * kChannels], 1, kStep * kChannels / 256, 1, false);
          if (k + kStep == kTaps * 16) l1_free.Release(side);
          Order<HardEvent::MTE1_M>();
          Mmad(sums, left, right,
               MmadParams(kPositions, kChannels, kStep, 0, false, group == 0 && k == 0));
          l0_free.Release(l0);
        }
      }
      FixpipeParamsV220 out(kChannels, kPositions, kPositions, pixels, false);
      out.quantPre = QuantMode_t::F322F16;
      Order<HardEvent::M_FIX>();
      Fixpipe<half, float, CFG_NZ>(
          Global<half>(y)[(image * t.channels_out + channel) * pixels + position * 16], sums, out);
      Order<HardEvent::FIX_M>();
    }
  }
  l1_free.Close();
  l0_free.Close();
}
