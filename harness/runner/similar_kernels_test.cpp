#include "tilebench/runner/similar_kernels.h"

#include <gmock/gmock.h>

namespace tilebench {
namespace {

TimeSignature BoundBy(Pipe pipe, double us = 100) {
  TimeSignature signature{2201, us};
  signature.shares[static_cast<int>(pipe)] = 0.95;
  return signature;
}

TEST(LikelyError, ComesFromKernelsWhoseTimeGoesTheSameWay) {
  const MeasuredKernel kernels[] = {{"long copy", 0.02, {BoundBy(Pipe::kMte2, 5000)}},
                                    {"copy", 0.04, {BoundBy(Pipe::kMte2)}},
                                    {"loop", 0.3, {BoundBy(Pipe::kScalar)}}};
  const LikelyError error = LikelyErrorOf(BoundBy(Pipe::kMte2), kernels).value();
  EXPECT_DOUBLE_EQ(error.fraction, 0.03);
  EXPECT_THAT(error.kernels, testing::ElementsAre("copy", "long copy"));
  EXPECT_FALSE(LikelyErrorOf(BoundBy(Pipe::kFixpipe), kernels));
}

}  // namespace
}  // namespace tilebench
