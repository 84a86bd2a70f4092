#include "tilebench/toolkit/ascendc/library/math_counts.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "tilebench/base/arithmetic.h"

namespace tilebench::ascendc::detail {
namespace {

// The basic instructions of an elementwise call on floats, in the vendor's library for Atlas A2.
struct MathCounts {
  CallName name;
  int unary;
  int binary;
  int casts;
  int fills;
  int maths;
  int divisions;
  // The casts that halves add, to be worked on as floats. With none, they stay halves.
  int widenings;
  int unfenced = 0;  // how many of all these have no barrier after them
  int on_bits = 0;   // further instructions, on a bit for each element
};

// clang-format off
constexpr MathCounts kMathCounts[] = {
    //           unary binary cast fill math div widen
    {"Acos",        31,  22,   2,   0,   2,   1,   5,   2},
    {"Acosh",        1,   3,   0,   0,   2,   1,   2},
    {"Asin",        29,  22,   2,   0,   2,   1,   5,   1},
    {"Asinh",        5,   3,   0,   0,   2,   1,   3},
    {"Atan",        43,  30,   0,   0,   0,   4,   2,   8},
    {"Atanh",        4,   0,   0,   0,   1,   1,   2},
    {"Ceil",         0,   0,   1,   0,   0,   0,   2},
    {"Cos",         20,  12,   2,   0,   0,   0,   2},
    {"Cosh",         1,   1,   0,   1,   1,   1,   2},
    {"Erf",         13,  10,   0,   0,   0,   1,   2},
    {"Erfc",        22,  15,   0,   0,   1,   2,   2},
    {"Floor",        0,   0,   1,   0,   0,   0,   2,   1},
    {"Frac",         0,   1,   1,   0,   0,   0,   2},
    {"Log10",        1,   0,   0,   0,   1,   0,   0,   1},
    {"Log2",         1,   0,   0,   0,   1,   0,   2,   1},
    {"Round",        0,   0,   1,   0,   0,   0,   2,   1},
    {"Sign",         0,   5,   0,   3,   0,   0,   0,   2},
    {"Sin",         14,  11,   2,   0,   0,   0,   2},
    {"Sinh",         3,   1,   0,   0,   2,   0,   2},
    {"Tan",         15,  16,   1,   0,   0,   1,   2},
    {"Tanh",         5,   0,   0,   0,   1,   1,   2},
    {"Trunc",        0,   0,   1,   0,   0,   0,   2},

    {"Fmod",         0,   2,   1,   0,   0,   1,   3},
    {"Power",       20,   7,   4,   0,   2,   0,   3,   0,   7},
    {"Xor",          1,   3,   0,   0,   0,   0,   0,   1},
    // Each term after the first adds kTermCounts.
    {"Exp.by_series", 4,  2,   1,   0,   1,   0,   2},

    {"FasterGelu",   2,   0,   0,   0,   1,   1,   0},
    {"FasterGeluV2", 9,   3,   0,   0,   0,   1,   0},
    {"Gelu",         6,   4,   0,   0,   2,   1,   0},
    {"Sigmoid",      2,   0,   0,   1,   1,   1,   0,   1},
    {"Silu",         2,   0,   0,   0,   1,   1,   0},
    {"Swish",        2,   0,   0,   0,   1,   1,   0},
    {"GeGLU",        3,   3,   0,   0,   1,   1,   3},
    {"ReGlu",        1,   1,   0,   0,   0,   0,   3},
    {"SwiGLU",       2,   1,   0,   0,   1,   1,   3},

    // Guessed. The vendor's loop runs once for each bit of the exponents; this is for three bits.
    {"Power.of_integers", 18, 20, 8, 4,  0,   1,   0},
    // Guessed, from the length of the vendor's source.
    {"Digamma",     50,  60,   6,   6,   2,   8,   2},
    {"Lgamma",      70,  90,   6,  10,   6,   6,   2},
    // Guessed: Atlas A2 has neither.
    {"Hypot",        2,   3,   0,   0,   1,   0,   3},
    {"Rint",         0,   0,   1,   0,   0,   0,   2},
};
constexpr MathCounts kTermCounts =
    {"Exp",          1,   2,   0,   0,   0,   0,   0};
// Of halves alone: on floats it is one instruction.
constexpr MathCounts kAxpyCounts =
    {"Axpy.with_scratch", 1, 1, 0,  0,   0,   0,   3};
// clang-format on

void Count(Tally& tally, const MathCounts& counts, int64_t length, int times = 1) {
  using enum Basic;
  int unfenced = counts.unfenced;
  for (const auto& [kind, calls] : {std::pair{kCast, counts.casts},
                                    {kFill, counts.fills},
                                    {kUnary, counts.unary},
                                    {kBinary, counts.binary},
                                    {kMath, counts.maths},
                                    {kDivide, counts.divisions}}) {
    const int open = std::min(unfenced, calls);
    unfenced -= open;
    tally.Add(kind, length, int64_t{calls} * times, int64_t{calls - open} * times);
  }
  constexpr int64_t kFloatBits = 32;
  tally.Chain(kBinary, CeilDiv(length, kFloatBits), counts.on_bits);
}

}  // namespace

CountPiece MathCountsOf(const CallName& name, bool option, DType dtype, int terms) {
  const bool is_narrow = SizeOf(dtype) < SizeOf(DType::kFloat32);
  const auto is_named = [&](const MathCounts& row) { return row.name.hash == name.hash; };
  const MathCounts* counts = std::ranges::find_if(kMathCounts, is_named);
  if (is_narrow && is_named(kAxpyCounts)) {
    counts = &kAxpyCounts;
  } else if (counts == std::end(kMathCounts)) {
    return nullptr;
  }
  // The option is highPrecision for the Gelus, which then widen halves too.
  const bool is_precise =
      option && std::string_view(name.text).find("Gelu") != std::string_view::npos;
  const int widenings = !is_narrow ? 0 : is_precise ? 2 : counts->widenings;
  return [=](Tally& tally, int64_t length) {
    if (widenings == 0) tally.SetWidth(SizeOf(dtype));
    tally.Chain(Basic::kCast, length, widenings);
    Count(tally, *counts, length);
    Count(tally, kTermCounts, length, terms - 1);
  };
}

}  // namespace tilebench::ascendc::detail
