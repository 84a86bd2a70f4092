#include "tilebench/base/regex.h"

#include <gmock/gmock.h>

#include "tilebench/base/test_refusals.h"

namespace tilebench {
namespace {

bool Finds(const std::string& expression, std::string_view name) {
  return Regex(expression, "--filter").FoundIn(name);
}

TEST(Regex, ReadsEcmaScript) {
  EXPECT_TRUE(Finds("", {}));
  EXPECT_TRUE(Finds("^(?!conv|matmul)", "add"));
  EXPECT_FALSE(Finds("^(?!conv|matmul)", "conv3d"));
  EXPECT_TRUE(Finds(R"(^(?=.*16)\w+\[\d{2}\]\/\_\y$)", "fp[16]/_y"));
  EXPECT_TRUE(Finds(R"(\u0041\x42[^][[:digit:]])", "AB\n1"));
  EXPECT_TRUE(Finds(R"(^(a)?b\1$)", "b"));
  EXPECT_FALSE(Finds("a[]", "a]"));
  EXPECT_FALSE(Finds("a$", "a\n"));
  EXPECT_THAT([] { Finds("(", ""); }, IsRefusedWith("--filter: '(' is not a regular expression"));
}

TEST(Regex, GoesByCharactersAndPassesOverStrayBytes) {
  EXPECT_TRUE(Finds("^[加减].$", "加法"));
  EXPECT_FALSE(Finds("[加减]", "势"));  // which has two of the bytes of 加
  EXPECT_TRUE(Finds("add$", "\xFF_add"));
}

TEST(Regex, SearchesAllOfALongName) {
  const std::string name = std::string(100'000, 'a') + "_end";
  EXPECT_TRUE(Finds("^(a|b)*_end$", name));
  EXPECT_FALSE(Finds("a$", name));
}

TEST(Regex, ARunawaySearchEndsInAMessage) {
  EXPECT_THAT([] { Finds("^(a+)+$", std::string(60, 'a') + '!'); },
              IsRefusedWith("--filter: '^(a+)+$' takes too long"));
}

}  // namespace
}  // namespace tilebench
