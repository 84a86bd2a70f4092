#include "tilebench/ops/execute.h"

#include <gtest/gtest.h>

#include <cstring>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/timing/timing.h"
#include "tilebench/ops/registry.h"
#include "tilebench/ops/test_inputs.h"
#include "tilebench/tensor/test_targets.h"

namespace tilebench {
namespace {

std::vector<Plan> PlansOfEveryOperator() {
  const Params conv2d = {
      {"input", Shape{2, 9, 11, 20}}, {"weight", Shape{24, 3, 3, 20}}, {"stride", Shape{2, 1}}};
  const Params conv3d = {{"input", Shape{2, 20, 4, 9, 11}}, {"weight", Shape{24, 20, 2, 3, 3}}};
  const Params matmul = {{"m", 70}, {"n", 150}, {"k", 200}};
  std::vector<Plan> plans;
  for (const DType dtype : {DType::kFloat16, DType::kBfloat16, DType::kFloat32}) {
    plans.push_back(MakePlan(FindOperation("addcustom"), {{{"shape", Shape{30011}}}, "", dtype}));
    plans.push_back(MakePlan(FindOperation("conv3d_backprop_filter"), {conv3d, "", dtype}));
    plans.push_back(
        MakePlan(FindOperation("conv2d_backprop_input_fusion"), {conv2d, "ascend910b2", dtype}));
    plans.push_back(MakePlan(FindOperation("matmul_cast"), {matmul, "ascend950", dtype}));
    if (dtype == DType::kBfloat16) continue;
    plans.push_back(
        MakePlan(FindOperation("conv2d_backprop_input_fusion"), {conv2d, "mt7004", dtype}));
  }
  return plans;
}

double ColdTime(const Plan& plan, const Execution& execution) {
  return TotalMicroseconds(TimeLaunches(execution.traces, plan.param.device).cold);
}

TEST(Execute, GivesTheSameBitsAndTimesOnAnyThreadCountAndSimdTarget) {
  for (const Plan& plan : PlansOfEveryOperator()) {
    SCOPED_TRACE(plan.operation->Name() + " " + std::string(Name(plan.param.dtype)));
    const std::vector<Tensor> inputs = InputsOf(plan, Distribution::kSpecial);
    SetHostThreads(1);
    const Execution first = Execute(plan, inputs);
    ASSERT_TRUE(first.completed());
    SetHostThreads(3);
    ForEachSimdTarget([&] {
      const Execution again = Execute(plan, inputs);
      const Tensor& output = first.outputs[0];
      EXPECT_EQ(std::memcmp(again.outputs[0].data(), output.data(), output.bytes()), 0);
      EXPECT_EQ(ColdTime(plan, again), ColdTime(plan, first));
    });
  }
  SetHostThreads(0);
}

TEST(Execute, TimingOnlyNeedsNoInputsAndGivesTheSameTime) {
  for (const Plan& plan : PlansOfEveryOperator()) {
    const InputSource unwanted = [&] {
      ADD_FAILURE() << plan.operation->Name() << " asked for its inputs";
      return InputsOf(plan);
    };
    const Execution timed = Execute(plan, unwanted, {.timing_only = true});
    EXPECT_TRUE(timed.outputs.empty());
    EXPECT_EQ(ColdTime(plan, timed), ColdTime(plan, Execute(plan, InputsOf(plan))));
  }
}

}  // namespace
}  // namespace tilebench
