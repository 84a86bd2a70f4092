// The launch that comes before atomic adds, and the one that stands in for them.

#include <algorithm>

#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "kernels/conv3d_backprop_filter/detail/vector_launch.h"
#include "kernels/conv3d_backprop_filter/detail/vector_programs.h"

namespace tilebench::conv3d {
namespace {

struct RunTiling {
  int64_t count = 0;
  int64_t per_item = 0;
  int64_t copies = 1;

  [[nodiscard]] int64_t items() const { return CeilDiv(count, per_item); }
  [[nodiscard]] uint32_t Length(int64_t item) const {
    return std::min(per_item, count - item * per_item);
  }
};

int64_t FloatsInBuffer(const Device& device) { return UbBufferBytes(device) / sizeof(float); }

__global__ __aicore__ void MemSet(GM_ADDR target, GM_ADDR tiling) {
  const auto t = ReadTiling<RunTiling>(tiling);
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, t.Length(0) * sizeof(float));
  AscendC::LocalTensor<float> zeros = queue.AllocTensor<float>();
  AscendC::Duplicate(zeros, 0.0F, t.Length(0));
  queue.EnQue(zeros);
  zeros = queue.DeQue<float>();
  const Share items = ShareOfThisBlock(t.items());
  for (int64_t item = items.begin; item < items.end; ++item) {
    AscendC::DataCopy(GlobalAt<float>(target)[item * t.per_item], zeros, t.Length(item));
  }
  queue.FreeTensor(zeros);
}

__global__ __aicore__ void OrderedSum(GM_ADDR source, GM_ADDR target, GM_ADDR tiling) {
  const auto t = ReadTiling<RunTiling>(tiling);
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> terms;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> sums;
  pipe.InitBuffer(terms, 3, t.per_item * sizeof(float));
  pipe.InitBuffer(sums, 2, t.per_item * sizeof(float));
  const Share items = ShareOfThisBlock(t.items());
  for (int64_t item = items.begin; item < items.end; ++item) {
    const uint32_t length = t.Length(item);
    AscendC::LocalTensor<float> sum = sums.AllocTensor<float>();
    AscendC::Duplicate(sum, 0.0F, length);
    for (int64_t copy = 0; copy < t.copies; ++copy) {
      AscendC::LocalTensor<float> term = terms.AllocTensor<float>();
      AscendC::DataCopy(term, GlobalAt<float>(source)[copy * t.count + item * t.per_item], length);
      terms.EnQue(term);
      term = terms.DeQue<float>();
      AscendC::PipeBarrier<PIPE_V>();
      AscendC::Add(sum, sum, term, length);
      terms.FreeTensor(term);
    }
    sums.EnQue(sum);
    sum = sums.DeQue<float>();
    AscendC::DataCopy(GlobalAt<float>(target)[item * t.per_item], sum, length);
    sums.FreeTensor(sum);
  }
}

}  // namespace

void AddMemSet(const Device& device, const std::string& target, int64_t count, KernelInfo& info) {
  AddVectorLaunch(device, {.type = "MemSet", .entry = EntryOf(MemSet), .outputs = {target}},
                  RunTiling{count, FloatsInBuffer(device)}, info);
}

void AddOrderedSum(const Device& device, const std::string& source, int64_t copies,
                   const std::string& target, int64_t count, KernelInfo& info) {
  // An item reads every copy, so items are short enough to give each core one.
  constexpr int64_t kLeastItem = 1024;
  const int64_t per_core = RoundUp(CeilDiv(count, device.cores(CoreKind::kVector)), kLeastItem);
  AddVectorLaunch(
      device,
      {.type = "ReduceSum", .entry = EntryOf(OrderedSum), .inputs = {source}, .outputs = {target}},
      RunTiling{count, std::min(per_core, FloatsInBuffer(device)), copies}, info);
}

}  // namespace tilebench::conv3d
