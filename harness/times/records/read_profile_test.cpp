#include "tilebench/times/records/read_profile.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"

namespace tilebench {
namespace {

constexpr std::string_view kTrace = R"([
  {"ph": "M", "name": "process_name", "pid": 3000000000, "args": {"name": "Ascend Hardware"}},
  {"ph": "X", "name": "aten::add", "ts": "1736408883704000.000", "dur": 900, "cat": "cpu_op"},
  {"ph": "X", "name": "add", "ts": "1736408883704643.212", "dur": 5.25, "tid": 2,
   "args": {"Task Type": "AI_VECTOR_CORE"}},
  {"ph": "X", "name": "EVENT_WAIT", "ts": "1", "dur": 70, "args": {"Task Type": "EVENT_WAIT"}},
  {"ph": "X", "name": "hcom_allReduce__5_0_1", "ts": "1736408883704700.000", "dur": 40}])";

constexpr std::string_view kBenchmarks = R"({"context": {}, "benchmarks": [
  {"name": "add/8/warm", "run_type": "iteration", "real_time": 1500, "time_unit": "ns"},
  {"name": "add/8/warm", "run_type": "iteration", "real_time": 2.5, "time_unit": "us"},
  {"name": "add/8/warm_mean", "run_name": "add/8/warm", "run_type": "aggregate",
   "aggregate_name": "mean", "real_time": 2, "time_unit": "us", "hits": NaN},
  {"name": "mul_mean", "run_name": "mul", "run_type": "aggregate", "aggregate_name": "mean",
   "real_time": 3, "time_unit": "ms"},
  {"name": "bad", "error_occurred": true, "error_message": "wrong", "real_time": 0}]})";

constexpr std::string_view kRun = R"({"format": 1, "cases": [{"name": "a/b", "op": "add",
  "kernel": "k", "device": "dsp", "status": "fail", "calibrated": false, "warm_us": 2, "cold_us": 3}]})";

constexpr std::string_view kPipes =
    "block_id,sub_block_id,aic_time(us),aic_cube_ratio,aiv_time(us),aiv_vec_time(us),\n"
    "0,vector0,NA,NA,4,1,\n1,vector0,NA,NA,4,3,\n";

class ProfileFiles : public testing::Test {
 protected:
  void Write(const std::string& name, std::string_view content) {
    WriteFileAtomically(folder_.path() / name, content);
  }
  void WriteTable(const std::string& name, const std::string& rows) {
    Write(name, "Op Name,Task Duration(us)\n" + rows);
  }
  Profile Read(const std::string& name = "") { return ReadProfile(folder_.path() / name); }
  std::vector<double> Durations(const std::string& name = "") {
    std::vector<double> durations;
    for (const LaunchRecord& launch : Read(name).launches) durations.push_back(launch.duration_us);
    return durations;
  }

  TemporaryFolder folder_;
};

using testing::ElementsAre;

TEST_F(ProfileFiles, AFolderGivesItsRichestFormOnce) {
  Write("x_ascend_pt/ASCEND_PROFILER_OUTPUT/trace_view.json", kTrace);
  EXPECT_THAT(Durations(), ElementsAre(5.25, 40));
  WriteTable("x_ascend_pt/PROF_1/out/op_summary_20260101000000.csv", "k,1\n");
  WriteTable("x_ascend_pt/PROF_1/out/op_summary_20260102000000.csv", "k,2\n");
  EXPECT_THAT(Durations(), ElementsAre(2));
  WriteTable("x_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv", "k,3\n");
  EXPECT_THAT(Durations(), ElementsAre(3));
}

TEST_F(ProfileFiles, JoinsSlices) {
  WriteTable("op_summary_slice_0_20260101000000.csv", "k,1\n");
  WriteTable("op_summary_slice_1_20260101000001.csv", "k,2\n");
  EXPECT_THAT(Durations(), ElementsAre(1, 2));
}

TEST_F(ProfileFiles, RefusesAFolderWithNoProfileOrSeveral) {
  Write("analysis.db", "");
  EXPECT_THAT([&] { Read(); }, IsRefusedWith("no kernels: found no run.json"));
  WriteTable("rank0/kernel_details.csv", "k,1\n");
  WriteTable("rank1/kernel_details.csv", "k,1\n");
  EXPECT_THAT([&] { Read(); }, IsRefusedWith("holds 2 profiles"));
  EXPECT_THAT([&] { Read("absent.csv"); }, IsRefusedWith("absent.csv: No such file"));
}

TEST_F(ProfileFiles, ReadsEachRankInItsOwnRichestForm) {
  Write("x/profiler_info_0.json", R"({"rank_id": 4})");
  WriteTable("x/ASCEND_PROFILER_OUTPUT/kernel_details.csv", "k,1\n");
  Write("x/ASCEND_PROFILER_OUTPUT/trace_view.json", kTrace);
  Write("y/profiler_info_2.json", "cut short");
  WriteTable("y/PROF_1/out/op_summary_20260101000000.csv", "k,2\n");
  Write("z/profiler_info_3.json", "{}");
  EXPECT_THAT(Durations(), ElementsAre(2, 1));
  EXPECT_THAT(Read().Ranks(), ElementsAre(2, 4));
  EXPECT_THAT(Read().notes, ElementsAre(testing::HasSubstr("rank 3 has no kernel list")));
  EXPECT_THAT(ReadProfile(folder_.path(), "", 4).Ranks(), ElementsAre(4));
  EXPECT_THAT(Read("x/ASCEND_PROFILER_OUTPUT/kernel_details.csv").Ranks(), ElementsAre(4));
  Write("z/profiler_info_3.json", R"({"rank_id": 4})");
  WriteTable("z/ASCEND_PROFILER_OUTPUT/kernel_details.csv", "k,1\n");
  EXPECT_THAT([&] { Read(); }, IsRefusedWith("holds 2 profiles"));
}

TEST_F(ProfileFiles, ReadsOpStatisticOnlyWhereItIsAlone) {
  const std::string header = "OP Type,Core Type,Count,Total Time(us)\n";
  Write("op_statistic.csv", header + "Add,AI_VECTOR_CORE,3,12\nAdd,AI_CORE,1,9\n");
  EXPECT_THAT(Durations(), ElementsAre(4, 4, 4, 9));
  EXPECT_TRUE(Read().only_means);
  for (const char* count : {"0", "1.5", "N/A", "1e12"}) {
    Write("bad.csv", header + "Add,AI_CORE," + count + ",12\n");
    EXPECT_THAT([&] { Read("bad.csv"); }, IsRefusedWith("line 2: Count is"));
  }
  WriteTable("kernel_details.csv", "k,1\n");
  EXPECT_THAT(Durations(), ElementsAre(1));
}

TEST_F(ProfileFiles, RefusesTablesThatTimeOtherThings) {
  Write("a.csv", "Name,Size(KB),Allocation Time(us),Duration(us)\naten::empty,1,5,900\n");
  EXPECT_THAT([&] { Read("a.csv"); }, IsRefusedWith("allocations of memory"));
  Write("b.csv", "Name,Call Stack,Duration(us)\naten::add,main,900\n");
  EXPECT_THAT([&] { Read("b.csv"); }, IsRefusedWith("the host's calls"));
  Write("c.csv", "OP Type,Count,Total Time(us)\nhcom_allReduce_,4,900\n");
  EXPECT_THAT([&] { Read("c.csv"); }, IsRefusedWith("found no header"));
}

TEST_F(ProfileFiles, CountsACollectiveThatIsListedTwiceOnce) {
  Write("kernel_details.csv",
        "Name,Accelerator Core,Start Time(us),Duration(us)\n"
        "AivKernel,MIX_AIV,10,7\nhcom_allGather__1_0_1,HCCL,10,7\nAdd,AI_CORE,10,7\n"
        "AivKernel,MIX_AIV,30,5\n");
  const Profile profile = Read();
  std::vector<std::pair<std::string, bool>> launches;
  launches.reserve(profile.launches.size());
  for (const LaunchRecord& launch : profile.launches) {
    launches.emplace_back(profile.of(launch).name, profile.of(launch).communication);
  }
  EXPECT_THAT(launches, ElementsAre(testing::Pair("hcom_allGather", true),
                                    testing::Pair("Add", false), testing::Pair("AivKernel", true)));
}

TEST_F(ProfileFiles, JoinsOpBasicInfoWithItsPipes) {
  Write("k/0/OpBasicInfo.csv",
        "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Current Freq,Rated Freq,\n"
        "k,vector,5.125000,2,NA,800,1800,\n");
  Write("k/0/PipeUtilization.csv", kPipes);
  WriteTable("k/1/OpBasicInfo_20260101000000000.csv", "k,6\n");
  EXPECT_THAT(Durations(), ElementsAre(5.125, 6));
  const Profile profile = Read("k/0/PipeUtilization.csv");
  EXPECT_EQ(profile.launches[0].pipes.value_or(PipeTimes()).busy_us[ProfiledPipe::kVec], 2);
  EXPECT_THAT(profile.notes, testing::Contains(testing::HasSubstr("800 MHz")));
}

TEST_F(ProfileFiles, PairsTheFilesOfEachLaunchByTheirTimeStamp) {
  WriteTable("OpBasicInfo_20260101000000001.csv", "k,5\n");
  WriteTable("OpBasicInfo_20260101000000002.csv", "k,5\n");
  Write("PipeUtilization_20260101000000001.csv", "aiv_time(us),aiv_vec_time(us)\n4,1\n");
  Write("PipeUtilization_20260101000000002.csv", "aiv_time(us),aiv_vec_time(us)\n4,3\n");
  const Profile profile = Read();
  EXPECT_EQ(profile.launches[0].pipes.value_or(PipeTimes()).busy_us[ProfiledPipe::kVec], 1);
  EXPECT_EQ(profile.launches[1].pipes.value_or(PipeTimes()).busy_us[ProfiledPipe::kVec], 3);
  EXPECT_THAT(profile.notes, testing::Contains(testing::HasSubstr("joined 2 files")));
}

TEST_F(ProfileFiles, ReadsOldMindSporesShapesInEverySpelling) {
  Write("aicore_intermediate_0_detail.csv", "full_kernel_name,execution_time\na,1\nb,2\n");
  Write(
      "framework_raw_0.csv",
      "full_kernel_name,kernel_type,op_info\n"
      R"(a,Add,"{""input_0"": {""format"": ""ND"", ""data_type"": ""INT32"", ""shape"": [2, 8]}}")"
      "\n"
      R"(b,Mul,"{""Input_0"": {""format"": ""ND"", ""data_type"": ""FLOAT"", ""shape"": ""4""}}")");
  const Profile profile = Read();
  EXPECT_EQ(profile.signatures[0].inputs.shapes, "2,8");
  EXPECT_EQ(profile.signatures[1].inputs.shapes, "4");
}

TEST_F(ProfileFiles, SaysWhereATraceIsCutShort) {
  Write("t.json", kTrace.substr(0, 100));
  EXPECT_THAT([&] { Read("t.json"); },
              testing::ThrowsMessage<InputError>(
                  testing::EndsWith("t.json: byte 101: not valid JSON; is the file cut short?")));
}

TEST_F(ProfileFiles, JoinsOldMindSporesTwoFiles) {
  Write("aicore_intermediate_1_detail.csv", "full_op_time,execution_time\nDefault/Add-op1,0.25\n");
  Write("framework_raw_1.csv",
        "block_dim,full_op_name,op_type,op_info\n"
        R"(32,Default/Add-op1,Add,"{""input_0"": {""format"": ""NCHW"", )"
        R"(""data_type"": ""NUMBER_TYPE_FLOAT32"", ""shape"": ""2,8""}}")");
  const Profile profile = Read();
  EXPECT_EQ(profile.launches[0].duration_us, 250);
  EXPECT_EQ(profile.signatures[0].type, "Add");
  EXPECT_EQ(profile.signatures[0].inputs.shapes, "2,8");
  EXPECT_EQ(profile.signatures[0].inputs.dtypes, "FLOAT");
}

TEST_F(ProfileFiles, TakesOnlyKernelsFromATrace) {
  Write("t.json", kTrace);
  const Profile profile = Read("t.json");
  EXPECT_EQ(profile.launches[0].start_ns, 1736408883704643212);
  EXPECT_EQ(profile.of(profile.launches[1]).name, "hcom_allReduce");
  EXPECT_TRUE(profile.of(profile.launches[1]).communication);
}

TEST_F(ProfileFiles, TakesGoogleBenchmarksRepetitionsAndNotItsAggregates) {
  Write("b.json", kBenchmarks);
  EXPECT_THAT(Durations("b.json"), ElementsAre(1.5, 2.5, 3000));
  const Profile profile = Read("b.json");
  EXPECT_EQ(profile.source, TimeSource::kHost);
  EXPECT_EQ(profile.launches[0].cache, CacheState::kWarm);
  EXPECT_TRUE(profile.cases.at("bad").failed);
}

TEST_F(ProfileFiles, ReadsARunFolderOrAnyPartOfIt) {
  Write("run.json", kRun);
  EXPECT_THAT(Durations(), ElementsAre(2, 3));
  const ModelledLaunch launch{.case_name = "a/b", .kernel = "k", .type = "Add", .duration_us = 7};
  Write("cold/kernel_details.csv", FormatKernelDetails({&launch, 1}));
  for (const char* part : {"", "run.json", "cold", "cold/kernel_details.csv"}) {
    const Profile profile = Read(part);
    ASSERT_EQ(profile.launches.size(), 1) << part;
    EXPECT_EQ(profile.source, TimeSource::kModel);
    EXPECT_EQ(profile.launches[0].cache, CacheState::kCold);
    EXPECT_EQ(profile.signatures[0].case_name, "a/b");
    EXPECT_TRUE(profile.cases.at("a/b").failed);
    EXPECT_FALSE(profile.cases.at("a/b").calibrated);
  }
}

TEST_F(ProfileFiles, TellsProfilesFromCases) {
  Write("cases.json", R"({"cases": [{"op": "add"}]})");
  Write("b.json", kBenchmarks);
  WriteTable("k.csv", "k,1\n");
  EXPECT_FALSE(LooksLikeProfile(folder_.path() / "cases.json"));
  EXPECT_FALSE(LooksLikeProfile("smoke"));
  for (const char* name : {"", "b.json", "k.csv"}) {
    EXPECT_TRUE(LooksLikeProfile(folder_.path() / name)) << name;
  }
}

// Whatever the bytes, a reader gives sound records or an InputError.
TEST_F(ProfileFiles, SurvivesMutatedFiles) {
  const ModelledLaunch launch{
      .case_name = "c", .kernel = "k", .duration_us = 7, .inputs = {{{2, 3}, "int8"}}};
  const std::string seeds[] = {
      FormatKernelDetails(std::vector(3, launch)),
      "Name;Start Time;Wait Time(us);Duration(us)\r\n\"a;b\";1,7E+15;1;1.234,5\r\nc;9;0;2\r\n",
      std::string(kTrace), std::string(kBenchmarks), std::string(kRun)};
  const std::string_view pieces[] = {
      "\"",       ",",    ";", "\n", "\r", "\t", "-",    ".",
      "e99",      "N/A",  "%", "[",  "{",  "}",  "null", "99999999999999999999",
      "\xFF\xFE", "\xE4", "'", " "};
  std::mt19937 random(1);
  int accepted = 0;
  constexpr int kRounds = 4000;
  for (int round = 0; round < kRounds; ++round) {
    std::string text = seeds[round % std::size(seeds)];
    for (uint32_t edits = 1 + random() % 3; edits > 0; --edits) {
      const size_t at = random() % (text.size() + 1);
      const size_t cut = random() % 16 == 0 ? text.size() : random() % 3;
      text.replace(at, cut, pieces[random() % std::size(pieces)]);
    }
    remove(folder_.path() / "mutant");  // Truncating it instead would wait for the disk.
    std::ofstream(folder_.path() / "mutant", std::ios::binary) << text;
    try {
      const Profile profile = Read("mutant");
      for (const LaunchRecord& record : profile.launches) {
        ASSERT_LT(record.signature, profile.signatures.size()) << text;
        ASSERT_TRUE(!record.timed() || (record.duration_us >= 0 && record.duration_us < 1e12))
            << text;
      }
      ++accepted;
    } catch (const InputError& error) {
      ASSERT_THAT(error.what(), testing::HasSubstr("mutant")) << text;
    }
  }
  EXPECT_GT(accepted, kRounds / 10);
  EXPECT_LT(accepted, kRounds);
}

TEST(RealProfiles, GiveTheirListedCountsAndTotals) {
  const char* shared = std::getenv("TILEBENCH_SHARED");
  if (shared == nullptr) GTEST_SKIP() << "TILEBENCH_SHARED is not set";
  const std::filesystem::path folder = std::filesystem::path(shared) / "data/profiles";
  std::ifstream sources(folder / "SOURCES.tsv");
  std::string line;
  std::getline(sources, line);
  int files = 0;
  for (; std::getline(sources, line); ++files) {
    std::vector<std::string> cells;
    for (std::istringstream row(line); std::getline(row, cells.emplace_back(), '\t');) {
    }
    const Profile profile = ReadProfile(folder / cells[0]);
    double total_us = 0;
    for (const LaunchRecord& launch : profile.launches) total_us += launch.duration_us;
    EXPECT_EQ(profile.launches.size(), std::stoi(cells[6])) << cells[0];
    EXPECT_NEAR(total_us, std::stod(cells[7]), 1e-4) << cells[0];
  }
  EXPECT_GE(files, 8);
  EXPECT_EQ(ReadProfile(folder / "kd_910b_alexnet_level1.csv").cube_cores, 24);
  EXPECT_EQ(ReadProfile(folder / "kd_910b_llm_cann83.csv").vector_cores, 40);
}

}  // namespace
}  // namespace tilebench
