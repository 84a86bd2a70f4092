#include "tilebench/values/precision/metrics.h"

#include <gmock/gmock.h>

#include <cmath>

namespace tilebench {
namespace {

using enum DType;
using ::testing::ElementsAre;

TEST(Metrics, FollowTheirDefinitions) {
  const Tensor output =
      Tensor::FromValues(kFloat16, {6}, {1, 2 + 0x3p-9, 3, NAN, HUGE_VAL, -HUGE_VAL});
  const Metrics metrics =
      Measure(output, Tensor::FromValues(kFloat64, {6}, {1, 2, 4, 0, 1e6, 7}), 6);
  EXPECT_EQ(metrics.max_absolute, 1);
  EXPECT_NEAR(metrics.mare, 0.25, 1e-7);
  EXPECT_NEAR(metrics.mere, (0.25 + 0x3p-10) / 3, 1e-7);
  EXPECT_DOUBLE_EQ(metrics.rmse, std::sqrt((1 + 0x9p-18) / 3));
  EXPECT_EQ(metrics.max_ulp, 256);
  EXPECT_EQ(metrics.balance, 0);
  EXPECT_THAT(metrics.histogram, ElementsAre(1, 0, 0, 1, 0, 0, 1, 0, 0, 0));
  EXPECT_EQ(metrics.in_actual.total(), 3);
  EXPECT_EQ(metrics.in_expected.positive_infinity, 1);
  EXPECT_EQ(metrics.non_finite_mismatches, 2);
  EXPECT_THAT(metrics.worst, ElementsAre(::testing::Field(&ElementError::index, 3),
                                         ::testing::Field(&ElementError::index, 5),
                                         ::testing::Field(&ElementError::index, 2),
                                         ::testing::Field(&ElementError::index, 1)));
}

}  // namespace
}  // namespace tilebench
