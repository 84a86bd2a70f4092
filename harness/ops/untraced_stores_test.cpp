// Kernels that store through raw pointers and bypass the kernel compiler, as these tests do.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/ops/execute.h"
#include "tilebench/ops/registry.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The findings of a kernel whose output z has `length` elements of 4 bytes.
std::vector<std::string> RawFindings(int64_t length,
                                     const std::function<void(int32_t* z)>& kernel) {
  Plan plan =
      MakePlan(FindOperation("addcustom"), {{{"shape", Shape{length}}}, "", DType::kFloat32});
  plan.info.launches[0].block_dim = 1;
  plan.info.launches[0].entry = [&](std::span<uint8_t* const> args) {
    kernel(reinterpret_cast<int32_t*>(args[2]));
  };
  const Tensor zeros(DType::kFloat32, {length});
  const Execution execution = Execute(plan, {zeros, zeros});
  EXPECT_EQ(execution.compiler(), 0);
  std::vector<std::string> findings;
  for (const Finding& finding : FindHazards(execution.traces)) {
    findings.push_back(std::string(Name(finding.kind)) + ": " + finding.message);
  }
  return findings;
}

TEST(UntracedStores, ThatFillTheOutputRaiseNoFalseAlarm) {
  for (const int32_t value : {7, 0, -2}) {
    EXPECT_THAT(RawFindings(100, [&](int32_t* z) { std::fill_n(z, 100, value); }), IsEmpty());
  }
}

TEST(UntracedStores, OutsideATensorAreOutOfBounds) {
  const auto changes = [](const std::string& bytes) {
    return ElementsAre(testing::AllOf(HasSubstr("out_of_bounds"), HasSubstr(bytes + " of 'z'")));
  };
  EXPECT_THAT(RawFindings(128, [](int32_t* z) { std::fill_n(z, 129, 0); }), changes("512 to 516"));
  EXPECT_THAT(RawFindings(100, [](int32_t* z) { std::fill_n(z, 102, 3); }), changes("400 to 408"));
  EXPECT_THAT(RawFindings(100, [](int32_t* z) { std::fill_n(z - 1, 101, 7); }), changes("-4 to 0"));
}

}  // namespace
}  // namespace tilebench
