#include "tilebench/chip/timing/detail/cost.h"

#include <algorithm>
#include <bit>

#include "tilebench/base/arithmetic.h"

namespace tilebench::detail {
namespace {

constexpr int64_t kFractalRows = 16;
constexpr int64_t kFractalRowBytes = 32;
constexpr double kFractalBytes = kFractalRows * kFractalRowBytes;
constexpr double kRepeatBytes = 256;

int ElementBytes(const Event& event) { return std::max<int>(event.element_bytes, 1); }

double PortBytes(const Event& event, const Region& moved) {
  constexpr double kSumBytes = 4;  // Fixpipe reads 32-bit sums, whatever it writes
  return event.opcode == Opcode::kFixpipe ? kSumBytes * event.m * event.n : moved.bytes();
}

const TimingConstants::LocalPath& LocalPathTo(Space space, const TimingConstants& chip) {
  if (space == Space::kL0A) return chip.to_l0a;
  return space == Space::kL0B ? chip.to_l0b : chip.local;
}

// Gathering a fractal takes two cycles for each step of the stride and one for each output row
// that it spans. A port narrower than two cycles a fractal adds the difference.
double Img2colCyclesPerFractal(const Event& event, double port_cycles, double limit) {
  constexpr double kQuickest = 2;
  const double row_changes = event.n > 1 ? event.n : 0;
  const double gather = std::has_single_bit(event.k) ? kQuickest * event.k + row_changes : limit;
  return std::min(gather, limit) + std::max(port_cycles - kQuickest, 0.0);
}

Cost LocalMoveCost(const Event& event, const Region& destination, const TimingConstants& chip) {
  if (event.pipe == Pipe::kVector) {
    return {chip.vector.fill_start_cycles + destination.bytes() / kRepeatBytes};
  }
  const TimingConstants::LocalPath& path = LocalPathTo(destination.space, chip);
  const double cycles =
      event.opcode == Opcode::kImg2col
          ? event.m * Img2colCyclesPerFractal(event, kFractalBytes / path.bytes_per_cycle,
                                              chip.cube.img2col_limit_cycles)
          : PortBytes(event, destination) / path.bytes_per_cycle;
  return {path.start_cycles + cycles, chip.cube.load_drain_cycles};
}

Cost MmadCost(const Event& event, const TimingConstants& chip) {
  const int bytes = ElementBytes(event);
  const double padded = static_cast<double>(RoundUp(event.m, kFractalRows)) *
                        RoundUp(event.n, kFractalRows) * RoundUp(event.k, kFractalRowBytes / bytes);
  const double rate = chip.CubeMacsPerCycle(bytes, (event.traits & Event::kHf32) != 0);
  return {chip.cube.start_cycles + padded / rate, chip.cube.drain_cycles};
}

Cost VectorInstructionCost(const Event& event, std::span<const Region> operands,
                           const TimingConstants::Vector& unit, Banks& banks) {
  double start = unit.start_cycles;
  double per_repeat = 1;
  switch (static_cast<VectorCost>(event.variant)) {
    case VectorCost::kSimple:
      break;
    case VectorCost::kCast:
      start = unit.cast_start_cycles;
      break;
    case VectorCost::kFill:
    case VectorCost::kMove:
      start = unit.fill_start_cycles;
      break;
    case VectorCost::kDivide:
    case VectorCost::kMath:
      per_repeat = kRepeatBytes / ElementBytes(event) / unit.math_elements_per_cycle;
      break;
    case VectorCost::kReduce:
      per_repeat = unit.reduce_cycles;
      break;
    case VectorCost::kGather:
      per_repeat = unit.gather_cycles;
      break;
  }
  return {start + std::max(per_repeat * event.m, banks.Cycles(operands, event.m))};
}

Cost DspVectorCost(const Event& event, const TimingConstants::Dsp& unit) {
  const int64_t lanes = std::max(unit.vector_bytes / ElementBytes(event), 1);
  const double vectors = static_cast<double>(event.m) * CeilDiv(event.n, lanes);
  return {unit.start_cycles + std::max(vectors, vectors * event.k / unit.multiply_add_units)};
}

Cost ScalarCost(const Event& event, std::span<const Region> regions,
                const TimingConstants::Scalar& unit) {
  const bool is_far = !regions.empty() && regions[0].space <= Space::kShared;
  const double access_cycles = is_far ? unit.global_access_cycles : unit.local_access_cycles;
  return {event.scalar_cycles + event.m * access_cycles};
}

}  // namespace

Cost CostOf(const Event& event, std::span<const Region> regions, const TimingConstants& chip,
            Banks& banks) {
  switch (event.opcode) {
    case Opcode::kMmad:
      return MmadCost(event, chip);
    case Opcode::kVector:
      return VectorInstructionCost(event, regions, chip.vector, banks);
    case Opcode::kDspVector:
      return DspVectorCost(event, chip.dsp);
    case Opcode::kScalar:
      return ScalarCost(event, regions, chip.scalar);
    case Opcode::kGarbage:
      return {};
    default:
      break;
  }
  if (regions.empty()) return {};
  const Region* global = GlobalSide(event, regions);
  if (global == nullptr) return LocalMoveCost(event, regions[0], chip);
  const TimingConstants::Path& path = PathOf(event, regions, *global, chip);
  return {path.row_cycles * global->rows * global->planes +
          PortBytes(event, *global) / path.bytes_per_cycle};
}

const Region* GlobalSide(const Event& event, std::span<const Region> regions) {
  if (!MovesData(event.opcode)) return nullptr;
  const Region* slowest = nullptr;
  for (const Region& region : regions) {
    if (region.space == Space::kGm) return &region;
    if (region.space == Space::kShared) slowest = &region;
  }
  return slowest;
}

const TimingConstants::Path& PathOf(const Event& event, std::span<const Region> regions,
                                    const Region& global, const TimingConstants& chip) {
  if (global.access != Access::kRead) {
    return event.opcode == Opcode::kFixpipe ? chip.store_l0c : chip.store;
  }
  if (event.opcode == Opcode::kCopyToNz) return chip.load_nz;
  const Space to = regions[0].space;
  return to == Space::kL1 || to == Space::kL0A || to == Space::kL0B ? chip.load_l1 : chip.load;
}

}  // namespace tilebench::detail
