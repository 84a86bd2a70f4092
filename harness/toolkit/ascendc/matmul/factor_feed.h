#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tilebench/chip/emulator/cube.h"
#include "tilebench/toolkit/ascendc/basic/queue.h"
#include "tilebench/toolkit/ascendc/matmul/cube_product.h"

// The way of a Matmul's A or B from GM through L1 into L0. One that is in L1 already needs no
// buffers there.
namespace tilebench::ascendc::detail {

// Pads to the side of the least square that a load can transpose.
int64_t PadToSquare(int64_t extent, DType dtype);

// One or two buffers between two pipes, filled in turn. They are a queue's, so that a TPipe which
// ends waits for their flags, but they cost none of a queue's calls.
class Stage : private Queue {
 public:
  // Takes as many buffers as fit, up to `wanted`, or two if that is zero. Always takes one.
  Stage(const Site& site, AscendC::TPosition position, int64_t bytes, int wanted = 0);

  [[nodiscard]] int count() const { return static_cast<int>(buffers_.size()); }
  [[nodiscard]] Address At(int buffer) const { return buffers_[buffer].address; }

  // The filling pipe waits until the next buffer is released. Returns which that is.
  int Acquire(const Site& site);
  // The filling pipe has done; the using pipe waits for that; the using pipe has done.
  void Publish(const Site& site, int buffer) const { Raise(site, buffer, pipes_); }
  void Await(const Site& site, int buffer) const;
  void Release(const Site& site, int buffer) const {
    Raise(site, buffer, {pipes_.to, pipes_.from});
  }

  // The first three at once, with `fill` called on the buffer's address.
  template <typename Filler>
  int Fill(const Site& site, const Filler& fill) {
    const int buffer = Acquire(site);
    fill(At(buffer));
    Publish(site, buffer);
    Await(site, buffer);
    return buffer;
  }

  // Lets no later instruction overtake the last users of these buffers.
  void Finish(const Site& site) const;

 private:
  void Raise(const Site& site, int buffer, Handover pipes) const;

  std::vector<LocalView> buffers_;
  int next_ = 0;
};

// L1 is filled in chunks, each one tile wide. The first chunks of `group` neighbouring tiles are
// kept until the walk moves to another group. The others stream through buffers of their own.
struct L1Plan {
  int64_t chunk_k = 0;
  int64_t group = 1;
  int64_t kept_chunks = 0;
  int kept_buffers = 0;  // each with room for all kept chunks
  int streamed_buffers = 0;

  bool operator==(const L1Plan&) const = default;
};

// As the vendor's library divides L1 for a complete tiling. `step_k` is that of one Mmad.
L1Plan PlanL1(const FactorBuffering& asked, bool fetches_steps, int64_t step_k, int64_t k);

class FactorFeed {
 public:
  // `outer` and `step_k` are the padded sizes of a block in L0.
  FactorFeed(const Site& site, AscendC::TPosition l0, DType dtype, int64_t outer, int64_t step_k,
             const L1Plan& plan, int l0_buffers);

  // Begins a tile, the `index`th along m or n, which has `outer` of the factor's rows or columns.
  void Begin(const CubeProduct& product, const Factor& factor, int64_t index, int64_t outer);
  // Starts to bring the chunk that holds position `k` into L1. Chunks are asked for in the order of
  // their use; with two buffers, a copy runs early because the scalar unit does.
  void Fetch(int64_t k);
  // As in the vendor's library, a step awaits both factors before it loads either, and releases
  // them only after its Mmad. So with one buffer in L1, copies and loads never overlap.
  void Await(int64_t k) const;
  // Brings `length` of k, from `k` on, into L0, where it stays until Release.
  Address Load(int64_t k, int64_t length);
  void Release();
  // Drops what L1 keeps.
  void Forget();
  void Finish(const Site& site);

 private:
  [[nodiscard]] int64_t KeptSlot(int64_t chunk) const;
  [[nodiscard]] int64_t DepthOf(int64_t chunk) const;
  [[nodiscard]] int64_t ColumnPitch(int64_t chunk) const;
  void CopyChunk(const Address& to, int64_t chunk) const;
  void CallCopyIn(const Address& to, int64_t chunk) const;
  void LoadNibbles(const Address& to, const Address& chunk, int64_t column_pitch, int64_t first,
                   int64_t k) const;
  [[nodiscard]] FractalLoad LoadOf(const Address& to, const Address& chunk, int64_t column_pitch,
                                   int64_t first, int64_t k) const;

  Site site_;
  bool is_b_;
  int64_t step_k_;
  int64_t size_;
  int64_t side_;
  bool is_k_major_;  // L0 keeps the fractals of one block of k together
  L1Plan plan_;
  int64_t chunk_bytes_;
  std::optional<Stage> kept_;
  std::optional<Stage> streamed_;
  Stage l0_;
  int in_l0_ = 0;
  std::optional<int> used_up_;  // the streamed buffer that the last Load finished

  std::optional<int64_t> kept_group_;
  int kept_buffer_ = 0;
  std::vector<bool> is_kept_;  // by slot

  // Of this tile.
  Factor factor_;
  CopyInFunction copy_in_ = nullptr;
  Callbacks callbacks_;
  Address whole_;  // the origin of the single part
  int64_t index_ = 0;
  int64_t outer_ = 0;
  int64_t k_ = 0;
  bool is_constant_ = false;
  int64_t fetched_ = 0;      // chunks
  int streamed_buffer_ = 0;  // of the last chunk that was streamed
};

}  // namespace tilebench::ascendc::detail
