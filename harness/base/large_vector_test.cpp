#include "tilebench/base/large_vector.h"

#include <gtest/gtest.h>

#include <cstring>
#include <random>
#include <string>

namespace tilebench {
namespace {

TEST(LargeVector, KeepsItsElementsWhileOthersComeAndGo) {
  std::mt19937 random(1);
  std::vector<LargeVector<uint8_t>> vectors(12);
  std::string wanted;
  for (int turn = 0; turn < 120; ++turn) {
    const int index = static_cast<int>(random() % vectors.size());
    LargeVector<uint8_t>& items = vectors[index];
    wanted.assign(items.size(), static_cast<char>(index));
    ASSERT_TRUE(items.empty() || std::memcmp(items.data(), wanted.data(), items.size()) == 0);
    items = LargeVector<uint8_t>(1 + random() % (turn % 16 == 0 ? 3 << 20 : 200 << 10));
    std::memset(items.data(), index, items.size());
  }
}

}  // namespace
}  // namespace tilebench
