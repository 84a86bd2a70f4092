#include "tilebench/base/text_reader.h"

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <fstream>
#include <thread>

#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"

namespace tilebench {
namespace {

using namespace std::string_literals;

std::string Decoded(const std::string& bytes, const std::string& encoding = "") {
  return TextReader::OfBytes(bytes, "f", {encoding}).ReadAll();
}

std::string Repeated(const std::string& text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(TextReader, TakesTheNamedEncodingUnlessAMarkNamesAnother) {
  EXPECT_EQ(Decoded("gr\xF6\xDF"s + "e \xB5s", "cp1252"), "größe µs");
  EXPECT_EQ(Decoded("\0x\0y"s, "utf-16be"), "xy");
  EXPECT_EQ(Decoded("\xEF\xBB\xBFµs", "cp1252"), "µs");
  EXPECT_EQ(Decoded("\xFF\xFE\0\0x\0\0\0"s, "gbk"), "x");
  EXPECT_THAT([] { Decoded("\xD6\xD0", "utf-8"); },
              IsRefusedWith("byte 1: is cut short or is not"));
  EXPECT_THAT([] { Decoded("\xEF\xBB\xBF\xD6\xD0"); }, IsRefusedWith("its byte-order mark names"));
  EXPECT_THAT([] { Decoded("x", "klingon"); }, IsRefusedWith("unknown encoding 'klingon'"));
}

// In GBK these bytes are 位, and in UTF-8 they are λ. Only the far end of the file says which.
TEST(TextReader, ReadsAllOfAFileOrAPipeInOneEncoding) {
  const std::string filler(600'000, 'x');
  const std::string bytes = filler + "\xCE\xBB" + filler + "\xD6\xD0";
  const TemporaryFolder folder;
  WriteFileAtomically(folder.path() / "file", bytes);
  ASSERT_EQ(mkfifo((folder.path() / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { std::ofstream(folder.path() / "pipe") << bytes; });
  const std::string expected = filler + "位" + filler + "中";
  for (const char* name : {"pipe", "file"}) {
    int notes = 0;
    const Decoding decoding = {.on_fallback = [&](const std::string&) { ++notes; }};
    EXPECT_TRUE(TextReader::OfFile(folder.path() / name, decoding).ReadAll() == expected) << name;
    EXPECT_EQ(notes, 1) << name;
  }
  EXPECT_TRUE(Decoded(filler + "\xCE\xBB" + filler) == filler + "λ" + filler);
}

TEST(TextReader, KeepsCharactersWholeAtTheEndsOfChunks) {
  for (const std::string lead : {"", "a", "ab", "abc"}) {
    const std::string text = lead + Repeated("😀", 140'000);
    EXPECT_TRUE(Decoded(text) == text) << lead;
    EXPECT_TRUE(Decoded(lead + Repeated("\x94\x39\xFC\x36", 140'000)) == text) << lead;
  }
}

TEST(TextReader, RefusesAFilePastItsLimitBeforeReadingIt) {
  const TemporaryFolder folder;
  WriteFileAtomically(folder.path() / "f", std::string(2 << 20, 'x'));
  EXPECT_THAT([&] { TextReader::OfFile(folder.path() / "f", {}, 1 << 20); },
              IsRefusedWith("is longer than the limit of 1 MiB"));
  EXPECT_THAT([&] { TextReader::OfFile(folder.path()); }, IsRefusedWith("Is a directory"));
}

}  // namespace
}  // namespace tilebench
