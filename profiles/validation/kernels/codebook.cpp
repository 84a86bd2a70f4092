// Scales each token to unit length, and codes each element as the nearest of 16 centroids.
#include "pieces.h"

struct CodebookTiling {
  uint32_t tokens;
  uint32_t per_core;
  uint32_t width;
  uint32_t slot_bytes;
  uint32_t batch;
};

class Codebook {
 public:
  __aicore__ void Run(GM_ADDR x, GM_ADDR centroids, GM_ADDR y, GM_ADDR tiling_address) {
    const auto* tiling = reinterpret_cast<__gm__ CodebookTiling*>(tiling_address);
    const uint32_t batch = tiling->batch;
    width_ = tiling->width;
    slot_bytes_ = tiling->slot_bytes;
    const uint32_t first = GetBlockIdx() * tiling->per_core;
    const uint32_t end = Least(first + tiling->per_core, tiling->tokens);
    const uint32_t elements = batch * width_;
    pipe_.InitBuffer(in_, 1, elements * sizeof(float));
    pipe_.InitBuffer(out_, 1, batch * slot_bytes_);
    for (TBuf<>& buffer : floats_) pipe_.InitBuffer(buffer, elements * sizeof(float));
    pipe_.InitBuffer(halves_, elements * sizeof(half));
    pipe_.InitBuffer(bits_, elements / 8);
    pipe_.InitBuffer(work_, width_ * sizeof(float));
    pipe_.InitBuffer(norms_, batch * kNormPitch * sizeof(float));
    pipe_.InitBuffer(table_, kCodes * sizeof(float));

    const LocalTensor<float> table = table_.Get<float>();
    PipeBarrier<PIPE_ALL>();
    DataCopy(table, Global<float>(centroids), kCodes);
    PipeBarrier<PIPE_ALL>();
    for (int i = 0; i + 1 < kCodes; ++i) {
      bounds_[i] = (table.GetValue(i) + table.GetValue(i + 1)) * 0.5f;
    }
    Duplicate(floats_[4].Get<float>(), 1.0f, elements);
    PipeBarrier<PIPE_V>();
    for (uint32_t token = first; token < end; token += batch) {
      Code(Global<float>(x)[token * width_], Global<uint8_t>(y)[token * slot_bytes_],
           Least(batch, end - token));
    }
  }

 private:
  static constexpr int kCodes = 16;
  static constexpr int kNormPitch = 16;
  static constexpr int kMaxBatch = 12;

  __aicore__ void Code(const GlobalTensor<float>& from, const GlobalTensor<uint8_t>& to,
                       uint32_t tokens) {
    const uint32_t count = tokens * width_;
    LocalTensor<float> x = in_.AllocTensor<float>();
    DataCopy(x, from, count);
    in_.EnQue(x);
    x = in_.DeQue<float>();
    LocalTensor<uint8_t> y = out_.AllocTensor<uint8_t>();
    const LocalTensor<float> unit = floats_[0].Get<float>(), code = floats_[1].Get<float>(),
                             spare = floats_[2].Get<float>(), chosen = floats_[3].Get<float>(),
                             one = floats_[4].Get<float>(), norms = norms_.Get<float>();
    const LocalTensor<half> halves = halves_.Get<half>();
    const LocalTensor<uint8_t> bits = bits_.Get<uint8_t>();

    Duplicate(y.ReinterpretCast<half>(), half(0), tokens * slot_bytes_ / 2);
    PipeBarrier<PIPE_V>();
    Mul(spare, x, x, count);
    PipeBarrier<PIPE_V>();
    for (uint32_t t = 0; t < tokens; ++t) {
      ReduceSum(norms[t * kNormPitch], spare[t * width_], work_.Get<float>(), width_);
    }
    Order<HardEvent::V_S>();
    float lengths[kMaxBatch];
    for (uint32_t t = 0; t < tokens; ++t) {
      lengths[t] = sqrt(norms.GetValue(t * kNormPitch));
      Muls(unit[t * width_], x[t * width_], 1.0f / lengths[t], width_);
    }
    PipeBarrier<PIPE_V>();
    Duplicate(code, 0.0f, count);
    PipeBarrier<PIPE_V>();
    for (int i = 0; i + 1 < kCodes; ++i) {
      CompareScalar(bits, unit, bounds_[i], CMPMODE::GE, count);
      PipeBarrier<PIPE_V>();
      Select(chosen, bits, one, 0.0f, SELMODE::VSEL_TENSOR_SCALAR_MODE, count);
      PipeBarrier<PIPE_V>();
      Add(code, code, chosen, count);
      PipeBarrier<PIPE_V>();
    }
    // Into the range of a signed nibble.
    CompareScalar(bits, code, 8.0f, CMPMODE::LT, count);
    PipeBarrier<PIPE_V>();
    Adds(chosen, code, -16.0f, count);
    PipeBarrier<PIPE_V>();
    Select(spare, bits, code, chosen, SELMODE::VSEL_TENSOR_TENSOR_MODE, count);
    PipeBarrier<PIPE_V>();
    Cast(halves, spare, RoundMode::CAST_NONE, count);
    PipeBarrier<PIPE_V>();
    for (uint32_t t = 0; t < tokens; ++t) {
      Cast(y[t * slot_bytes_].ReinterpretCast<int4b_t>(), halves[t * width_], RoundMode::CAST_RINT,
           width_);
    }
    PipeBarrier<PIPE_V>();
    Order<HardEvent::V_S>();
    for (uint32_t t = 0; t < tokens; ++t) {
      const auto length = __builtin_bit_cast(uint16_t, static_cast<half>(lengths[t]));
      y.SetValue(t * slot_bytes_ + width_ / 2, length & 0xFF);
      y.SetValue(t * slot_bytes_ + width_ / 2 + 1, length >> 8);
    }
    in_.FreeTensor(x);
    out_.EnQue(y);
    y = out_.DeQue<uint8_t>();
    DataCopy(to, y, tokens * slot_bytes_);
    out_.FreeTensor(y);
  }

  TPipe pipe_;
  InputQueue in_;
  OutputQueue out_;
  TBuf<> floats_[5], halves_, bits_, work_, norms_, table_;
  float bounds_[kCodes - 1];
  uint32_t width_;
  uint32_t slot_bytes_;
};

extern "C" __global__ __aicore__ void codebook(GM_ADDR a, GM_ADDR b, GM_ADDR y, GM_ADDR tiling) {
  Codebook().Run(a, b, y, tiling);
}
