#include "tilebench/toolkit/ascendc/matmul/factor_feed.h"

#include <algorithm>
#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/toolkit/ascendc/basic/cube/mmad.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {

using AscendC::TPosition;

int64_t PadToSquare(int64_t extent, DType dtype) {
  return RoundUp(extent, SizeOf(dtype) == 1 ? kBlockBytes : kFractalRows);
}

Stage::Stage(const Site& site, TPosition position, int64_t bytes, int wanted)
    : Queue(position, HandoverOf(LeadsOut(position) ? position : TPosition::GM, position), 1) {
  const int count = wanted != 1 && 2 * bytes <= AscendC::TPipe::Spare(position).bytes ? 2 : 1;
  Attach(site, AscendC::TPipe::Take(site, position, count * bytes), count);
  for (int i = 0; i < count; ++i) buffers_.push_back(Allocate(site));
}

int Stage::Acquire(const Site& site) {
  const int buffer = std::exchange(next_, (next_ + 1) % count());
  Await(site, buffer);
  return buffer;
}

void Stage::Await(const Site& site, int buffer) const {
  AwaitBuffer(RegistersOf().buffers[buffers_[buffer].buffer], site);
}

void Stage::Raise(const Site& site, int buffer, Handover pipes) const {
  RegistersOf().buffers[buffers_[buffer].buffer].raised = pipes;
  RaiseFlag(site, pipes, kFirstQueueFlag + buffers_[buffer].buffer);
}

void Stage::Finish(const Site& site) const {
  for (int buffer = 0; buffer < count(); ++buffer) Await(site, buffer);
  Registers& registers = RegistersOf();
  registers.queues[registers.buffers[buffers_.front().buffer].queue].is_retired = true;
}

L1Plan PlanL1(const FactorBuffering& asked, bool fetches_steps, int64_t step_k, int64_t k) {
  const int64_t steps = CeilDiv(k, step_k);
  const int64_t group = asked.outer_step;
  if (fetches_steps) {
    const int buffers = asked.depth >= 2 * group * asked.k_step ? 2 : 1;
    const int64_t k_step = std::min(asked.k_step, asked.depth);
    if (k_step < steps) return {.chunk_k = k_step * step_k, .streamed_buffers = buffers};
    const int64_t kept = std::min(group, asked.depth / steps);
    return {steps * step_k, kept, kept, buffers};
  }
  if (asked.depth >= group * steps) {
    const bool alternates = steps == 1 && group == 1 && asked.depth == 2;
    return {step_k, group, group * steps, alternates ? 2 : 1};
  }
  const int streamed = asked.depth > 1 ? 2 : 1;
  return {step_k, group, asked.depth - streamed, 1, streamed};
}

FactorFeed::FactorFeed(const Site& site, TPosition l0, DType dtype, int64_t outer, int64_t step_k,
                       const L1Plan& plan, int l0_buffers)
    : site_(site),
      is_b_(l0 == TPosition::B2),
      step_k_(step_k),
      size_(SizeOf(dtype)),
      side_(PadToSquare(1, dtype)),
      is_k_major_(is_b_ || KeepsL0aInNz()),
      plan_(plan),
      chunk_bytes_(outer * plan.chunk_k * size_),
      l0_(site, l0, outer * step_k * size_, l0_buffers) {
  if (plan.kept_chunks > 0) {
    kept_.emplace(site, TPosition::A1, plan.kept_chunks * chunk_bytes_, plan.kept_buffers);
  }
  if (plan.streamed_buffers > 0) {
    streamed_.emplace(site, TPosition::A1, chunk_bytes_, plan.streamed_buffers);
  }
}

void FactorFeed::Begin(const CubeProduct& product, const Factor& factor, int64_t index,
                       int64_t outer) {
  site_ = product.site;
  factor_ = factor;
  callbacks_ = product.callbacks;
  copy_in_ = is_b_ ? callbacks_.copy.b : callbacks_.copy.a;
  whole_ = (is_b_ ? product.b : product.a).matrix.origin;
  index_ = index;
  outer_ = outer;
  k_ = is_b_ ? product.KOfB(product.size.k) : product.size.k;
  is_constant_ = product.is_constant;
  fetched_ = 0;
  if (!kept_ || kept_group_ == index / plan_.group) return;
  Forget();
  kept_group_ = index / plan_.group;
  kept_buffer_ = kept_->Acquire(site_);
  is_kept_.assign(plan_.kept_chunks, false);
}

void FactorFeed::Fetch(int64_t k) {
  const int64_t chunk = k / plan_.chunk_k;
  if (chunk < fetched_ || factor_.is_in_l1()) return;
  ++fetched_;
  const int64_t slot = KeptSlot(chunk);
  if (slot >= plan_.kept_chunks) {
    streamed_buffer_ = streamed_->Acquire(site_);
    CopyChunk(streamed_->At(streamed_buffer_), chunk);
    streamed_->Publish(site_, streamed_buffer_);
  } else if (!is_kept_[slot]) {
    is_kept_[slot] = true;
    CopyChunk(kept_->At(kept_buffer_) + slot * chunk_bytes_, chunk);
    kept_->Publish(site_, kept_buffer_);
  }
}

void FactorFeed::Await(int64_t k) const {
  if (factor_.is_in_l1()) return;
  const int64_t chunk = k / plan_.chunk_k;
  if (KeptSlot(chunk) < plan_.kept_chunks) return kept_->Await(site_, kept_buffer_);
  streamed_->Await(site_, streamed_buffer_);
}

Address FactorFeed::Load(int64_t k, int64_t length) {
  if (factor_.is_in_l1()) {
    const StoredMatrix& matrix = factor_.matrix;
    in_l0_ = l0_.Fill(site_, [&](const Address& to) {
      LoadFractals(site_, LoadOf(to, matrix.origin, matrix.pitch * kBlockBytes, k, length));
    });
    return l0_.At(in_l0_);
  }
  const int64_t chunk = k / plan_.chunk_k;
  const int64_t first = k % plan_.chunk_k;
  const int64_t slot = KeptSlot(chunk);
  const bool is_kept = slot < plan_.kept_chunks;
  const Address from =
      is_kept ? kept_->At(kept_buffer_) + slot * chunk_bytes_ : streamed_->At(streamed_buffer_);
  in_l0_ = l0_.Fill(site_, [&](const Address& to) {
    if (factor_.has_nibbles_along_outer()) {
      return LoadNibbles(to, from, ColumnPitch(chunk), first, length);
    }
    LoadFractals(site_, LoadOf(to, from, ColumnPitch(chunk), first, length));
  });
  if (!is_kept && first + length == DepthOf(chunk)) used_up_ = streamed_buffer_;
  return l0_.At(in_l0_);
}

void FactorFeed::Release() {
  l0_.Release(site_, in_l0_);
  if (used_up_) streamed_->Release(site_, *used_up_);
  used_up_.reset();
}

void FactorFeed::Forget() {
  if (kept_group_) kept_->Release(site_, kept_buffer_);
  kept_group_.reset();
}

void FactorFeed::Finish(const Site& site) {
  Forget();
  if (kept_) kept_->Finish(site);
  if (streamed_) streamed_->Finish(site);
  l0_.Finish(site);
}

int64_t FactorFeed::KeptSlot(int64_t chunk) const {
  return index_ % plan_.group * CeilDiv(k_, plan_.chunk_k) + chunk;
}

int64_t FactorFeed::DepthOf(int64_t chunk) const {
  return std::min(plan_.chunk_k, k_ - chunk * plan_.chunk_k);
}

// A chunk lies in L1 in columns one block wide.
int64_t FactorFeed::ColumnPitch(int64_t chunk) const {
  if (factor_.has_nibbles_along_outer()) return 2 * RoundUp(DepthOf(chunk), side_) * kBlockBytes;
  if (copy_in_ != nullptr && factor_.is_k_inner) return RoundUp(outer_, kFractalRows) * kBlockBytes;
  return RoundUp(factor_.is_k_inner ? outer_ : DepthOf(chunk), side_) * kBlockBytes;
}

void FactorFeed::CopyChunk(const Address& to, int64_t chunk) const {
  SpendOnProduct(Program::Current().device().timing->scalar.matmul_fetch_cycles, is_constant_);
  if (copy_in_ != nullptr) return CallCopyIn(to, chunk);
  const StoredMatrix stored = factor_.From(0, chunk * plan_.chunk_k).matrix;
  const int64_t pairs = factor_.has_nibbles_along_outer() ? 2 : 1;
  const int64_t rows = factor_.is_k_inner ? outer_ : DepthOf(chunk) * pairs;
  const int64_t row_bytes = (factor_.is_k_inner ? DepthOf(chunk) : CeilDiv(outer_, pairs)) * size_;
  if (stored.nz_width == 0) {
    CopyToNz(site_, {to, stored.origin, row_bytes, rows, kBlockBytes, stored.pitch * size_},
             {ColumnPitch(chunk)});
  } else {
    Copy(site_, {to, stored.origin, rows * kBlockBytes, CeilDiv(row_bytes, kBlockBytes),
                 ColumnPitch(chunk), stored.pitch * kBlockBytes});
  }
}

void FactorFeed::CallCopyIn(const Address& to, int64_t chunk) const {
  LocalView view{to, chunk_bytes_, is_b_ ? TPosition::B1 : TPosition::A1};
  view.address.limit = to.offset + chunk_bytes_;
  std::array place{static_cast<int>(index_), static_cast<int>(chunk * plan_.chunk_k / step_k_)};
  std::array size{static_cast<int>(outer_), static_cast<int>(DepthOf(chunk))};
  if (is_b_) {
    std::ranges::reverse(place);
    std::ranges::reverse(size);
  }
  copy_in_(AscendC::LocalTensor<int8_t>(view), Program::Current().Bytes(whole_), place[0], place[1],
           size[0], size[1], callbacks_.info, callbacks_.data);
}

void FactorFeed::LoadNibbles(const Address& to, const Address& chunk, int64_t column_pitch,
                             int64_t first, int64_t k) const {
  constexpr int64_t kSquareBytes = kNibbleSquareSide * kBlockBytes;
  const int64_t across = CeilDiv(outer_, kNibbleSquareSide);
  LoadTransposedNibbles(site_,
                        {.to = to,
                         .from = chunk + first / kBlockBytes * kSquareBytes,
                         .inner = {across, kSquareBytes, column_pitch},
                         .outer = {CeilDiv(k, kBlockBytes), across * kSquareBytes, kSquareBytes}});
}

FractalLoad FactorFeed::LoadOf(const Address& to, const Address& chunk, int64_t column_pitch,
                               int64_t first, int64_t k) const {
  const int64_t per_block = kBlockBytes / size_;
  const int64_t outer_fractals = RoundUp(outer_, side_) / kFractalRows;
  const int64_t k_fractals = RoundUp(k, side_) / per_block;
  const int64_t outer_pitch = (is_k_major_ ? 1 : k_fractals) * kFractalBytes;
  const int64_t k_pitch = (is_k_major_ ? outer_fractals : 1) * kFractalBytes;
  if (factor_.is_k_inner) {
    return {.to = to,
            .from = chunk + first / per_block * column_pitch,
            .element_bytes = size_,
            .inner = {CeilDiv(outer_, kFractalRows), outer_pitch, kFractalBytes},
            .outer = {CeilDiv(k, per_block), k_pitch, column_pitch}};
  }
  // Where a square's second fractal was never fetched, the first stands in: nothing uses either.
  const bool is_stacked = size_ == 1;
  const bool has_second = is_stacked ? k > kFractalRows : outer_ > per_block;
  const int64_t second = is_stacked ? kFractalBytes : column_pitch;
  return {.to = to,
          .from = chunk + first * kBlockBytes,
          .element_bytes = size_,
          .inner = {CeilDiv(outer_, side_), side_ / kFractalRows * outer_pitch,
                    side_ / per_block * column_pitch},
          .outer = {CeilDiv(k, side_), side_ / per_block * k_pitch, side_ * kBlockBytes},
          .transposes = true,
          .to_second = is_stacked ? outer_pitch : k_pitch,
          .from_second = has_second ? second : 0};
}

}  // namespace tilebench::ascendc::detail
