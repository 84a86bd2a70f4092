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

TEST(Shards, ThatAreCheckedOtherwiseBelongToAnotherSuite) {
  const auto suite_of = [](const RunOptions& options) {
    Shard shard;
    TakeShard(PrepareAll({AddCase()}), shard, options);
    return shard.suite;
  };
  EXPECT_EQ(suite_of({}), suite_of({.timeline_spans = 100}));
  EXPECT_NE(suite_of({}), suite_of({.timing_only = true}));
  EXPECT_NE(suite_of({}), suite_of({.verify = false}));
}

using ShardsWithFiles = CaseFolder;

TEST_F(ShardsWithFiles, AgreeOnContentsAndNotOnPaths) {
  // Over a mebibyte of float16, so that the last element lies past the first piece that is hashed.
  const auto suite_of = [&](const std::string& key, const std::string& file, char last_byte) {
    WriteFileAtomically(Path(file), std::string(1'199'999, '\0') + last_byte);
    Shard shard;
    TakeShard(PrepareAll({AddCase({"params.shape=[600000]", key + '=' + Path(file)})}), shard);
    return shard.suite;
  };
  for (const char* key : {"inputs.x", "outputs.z.expected"}) {
    const std::string first = suite_of(key, "here.bin", 1);
    EXPECT_EQ(first, suite_of(key, "there.bin", 1)) << key;
    EXPECT_NE(first, suite_of(key, "here.bin", 2)) << key;
  }
}

TEST(Shards, AreCountedFromZero) {
  for (const char* text : {"2/2", "-1/2", "0/0", "1", "0/2x", "/", "", "0/99999999999999999999"}) {
    EXPECT_THAT([&] { ParseShard(text); }, IsRefusedWith("0 <= I < N")) << text;
  }
}

}  // namespace
}  // namespace tilebench
