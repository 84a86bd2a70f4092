#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "tilebench/chip/emulator/vector.h"

namespace tilebench {

// Elementwise functions that a chip builds from many vector instructions. Here each is one event,
// whose result is rounded once. Its caller prices it, with Program::ChargeNextAs.
enum class Routine : uint8_t {
  kFloor,
  kCeil,
  kTrunc,
  kRound,
  kFrac,
  kSign,
  kLog2,
  kLog10,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kErf,
  kErfc,
  kSigmoid,
  kGelu,
  kFasterGeluV2,
  kRelu,
  // From here on there is a b.
  kSwish,      // a * sigmoid(a * b)
  kExpSeries,  // with b terms for a's fraction
  kPower,
  kHypot,
  kFmod,
  kXor,
};

double Evaluate(Routine routine, double a, double b = 0);
// Element by element. d may be a or b.
void Evaluate(Routine routine, std::span<double> d, std::span<const double> a,
              std::span<const double> b);

// On the first `count` elements. A scalar source has d's type.
void ApplyRoutine(const Site& site, Routine routine, int64_t count, const VectorOperand& d,
                  const OperandOrScalar& a, const OperandOrScalar& b = {});

}  // namespace tilebench
