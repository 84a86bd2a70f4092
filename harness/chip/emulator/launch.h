#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "tilebench/chip/device/device.h"
#include "tilebench/chip/emulator/arena.h"
#include "tilebench/chip/emulator/debugger.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench {

class Recorder;

struct LaunchConfig {
  LaunchKind kind = LaunchKind::kVector;
  int block_dim = 1;
  int cores = 0;  // if not 0, at most this many blocks run at once
  bool timing_only = false;
  uint64_t atomic_order_seed = 0;  // 0 lands atomic updates in program order
  // Past this many bytes of trace, the programs run on untraced. That finds the end of a loop, or
  // that it has none, in bounded memory.
  int64_t trace_budget = INT64_MAX;
  Debugger* debugger = nullptr;
  int vectors_per_cube = kVectorsPerCube;  // in a mixed launch
  bool auto_sync = true;                   // as in Trace
  // The workspace that begins with the vendor's system part, or null.
  uint8_t* system_workspace = nullptr;
  FindingKinds waived = {};  // faults of these kinds do not end the launch, if it can go on
  Recorder* recorder = nullptr;
  // Whether a workspace that the kernel itself names as the system's begins with that part too.
  bool reserves_workspace = false;
};

constexpr size_t kMaxPrintedBytes = 1 << 20;

struct LaunchResult {
  Trace trace;
  std::string printed;
  bool over_budget = false;  // the trace has its findings, but no events
};

// How many blocks of that kind the device runs at once; 0 if it lacks such cores.
int CoresFor(const Device& device, LaunchKind kind);

// Runs `kernel` once per program, on all host threads. Gives nothing if the launch is timing-only
// and the kernel looked at tensor data. The first fault, in the order of blocks, ends the launch.
std::optional<LaunchResult> LaunchKernel(const Device& device, Arena& arena,
                                         const LaunchConfig& config,
                                         const std::function<void()>& kernel);

}  // namespace tilebench
