#include <fmt/core.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "tilebench/base/test_refusals.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

using testing::Contains;
using testing::HasSubstr;

Profile Csv(std::string_view text) { return ParseProfileCsv(text, "p.csv"); }

constexpr std::string_view kClean =
    "Step Id,Name,Type,Start Time(us),Duration(us),Input Shapes,aiv_time(us),aiv_vec_ratio\n"
    "3,加法,Add,1736408883704643.212\t,1053.741,\"\"\"4,512;512\"\"\",50,0.5\n"
    "3,b,Mul,1736408883705801.156\t,6.54,N/A,N/A,N/A\n";

void ExpectClean(const Profile& profile) {
  ASSERT_EQ(profile.launches.size(), 2);
  const LaunchRecord& first = profile.launches[0];
  EXPECT_EQ(profile.of(first).name, "加法");
  EXPECT_EQ(profile.of(first).inputs.shapes, "4,512;512");
  EXPECT_EQ(first.step, 3);
  EXPECT_EQ(first.start_ns, 1736408883704643212);
  EXPECT_EQ(first.duration_us, 1053.741);
  EXPECT_EQ(first.pipes.value_or(PipeTimes()).busy_us[ProfiledPipe::kVec], 25);
  EXPECT_EQ(profile.launches[1].duration_us, 6.54);
  EXPECT_FALSE(profile.launches[1].pipes);
}

std::string Replaced(std::string_view original, std::string_view from, std::string_view to) {
  std::string text(original);
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string Utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(ProfileCsv, ReadsACleanFile) { ExpectClean(Csv(kClean)); }

TEST(ProfileCsv, ReadsWhatWindowsAndSpreadsheetsSave) {
  const std::string clean(kClean);
  for (const std::string& text :
       {"\xEF\xBB\xBF" + clean, Replaced(clean, "\n", "\r\n"), Replaced(clean, "\n", "\r"),
        Replaced(clean, "加法", "\xBC\xD3\xB7\xA8"), Replaced(clean, "\n", "\n\n,,,,,,,\n"),
        "My \"profile\n\n" + clean, "sep=,\n" + clean, clean.substr(0, clean.size() - 1),
        clean + "Total,,,,1060.281,,,\nExported today\n", Replaced(clean, "Step Id", " STEP ID"),
        Replaced(clean, "1053.741", "\"1,053.741\""), Replaced(clean, "0.5\n", "50%\n")}) {
    SCOPED_TRACE(text);
    ExpectClean(Csv(text));
  }
}

TEST(ProfileCsv, ReadsSemicolonsAndDecimalCommas) {
  ExpectClean(
      Csv("Step Id;Name;Type;Start Time(us);Duration(us);Input Shapes;aiv_time(us);aiv_vec_ratio\n"
          "3;加法;Add;1736408883704643,212;1.053,741;\"\"\"4,512;512\"\"\";50;0,5\n"
          "3;b;Mul;1736408883705801.156\t;6,54;N/A;N/A;N/A\n"));
  EXPECT_EQ(Csv("Name;Duration(us)\nk;6,700\n").launches[0].duration_us, 6.7);
  EXPECT_EQ(Csv("Name\tDuration(us)\nk\t6,700\nk\t6,7\n").launches[0].duration_us, 6.7);
}

TEST(ProfileCsv, ReadsUtf16OfManyChunks) {
  std::u16string text = u"\uFEFFName\tDuration(us)\r\n";
  for (int i = 0; i < 20'000; ++i) text += u"加\U0001F600\t1.5\r\n";
  for (const bool big_endian : {false, true}) {
    const Profile profile = Csv(Utf16(text, big_endian));
    EXPECT_EQ(profile.launches.size(), 20'000);
    ASSERT_EQ(profile.signatures.size(), 1);
    EXPECT_EQ(profile.signatures[0].name, "加\U0001F600");
  }
}

TEST(ProfileCsv, CountsLinesAcrossChunksAndQuotedNewlines) {
  std::string text = "Name,Duration(us)\r\n";
  for (int i = 0; i < 30'000; ++i) text += "\"a,\"\"b\"\"\nc\",1\r\n";
  EXPECT_EQ(Csv(text).signatures.size(), 1);
  EXPECT_THAT([&] { Csv(text + "k,fast\r\n"); },
              IsRefusedWith("line 60002: Duration(us) is 'fast'"));
}

TEST(ProfileCsv, FindsColumnsByNameInEverySpelling) {
  const Profile profile =
      Csv("Block Dim,Task Duration(ms),OP Type,Step ID,Op Name,Task Type,Input Formats\n"
          "8,0.25,Add,7,launch/add,AI_CORE,FORMAT_ND;FORMAT_ND\n");
  EXPECT_EQ(profile.launches[0].duration_us, 250);
  EXPECT_EQ(profile.launches[0].block_dim, 8);
  EXPECT_EQ(profile.launches[0].step, 7);
  EXPECT_EQ(profile.signatures[0].name, "launch/add");
  EXPECT_EQ(profile.signatures[0].core, "AI_CORE");
  EXPECT_EQ(profile.signatures[0].inputs.formats, "ND;ND");
}

TEST(ProfileCsv, TellsAStartWithoutAUnitByTheWaits) {
  for (const char* rows : {"a,100,10,0\nb,115,10,5\n", "a,100000,10,0\nb,115000,10,5\n"}) {
    const Profile profile =
        Csv(fmt::format("Op Name,Task Start Time,Task Duration(us),Task Wait Time(us)\n{}", rows));
    EXPECT_EQ(profile.launches[1].start_ns, 115'000);
  }
}

TEST(ProfileCsv, KeepsMissingApartFromZero) {
  const Profile profile = Csv("Name,Type,Duration(us)\na,N/A,N/A\nb,NULL,0\n");
  EXPECT_FALSE(profile.launches[0].timed());
  EXPECT_TRUE(profile.launches[1].timed());
  EXPECT_EQ(profile.signatures[0].type_or_name(), "a");
  EXPECT_THAT(profile.notes, Contains(HasSubstr("no duration for 1 of 2")));
}

TEST(ProfileCsv, DropsStartsThatASpreadsheetRounded) {
  const Profile profile = Csv("Name,Start Time(us),Duration(us)\na,1.69512E+15,1\n");
  EXPECT_FALSE(profile.launches[0].has_start());
  EXPECT_THAT(profile.notes, Contains(HasSubstr("spreadsheet")));
}

TEST(ProfileCsv, FlagsImpossibleCountersAndKeepsTheDuration) {
  const Profile profile =
      Csv("Name,Duration(us),aiv_time(us),aiv_vec_ratio,cube_utilization(%)\n"
          "a,1.76,26425,0.1,0\nb,2,1,1.5,0\nc,2,1,0.5,29467\nd,2,1,-0.1,0\ne,2,1,0.5,0\n");
  EXPECT_EQ(profile.impossible_counters, 4);
  EXPECT_EQ(std::ranges::count_if(profile.launches, [](auto& l) { return l.pipes.has_value(); }),
            1);
  EXPECT_EQ(profile.launches[0].duration_us, 1.76);
  EXPECT_THAT(profile.notes, Contains(HasSubstr("the first on line 2")));
}

TEST(ProfileCsv, ReadsTheCountersOfOneCoreChips) {
  for (const char* infix : {"", "_exe"}) {
    const Profile profile = Csv(
        fmt::format("Name,Duration(us),aicore_time(us),vec{0}_ratio,mac{0}_ratio,mte2{0}_time(us)\n"
                    "add,12,10,0.25,0,7\nconv,12,10,0.1,0.5,3\n",
                    infix));
    const PipeTimes add = profile.launches[0].pipes.value_or(PipeTimes());
    const PipeTimes conv = profile.launches[1].pipes.value_or(PipeTimes());
    EXPECT_EQ(add.busy_us[ProfiledPipe::kVec], 2.5);
    EXPECT_EQ(add.busy_us[ProfiledPipe::kVectorMte2], 7);
    EXPECT_EQ(conv.busy_us[ProfiledPipe::kMac], 5);
    EXPECT_EQ(conv.busy_us[ProfiledPipe::kCubeMte2], 3);
  }
}

TEST(ProfileCsv, InfersTheCoresFromLaunchesOfOneWaveOnly) {
  const std::string header = "Name,Block Dim,Duration(us),aicore_time(us),cube_utilization(%)\n";
  const std::string four_waves = "many,96,10,8,80\n";
  EXPECT_EQ(Csv(header + four_waves).cube_cores, 0);
  const Profile profile = Csv(header + four_waves + four_waves + "few,12,10,8,40\n");
  EXPECT_EQ(profile.cube_cores, 24);
  EXPECT_EQ(profile.vector_cores, 48);
  // A 950's core time is longer than its cycles imply.
  EXPECT_EQ(Csv(header + "k,32,100,99,97.5\n").cube_cores, 32);
}

TEST(ProfileCsv, DoesNotTakeTheCoreOfAnOpBasicInfoForItsType) {
  const Profile profile =
      Csv(fmt::format("Op Name,Op Type,Task Duration(us)\nMy_Add_{}_0,vector,1\nmmad_0,cube,2\n",
                      std::string(32, 'e')));
  EXPECT_EQ(profile.signatures[0].type, "My_Add");
  EXPECT_EQ(profile.signatures[0].core, "AI_VECTOR_CORE");
  EXPECT_EQ(profile.signatures[1].type_or_name(), "mmad_0");
  EXPECT_EQ(profile.signatures[1].core, "AI_CORE");
}

TEST(ProfileCsv, NotesStartsOfFifteenDigits) {
  const Profile profile =
      Csv("Name,Start Time(us),Duration(us)\na,1736408883704640,1\nb,1736408883704650,1\n");
  EXPECT_TRUE(profile.launches[0].has_start());
  EXPECT_THAT(profile.notes, Contains(HasSubstr("rounded to 10 us")));
}

TEST(ProfileCsv, UsesRatiosWherePipeTimesReadZero) {
  const Profile profile =
      Csv("Name,Duration(us),aiv_time(us),aiv_total_cycles,aiv_vec_time(us),aiv_vec_ratio\n"
          "k,10,0.0,90000,0.0,0.5\n");
  EXPECT_EQ(profile.launches[0].pipes.value_or(PipeTimes()).busy_us[ProfiledPipe::kVec], 5);
}

TEST(ProfileCsv, NamesTheCauseOfARefusal) {
  const auto reading = [](const std::string& text) { return [text] { Csv(text); }; };
  const std::string header = "Name,Type,Duration(us)\n";
  EXPECT_THAT(reading(""), IsRefusedWith("no kernels"));
  EXPECT_THAT(reading(header), IsRefusedWith("no kernels"));
  EXPECT_THAT(reading(header + "a,A,N/A\n"), IsRefusedWith("no kernels with a duration"));
  EXPECT_THAT(reading("Name,Type\na,A\n"), IsRefusedWith("Duration(us)"));
  EXPECT_THAT(reading(header + "a,A,1\nb,B"), IsRefusedWith("line 3: the row has 2 cells"));
  EXPECT_THAT(reading(header + "a,A,1,5\n"), IsRefusedWith("decimal comma"));
  EXPECT_THAT(reading(header + "a,A,\"1,500\"\n"), IsRefusedWith("thousands separator"));
  EXPECT_THAT(reading(header + "a,A,-1\n"), IsRefusedWith("between zero and a day"));
  EXPECT_THAT(reading(header + "a,A,inf\n"), IsRefusedWith("not a number"));
  EXPECT_THAT(reading(header + "\"a,A,1\n"), IsRefusedWith("never closed"));
  EXPECT_THAT(reading(header + ",,1\n"), IsRefusedWith("no kernel"));
  EXPECT_THAT(reading(header + '"' + std::string(2 << 20, ' ')),
              IsRefusedWith("longer than 1 MiB"));
  EXPECT_THAT(reading("Name,Duration(us),Duration(us)\n"), IsRefusedWith("two columns"));
  EXPECT_THAT(reading("PK\3\4"), IsRefusedWith("Excel workbook"));
}

}  // namespace
}  // namespace tilebench
