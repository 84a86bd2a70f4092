#include <gtest/gtest.h>

#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/test_profiles.h"

namespace tilebench {
namespace {

constexpr int kSites = 8;

TestKernel AtEverySite(const std::string& name, double us, const std::string& in = "FLOAT16",
                       const std::string& out = "", const std::string& shapes = "4096,512") {
  return {name, Repeated(kSites, us), shapes, in, out.empty() ? in : out};
}

const TestKernel kNeighbour = AtEverySite("MatMul", 300);
const TestKernel kFused = AtEverySite("FusedNorm", 60);
const std::vector<TestKernel> kChain = {kNeighbour, AtEverySite("Mul", 50), AtEverySite("Add", 67),
                                        kNeighbour};

// The ids of the causes, end to end.
std::string CausesOf(const std::vector<TestKernel>& b, const CompareOptions& options = {},
                     const std::vector<TestKernel>& a = kChain) {
  std::string ids;
  for (const RootCause& cause :
       CompareProfiles(MeasuredProfile(a), MeasuredProfile(b), options).causes) {
    ids += cause.id;
  }
  return ids;
}

TEST(RootCauses, ACleanFusionHasNone) { EXPECT_EQ(CausesOf({kNeighbour, kFused, kNeighbour}), ""); }

TEST(RootCauses, R1IsCastsOfTheMainTensorAroundTheNewKernel) {
  const TestKernel up = AtEverySite("Cast", 50, "FLOAT16", "FLOAT");
  const TestKernel down = AtEverySite("Cast", 67, "FLOAT", "FLOAT16");
  EXPECT_EQ(CausesOf({kNeighbour, up, AtEverySite("FusedNorm", 130, "FLOAT"), down, kNeighbour}),
            "R1");
  const TestKernel small = AtEverySite("Cast", 4, "FLOAT", "FLOAT16", "512");
  EXPECT_EQ(CausesOf({kNeighbour, small, small, kFused, kNeighbour}), "");
  EXPECT_EQ(CausesOf({kNeighbour, AtEverySite("Gemm", 40, "FLOAT16", "FLOAT"), down}), "");
  EXPECT_EQ(CausesOf({up, kNeighbour, kFused, kNeighbour, down}), "");
  EXPECT_EQ(
      CausesOf({kNeighbour, up, kFused, down}, {}, {kNeighbour, up, AtEverySite("Mul", 117), down}),
      "");
}

TEST(RootCauses, R2IsSlicesJustBeforeIt) {
  const TestKernel slice = AtEverySite("StridedSliceD", 70);
  EXPECT_EQ(CausesOf({kNeighbour, slice, kFused, kNeighbour}), "R2");
  EXPECT_EQ(CausesOf({kNeighbour, kFused, slice, kNeighbour}), "");
}

TEST(RootCauses, R3IsLayoutMovesBesideIt) {
  const TestKernel move = AtEverySite("TensorMove", 70);
  EXPECT_EQ(CausesOf({kNeighbour, kFused, move, kNeighbour}), "R3");
  EXPECT_EQ(CausesOf({kNeighbour, kFused, kNeighbour, move}), "");
}

TEST(RootCauses, R4IsFewerFusedLaunchesThanTheUserExpects) {
  const std::vector<TestKernel> partly = {kNeighbour,
                                          {"FusedNorm", Repeated(3, 60)},
                                          {"Mul", Repeated(5, 50)},
                                          {"Add", Repeated(5, 67)},
                                          kNeighbour};
  const CompareOptions eight = {.fused = {ParseFusedKernel("FusedNorm=8")}};
  EXPECT_EQ(CausesOf(partly, eight), "R4");
  EXPECT_EQ(CausesOf(kChain, {.fused = {ParseFusedKernel("FusedNorm")}}), "R4");
  EXPECT_EQ(CausesOf(partly), "");
  EXPECT_EQ(CausesOf({kNeighbour, kFused, kNeighbour}, eight), "");
}

TEST(RootCauses, R5IsANewKernelSlowerThanWhatItReplaces) {
  EXPECT_EQ(CausesOf({kNeighbour, AtEverySite("FusedNorm", 230), kNeighbour}), "R5");
  EXPECT_EQ(CausesOf({kNeighbour, AtEverySite("FusedNorm", 110), kNeighbour}), "");
}

TEST(RootCauses, HelpersAreKnownByNameWhereTypesAreMissing) {
  Profile a = MeasuredProfile(kChain);
  Profile b = MeasuredProfile(
      {kNeighbour, AtEverySite("aclnnContiguous_SliceAiCore_Slice", 70), kFused, kNeighbour});
  for (Profile* profile : {&a, &b}) {
    for (KernelSignature& kernel : profile->signatures) kernel = {.name = kernel.name};
  }
  EXPECT_EQ(CompareProfiles(a, b).causes.at(0).id, "R2");
}

}  // namespace
}  // namespace tilebench
