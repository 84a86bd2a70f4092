#include "tilebench/toolkit/project/signatures.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

namespace tilebench::project {
namespace {

Layout LayoutOfFilter(const Shape& shape, int groups) {
  Operand filter{.name = "w", .dtype = "float32", .shape = shape, .stored_format = "FRACTAL_Z_3D"};
  return Store(filter, DType::kFloat16, {{"groups", groups}}).layout;
}

TEST(Store, JoinsAFiltersGroupsUntilTheyFillBlocks) {
  EXPECT_EQ(LayoutOfFilter({256, 1, 3, 3, 3}, 256).merged_groups, 16);
  EXPECT_EQ(LayoutOfFilter({64, 8, 1, 1, 1}, 4).merged_groups, 2);
  EXPECT_EQ(LayoutOfFilter({64, 16, 1, 1, 1}, 4).merged_groups, 1);
  EXPECT_EQ(LayoutOfFilter({6, 1, 1, 1, 1}, 3).merged_groups, 3);
  EXPECT_EQ(LayoutOfFilter({6, 1, 1, 1, 1}, 1).groups, 1);
}

}  // namespace
}  // namespace tilebench::project
