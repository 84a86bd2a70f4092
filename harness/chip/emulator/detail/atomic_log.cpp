#include "tilebench/chip/emulator/detail/atomic_log.h"

#include <algorithm>
#include <random>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"
#include "tilebench/chip/emulator/detail/buffer_pool.h"
#include "tilebench/chip/emulator/elementwise.h"

namespace tilebench {
namespace {

constexpr int64_t kLogChunkBytes = 1 << 20;
// Host threads share a commit by address, in stripes, so each element keeps its order of updates.
constexpr int64_t kStripeBytes = 16 << 10;

VectorOp OperationOf(AtomicOp op) {
  if (op == AtomicOp::kMax) return VectorOp::kMax;
  return op == AtomicOp::kMin ? VectorOp::kMin : VectorOp::kAdd;
}

}  // namespace

std::byte* AtomicLog::Append(AtomicMode mode, bool saturates, int64_t offset,
                             const Extent& extent) {
  const int64_t length = RoundUp(extent.bytes(), kBlockBytes);
  if (chunks_.empty() || chunk_used_ + length > chunks_.back().size()) {
    chunks_.push_back(BorrowBuffer(RoundUp(length, kLogChunkBytes)));
    chunk_used_ = 0;
  }
  std::byte* values = chunks_.back().data() + chunk_used_;
  chunk_used_ += length;
  bytes_ += length + sizeof(Update);
  begin_ = std::min(begin_, offset);
  end_ = std::max(end_, offset + extent.span());
  updates_.push_back({mode, saturates, offset, extent, values});
  return values;
}

void AtomicLog::Apply(const Update& update, std::byte* arena, int lane, int lanes) {
  const DType dtype = update.mode.dtype;
  const Elementwise operation{
      .op = OperationOf(update.mode.op), .to = dtype, .from = dtype, .saturates = update.saturates};
  const std::byte* values = update.values;
  ForEachRow(update.extent, [&](int64_t row_offset) {
    const int64_t end = update.offset + row_offset + update.extent.row_bytes;
    for (int64_t at = update.offset + row_offset; at < end;) {
      const int64_t stripe_end = RoundUp(at + 1, kStripeBytes);
      const int64_t count = CeilDiv(std::min(end, stripe_end) - at, SizeOf(dtype));
      if (at / kStripeBytes % lanes == lane) {
        Compute(operation, arena + at, arena + at, values, count);
      }
      at += count * SizeOf(dtype);
      values += count * SizeOf(dtype);
    }
  });
}

void AtomicLog::Commit(std::span<AtomicLog* const> logs, std::byte* arena, uint64_t seed) {
  std::vector<uint32_t> turns;  // whose next update lands
  int64_t bytes = 0;
  for (size_t log = 0; log < logs.size(); ++log) {
    turns.insert(turns.end(), logs[log]->updates_.size(), log);
    bytes += logs[log]->bytes_;
  }
  if (turns.empty()) return;
  if (seed != 0) {
    // The engine is the same in every standard library; std::shuffle is not.
    std::mt19937_64 random(seed);
    for (size_t i = turns.size(); i > 1; --i) std::swap(turns[i - 1], turns[random() % i]);
  }
  const int lanes = bytes > kLogChunkBytes ? HostThreads() : 1;
  ParallelFor(lanes, [&](int64_t lane) {
    std::vector<size_t> next(logs.size());
    for (const uint32_t log : turns) Apply(logs[log]->updates_[next[log]++], arena, lane, lanes);
  });
  for (AtomicLog* log : logs) log->Clear();
}

void AtomicLog::Clear() {
  for (Buffer& chunk : chunks_) ReturnBuffer(std::move(chunk));
  chunks_.clear();
  updates_.clear();
  bytes_ = 0;
  begin_ = INT64_MAX;
  end_ = 0;
}

}  // namespace tilebench
