#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/chip/timing/timing.h"

// A roof is the time that one resource would take for its part of a launch, at its peak. The work
// counted is what the launch issued: a kernel that loads a tile twice pays twice.
namespace tilebench {

// The multiply-adds that one cube or DSP core does in a microsecond, on inputs of this size.
double PeakMultiplyAddsPerUs(const Device& device, int element_bytes, bool hf32);

// The roof of main memory: HBM, or a DSP's DDR.
double MemoryRoofUs(const Traffic& traffic, const Device& device);

// "HBM", or on a DSP "DDR".
const char* MainMemoryName(const Device& device);

struct Roof {
  std::string resource;  // "cube", "vector", "dsp", "L2", "shared memory", "HBM" or "DDR"
  double us = 0;
};

struct Roofline {
  std::vector<Roof> roofs;  // the slowest first; resources that the launch leaves alone have none

  [[nodiscard]] double bound_us() const { return roofs.empty() ? 0 : roofs.front().us; }
};

// Arithmetic is spread over all the cores that the launch may use, even if it leaves some idle.
Roofline RooflineOf(const Trace& trace, const LaunchTiming& timing, const Device& device);

}  // namespace tilebench
