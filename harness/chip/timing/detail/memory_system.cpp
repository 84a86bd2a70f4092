#include "tilebench/chip/timing/detail/memory_system.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tilebench::detail {
namespace {

Region JoinRows(Region region) {
  const auto joinable = [&](int64_t pitch, uint32_t count) {
    return pitch == region.row_bytes && pitch * count <= UINT32_MAX;
  };
  if (joinable(region.row_pitch, region.rows)) region.row_bytes *= std::exchange(region.rows, 1);
  if (region.rows == 1 && joinable(region.plane_pitch, region.planes)) {
    region.row_bytes *= std::exchange(region.planes, 1);
  }
  return region;
}

// Queues `ns` of work at a server that is busy until `free_ns`, and gives the time of its end.
double Book(double& free_ns, double start_ns, double ns) {
  free_ns = std::max(free_ns, start_ns) + ns;
  return free_ns;
}

}  // namespace

Transfer::Transfer(const Region& global, double port_ns, double issue_ns, double turn_ns)
    : region(JoinRows(global)),
      port_ns_per_byte(port_ns / global.bytes()),
      issue_ns_per_byte(issue_ns / global.bytes()),
      turn_ns(turn_ns) {}

MemorySystem::MemorySystem(const TimingConstants& chip, L2Cache* l2, Traffic& traffic)
    : memory_(chip.memory),
      on_chip_(chip.on_chip),
      l2_(l2),
      traffic_(traffic),
      line_shift_(std::countr_zero(static_cast<unsigned>(chip.memory.request_bytes))),
      miss_slot_ns_(memory_.latency_ns / memory_.requests_in_flight),
      hit_slot_ns_(on_chip_.latency_ns / memory_.requests_in_flight) {}

// The hot loop of a replay. It works on copies, which the stores into L2's tables cannot alias.
template <MemorySystem::Route kRoute, bool kOneRow>
MemorySystem::Burst MemorySystem::TakeBurst(Region region, Transfer::Place& place) {
  if (kOneRow) region.planes = region.rows = 1;  // which lets the compiler drop the loop
  constexpr bool kCached = kRoute != Route::kDirect;
  const bool reads = region.access != Access::kWrite;
  const bool writes = region.access != Access::kRead;
  const int shift = line_shift_;
  const int64_t window = memory_.requests_in_flight;
  const int64_t alignment_mask = memory_.aligned_bytes - 1;
  // Rows that lie alike in their lines cost alike, unless each must be looked up in L2.
  const bool rows_alike = kRoute != Route::kThroughL2 && region.rows > 1 &&
                          (region.row_pitch & (alignment_mask | (memory_.request_bytes - 1))) == 0;
  Transfer::Place at = kOneRow ? Transfer::Place{.byte = place.byte} : place;
  Burst burst;
  while (at.plane < region.planes && burst.requests < window) {
    const int64_t row_start =
        region.offset + at.plane * region.plane_pitch + at.row * region.row_pitch;
    const int64_t row_end = row_start + region.row_bytes;
    const int64_t begin = row_start + at.byte;
    const int64_t first = begin >> shift;
    const int64_t room = window - burst.requests;
    const int64_t end = std::min(row_end, (first + room) << shift);
    const int64_t lines = ((end - 1) >> shift) - first + 1;
    const bool is_misaligned = (begin & alignment_mask) != 0 && (row_end - 1) >> shift > first;
    const int64_t rows = rows_alike && end - begin == region.row_bytes
                             ? std::min(region.rows - at.row, room / lines)
                             : 1;
    burst.bytes += rows * (end - begin);
    burst.requests += rows * lines;
    if (is_misaligned) burst.misaligned_rows += rows;

    L2Cache::Outcome outcome;
    if (kRoute == Route::kThroughL2) {
      outcome = l2_->Touch(first, lines, writes);
    } else if (!kCached && region.space == Space::kGm) {
      outcome = {.missed = lines, .dirtied = writes ? lines : 0};
    }
    if ((reads && outcome.missed != 0) || outcome.dirtied != 0) {
      // L2 moves whole lines; without it, memory moves whole aligned pieces.
      const int64_t pieces = ((end + alignment_mask) & ~alignment_mask) - (begin & ~alignment_mask);
      if (reads) burst.memory_requests += rows * outcome.missed;
      if (reads) burst.read_bytes += kCached ? outcome.missed << shift : rows * pieces;
      if (writes) burst.written_bytes += kCached ? outcome.dirtied << shift : rows * pieces;
      if (is_misaligned) burst.misaligned_memory_rows += rows;
      if (!kCached) {
        burst.padding_bytes += rows * std::max<int64_t>(memory_.least_burst_bytes - pieces, 0);
      }
    }

    if (end != row_end) {
      at.byte = end - row_start;
    } else {
      at = at.row + rows < region.rows ? Transfer::Place{at.plane, at.row + rows}
                                       : Transfer::Place{at.plane + 1};
    }
    if (kOneRow) break;
  }
  if (kRoute == Route::kThroughL2) l2_->Settle();
  place = at;
  return burst;
}

inline double MemorySystem::ServedNs(const Transfer& transfer, const Burst& burst, bool cached,
                                     double start_ns) {
  const Region& region = transfer.region;
  double served_ns = start_ns + static_cast<double>(burst.bytes) * transfer.port_ns_per_byte;
  const double wasted_bytes =
      burst.padding_bytes + burst.misaligned_memory_rows * memory_.misaligned_row_bytes;
  const double read_ns = (burst.read_bytes + wasted_bytes) / memory_.read_gb_per_s;
  if (cached || region.space == Space::kShared) {
    // An atomic update reads the line and then writes it. A miss holds up the hits behind it.
    const double moved_bytes =
        burst.bytes * (region.access == Access::kAtomic ? memory_.atomic_passes : 1);
    const double bytes =
        std::max(moved_bytes - burst.read_bytes, 0.0) +
        (burst.misaligned_rows - burst.misaligned_memory_rows) * memory_.misaligned_row_bytes;
    served_ns =
        std::max(served_ns, Book(on_chip_free_ns_, start_ns, bytes / on_chip_.gb_per_s + read_ns));
  }
  if (burst.read_bytes + burst.written_bytes != 0) {
    const double ns = read_ns + burst.written_bytes / memory_.write_gb_per_s;
    const double slack_ns =
        burst.read_bytes == 0 ? memory_.write_buffer_bytes / memory_.write_gb_per_s : 0;
    served_ns = std::max(served_ns, Book(memory_free_ns_, start_ns, ns) - slack_ns);
  }
  return served_ns;
}

// Each request holds one of the pipe's slots until it is answered. A crowded line answers later.
double MemorySystem::SlotsNs(const Transfer& transfer, const Burst& burst) const {
  const double slots_ns = burst.memory_requests * miss_slot_ns_ +
                          (burst.requests - burst.memory_requests) * hit_slot_ns_;
  const double crowd_ns = transfer.sharers > 1 ? transfer.sharers * transfer.turn_ns : 0;
  return crowd_ns > miss_slot_ns_ && miss_slot_ns_ > 0 ? slots_ns * (crowd_ns / miss_slot_ns_)
                                                       : slots_ns;
}

// Cores take turns at a line. One core's own accesses follow each other freely.
inline double MemorySystem::TurnNs(const Region& region, int core, double start_ns) {
  if (region.bytes() >= memory_.request_bytes || memory_.shared_line_ns == 0) return start_ns;
  if (line_uses_.empty()) line_uses_.resize(1 << kHashBits);
  const int64_t line = region.offset >> line_shift_;
  LineUse& last = line_uses_[HashOf(line)];
  double turn_ns = start_ns;
  if (last.line == line) {
    turn_ns = std::max(start_ns, last.ns + (last.core == core ? 0 : memory_.shared_line_ns));
  }
  last = {line, core, turn_ns};
  return turn_ns;
}

template <bool kOneRow>
[[gnu::flatten, gnu::noinline]] MemorySystem::Times MemorySystem::ServeRows(
    const Transfer& transfer, int core, Transfer::Place& place, double start_ns) {
  const Region& region = transfer.region;
  const bool cached = region.space == Space::kGm && !region.bypasses_l2 && on_chip_.cache_bytes > 0;
  const Burst burst = !cached          ? TakeBurst<Route::kDirect, kOneRow>(region, place)
                      : l2_ == nullptr ? TakeBurst<Route::kAllHits, kOneRow>(region, place)
                                       : TakeBurst<Route::kThroughL2, kOneRow>(region, place);
  traffic_.memory_read_bytes += burst.read_bytes;
  traffic_.memory_write_bytes += burst.written_bytes;
  if (cached && region.access == Access::kRead) {
    const int64_t missed_bytes = burst.bytes * burst.memory_requests / burst.requests;
    traffic_.l2_miss_bytes += missed_bytes;
    traffic_.l2_hit_bytes += burst.bytes - missed_bytes;
  }

  const double served_ns = ServedNs(transfer, burst, cached, start_ns);
  const double issue_ns = static_cast<double>(burst.bytes) * transfer.issue_ns_per_byte;
  const double free_ns =
      std::max(served_ns, start_ns + std::max(SlotsNs(transfer, burst), issue_ns));
  const double latency_ns = burst.memory_requests > 0 ? memory_.latency_ns : on_chip_.latency_ns;
  const double answered_ns = std::max(served_ns, TurnNs(region, core, start_ns)) + latency_ns;
  return {free_ns, std::max(free_ns, answered_ns)};
}

MemorySystem::Times MemorySystem::Serve(const Transfer& transfer, int core, Transfer::Place& place,
                                        double start_ns) {
  return transfer.region.rows == 1 && transfer.region.planes == 1
             ? ServeRows<true>(transfer, core, place, start_ns)
             : ServeRows<false>(transfer, core, place, start_ns);
}

}  // namespace tilebench::detail
