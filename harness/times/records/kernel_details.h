#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <string_view>
#include "tilebench/times/records/pipes.h"

namespace tilebench {

struct RecordedTensor {
  std::vector<int64_t> shape;  // as stored on the device
  std::string dtype;           // NumPy's name, or bfloat16; empty for an absent tensor
  std::string format = "ND";
};

// What the cube cores, or the vector cores, did in one launch. All zero for an idle kind.
struct CoreCycles {
  int64_t cores = 0;   // of this kind on the chip
  int64_t blocks = 0;  // programs that ran on them
  double total = 0;    // cycles, summed over the programs
};

// One emulated launch, in the raw terms from which a profiler derives its columns.
struct ModelledLaunch {
  std::string case_name;
  std::string kernel;  // no '/'
  std::string type;    // the operator's type, such as MemSet
  double start_us = 0;
  double duration_us = 0;
  int64_t block_dim = 0;
  bool hf32 = false;
  std::vector<RecordedTensor> inputs;
  std::vector<RecordedTensor> outputs;
  double clock_mhz = 0;
  CoreCycles cube;
  CoreCycles vector;                    // a DSP's cores count as vector cores
  PerProfiledPipe<double> busy_cycles;  // summed over the programs
};

// The text of a kernel_details.csv with torch_npu's Level1 columns and formulas, one row a launch,
// in the order given. Name is "<case>/<kernel>" and OP State is "modelled", so the file says what
// it is wherever it is copied.
std::string FormatKernelDetails(std::span<const ModelledLaunch> launches);

// The OP State of a row that the emulator wrote. A chip's rows say static or dynamic.
inline constexpr std::string_view kModelledState = "modelled";

// "float32" becomes FLOAT, "bfloat16" DT_BF16, "int8" INT8 and "" DT_UNDEFINED.
std::string ProfilerDtypeName(std::string_view numpy_name);

}  // namespace tilebench
