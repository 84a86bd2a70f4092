#pragma once

#include <cstdint>

namespace tilebench {

// A core's in-order instruction queues. The scalar pipe issues to the others, which overlap.
// On a DSP, kMte2 is the DMA channel into private memory and kMte3 the one out of it.
enum class Pipe : uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kFixpipe };
constexpr int kPipeCount = static_cast<int>(Pipe::kFixpipe) + 1;

// Whether the pipe is there only for the cube's sake.
constexpr bool ServesCube(Pipe pipe) {
  return pipe == Pipe::kCube || pipe == Pipe::kMte1 || pipe == Pipe::kFixpipe;
}

constexpr const char* Name(Pipe pipe) {
  constexpr const char* kNames[kPipeCount] = {"scalar", "vec",  "mac",    "mte1",
                                              "mte2",   "mte3", "fixpipe"};
  return kNames[static_cast<int>(pipe)];
}

}  // namespace tilebench
