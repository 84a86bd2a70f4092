#include <gmock/gmock.h>
#include <sqlite3.h>

#include <memory>

#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

using testing::ElementsAre;

// A copy, two launches of one kernel, and a collective with the kernel that carries it. The second
// launch runs after the end of step 7, which called for it.
constexpr const char* kSmallDatabase = R"(
  CREATE TABLE STRING_IDS (id INTEGER PRIMARY KEY, value TEXT);
  INSERT INTO STRING_IDS VALUES (0, 'add'), (1, 'Add'), (2, 'AI_VECTOR_CORE'), (3, '"8,4;4"'),
    (4, 'hcom_allReduce__3_0_1'), (5, 'AivKernel'), (6, 'aiv_total_time'), (7, 'aiv_vec_time');
  CREATE TABLE TASK (startNs, endNs, deviceId, connectionId, globalTaskId, streamId);
  INSERT INTO TASK VALUES (1, 9000, 3, 10, 0, 2), (20001, 22501, 3, 12, 2, 2),
    (10001, 12002, 3, 11, 1, 2), (30010, 39000, 3, 13, 3, 5);
  CREATE TABLE COMPUTE_TASK_INFO (name, globalTaskId, blockNum, taskType, opType, inputShapes);
  INSERT INTO COMPUTE_TASK_INFO VALUES (0, 1, 8, 2, 1, 3), (0, 2, 8, 2, 1, 3), (5, 3, 1, 2, 5, 3);
  CREATE TABLE COMMUNICATION_OP (opName, startNs, endNs, connectionId);
  INSERT INTO COMMUNICATION_OP VALUES (4, 30000, 39000, 13);
  CREATE TABLE TASK_PMU_INFO (globalTaskId, name, value);
  INSERT INTO TASK_PMU_INFO VALUES (1, 6, 1500), (2, 6, 1e9), (1, 7, 750.0), (2, 7, 1);
  CREATE TABLE STEP_TIME (id, startNs, endNs);
  INSERT INTO STEP_TIME VALUES (7, 0, 15000), (8, 15000, 50000);
  CREATE TABLE CANN_API (startNs, connectionId);
  INSERT INTO CANN_API VALUES (14000, 12);
  CREATE TABLE RANK_DEVICE_MAP (rankId, deviceId);
  INSERT INTO RANK_DEVICE_MAP VALUES (11, 3);
)";

class ProfileDatabases : public testing::Test {
 protected:
  using Connection = std::unique_ptr<sqlite3, int (*)(sqlite3*)>;

  // The file stays open for as long as the result lives.
  Connection Write(const std::string& name, const std::string& sql) {
    sqlite3* opened = nullptr;
    sqlite3_open((folder_.path() / name).c_str(), &opened);
    Connection connection(opened, sqlite3_close);
    const std::string unsynced = "PRAGMA synchronous = OFF;" + sql;
    EXPECT_EQ(sqlite3_exec(opened, unsynced.c_str(), nullptr, nullptr, nullptr), SQLITE_OK);
    return connection;
  }
  Profile Read(const std::string& name = "") { return ReadProfile(folder_.path() / name); }
  [[nodiscard]] int64_t CountFiles() const {
    return std::distance(std::filesystem::directory_iterator(folder_.path()), {});
  }

  TemporaryFolder folder_;
  const std::string small_ = kSmallDatabase;
};

TEST_F(ProfileDatabases, GiveKernelsAndCollectivesInOrder) {
  Write("msprof_1.db", small_);
  const Profile profile = Read();
  std::vector<std::tuple<std::string, double, int32_t, int32_t>> launches;
  launches.reserve(profile.launches.size());
  for (const LaunchRecord& launch : profile.launches) {
    launches.emplace_back(profile.of(launch).name, launch.duration_us, launch.step, launch.device);
  }
  EXPECT_THAT(launches, ElementsAre(std::tuple("add", 2.001, 7, 3), std::tuple("add", 2.5, 7, 3),
                                    std::tuple("hcom_allReduce", 9, 8, 3)));
  const LaunchRecord& first = profile.launches[0];
  EXPECT_EQ(profile.of(first).inputs.shapes, "8,4;4");
  EXPECT_EQ(first.block_dim, 8);
  EXPECT_EQ(first.pipes.value_or(PipeTimes()).busy_us[ProfiledPipe::kVec], 0.75);
  EXPECT_EQ(profile.impossible_counters, 1);
  EXPECT_THAT(profile.Ranks(), ElementsAre(11));
}

TEST_F(ProfileDatabases, KeepTheNanosecondsOfADate) {
  Write("a?b#%41 c", small_ +
                         "UPDATE TASK SET startNs = startNs + 1750000000000000000, "
                         "endNs = endNs + 1750000000000000000; DROP TABLE COMMUNICATION_OP");
  EXPECT_EQ(Read("a?b#%41 c").launches[0].duration_us, 2.001);
}

TEST_F(ProfileDatabases, NameTheirOwnRanks) {
  Write("ascend_pytorch_profiler_11.db", small_);
  Write("ascend_pytorch_profiler_2.db", small_ + "UPDATE RANK_DEVICE_MAP SET rankId = 2");
  EXPECT_THAT(Read().Ranks(), ElementsAre(2, 11));
}

TEST_F(ProfileDatabases, AreReadWithTheirLogAndNothingIsWrittenBesideThem) {
  Connection writer = Write("msprof_1.db", "PRAGMA journal_mode = WAL;" + small_);
  const int64_t files = CountFiles();
  EXPECT_EQ(Read().launches.size(), 3);
  EXPECT_EQ(CountFiles(), files);
  writer.reset();
  EXPECT_EQ(Read().launches.size(), 3);
  EXPECT_EQ(CountFiles(), 1);
}

TEST_F(ProfileDatabases, AreRefusedByNameIfTheyHoldNoKernelList) {
  Write("analysis.db", "CREATE TABLE StepTraceTime (step)");
  EXPECT_THAT([&] { Read("analysis.db"); }, IsRefusedWith("analysis.db: is no kernel list"));
  Write("backwards.db", small_ + "UPDATE TASK SET endNs = 5");
  EXPECT_THAT([&] { Read("backwards.db"); }, IsRefusedWith("add runs from 10001 to 5"));
  Write("cut.db", small_);
  std::filesystem::resize_file(folder_.path() / "cut.db", 5000);
  EXPECT_THAT([&] { Read("cut.db"); }, IsRefusedWith("cut short"));
  WriteFileAtomically(folder_.path() / "text.db", std::string(200, 'x'));
  EXPECT_THAT([&] { Read("text.db"); }, IsRefusedWith("not a database"));
}

}  // namespace
}  // namespace tilebench
