// TransData from FRACTAL_Z_3D to NCDHW. An item is a box of taps and output channels of one channel
// block. It arrives as [tap][output channel][c0], and Gather makes it [output channel][c0][tap].
// Where groups are merged, a group has only some rows of the source, and some lanes of a block.

#include <algorithm>
#include <vector>

#include "kernels/common/program.h"
#include "kernels/common/tiling.h"
#include "kernels/conv3d_backprop_filter/detail/vector_launch.h"
#include "kernels/conv3d_backprop_filter/detail/vector_programs.h"

namespace tilebench::conv3d {
namespace {

struct FromFractalsTiling {
  int64_t groups = 0;
  int64_t merged = 0;        // groups that the source holds as one
  int64_t out_channels = 0;  // of one group, like the next
  int64_t in_channels = 0;
  int64_t blocks = 0;  // the most channel blocks that one group touches
  int64_t c0 = 0;
  int64_t plane_taps = 0;
  int64_t taps = 0;  // of the whole kernel
  // An item's box: all taps of several output channels, or a multiple of 8 taps of one.
  int64_t box_taps = 0;
  int64_t box_rows = 0;

  [[nodiscard]] int64_t box_size() const { return box_taps * box_rows * c0; }
  [[nodiscard]] int64_t merged_blocks() const { return CeilDiv(merged * in_channels, c0); }
  [[nodiscard]] int64_t tap_boxes() const { return CeilDiv(taps, box_taps); }
  [[nodiscard]] int64_t row_boxes() const { return CeilDiv(out_channels, box_rows); }
  [[nodiscard]] int64_t items() const { return groups * blocks * row_boxes() * tap_boxes(); }
};

class FromFractals {
 public:
  __aicore__ FromFractals(GM_ADDR source, GM_ADDR target, GM_ADDR offsets,
                          const FromFractalsTiling& tiling)
      : t_(tiling), source_(GlobalAt<float>(source)), target_(GlobalAt<float>(target)) {
    pipe_.InitBuffer(boxes_, 2, t_.box_size() * sizeof(float));
    pipe_.InitBuffer(results_, 2, t_.box_size() * sizeof(float));
    pipe_.InitBuffer(table_, 1, t_.box_size() * sizeof(uint32_t));
    offsets_ = table_.AllocTensor<uint32_t>();
    AscendC::DataCopy(offsets_, GlobalAt<uint32_t>(offsets), t_.box_size());
    table_.EnQue(offsets_);
    offsets_ = table_.DeQue<uint32_t>();
  }

  __aicore__ void Process(int64_t item) {
    const int64_t first_tap = item % t_.tap_boxes() * t_.box_taps;
    const int64_t first_row = item / t_.tap_boxes() % t_.row_boxes() * t_.box_rows;
    const int64_t piece = item / t_.tap_boxes() / t_.row_boxes();
    const int64_t group = piece / t_.blocks;
    const int64_t first_lane = group % t_.merged * t_.in_channels;
    const int64_t block = first_lane / t_.c0 + piece % t_.blocks;
    // The block's first lane, as a channel of the group.
    const int64_t start = block * t_.c0 - first_lane;
    if (start >= t_.in_channels) return;
    const Box box = {
        .group = group,
        .block = block,
        .lane = std::max<int64_t>(-start, 0),
        .channels = {std::max<int64_t>(start, 0), std::min(start + t_.c0, t_.in_channels)},
        .taps = {first_tap, std::min(first_tap + t_.box_taps, t_.taps)},
        .rows = {first_row, std::min(first_row + t_.box_rows, t_.out_channels)}};
    CopyIn(box);
    GatherAndCopyOut(box);
  }

  __aicore__ void End() { table_.FreeTensor(offsets_); }

 private:
  struct Box {
    int64_t group;
    int64_t block;
    int64_t lane;  // of the first channel, in the block
    Share channels;
    Share taps;
    Share rows;
  };

  // One copy for each kernel plane that the taps touch.
  __aicore__ void CopyIn(const Box& box) {
    const int64_t m = RoundUp(t_.merged * t_.out_channels, kFractalRows);
    const int64_t first_row = box.group % t_.merged * t_.out_channels + box.rows.begin;
    const int64_t row_bytes = t_.c0 * sizeof(float);
    const AscendC::LocalTensor<float> local = boxes_.AllocTensor<float>();
    for (int64_t tap = box.taps.begin; tap < box.taps.end;) {
      const int64_t plane = (box.group / t_.merged * t_.taps + tap) / t_.plane_taps;
      const int64_t column =
          (plane * t_.merged_blocks() + box.block) * t_.plane_taps + tap % t_.plane_taps;
      AscendC::DataCopyExtParams params;
      params.blockCount = std::min(t_.plane_taps - tap % t_.plane_taps, box.taps.end - tap);
      params.blockLen = box.rows.size() * row_bytes;
      params.srcStride = (m - box.rows.size()) * row_bytes;
      params.dstStride = (t_.box_rows - box.rows.size()) * row_bytes / kBlockBytes;
      AscendC::DataCopyPad(local[(tap - box.taps.begin) * t_.box_rows * t_.c0],
                           source_[(column * m + first_row) * t_.c0], params, {});
      tap += params.blockCount;
    }
    boxes_.EnQue(local);
  }

  __aicore__ void GatherAndCopyOut(const Box& box) {
    // The box is `runs` runs of the target: one per output channel, or with the taps cut, one per
    // input channel.
    const int64_t channels = box.channels.size();
    const bool all_taps = t_.box_taps == t_.taps;
    const int64_t runs = all_taps ? box.rows.size() : channels;
    const int64_t length = all_taps ? channels * t_.taps : box.taps.size();
    const int64_t local_pitch = all_taps ? t_.c0 * t_.taps : t_.box_taps;
    const int64_t target_pitch = all_taps ? t_.in_channels * t_.taps : t_.taps;

    AscendC::LocalTensor<float> local = boxes_.DeQue<float>();
    AscendC::LocalTensor<float> result = results_.AllocTensor<float>();
    if (box.taps.size() == t_.box_taps && box.lane == 0) {
      AscendC::Gather(result, local, offsets_, 0, runs * local_pitch);
    } else {
      for (int64_t at = 0; at < runs * local_pitch; at += local_pitch) {
        AscendC::Gather(result[at], local, offsets_[at], box.lane * sizeof(float), length);
      }
    }
    results_.EnQue(result);
    boxes_.FreeTensor(local);

    result = results_.DeQue<float>();
    const int64_t row = box.group * t_.out_channels + box.rows.begin;
    AscendC::DataCopyExtParams params;
    params.blockCount = runs;
    params.blockLen = length * sizeof(float);
    params.srcStride = (local_pitch - length) * sizeof(float) / kBlockBytes;
    params.dstStride = (target_pitch - length) * sizeof(float);
    AscendC::DataCopyPad(
        target_[(row * t_.in_channels + box.channels.begin) * t_.taps + box.taps.begin], result,
        params);
    results_.FreeTensor(result);
  }

  FromFractalsTiling t_;
  AscendC::GlobalTensor<float> source_;
  AscendC::GlobalTensor<float> target_;
  AscendC::TPipe pipe_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> boxes_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> table_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> results_;
  AscendC::LocalTensor<uint32_t> offsets_;
};

__global__ __aicore__ void TransDataOut(GM_ADDR source, GM_ADDR target, GM_ADDR offsets,
                                        GM_ADDR tiling) {
  const auto t = ReadTiling<FromFractalsTiling>(tiling);
  FromFractals kernel(source, target, offsets, t);
  const Share items = ShareOfThisBlock(t.items());
  for (int64_t item = items.begin; item < items.end; ++item) kernel.Process(item);
  kernel.End();
}

// For each element of a result, its byte offset in the box.
std::vector<uint32_t> GatherOffsets(const FromFractalsTiling& t) {
  std::vector<uint32_t> offsets;
  const int64_t tap_pitch = t.box_rows * t.c0;
  for (int64_t line = 0; line < tap_pitch; ++line) {
    for (int64_t tap = 0; tap < t.box_taps; ++tap) {
      offsets.push_back((tap * tap_pitch + line) * sizeof(float));
    }
  }
  return offsets;
}

}  // namespace

void AddTransDataOut(const Device& device, const DeviceTensor& source, const std::string& target,
                     KernelInfo& info) {
  const Shape& shape = source.shape;
  FromFractalsTiling t = {.groups = source.layout.groups,
                          .merged = source.layout.merged_groups,
                          .out_channels = shape[0] / source.layout.groups,
                          .in_channels = shape[1],
                          .c0 = source.layout.c0,
                          .plane_taps = shape[3] * shape[4],
                          .taps = shape[2] * shape[3] * shape[4]};
  for (int64_t group = 0; group < t.merged; ++group) {
    t.blocks = std::max(t.blocks, CeilDiv(group * t.in_channels % t.c0 + t.in_channels, t.c0));
  }
  const int64_t lines = UbBufferBytes(device) / sizeof(float) / t.c0;
  t.box_taps = std::min(t.taps, lines);
  t.box_rows = std::min(lines / t.box_taps, t.out_channels);

  const std::string table = "gather_offsets";
  info.tensors.push_back(TableTensor(table, GatherOffsets(t)));
  AddVectorLaunch(device,
                  {.type = "TransData",
                   .entry = EntryOf(TransDataOut),
                   .inputs = {source.name},
                   .outputs = {target},
                   .extras = {table}},
                  t, info);
}

}  // namespace tilebench::conv3d
