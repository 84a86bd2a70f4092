// The databases of torch_npu and msprof. Their times are nanoseconds since 1970, and their texts
// are numbers in the table STRING_IDS.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "tilebench/base/text.h"
#include "tilebench/times/records/detail/counters.h"
#include "tilebench/times/records/detail/database.h"
#include "tilebench/times/records/detail/readers.h"

namespace tilebench {
namespace {

// What the queries for kernels and for collectives both select, in order.
enum LaunchField : uint8_t {
  kStartField,
  kEndField,
  kConnectionField,  // the host's call that launched it
  kTaskField,
  kDeviceField,
  kStreamField,
  kBlocksField,
  kNameField,
  kTypeField,
  kCoreField,
  kInputsField,                      // shapes, dtypes and formats
  kOutputsField = kInputsField + 3,  // likewise
};

int32_t IndexIn(const Database::Rows& row, int column, int32_t fallback) {
  const int64_t value = row.Integer(column).value_or(-1);
  return value >= 0 && value <= INT32_MAX ? static_cast<int32_t>(value) : fallback;
}

// By device. A process outside any group has the rank -1, and is left out.
std::map<int32_t, int32_t> RanksOfDevices(const Database& database) {
  std::map<int32_t, int32_t> ranks;
  if (!database.HasColumn("RANK_DEVICE_MAP", "rankId")) return ranks;
  for (auto row = database.Query("SELECT deviceId, rankId FROM RANK_DEVICE_MAP"); row.Next();) {
    if (const int32_t rank = IndexIn(row, 1, kNoRank); rank != kNoRank) {
      ranks[IndexIn(row, 0, LaunchRecord::kUnknown)] = rank;
    }
  }
  return ranks;
}

class DatabaseReader {
 public:
  DatabaseReader(const std::filesystem::path& file, ProfileBuilder& builder)
      : database_(file), builder_(builder) {}

  void ReadAll() {
    for (const char* table : {"STRING_IDS", "TASK"}) RequireTable(table);
    if (!database_.HasTable("COMMUNICATION_OP")) RequireTable("COMPUTE_TASK_INFO");
    for (auto row = database_.Query("SELECT id, value FROM STRING_IDS"); row.Next();) {
      if (const auto id = row.Integer(0)) texts_.emplace(*id, row.Text(1));
    }
    ReadSteps();
    ReadCollectiveCalls();
    for (auto row = database_.Query(LaunchQuery()); row.Next();) ReadLaunch(row);
    if (database_.HasTable("TASK_PMU_INFO")) ReadCounters();
  }

 private:
  struct Step {
    int32_t id;
    int64_t end_ns;
  };

  void RequireTable(std::string_view table) const {
    if (database_.HasTable(table)) return;
    database_.Fail(
        fmt::format("is no kernel list, as it has no table {}; name the profiler's "
                    "ascend_pytorch_profiler*.db or msprof*.db",
                    table));
  }

  // For a query: the first of these columns that the table has, or else NULL.
  [[nodiscard]] std::string AnyOf(std::string_view table,
                                  std::initializer_list<std::string_view> columns) const {
    for (const std::string_view column : columns) {
      if (database_.HasColumn(table, column)) return fmt::format("{}.{}", table, column);
    }
    return "NULL";
  }

  // The other rows of TASK are copies, events and the parts of collectives.
  [[nodiscard]] std::string KernelQuery() const {
    constexpr const char* kInfo = "COMPUTE_TASK_INFO";
    std::string sql = "SELECT TASK.startNs, TASK.endNs";
    for (const char* column : {"connectionId", "globalTaskId", "deviceId", "streamId"}) {
      sql += ", " + AnyOf("TASK", {column});
    }
    sql += fmt::format(", {}, {}.name", AnyOf(kInfo, {"blockNum", "blockDim"}), kInfo);
    for (const char* column :
         {"opType", "taskType", "inputShapes", "inputDataTypes", "inputFormats", "outputShapes",
          "outputDataTypes", "outputFormats"}) {
      sql += ", " + AnyOf(kInfo, {column});
    }
    return sql + " FROM COMPUTE_TASK_INFO JOIN TASK USING (globalTaskId)";
  }

  // Older schemas give a collective no device. It is that of its parts, or else of any task.
  [[nodiscard]] std::string CollectiveQuery() const {
    constexpr const char* kOps = "COMMUNICATION_OP";
    return fmt::format(
        "SELECT startNs, endNs, {0}, NULL, coalesce({1}, parts.device, (SELECT min({2}) FROM "
        "TASK)), NULL, NULL, opName, {3}, 'COMMUNICATION', NULL, NULL, NULL, NULL, NULL, NULL FROM "
        "COMMUNICATION_OP LEFT JOIN (SELECT {4} AS call, min({2}) AS device FROM TASK GROUP BY 1) "
        "AS parts ON parts.call = {0}",
        AnyOf(kOps, {"connectionId"}), AnyOf(kOps, {"deviceId"}), AnyOf("TASK", {"deviceId"}),
        AnyOf(kOps, {"opType"}), AnyOf("TASK", {"connectionId"}));
  }

  [[nodiscard]] std::string LaunchQuery() const {
    std::string sql = database_.HasTable("COMPUTE_TASK_INFO") ? KernelQuery() : "";
    if (database_.HasTable("COMMUNICATION_OP")) {
      sql += (sql.empty() ? "" : " UNION ALL ") + CollectiveQuery();
    }
    return sql + " ORDER BY 1";
  }

  // Steps are stretches of the host's time, and the device may lag behind. So a launch belongs to
  // the step in which the host called for it, where the calls were recorded.
  void ReadSteps() {
    if (!database_.HasTable("STEP_TIME")) return;
    for (auto row = database_.Query("SELECT id, startNs, endNs FROM STEP_TIME"); row.Next();) {
      if (const auto start = row.Integer(1)) {
        steps_[*start] = {IndexIn(row, 0, LaunchRecord::kUnknown),
                          row.Integer(2).value_or(INT64_MAX)};
      }
    }
    if (steps_.empty() || !database_.HasColumn("CANN_API", "connectionId")) return;
    for (auto row = database_.Query("SELECT connectionId, startNs FROM CANN_API"); row.Next();) {
      const auto call = row.Integer(0);
      const int32_t step = StepAt(row.Integer(1).value_or(LaunchRecord::kUnknownStart));
      if (call && step != LaunchRecord::kUnknown) step_of_call_.emplace(*call, step);
    }
  }

  [[nodiscard]] int32_t StepAt(int64_t ns) const {
    const auto next = steps_.upper_bound(ns);
    if (next == steps_.begin()) return LaunchRecord::kUnknown;
    const Step& step = std::prev(next)->second;
    return ns <= step.end_ns ? step.id : LaunchRecord::kUnknown;
  }

  void ReadCollectiveCalls() {
    if (!database_.HasColumn("COMMUNICATION_OP", "connectionId")) return;
    for (auto row = database_.Query("SELECT connectionId FROM COMMUNICATION_OP"); row.Next();) {
      if (const auto call = row.Integer(0)) collective_calls_.insert(*call);
    }
  }

  [[nodiscard]] std::string_view TextIn(const Database::Rows& row, int column) const {
    const std::optional<int64_t> id = row.Integer(column);
    if (!id) return row.Text(column);
    const auto found = texts_.find(*id);
    return found != texts_.end() ? found->second : std::string_view();
  }

  void ReadLaunch(const Database::Rows& row) {
    const auto tensors = [&](int first) -> TensorCells {
      return {TextIn(row, first), TextIn(row, first + 1), TextIn(row, first + 2)};
    };
    const SignatureCells cells = {TextIn(row, kNameField), TextIn(row, kTypeField),
                                  TextIn(row, kCoreField), tensors(kInputsField),
                                  tensors(kOutputsField)};
    if (cells.name.empty()) database_.Fail("a kernel's name is not in the table STRING_IDS");
    const std::optional<int64_t> task = row.Integer(kTaskField);
    const int64_t call = row.Integer(kConnectionField).value_or(INT64_MIN);
    // A graph's kernels all share one call, so that alone does not make a kernel a collective's.
    if (task && collective_calls_.contains(call) && CarriesCollective(cells.name, cells.core)) {
      return builder_.Note(kListedTwiceNote);
    }

    const int32_t device = IndexIn(row, kDeviceField, LaunchRecord::kUnknown);
    if (const auto rank = ranks_.find(device); rank != ranks_.end() && ranks_.size() > 1) {
      builder_.SetRank(rank->second);
    }
    if (task) launches_of_task_.emplace(*task, builder_.profile().launches.size());
    LaunchRecord& launch = builder_.Add(cells);
    ReadTimes(row, launch);
    const auto step = step_of_call_.find(call);
    launch.step = step != step_of_call_.end() ? step->second : StepAt(launch.start_ns);
    launch.device = device;
    launch.stream = IndexIn(row, kStreamField, LaunchRecord::kUnknown);
    launch.block_dim = IndexIn(row, kBlocksField, 0);
  }

  void ReadTimes(const Database::Rows& row, LaunchRecord& launch) const {
    const std::optional<int64_t> start = row.Integer(kStartField);
    const std::optional<int64_t> end = row.Integer(kEndField);
    if (start && end && *start >= 0 && *end >= *start) {
      launch.start_ns = *start;
      launch.duration_us = (*end - *start) / 1e3;
    }
    const bool missing = row.Text(kStartField).empty() || row.Text(kEndField).empty();
    if (missing || IsPlausibleDuration(launch.duration_us)) return;
    database_.Fail(fmt::format(
        "a launch of {} runs from {} to {}; expected whole nanoseconds, at most a day apart",
        Printable(TextIn(row, kNameField)), Printable(row.Text(kStartField)),
        Printable(row.Text(kEndField))));
  }

  // The table has a row for each task and counter. They are read as the columns of a text export.
  void ReadCounters() {
    std::vector<std::string_view> headings;
    std::unordered_map<int64_t, size_t> column_of_name;
    for (auto row = database_.Query("SELECT DISTINCT name FROM TASK_PMU_INFO"); row.Next();) {
      std::string_view name = TextIn(row, 0);
      if (name == "aic_total_time" || name == "total_time") name = "aicore_time";
      if (name == "aiv_total_time") name = "aiv_time";
      column_of_name[row.Integer(0).value_or(-1)] = headings.size();
      headings.push_back(name);
    }
    const CounterColumns columns{CsvHeader(headings)};
    auto row = database_.Query("SELECT globalTaskId, name, value FROM TASK_PMU_INFO ORDER BY 1");
    for (bool more = row.Next(); more;) {
      const std::optional<int64_t> task = row.Integer(0);
      std::vector<std::optional<double>> values(headings.size());
      for (; more && row.Integer(0) == task; more = row.Next()) {
        const size_t column = column_of_name.at(row.Integer(1).value_or(-1));
        std::optional<double>& value = values[column] = row.Number(2);
        if (value && headings[column].ends_with("_time")) *value /= 1e3;
      }
      if (task) GiveCounters(*task, columns, values);
    }
  }

  void GiveCounters(int64_t task, const CounterColumns& columns,
                    std::span<const std::optional<double>> values) {
    Profile& profile = builder_.profile();
    for (auto [at, end] = launches_of_task_.equal_range(task); at != end; ++at) {
      LaunchRecord& launch = profile.launches[at->second];
      const CounterReading reading = columns.Read(values, launch);
      launch.pipes = reading.pipes;
      if (!reading.impossible) continue;
      ++profile.impossible_counters;
      builder_.Note("some launches have impossible counters: only their durations are used");
    }
  }

  Database database_;
  ProfileBuilder& builder_;
  std::map<int32_t, int32_t> ranks_ = RanksOfDevices(database_);
  std::unordered_map<int64_t, std::string> texts_;
  std::map<int64_t, Step> steps_;  // by their starts
  std::unordered_map<int64_t, int32_t> step_of_call_;
  std::set<int64_t> collective_calls_;
  std::unordered_multimap<int64_t, size_t> launches_of_task_;
};

}  // namespace

void ReadProfileDatabase(const std::filesystem::path& file, ProfileBuilder& builder) {
  DatabaseReader(file, builder).ReadAll();
}

int32_t RankInDatabase(const std::filesystem::path& file) {
  const std::map<int32_t, int32_t> ranks = RanksOfDevices(Database(file));
  return ranks.size() == 1 ? ranks.begin()->second : kNoRank;
}

}  // namespace tilebench
