#include "tilebench/values/diagnosis/order_search.h"

#include <gmock/gmock.h>

#include "tilebench/tensor/generate.h"
#include "tilebench/values/precision/test_sums.h"

namespace tilebench {
namespace {

using enum DType;
using enum SumOrder::Family;

ReductionCall Reduced(const Tensor& rows, const SumOrder& order, DType accumulator, DType output) {
  const std::vector<double> values = rows.Values();
  const int64_t length = rows.shape()[1];
  return {rows, Tabulate(output, {rows.shape()[0]}, [&](int64_t row) {
            return SumInOrder(order, std::span(values).subspan(row * length, length), accumulator);
          })};
}

TEST(SumOrder, EachFamilyBuildsItsOwnTree) {
  const float a = 0.1F, b = 1e4F, c = 0.3F, d = -1e4F, e = 0.007F;
  const std::vector<double> row = {a, b, c, d, e};
  const auto sum = [&](const SumOrder& order) { return SumInOrder(order, row, kFloat32); };
  EXPECT_EQ(sum({kSequential}), a + b + c + d + e);
  EXPECT_EQ(sum({kReversed}), e + d + c + b + a);
  EXPECT_EQ(sum({kPairwise}), (a + b) + (c + d) + e);
  EXPECT_EQ(sum({kHalving}), (a + e + c) + (b + d));
  EXPECT_EQ(sum({kStrided, 3}), (a + d) + (b + e) + c);
  EXPECT_EQ(sum({kBlocked, 3}), (a + b + c) + (d + e));
  EXPECT_EQ(sum({kBlocked, 4, kSequential, kSequential, 2}), ((a + c) + (b + d)) + e);
  EXPECT_EQ(SumInOrder({kSequential}, std::vector<double>(4096, 1), kFloat16), 2048);
}

TEST(SumOrder, OrdersWithOneTreeAreListedTogether) {
  const std::vector<std::vector<SumOrder>> trees = DistinctOrders(128);
  EXPECT_THAT(trees[2], ::testing::IsSupersetOf({SumOrder{kPairwise},
                                                 {kBlocked, 8, kPairwise, kPairwise},
                                                 {kBlocked, 64, kPairwise, kSequential}}));
  EXPECT_THAT(trees[3],
              ::testing::IsSupersetOf({SumOrder{kHalving}, {kStrided, 8, kHalving, kHalving}}));
  EXPECT_EQ(DistinctOrders(2).size(), 1);
}

TEST(SearchOrder, ProbesIdentifyEveryFamilyAndAccumulator) {
  for (const DType dtype : {kFloat16, kBfloat16, kFloat32}) {
    const Tensor rows = ProbeRows(64, 100, dtype);
    for (const SumOrder& order : {SumOrder{kSequential},
                                  {kPairwise},
                                  {kHalving},
                                  {kStrided, 8, kSequential, kPairwise},
                                  {kBlocked, 24, kHalving, kSequential},
                                  {kBlocked, 32, kPairwise, kPairwise, 8}}) {
      const DType accumulator = order.family == kHalving ? dtype : kFloat32;
      const OrderSearch search = SearchOrder({Reduced(rows, order, accumulator, dtype)});
      ASSERT_EQ(search.matches.size(), 1) << Describe(order) << " of " << Name(dtype);
      EXPECT_THAT(search.matches[0].orders, ::testing::Contains(order));
      EXPECT_EQ(search.matches[0].accumulator, accumulator);
      EXPECT_GE(search.rivals.size(), 6);
      EXPECT_GT(search.rivals[0].mismatches, 0);
    }
  }
}

TEST(SearchOrder, SaysWhenTheDataCannotDiscriminateOrNothingFits) {
  const Tensor rows = Generate("x", kBfloat16, {50, 64}, {.distribution = Distribution::kNormal});
  ReductionCall call = Reduced(rows, {kHalving}, kFloat32, kBfloat16);
  EXPECT_GT(SearchOrder({call}).matches.size(), 100);
  call.sums.Set(49, 1000);
  const OrderSearch search = SearchOrder({call});
  EXPECT_TRUE(search.matches.empty());
  EXPECT_EQ(search.rivals[0].mismatches, 1);
}

TEST(ProbeShape, ComparesTheRowsThatCallsShare) {
  const ReductionCall few = Reduced(ProbeRows(8, 64, kFloat32), {kHalving}, kFloat32, kFloat32);
  const Tensor many = ProbeRows(32, 64, kFloat32);
  const ShapeProbe same = ProbeShape({few, Reduced(many, {kHalving}, kFloat32, kFloat32)});
  EXPECT_EQ(same.shared_rows, 8);
  EXPECT_EQ(same.differing, 0);
  EXPECT_GT(ProbeShape({few, Reduced(many, {kSequential}, kFloat32, kFloat32)}).differing, 4);
}

}  // namespace
}  // namespace tilebench
