#pragma once

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"
#include "tilebench/ops/execute.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/compiler/detail/compiler_choice.h"
#include "tilebench/toolkit/compiler/user_kernel.h"

namespace tilebench::loader {

// For tests: a user's folder with an awkward name, and an empty cache beside it.
class ProjectTest : public testing::Test {
 protected:
  ProjectTest() {
    std::filesystem::create_directories(folder_);
    setenv("TILEBENCH_CACHE", (root_.path() / "the \"cache\", here").c_str(), 1);
  }
  ~ProjectTest() override {
    unsetenv("TILEBENCH_CACHE");
    unsetenv("TILEBENCH_CXX");
  }

  void Write(const std::string& name, std::string_view content) const {
    WriteFileAtomically(folder_ / name, content);
  }

  TemporaryFolder root_;
  std::filesystem::path folder_ = root_.path() / "it's a \"kernel\" $(false) 算子";
};

class OwnKernel : public ProjectTest {
 protected:
  // For an operator with a float16 input x, and eight float32 outputs z.
  Plan PlanOf(const std::string& kernel, const Tuning& tuning = {},
              const std::string& device = "") {
    const Json object = ParseJson(kernel, "case.json");
    kernel_ = MakeUserKernel(ParseKernelSpec(JsonField(object, "case.json", "kernel"), folder_));
    return MakePlan(
        MakeCustomOperation({{"x", DType::kFloat16, {16}}}, {{"z", DType::kFloat32, {8}}}),
        {.device = device, .tuning = tuning, .own_kernel = kernel_});
  }
  static Execution Run(const Plan& plan) {
    return Execute(plan, std::vector{Tensor(DType::kFloat16, {16})});
  }

  std::shared_ptr<const UserKernel> kernel_;
};

// For what only the kernel compiler can do.
class TracedKernel : public OwnKernel {
 protected:
  void SetUp() override {
    if (!ChooseCompiler().traces) GTEST_SKIP() << "this build has no kernel compiler";
  }
};

}  // namespace tilebench::loader
