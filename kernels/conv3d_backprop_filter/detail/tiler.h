#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kernels/conv3d_backprop_filter/detail/geometry.h"
#include "lib/conv_backprop/conv3d_bp_filter_tiling_fields.h"

namespace tilebench::conv3d {

// One core's buffers, in bytes.
struct Capacities {
  int64_t l1 = 0;
  int64_t l0a = 0;
  int64_t l0b = 0;
  int64_t l0c = 0;
};

inline Capacities CapacitiesOf(const Device& device) {
  return {device.capacity(Space::kL1), device.capacity(Space::kL0A), device.capacity(Space::kL0B),
          device.capacity(Space::kL0C)};
}

// The two axes along which a product is cut into tasks. A task takes the third whole.
enum class Split { kMN, kMK, kNK };

// How a product passes through the buffers. Side A is dy, and side B is x.
struct Blocking {
  // The base block: one Mmad.
  int64_t m = kFractalRows;
  int64_t n = kFractalRows;
  int64_t k = kFractalRows;
  // Base blocks in one L1 buffer.
  int64_t step_m = 1;
  int64_t step_n = 1;
  int64_t step_ka = 1;
  int64_t step_kb = 1;
  // 2 where a buffer is doubled. L0A and L0B always are.
  int64_t l1_a_buffers = 1;
  int64_t l1_b_buffers = 1;
  int64_t l0c_buffers = 1;
};

// Chooses a Blocking, as the vendor's Conv3dBpFilterTiling does (asc-devkit, July 2026). Its
// footprints assume that L1 holds whole rows of x.
class Tiler {
 public:
  Tiler(const Geometry& geometry, const Capacities& capacities, Split split)
      : g_(geometry), capacities_(capacities), split_(split) {}

  // Why whole rows of x cannot be unfolded, whatever the blocking; empty if they may be. Only
  // FirstBlock, FitsL0 and Encode may be called if they cannot.
  [[nodiscard]] std::string WholeRowObstacle() const;

  // The vendor's answer, which may overflow.
  [[nodiscard]] Blocking VendorBlocking() const;
  // The single-buffered blocking that fits with the most work to an Mmad, if any fits.
  [[nodiscard]] std::optional<Blocking> LargestFitting() const;

  // The vendor's first two stages: a base block, and the most L1 steps with which it fits.
  [[nodiscard]] Blocking FirstBlock() const;
  [[nodiscard]] std::optional<Blocking> DeepestSteps(Blocking block) const;

  [[nodiscard]] bool FitsL0(const Blocking& b) const;
  [[nodiscard]] bool Fits(const Blocking& b) const { return FitsL0(b) && L1Excess(b) <= 0; }
  // Elements in one L1 buffer of x.
  [[nodiscard]] int64_t InputElements(const Blocking& b) const;
  // Bytes by which L1 is too small; negative if it has room.
  [[nodiscard]] int64_t L1Excess(const Blocking& b) const;

  // `b` as the vendor's fields, with `input_elements` in one L1 buffer of x.
  [[nodiscard]] AscendC::tiling::Conv3DBackpropFilterTilingData Encode(
      const Blocking& b, int64_t input_elements) const;

 private:
  [[nodiscard]] bool FitsOperands(const Blocking& b) const;
  // The vendor's test, which forgets L0C.
  [[nodiscard]] bool VendorFits(const Blocking& b) const {
    return FitsOperands(b) && L1Excess(b) <= 0;
  }
  [[nodiscard]] int64_t InputRows(int64_t positions) const;
  [[nodiscard]] int64_t ChannelBlocks(int64_t columns) const;
  [[nodiscard]] int64_t SnapToRows(int64_t positions) const;
  [[nodiscard]] Blocking WithDepths(Blocking b, int64_t depth_a, int64_t depth_b) const;

  // For a block that does not fit.
  [[nodiscard]] Blocking Shrunk(Blocking b) const;
  bool CutK(Blocking& b) const;
  void CutMAndN(Blocking& b) const;
  void Regrow(Blocking& b) const;

  Geometry g_;
  Capacities capacities_;
  Split split_;
};

// The split that the vendor's tiler takes.
Split VendorSplit(const Geometry& geometry);

}  // namespace tilebench::conv3d
