// Faults that are planted in the manual's softmax, and what triage says of each.
#include <gmock/gmock.h>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {
namespace {

class KernelFault : public ::testing::Test {
 protected:
  KernelFault() {
    for (const char* name : {"softmax.json", "softmax_golden.py"}) {
      program_.Write(name, ReadFile(ExamplePath(name), kMaxJsonBytes));
    }
  }

  // Replaces the source from the start of `first` up to `next`.
  Json TriageWith(const std::string& first, const std::string& next, const std::string& code) {
    std::string source = ReadFile(ExamplePath("softmax.cpp"), kMaxJsonBytes);
    const size_t begin = source.find(first);
    program_.Write("softmax.cpp", source.replace(begin, source.find(next, begin) - begin, code));
    return program_.RunJson({"triage", "softmax.json"});
  }

  TestProgram program_;
};

TEST_F(KernelFault, AnOverflowIsRightInFloat64AndHasItsLine) {
  const Json report = TriageWith("Adds(row", "\n", "");
  EXPECT_EQ(report["cause"], "overflow");
  EXPECT_EQ(report["right_in_float64"], true);
  EXPECT_EQ(report["site"]["line"], 33);
  EXPECT_EQ(report["site"]["text"], "Exp(row, row, columns);");
}

TEST_F(KernelFault, ValuesAreFollowedThroughAHighLevelCall) {
  const Json report = TriageWith(
      "ReduceMax(", "LocalTensor<half> out",
      "Muls(row, row, 0.5F, columns);\n"
      "const uint32_t n = columns; SoftMax<float>(row, row, SoftMaxTiling(), {1, n, 1, n});\n");
  EXPECT_EQ(report["right_in_float64"], false);
  EXPECT_EQ(report["site"]["line"], 31) << report["message"];
  EXPECT_EQ(report["site"]["confirmed"], true);
  EXPECT_EQ(report["notices"], Json::array());
}

}  // namespace
}  // namespace tilebench
