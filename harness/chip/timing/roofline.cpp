#include "tilebench/chip/timing/roofline.h"

#include <algorithm>
#include <array>
#include <functional>

#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/timing/detail/moment.h"

namespace tilebench {
namespace {

// On one core, with no start-up, no padding of the cube's tiles and no idle lanes on a DSP.
double MicrosecondsAtPeak(const Event& event, const Device& device) {
  if (event.opcode == Opcode::kVector) return event.m / device.clock_mhz;  // a repeat a cycle
  if (event.opcode != Opcode::kMmad && event.opcode != Opcode::kDspVector) return 0;
  return static_cast<double>(event.m) * event.n * event.k /
         PeakMultiplyAddsPerUs(device, event.element_bytes, (event.traits & Event::kHf32) != 0);
}

std::vector<Roof> ComputeRoofs(const Trace& trace, const Device& device) {
  std::array<double, kCoreKindCount> us{};
  for (const ProgramTrace& program : trace.programs) {
    for (const Event& event : program.events) {
      const CoreKind unit = event.opcode == Opcode::kMmad ? CoreKind::kCube : program.core;
      us[static_cast<int>(unit)] += MicrosecondsAtPeak(event, device);
    }
  }
  std::vector<Roof> roofs;
  for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector, CoreKind::kDsp}) {
    const bool is_paired = trace.kind == LaunchKind::kMix && kind == CoreKind::kVector;
    const int cores = trace.cores * (is_paired ? kVectorsPerCube : 1);
    roofs.push_back({Name(kind), us[static_cast<int>(kind)] / cores});
  }
  return roofs;
}

// Of L2, or of a DSP's shared memory.
Roof OnChipRoof(const Traffic& traffic, const Device& device) {
  const Space served = device.is_dsp() ? Space::kShared : Space::kGm;
  int64_t bytes = 0;
  for (int other = 0; other < kSpaceCount; ++other) {
    bytes += traffic.bytes(served, static_cast<Space>(other)) +
             traffic.bytes(static_cast<Space>(other), served);
  }
  return {device.is_dsp() ? Name(Space::kShared) : "L2",
          bytes / device.timing->on_chip.gb_per_s / detail::kNsPerUs};
}

}  // namespace

double PeakMultiplyAddsPerUs(const Device& device, int element_bytes, bool hf32) {
  const TimingConstants& chip = *device.timing;
  const double per_cycle = device.is_dsp()
                               ? chip.dsp.multiply_add_units * chip.dsp.vector_bytes / element_bytes
                               : chip.CubeMacsPerCycle(element_bytes, hf32);
  return per_cycle * device.clock_mhz;
}

double MemoryRoofUs(const Traffic& traffic, const Device& device) {
  const TimingConstants::Memory& memory = device.timing->memory;
  // A launch may end with its last writes still buffered.
  const double written = std::max(traffic.memory_write_bytes - memory.write_buffer_bytes, 0.0);
  return (traffic.memory_read_bytes / memory.read_gb_per_s + written / memory.write_gb_per_s) /
         detail::kNsPerUs;
}

const char* MainMemoryName(const Device& device) { return device.is_dsp() ? "DDR" : "HBM"; }

Roofline RooflineOf(const Trace& trace, const LaunchTiming& timing, const Device& device) {
  std::vector<Roof> roofs = ComputeRoofs(trace, device);
  roofs.push_back({MainMemoryName(device), MemoryRoofUs(timing.traffic, device)});
  roofs.push_back(OnChipRoof(timing.traffic, device));
  std::erase_if(roofs, [](const Roof& roof) { return roof.us <= 0; });
  std::ranges::stable_sort(roofs, std::greater(), &Roof::us);
  return {roofs};
}

}  // namespace tilebench
