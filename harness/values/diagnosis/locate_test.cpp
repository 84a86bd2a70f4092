#include "tilebench/values/diagnosis/locate.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>

#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::vector<std::string> Whereabouts(const Shape& shape,
                                     const std::function<bool(int64_t)>& is_wrong) {
  std::vector<uint8_t> wrong(ElementCount(shape));
  for (size_t i = 0; i < wrong.size(); ++i) wrong[i] = is_wrong(i) ? 1 : 0;
  std::vector<std::string> lines;
  for (const ErrorSlices& slices : LocateErrors(wrong, shape, {"row"})) {
    lines.push_back(slices.description);
  }
  return lines;
}

TEST(LocateErrors, NamesSlicesAndTheirBoundaries) {
  EXPECT_THAT(Whereabouts({50, 37}, [](int64_t i) { return i % 37 >= 32; }),
              ElementsAre("axis 1: 32-36 of 37, the tail after the last whole 8"));
  EXPECT_THAT(Whereabouts({64, 40}, [](int64_t i) { return i / 40 / 16 == 1 && i % 40 < 2; }),
              ElementsAre("axis 0 (row): 16-31 of 64, in whole tiles of 16",
                          "axis 1: 0-1 of 40, at the border"));
  EXPECT_THAT(Whereabouts({30, 20}, [](int64_t i) { return i % 5 == 2; }),
              ElementsAre("axis 1: 2, 7, 12, 17 of 20, once every 5"));
  EXPECT_THAT(Whereabouts({2049}, [](int64_t i) { return i == 2048; }),
              ElementsAre(HasSubstr("2048 of 2049, the tail")));
  EXPECT_THAT(Whereabouts({30, 20}, [](int64_t i) { return precision::Scramble(i) % 40 == 0; }),
              ElementsAre());
}

TEST(MapErrors, GivesTheWrongShareOfEachCell) {
  std::vector<uint8_t> wrong(64 * 2);
  wrong[127] = 1;
  const ErrorMap map = MapErrors(wrong, {1, 64, 2});
  EXPECT_EQ(map.rows, 32);
  EXPECT_EQ(map.columns, 2);
  EXPECT_EQ(map.wrong_share.back(), 0.5);
  EXPECT_EQ(std::ranges::count(map.wrong_share, 0), 63);
}

}  // namespace
}  // namespace tilebench
