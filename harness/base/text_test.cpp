#include "tilebench/base/text.h"

#include <gmock/gmock.h>

#include "tilebench/base/test_refusals.h"

namespace tilebench {
namespace {

using namespace std::string_literals;

TEST(Text, SuggestsTheNearestName) {
  const std::vector<std::string> known = {"addcustom", "conv2d_backprop", "conv3d_backprop"};
  EXPECT_THAT(UnknownName("operator", "conv3d", known),
              testing::HasSubstr("mean 'conv3d_backprop'"));
  EXPECT_THAT(UnknownName("operator", "AddCustm", known), testing::HasSubstr("mean 'addcustom'"));
  EXPECT_EQ(UnknownName("key", "zzzzzz", {"clock", "lanes"}),
            "unknown key 'zzzzzz' (known: clock, lanes)");
  EXPECT_EQ(UnknownName("finding", "foo", {"buffer_overflow"}),
            "unknown finding 'foo' (known: buffer_overflow)");
  EXPECT_EQ(UnknownName("key", "clok", std::vector<std::string>(100, "clock")),
            "unknown key 'clok'; did you mean 'clock'?");
}

TEST(Text, UsersTextStaysText) {
  EXPECT_EQ(Printable("a\x1b[2J\n\u009b"), "a\\x1b[2J\\x0a\\x9b");
  EXPECT_EQ(ShellWord("a=1,2"), "a=1,2");
  EXPECT_EQ(ShellWord("it's $(x)"), "'it'\\''s $(x)'");
  EXPECT_EQ(ShellWord(""), "''");
}

TEST(Text, IsCutBetweenCharacters) {
  EXPECT_EQ(StartOf("a中文", 3), "a");
  EXPECT_EQ(StartOf("a中文", 4), "a中");
  EXPECT_EQ(StartOf("\x80\x80\x80", 2), "\x80\x80");
  EXPECT_EQ(Excerpt("\n中文", 6), "\\x0a中...");
  EXPECT_EQ(FirstCharacter("\xED\xA0\x80").code, Character::kStrayByte);  // a surrogate
}

TEST(Text, DecodesWhatEditorsSave) {
  EXPECT_EQ(DecodeText("\xEF\xBB\xBFxy", "f"), "xy");
  EXPECT_EQ(DecodeText("\xFF\xFEx\0\x2D\x4E"s, "f"), "x中");
  EXPECT_EQ(DecodeText("x\xD6\xD0", "f"), "x中");
  EXPECT_THAT([] { DecodeText("\0x\0y"s, "f"); }, IsRefusedWith("--encoding"));
  EXPECT_THAT([] { DecodeText("5 \xB5,", "f"); },
              IsRefusedWith("f: byte 3: is cut short or is not UTF-8 or GB18030"));
  EXPECT_THAT([] { DecodeText("abc\0d"s, "f"); }, IsRefusedWith("f: holds binary data"));
  EXPECT_THAT([] { DecodeText("\xFF\xFEx", "f"); }, IsRefusedWith("cut short"));
}

}  // namespace
}  // namespace tilebench
