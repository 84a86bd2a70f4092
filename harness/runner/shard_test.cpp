#include "tilebench/runner/shard.h"

#include <gmock/gmock.h>

#include "tilebench/runner/test_support.h"

namespace tilebench {
namespace {

TEST(Shards, BalanceCostRatherThanCount) {
  std::vector<Case> cases(6, AddCase());
  cases[2] = AddCase({"params.shape=[100000000]"});
  const std::vector<PreparedCase> suite = PrepareAll(cases);
  const auto positions = [&](const char* text) {
    Shard shard = ParseShard(text);
    const size_t taken = TakeShard(suite, shard).size();
    EXPECT_EQ(taken, shard.positions.size());
    EXPECT_EQ(shard.suite_size, suite.size());
    return shard.positions;
  };
  EXPECT_THAT(positions("0/2"), testing::ElementsAre(2));
  EXPECT_THAT(positions("1/2"), testing::ElementsAre(0, 1, 3, 4, 5));
  EXPECT_THAT(positions("8/9"), testing::IsEmpty());
}

TEST(Shards, OfOtherDataOrAnotherStandardBelongToAnotherSuite) {
  const auto suite_of = [](const std::string& setting) {
    Shard shard;
    TakeShard(PrepareAll({AddCase({"seed=1", setting})}), shard);
    return shard.suite;
  };
  EXPECT_EQ(suite_of("seed=1"), suite_of("dtype=float16"));
  for (const char* setting : {"seed=2", "standard=exact", "distribution=tiny", "name=other"}) {
    EXPECT_NE(suite_of("seed=1"), suite_of(setting)) << setting;
  }
}

TEST(Shards, AreCountedFromZero) {
  for (const char* text : {"2/2", "-1/2", "0/0", "1", "0/2x", "/", "", "0/99999999999999999999"}) {
    EXPECT_THAT([&] { ParseShard(text); }, RefusesWith("0 <= I < N")) << text;
  }
}

}  // namespace
}  // namespace tilebench
