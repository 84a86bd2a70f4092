#pragma once

#include <cstdint>

#include "tilebench/chip/device/scalar_op.h"
#include "tilebench/chip/trace/event.h"
#include "tilebench/tensor/dtype.h"

// What the kernel compiler's pass makes device code read, write and call. The pass builds these
// structs field by field, so it changes whenever they do.
namespace tilebench {

class Program;
class Recorder;

// The part of a program that its kernel's code updates in line.
struct CoreState {
  const Site* site = nullptr;            // the last call or loop that the kernel's own code began
  uint64_t counts[kScalarOpCount] = {};  // operations since the last instruction
  int32_t compiler = 0;                  // clang's major version, once compiled code has run
  Program* program = nullptr;            // null outside a launch
  Recorder* recorder = nullptr;
  uint32_t clock = 0;          // how many steps the recorder has heard of
  const Site* work = nullptr;  // the last loop or division since the last instruction
};

// One load or store in the kernel's code.
struct RawAccess {
  Site site;  // without a file in our headers, whose accesses belong to CoreState::site
  Access access;
  uint8_t alignment;  // bytes that its type demands, at most 8
};

// One floating-point operation or conversion in the kernel's code.
struct ScalarArithmetic {
  enum class Kind : uint8_t { kAdd, kSub, kMul, kDiv, kNeg, kAbs, kSqrt, kConvert, kFromInteger };

  Site site;  // as in RawAccess
  Kind kind;
  DType dtype;  // of the result; a conversion to an integer truncates
};

struct ScalarOperand {
  double value;
  uint32_t born;  // CoreState::clock when it was computed or fetched; 0 for a constant
};

// One use of a mutable variable with static storage.
struct VariableUse {
  Site site;  // its `call` is the variable's name
  void* variable;
  uint64_t bytes;
  bool block_local;
};

}  // namespace tilebench

// NOLINTBEGIN(readability-identifier-naming): C names
extern "C" {

// Constant for as long as the calling function runs, whichever thread resumes it.
tilebench::CoreState* tilebench_core();

// Traces the access if `base`, from which `pointer` was derived, points into the chip's memory.
// Returns where on the host the bytes are.
void* tilebench_access(tilebench::CoreState* core, void* pointer, const void* base, uint64_t bytes,
                       const tilebench::RawAccess* access);

// Called only if the core has a recorder. Returns null.
void* tilebench_arithmetic(tilebench::CoreState* core,
                           const tilebench::ScalarArithmetic* arithmetic, double a, uint32_t a_born,
                           double b, uint32_t b_born);

// The kernel is about to do what only a host can. Returns null.
void* tilebench_refuse(tilebench::CoreState* core, const tilebench::Site* site);

// The kernel is about to divide an integer by zero. The first ends it. They return null.
void* tilebench_trap_division(tilebench::CoreState* core, const tilebench::Site* site);
void* tilebench_warn_of_division(tilebench::CoreState* core, const tilebench::Site* site);

// The running program's own copy of the variable.
void* tilebench_variable(tilebench::CoreState* core, const tilebench::VariableUse* use);
}
// NOLINTEND(readability-identifier-naming)
