#include "tilebench/toolkit/ascendc/basic/vector/compare.h"

#include <cstring>

#include "tilebench/chip/emulator/program.h"

namespace tilebench::ascendc::detail {

Pattern ScalarInComparisonRegister(int64_t bytes) {
  Pattern scalar{.bytes = bytes};
  std::memcpy(&scalar.bits, Program::Current().registers().comparison.data(), bytes);
  return scalar;
}

LaneBits BitsNamedByComparisonRegister() {
  Program& program = Program::Current();
  if (!program.computes()) program.DemandData();
  const auto offset = static_cast<int64_t>(ScalarInComparisonRegister(sizeof(uint32_t)).bits);
  return {Address{Space::kUb, offset}};
}

}  // namespace tilebench::ascendc::detail
