#pragma once

#include <cstdint>
#include <functional>

#include "tilebench/chip/trace/call_sequence.h"
#include "tilebench/tensor/dtype.h"

namespace tilebench::ascendc::detail {

// Basic instructions, as far as their times differ.
enum class Basic : uint8_t {
  kUnary,   // of one tensor: Abs, Muls, CompareScalar
  kBinary,  // of two: Add, Max, Select
  kCast,
  kFill,
  kMove,  // Copy, Brcb, a transposition
  kMath,  // Exp, Ln, Sqrt
  kDivide,
  kCompact,  // GatherMask
  kMax,      // over each repeat or each block
  kSum,      // over each repeat
  kBlockSum,
};

constexpr int64_t kFloatsPerRepeat = 64;
constexpr int64_t kFloatsPerBlock = 8;

// Counts the basic instructions of a high-level call, in their order. A length is in elements,
// which are floats until SetWidth says otherwise. No calls, or calls of no length, count for
// nothing.
class Tally {
 public:
  // Everything counts `pieces` times.
  Tally(CallSequence& sequence, int64_t pieces) : sequence_(sequence), pieces_(pieces) {}

  void SetWidth(int64_t element_bytes) { element_bytes_ = element_bytes; }

  // With a barrier after each call.
  void Chain(Basic kind, int64_t length, int64_t calls = 1) { Add(kind, length, calls, calls); }
  // With one barrier after them all.
  void Batch(Basic kind, int64_t length, int64_t calls) { Add(kind, length, calls, 1); }
  void Add(Basic kind, int64_t length, int64_t calls, int64_t barriers);
  // To or from floats, unless `dtype` is that already.
  void Convert(DType dtype, int64_t length) {
    if (dtype != DType::kFloat32) Chain(Basic::kCast, length);
  }

  // Before the next calls, the scalar unit waits for the vector unit, or reads their scalars.
  void Wait() { waits_ = 1; }
  void Read(int64_t values) { reads_ = values; }

 private:
  CallSequence& sequence_;
  int64_t pieces_;
  int64_t element_bytes_ = sizeof(float);
  int64_t waits_ = 0;
  int64_t reads_ = 0;
};

// Counts one piece of a call: as many of its rows or elements as the scratch holds at a time.
using CountPiece = std::function<void(Tally& tally, int64_t size)>;

}  // namespace tilebench::ascendc::detail
