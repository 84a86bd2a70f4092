#pragma once

#include <string>

#include "tilebench/chip/trace/event.h"

namespace tilebench::cli {

// As a profile's columns name it, "aic_mac"; on a DSP, "dma in".
inline std::string PipeLabel(CoreKind core, Pipe pipe) {
  if (core != CoreKind::kDsp) {
    return std::string(core == CoreKind::kCube ? "aic_" : "aiv_") + Name(pipe);
  }
  if (pipe == Pipe::kMte2) return "dma in";
  return pipe == Pipe::kMte3 ? "dma out" : Name(pipe);
}

}  // namespace tilebench::cli
