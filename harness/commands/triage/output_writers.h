#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/trace/trace.h"
#include "tilebench/ops/kernel_info.h"

namespace tilebench {

// An instruction that wrote to an output.
struct Writer {
  std::string launch;   // its type
  std::string program;  // "cube core of block 3"
  int block = 0;
  int64_t position = 0;  // among its program's instructions, from 0
  Site site;
};

// How the wrong elements fall among the programs, or among the instructions, that write an output.
struct WriterCounts {
  int64_t total = 0;
  int64_t wrong = 0;  // those that wrote a wrong element
  int64_t their_elements = 0;
  int64_t their_wrong_elements = 0;

  void Add(int64_t elements, int64_t wrong_elements);
  // Whether some are spared, and the others got nearly all their elements wrong.
  [[nodiscard]] bool followed() const {
    constexpr double kNearlyAll = 0.8;  // some are right by luck
    return wrong > 0 && wrong < total && their_wrong_elements >= kNearlyAll * their_elements;
  }
};

// Who wrote an output's wrong elements, in the last launch that wrote to it.
struct OutputWriters {
  std::vector<Writer> first_wrong;  // the first few that wrote the first wrong element
  int64_t first_wrong_writes = 0;   // how many did in all
  int64_t never_written = 0;        // wrong elements that no instruction of that launch wrote
  WriterCounts programs;
  WriterCounts tiles;         // what one instruction writes
  std::vector<Share> blocks;  // that wrote a wrong element
};

// `wrong` has a 0 or 1 for each leading element of the output named `output`, and at least one 1.
OutputWriters FindWriters(const KernelInfo& info, const std::vector<Trace>& traces,
                          const std::string& output, std::span<const uint8_t> wrong);

// The output's place on the device. Throws std::invalid_argument if it has none.
const DeviceTensor& DeviceTensorOf(const KernelInfo& info, const std::string& output);

}  // namespace tilebench
