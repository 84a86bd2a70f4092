#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "tilebench/chip/shadow/detail/flow.h"

// The tape does not see scalar variables. So a scalar that a step uses is taken to come from the
// program's last load or scalar operation that gave that very value, before the scalar was born.
namespace tilebench::shadow {

// Its operands count as float64.
Operation OperationOf(const Step& step, const Step::Arithmetic& arithmetic);

struct ScalarOrigin {
  uint64_t key;  // the value
  StepId step;
  DType dtype;  // as which a load's bytes have that value
};

class ScalarOrigins {
 public:
  explicit ScalarOrigins(const Tape& tape) : tape_(tape) {}

  // None for a constant. Of `dtype`, it only matters whether it is a float.
  std::optional<ScalarOrigin> Find(const Step& user, const ScalarOperand& operand, DType dtype);

 private:
  struct Index {
    std::vector<ScalarOrigin> origins;  // by value, then by step
    std::unordered_map<uint32_t, const Step*> first_of_line;
  };

  const Index& IndexOf(uint32_t program);

  const Tape& tape_;
  std::unordered_map<uint32_t, Index> indices_;  // by program
};

}  // namespace tilebench::shadow
