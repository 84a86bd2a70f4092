#pragma once

#include <gmock/gmock.h>

#include <random>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/toolkit/ascendc/test_chip.h"

// For tests: small products, and their check against plain loops.

namespace tilebench {

template <AscendC::TPosition kAt, AscendC::CubeFormat kFormat = AscendC::CubeFormat::ND>
using HalvesAt = AscendC::MatmulType<kAt, kFormat, half, true>;
using HalvesInGm = HalvesAt<AscendC::TPosition::GM>;
using FloatsInGm = AscendC::MatmulType<AscendC::TPosition::GM, AscendC::CubeFormat::ND, float>;

// Where element (row, column) of a matrix lies.
struct Strided {
  int row = 0;
  int column = 1;
  int first = 0;

  int operator()(int at_row, int at_column) const {
    return first + at_row * row + at_column * column;
  }
};

// Small integers in tensors 0 and 1. Tensor 2 starts with C, and the workspace follows that.
class FormsChip : public TestChip {
 public:
  explicit FormsChip(const char* name = "ascend910b2") : TestChip(name) {
    std::mt19937 random(1);
    for (const int tensor : {0, 1}) {
      for (int i = 0; i < 1 << 15; ++i) Host<half>(tensor)[i] = static_cast<int>(random() % 5) - 2;
    }
  }

  [[nodiscard]] uint8_t* workspace() const { return Host<uint8_t>(2) + (64 << 10); }

  // The first finding, hazards included, or "".
  std::string Outcome(const std::function<void()>& kernel, LaunchKind kind = LaunchKind::kMix) {
    const Trace trace = Run(kernel, {.kind = kind});
    const std::vector<Finding> findings =
        trace.findings.empty() ? FindHazards({&trace, 1}) : trace.findings;
    return findings.empty() ? "" : std::string(Name(findings[0].kind)) + ": " + findings[0].message;
  }

  void ExpectProduct(const AscendC::TCubeTiling& t, Strided a, Strided b, Strided c) const {
    for (int m = 0; m < t.M; ++m) {
      for (int n = 0; n < t.N; ++n) {
        float sum = 0;
        for (int k = 0; k < t.Ka; ++k) sum += Host<half>(0)[a(m, k)] * Host<half>(1)[b(k, n)];
        ASSERT_EQ(Host<float>(2)[c(m, n)], sum) << m << ", " << n;
      }
    }
  }
};

constexpr AscendC::TCubeTiling kSmallTiles{
    .M = 40, .N = 48, .Ka = 64, .baseM = 16, .baseN = 32, .baseK = 32};
constexpr int kElementsOfA = 40 * 64;
constexpr int kElementsOfC = 40 * 48;

inline AscendC::Nd2NzParams WholeToNz(int rows, int columns, int pitch) {
  return {1, rows, columns, 0, pitch, RoundUp(rows, 16), 1, 0};
}

}  // namespace tilebench
