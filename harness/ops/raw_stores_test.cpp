// Kernels that store through raw pointers, which leave nothing in the trace.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <functional>

#include "kernel_operator.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/ops/execute.h"
#include "tilebench/ops/registry.h"

namespace tilebench {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The findings of a kernel whose output z has `length` elements of 4 bytes.
std::vector<std::string> RawFindings(int64_t length, const std::function<void(int32_t* z)>& kernel,
                                     const ExecuteOptions& options = {}, int blocks = 1) {
  Plan plan =
      MakePlan(FindOperation("addcustom"), {{{"shape", Shape{length}}}, "", DType::kFloat32});
  plan.info.launches[0].block_dim = blocks;
  plan.info.launches[0].entry = [&](std::span<uint8_t* const> args) {
    kernel(reinterpret_cast<int32_t*>(args[2]));
  };
  const Tensor zeros(DType::kFloat32, {length});
  const Execution execution = Execute(plan, {zeros, zeros}, options);
  EXPECT_TRUE(execution.raw_stores || !options.initial_outputs.empty());
  std::vector<std::string> findings;
  for (const Finding& finding : FindHazards(execution.traces)) {
    findings.push_back(std::string(Name(finding.kind)) + ": " + finding.message);
  }
  return findings;
}

TEST(RawStores, ThatFillTheOutputAreSoundEvenIfTheyLookLikePoison) {
  for (const int32_t value : {7, 0, -1}) {
    EXPECT_THAT(RawFindings(100, [&](int32_t* z) { std::fill_n(z, 100, value); }), IsEmpty());
  }
}

TEST(RawStores, OutsideATensorAreOutOfBounds) {
  const auto changes = [](const std::string& bytes) {
    return ElementsAre(testing::AllOf(HasSubstr("out_of_bounds"), HasSubstr(bytes + " of 'z'")));
  };
  EXPECT_THAT(RawFindings(128, [](int32_t* z) { std::fill_n(z, 129, 0); }), changes("512 to 516"));
  EXPECT_THAT(RawFindings(100, [](int32_t* z) { std::fill_n(z, 102, -1); }), changes("400 to 408"));
  EXPECT_THAT(RawFindings(100, [](int32_t* z) { std::fill_n(z - 1, 101, 7); }), changes("-4 to 0"));
}

TEST(RawStores, ThatStopShortLeaveAnUnwrittenOutput) {
  const auto stops_short = [](int32_t* z) { std::fill_n(z, 96, -1); };
  EXPECT_THAT(RawFindings(100, stops_short),
              ElementsAre("unwritten_output: 16 of the 400 bytes of output 'z' are never written, "
                          "first [384, 400)"));
  EXPECT_THAT(RawFindings(100, stops_short, {.valid_elements = {{"z", 96}}}), IsEmpty());
}

TEST(RawStores, OfTwoProgramsToOneElementAreARace) {
  // The stores are atomic on the host, where the blocks run on several threads.
  const auto add_to = [](int count) {
    return [count](int32_t* z) {
      for (int i = 0; i < count; ++i) ++std::atomic_ref(z[AscendC::GetBlockIdx() * 50 + i]);
    };
  };
  const auto race = ElementsAre(testing::AllOf(
      HasSubstr("core_race"), HasSubstr("block 1 both store to bytes [200, 204) of 'z'")));
  const ExecuteOptions cleared = {.initial_outputs = {{"z", Tensor(DType::kFloat32, {101})}}};
  EXPECT_THAT(RawFindings(100, add_to(50), {}, 2), IsEmpty());
  EXPECT_THAT(RawFindings(101, add_to(51), {}, 2), race);
  EXPECT_THAT(RawFindings(101, add_to(50), cleared, 2), IsEmpty());
  EXPECT_THAT(RawFindings(101, add_to(51), cleared, 2), race);
}

}  // namespace
}  // namespace tilebench
