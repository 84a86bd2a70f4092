#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/timing/roofline.h"
#include "tilebench/commands/explain/checks/checks.h"

namespace tilebench::detail {
namespace {

// The side of a copy that is in main memory. Null for any other instruction.
const Region* MemorySide(const ProgramTrace& program, const Event& event) {
  if (event.opcode == Opcode::kScalar || event.opcode == Opcode::kDspVector) return nullptr;
  const std::span<const Region> regions = program.RegionsOf(event);
  const auto found = std::ranges::find(regions, Space::kGm, &Region::space);
  return found == regions.end() ? nullptr : &*found;
}

// Of all the copies to and from main memory, those that have some fault, weighed by their bytes.
struct FaultyCopies {
  SiteWeights sites;
  int64_t all = 0;

  FaultyCopies(const TracedCase& traced,
               const std::function<bool(const Trace&, const Region&)>& is_faulty) {
    traced.ForEachEvent([&](const Trace& trace, const ProgramTrace& program, const Event& event) {
      const Region* region = MemorySide(program, event);
      if (region == nullptr) return;
      ++all;
      if (is_faulty(trace, *region)) sites.Add(event.site, region->bytes());
    });
  }

  [[nodiscard]] bool none() const { return sites.count() == 0; }
  [[nodiscard]] std::string Count() const {
    return fmt::format("{} of {} copies", sites.count(), all);
  }
};

bool HasGapsBetweenRows(const Region& region) {
  return region.rows > 1 && region.row_pitch != region.row_bytes;
}

// The bytes that a copy moves without a jump.
int64_t RunBytes(const Region& region) {
  return int64_t{region.row_bytes} * (HasGapsBetweenRows(region) ? 1 : region.rows);
}

int64_t ArenaEnd(const TracedCase& traced) {
  int64_t end = 0;
  for (const Trace& trace : traced.traces) {
    if (trace.allocations.empty()) continue;
    end = std::max(end, trace.allocations.back().offset + trace.allocations.back().bytes);
  }
  return end;
}

// Gives each distinct tile a place of its own, past the tensors, where its rows lie end to end.
class TileStore {
 public:
  TileStore(int64_t begin, int64_t line_bytes)
      : line_bytes_(line_bytes), end_(RoundUp(begin, line_bytes)) {}

  Region Packed(Region tile) {
    const auto [place, is_new] = places_.try_emplace({tile.offset, tile.bytes()}, end_);
    if (is_new) end_ += RoundUp(tile.bytes(), line_bytes_);
    tile.offset = place->second;
    tile.row_pitch = tile.row_bytes;
    tile.plane_pitch = tile.row_pitch * tile.rows;
    return tile;
  }
  [[nodiscard]] int64_t end() const { return end_; }

 private:
  int64_t line_bytes_;
  int64_t end_;
  std::map<std::pair<int64_t, int64_t>, int64_t> places_;
};

// What is left is the cost of the bytes, which larger tiles would still pay.
void RemoveScalarCode(const Trace& /*trace*/, ProgramTrace& program) {
  for (Event& event : program.events.Edit()) event.scalar_cycles = 0;
}

void RemoveCostsPerInstruction(TimingConstants& chip) {
  for (auto* path : {&chip.load, &chip.load_l1, &chip.load_nz, &chip.store, &chip.store_l0c}) {
    path->issue_cycles = 0;
  }
  chip.memory.latency_ns = chip.on_chip.latency_ns = 0;
  chip.scalar.issue_cycles = chip.scalar.flag_cycles = chip.scalar.flag_delay_cycles = 0;
  chip.scalar.operand_cycles = 0;
  chip.vector.drain_cycles = chip.vector.ragged_cycles = 0;
  chip.vector.start_cycles = chip.vector.cast_start_cycles = chip.vector.fill_start_cycles = 0;
  chip.dsp.start_cycles = 0;
}

std::vector<std::pair<const Event*, int64_t>> LoadsOf(const ProgramTrace& program) {
  std::vector<std::pair<const Event*, int64_t>> loads;  // with their addresses
  for (const Event& event : program.events) {
    const Region* region = MemorySide(program, event);
    if (region != nullptr && region->access == Access::kRead) {
      loads.emplace_back(&event, region->offset);
    }
  }
  return loads;
}

}  // namespace

std::optional<Advice> CheckAlignment(const TracedCase& traced) {
  const int64_t unit = traced.chip().memory.aligned_bytes;
  const FaultyCopies copies(traced, [&](const Trace&, const Region& region) {
    return region.offset % unit != 0 ||
           (HasGapsBetweenRows(region) && region.row_pitch % unit != 0) ||
           (region.planes > 1 && region.plane_pitch % unit != 0);
  });
  if (copies.none()) return std::nullopt;
  return Advice{
      AdviceKind::kAlignment,
      fmt::format("align tiles, and pad rows, to {} in global memory", FormatBytes(unit)),
      copies.Count() + " have rows that start off that boundary", copies.sites.Worst(),
      traced.GainOnOtherChip([](TimingConstants& chip) { chip.memory.misaligned_row_bytes = 0; })};
}

std::optional<Advice> CheckRowLength(const TracedCase& traced) {
  constexpr int64_t kMostGrowth = 4;  // past it, tiles overlap too much to be stored apart
  const int64_t line_bytes = traced.chip().memory.request_bytes;
  const auto is_short = [&](const Region& region) {
    return region.space == Space::kGm && RunBytes(region) < std::min(line_bytes, region.bytes());
  };
  TileStore store(ArenaEnd(traced), line_bytes);
  double runs = 0;
  const FaultyCopies copies(traced, [&](const Trace&, const Region& region) {
    if (!is_short(region)) return false;
    runs += static_cast<double>(store.Packed(region).bytes()) / RunBytes(region);
    return true;
  });
  if (copies.none() || store.end() > kMostGrowth * ArenaEnd(traced)) return std::nullopt;
  return Advice{AdviceKind::kShortRows,
                fmt::format("copy rows of {} or more: widen the tiles, or store them whole",
                            FormatBytes(line_bytes)),
                fmt::format("{} move rows of {:.0f} B on average", copies.Count(),
                            copies.sites.weight() / runs),
                copies.sites.Worst(),
                traced.GainIfEdited([&](const Trace&, ProgramTrace& program) {
                  for (Region& region : program.outer_regions) {
                    if (is_short(region)) region = store.Packed(region);
                  }
                }),
                /*gain_is_bound=*/true};
}

// The replay would show a gain for almost any kernel, so this asks for strong evidence first: many
// small copies, in a launch that mostly issues or awaits copies and yet is far from its roofline.
std::optional<Advice> CheckCopySize(const TracedCase& traced) {
  constexpr int64_t kSmallBytes = 2048;
  constexpr int64_t kManyPerProgram = 16;
  const size_t longest = LongestLaunch(traced.timing.warm);
  const Trace& trace = traced.traces[longest];
  const LaunchTiming& timing = traced.timing.warm[longest];
  double copying_us = 0;
  for (const CoreTimes& times : timing.core_times) {
    for (const Pipe pipe : {Pipe::kScalar, Pipe::kMte2, Pipe::kMte3}) {
      copying_us += times.critical_us[static_cast<int>(pipe)];
    }
  }
  if (copying_us < timing.duration_us / 2) return std::nullopt;
  if (RooflineOf(trace, timing, traced.device).bound_us() > timing.duration_us / 2) {
    return std::nullopt;
  }
  const FaultyCopies copies(traced, [&](const Trace& launch, const Region& region) {
    return &launch == &trace && region.bytes() < kSmallBytes;
  });
  const int64_t count = copies.sites.count();
  if (2 * count < copies.all || count < kManyPerProgram * trace.block_dim) return std::nullopt;
  return Advice{AdviceKind::kSmallCopies,
                "move more with each copy",
                fmt::format("{} move {:.0f} B on average, and copies with their scalar work are "
                            "{:.0f}% of the critical path",
                            copies.Count(), copies.sites.weight() / count,
                            100 * copying_us / timing.duration_us),
                copies.sites.Worst(),
                traced.GainIfEdited(RemoveScalarCode, RemoveCostsPerInstruction),
                /*gain_is_bound=*/true};
}

std::optional<Advice> CheckSameAddress(const TracedCase& traced) {
  SiteWeights sites;
  for (const Trace& trace : traced.traces) {
    if (trace.programs.empty()) continue;
    const size_t per_block = trace.programs.size() / trace.block_dim;
    for (size_t i = per_block; i < trace.programs.size(); ++i) {
      const auto ours = LoadsOf(trace.programs[i]);
      const auto theirs = LoadsOf(trace.programs[i - per_block]);
      for (size_t load = 0; load < std::min(ours.size(), theirs.size()); ++load) {
        if (ours[load].second == theirs[load].second) sites.Add(ours[load].first->site);
      }
    }
  }
  if (sites.count() == 0) return std::nullopt;
  return Advice{
      AdviceKind::kSameAddress, "stagger the cores, so that each starts at another tile",
      fmt::format("{} loads read an address in step with the block before", sites.count()),
      sites.Worst(), traced.GainOnOtherChip([](TimingConstants& chip) {
        for (auto* path : {&chip.load, &chip.load_l1, &chip.load_nz}) path->same_address_ns = 0;
      })};
}

std::optional<Advice> CheckL2Bypass(const TracedCase& traced) {
  constexpr double kFewHits = 0.1;
  const int64_t cache_bytes = traced.chip().on_chip.cache_bytes;
  const double hit_rate =
      traced.timing.warm[LongestLaunch(traced.timing.warm)].traffic.l2_hit_rate();
  if (cache_bytes == 0 || ArenaEnd(traced) <= cache_bytes || hit_rate > kFewHits) {
    return std::nullopt;
  }
  const auto caches_an_input = [](const Trace& trace, const Region& region) {
    if (region.access != Access::kRead || region.bypasses_l2) return false;
    const Allocation* tensor = AllocationOf(trace, region);
    return tensor != nullptr && tensor->filled();
  };
  const FaultyCopies copies(traced, caches_an_input);
  if (copies.none()) return std::nullopt;
  return Advice{
      AdviceKind::kL2Bypass, "keep the inputs out of L2, to leave it to the outputs",
      fmt::format("{} of input passes through L2, which holds {}, and {:.0f}% of reads hit",
                  FormatBytes(static_cast<int64_t>(copies.sites.weight())),
                  FormatBytes(cache_bytes), 100 * hit_rate),
      copies.sites.Worst(), traced.GainIfEdited([&](const Trace& trace, ProgramTrace& program) {
        for (Region& region : program.outer_regions) {
          if (caches_an_input(trace, region)) region.bypasses_l2 = true;
        }
      })};
}

}  // namespace tilebench::detail
