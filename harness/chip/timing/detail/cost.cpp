#include "tilebench/chip/timing/detail/cost.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <ranges>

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

double CyclesPerRepeat(VectorCost kind, int element_bytes, const TimingConstants::Vector& unit) {
  const double elements = kRepeatBytes / element_bytes;
  const bool is_wide = element_bytes >= 4;
  using enum VectorCost;
  // clang-format off
  switch (kind) {
    case kDivide:       return unit.divide_cycles;
    case kMath:         return elements / unit.math_elements_per_cycle;
    case kMultiplyAdd:  return unit.multiply_add_cycles;
    case kGather:       return elements / unit.gathered_elements_per_cycle;
    case kGatherBlocks: return unit.gather_cycles;
    case kCompact:      return unit.compact_cycles;
    case kReduce:       return unit.reduce_cycles;
    case kSum:          return is_wide ? unit.float_sum_cycles : unit.reduce_cycles;
    case kBlockSum:     return is_wide ? unit.float_block_sum_cycles : unit.reduce_cycles;
    default:            return 1;
  }
  // clang-format on
}

// `is_ragged` is for an instruction of two sources whose last repeat is not full.
double StartCycles(VectorCost kind, bool is_ragged, const TimingConstants::Vector& unit) {
  if (kind == VectorCost::kCast) return unit.cast_start_cycles;
  if (kind == VectorCost::kFill || kind == VectorCost::kMove) return unit.fill_start_cycles;
  return unit.start_cycles + (kind == VectorCost::kSimple && is_ragged ? unit.ragged_cycles : 0);
}

Cost VectorInstructionCost(const Event& event, std::span<const Region> operands,
                           const TimingConstants::Vector& unit, Banks& banks, bool follows) {
  const auto kind = static_cast<VectorCost>(event.variant);
  const bool is_ragged =
      operands.size() == 3 && operands[1].bytes() % static_cast<int64_t>(kRepeatBytes) != 0;
  const double start = StartCycles(kind, is_ragged, unit);
  const double per_repeat = CyclesPerRepeat(kind, ElementBytes(event), unit);
  const int64_t repeats = event.m;
  if (follows && unit.fused_cycles > 0) {
    return {(per_repeat > 1 ? per_repeat : unit.fused_cycles) * repeats, unit.drain_cycles};
  }
  return {start + std::max(per_repeat * repeats, banks.Cycles(operands, repeats)),
          unit.drain_cycles};
}

// One loop with one start-up, in which simple instructions fuse as neighbouring calls would.
Cost RegisterLoopCost(const CallSequence& sequence, const TimingConstants::Vector& unit) {
  double cycles = unit.start_cycles;
  for (const InstructionRun& run : sequence.runs) {
    const double alone = CyclesPerRepeat(run.cost, run.element_bytes, unit);
    const double fused = alone > 1 || unit.fused_cycles == 0 ? alone : unit.fused_cycles;
    cycles += fused * run.calls * run.repeats;
    if (&run == &sequence.runs.front()) cycles += (alone - fused) * run.repeats;
  }
  return {cycles, unit.drain_cycles};
}

double RunCycles(const InstructionRun& run, const TimingConstants& chip) {
  // Guessed: a library lays out its scratch with no regard for banks, so two sources collide.
  const double least_per_repeat = run.sources;
  const double per_repeat =
      std::max(CyclesPerRepeat(run.cost, run.element_bytes, chip.vector), least_per_repeat);
  const double start = StartCycles(run.cost, run.sources == 2 && run.is_ragged, chip.vector);
  return run.calls * (start + per_repeat * run.repeats) + run.barriers * chip.vector.drain_cycles +
         run.scalar_waits * chip.scalar.flag_delay_cycles;
}

double CallIssueCycles(const InstructionRun& run, const CallSequence& sequence,
                       const TimingConstants::Scalar& unit) {
  const int operands = sequence.fetches_addresses ? run.sources + 1 : 0;
  return unit.issue_cycles + operands * unit.operand_cycles;
}

double RunIssueCycles(const InstructionRun& run, const CallSequence& sequence,
                      const TimingConstants::Scalar& unit) {
  return run.calls * CallIssueCycles(run, sequence, unit) +
         (run.barriers + 2.0 * run.scalar_waits) * unit.flag_cycles +
         run.scalar_reads * unit.local_access_cycles;
}

Cost DspVectorCost(const Event& event, const TimingConstants::Dsp& unit) {
  const int64_t lanes = std::max(unit.vector_bytes / ElementBytes(event), 1);
  const double vectors = static_cast<double>(event.m) * CeilDiv(event.n, lanes);
  return {unit.start_cycles + std::max(vectors, vectors * event.k / unit.multiply_add_units)};
}

Cost ScalarCost(const Event& event, std::span<const Region> regions,
                const TimingConstants::Scalar& unit) {
  const bool is_far = !regions.empty() && regions[0].space <= Space::kShared;
  const bool writes = !regions.empty() && regions[0].access != Access::kRead;
  const double local_cycles = writes ? unit.local_write_cycles : unit.local_access_cycles;
  return {event.scalar_cycles + event.m * (is_far ? unit.global_access_cycles : local_cycles)};
}

// What the rows lose on the port by where they start in their lines, which repeats after a few.
double PlacementCycles(const Region& region, const TimingConstants::Path& path,
                       const TimingConstants::Memory& memory) {
  const int64_t line_bytes = memory.request_bytes;
  if (path.split_cycles + path.misaligned_cycles == 0) return 0;
  const int64_t period = line_bytes / std::gcd(region.row_pitch, line_bytes);
  const int64_t sampled = std::min<int64_t>(region.rows, period);
  double cycles = 0;
  for (int64_t row = 0; row < sampled; ++row) {
    const int64_t start = (region.offset + row * region.row_pitch) % line_bytes;
    if (CeilDiv(start + region.row_bytes, line_bytes) > CeilDiv(region.row_bytes, line_bytes)) {
      cycles += path.split_cycles;
    }
    if (start % memory.aligned_bytes != 0 && start + region.row_bytes > line_bytes) {
      cycles += path.misaligned_cycles * region.row_bytes / line_bytes;
    }
  }
  return cycles * region.rows * region.planes / sampled;
}

}  // namespace

Cost CostOf(const Event& event, std::span<const Region> regions, const TimingConstants& chip,
            Banks& banks, bool follows) {
  switch (event.opcode) {
    case Opcode::kMmad:
      return MmadCost(event, chip);
    case Opcode::kVector:
      return VectorInstructionCost(event, regions, chip.vector, banks, follows);
    case Opcode::kDspVector:
      return DspVectorCost(event, chip.dsp);
    case Opcode::kScalar:
      return ScalarCost(event, regions, chip.scalar);
    case Opcode::kFlushCache:
      return {event.scalar_cycles};
    default:
      break;
  }
  if (regions.empty()) return {};
  const Region* global = GlobalSide(event, regions);
  if (global == nullptr) return LocalMoveCost(event, regions[0], chip);
  const TimingConstants::Path& path = PathOf(event, regions, *global, chip);
  return {path.row_cycles * global->rows * global->planes +
          PlacementCycles(*global, path, chip.memory) +
          PortBytes(event, *global) / path.bytes_per_cycle};
}

SequenceCost CostOf(const CallSequence& sequence, const TimingConstants& chip) {
  if (sequence.in_registers) return {RegisterLoopCost(sequence, chip.vector)};
  SequenceCost cost;
  // From the end, since the last instructions decide when the scalar unit is free.
  cost.vector.drain = sequence.runs.back().barriers == 0 ? chip.vector.drain_cycles : 0;
  double room = chip.scalar.queue_depth;
  for (const InstructionRun& run : std::views::reverse(sequence.runs)) {
    const double issue = RunIssueCycles(run, sequence, chip.scalar);
    const double cycles = std::max(RunCycles(run, chip), issue);
    const double entries = run.calls + run.barriers;
    const double later = cost.vector.hold + cost.vector.drain;
    cost.vector.hold += cycles;
    cost.later_issue += issue;
    if (cost.release) continue;
    if (entries > room) cost.release = later + cycles * room / entries;
    if (run.scalar_waits > 0) {
      const double after_wait = later + cycles - cost.later_issue;
      cost.release = std::min(cost.release.value_or(after_wait), after_wait);
    }
    room -= entries;
  }
  cost.later_issue -= CallIssueCycles(sequence.runs.front(), sequence, chip.scalar);
  return cost;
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
