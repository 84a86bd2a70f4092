#include "tilebench/runner/listing.h"

#include <gmock/gmock.h>

#include "tilebench/base/files.h"
#include "tilebench/runner/line_diff.h"

namespace tilebench {
namespace {

using Text = std::vector<std::string>;

// Each line of k.cpp, with its busy time.
Listing ListingWith(const std::string& hash,
                    const std::vector<std::pair<std::string, double>>& lines) {
  Listing listing;
  auto text = std::make_shared<Text>();
  for (const auto& [words, us] : lines) {
    text->push_back(words);
    if (us > 0) listing.lines.push_back({"k.cpp", static_cast<int>(text->size()), words, us});
  }
  listing.texts["k.cpp"] = {hash, text};
  return listing;
}

TEST(MatchLines, FollowsShiftedIndentedAndEditedLines) {
  const Text before = {"a", "gone", "b", "Add(x, 1);", "c", "int n = 1;", "d"};
  const Text after = {"new", "a", "  b", "Mul(y);", "Add(x, 2);", "c", "long n = 2;", "d"};
  EXPECT_THAT(MatchLines(before, after), testing::ElementsAre(1, -1, 2, 4, 5, 6, 7));
  EXPECT_THAT(MatchLines(before, {}), testing::Each(-1));
  EXPECT_THAT(MatchLines({}, after), testing::IsEmpty());
}

TEST(LinesBehindChange, TellsEqualLinesApartAfterAShift) {
  const Listing before = ListingWith("1", {{"Add(a);", 9}, {"Sub(a);", 2}, {"Add(a);", 1}});
  const Listing after = ListingWith(
      "2", {{"// new", 0}, {"Add(a);", 9}, {"Sub(a);", 2}, {"for (;;)", 0}, {"Add(a);", 4}});
  const std::vector<MovedLine> moved = LinesBehindChange(before, after, 3);
  ASSERT_EQ(moved.size(), 1);
  EXPECT_EQ(moved[0].Place(), "k.cpp:5");
  EXPECT_EQ(moved[0].before_us, 1);
  EXPECT_EQ(moved[0].after_us, 4);
}

TEST(LinesBehindChange, NamesARemovedLineAndNotOneThatOnlyMoved) {
  const Listing before =
      ListingWith("1", {{"Exp(a);", 5}, {"Mul(a);", 3}, {"Ln(a);", 2}, {"Sub(a);", 2}, {"}", 0}});
  const Listing after = ListingWith("2", {{"Ln(a);", 2}, {"Sub(a);", 2}, {"}", 0}, {"Exp(a);", 5}});
  const std::vector<MovedLine> moved = LinesBehindChange(before, after, -3);
  ASSERT_EQ(moved.size(), 1);
  EXPECT_EQ(moved[0].Place(), "k.cpp:2 (removed)");
}

TEST(LinesBehindChange, NamesAnEditedWaitAndNotOneThatOnlyWaitsLonger) {
  Listing before = ListingWith("1", {{"DeQue();", 1}, {"PipeBarrier<PIPE_V>();", 0.25}, {"}", 0}});
  Listing after = ListingWith("2", {{"DeQue();", 1}, {"PipeBarrier<PIPE_ALL>();", 0.25}, {"}", 0}});
  after.lines[0].stall_us = 3;
  after.lines[1].stall_us = 6;
  const std::vector<MovedLine> moved = LinesBehindChange(before, after, 6);
  ASSERT_EQ(moved.size(), 1);
  EXPECT_EQ(moved[0].Place(), "k.cpp:2");
  EXPECT_EQ(moved[0].stall_us, 6);
}

TEST(LinesBehindChange, SaysHowMuchOfARemovedLineWasAStall) {
  Listing before = ListingWith("1", {{"Exp(a);", 5}, {"PipeBarrier();", 0.25}});
  before.lines[1].stall_us = 2;
  const auto moved = LinesBehindChange(before, ListingWith("2", {{"Exp(a);", 5}}), -2);
  ASSERT_EQ(moved.size(), 1);
  EXPECT_EQ(moved[0].before_us, 2.25);
  EXPECT_EQ(moved[0].stall_us, 2);
}

TEST(Sources, ReadBackWithTheirTexts) {
  const TemporaryFolder folder;
  EXPECT_TRUE(ReadSources(folder.path()).cases.empty());
  WriteSources({{{"x", {.b = ListingWith("1", {{"// one", 0}, {"Add(a);", 9}})}}}}, folder.path());
  const Sources::Arms arms = ReadSources(folder.path()).cases.at("x");
  EXPECT_FALSE(arms.a);
  EXPECT_EQ(*arms.b.value().texts.at("k.cpp").lines, Text({"// one", "Add(a);"}));
  EXPECT_EQ(arms.b.value().lines.at(0).busy_us, 9);
}

}  // namespace
}  // namespace tilebench
