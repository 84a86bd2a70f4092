#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <istream>
#include <map>
#include <set>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/times/records/csv_table.h"
#include "tilebench/times/records/detail/numbers.h"
#include "tilebench/times/records/detail/readers.h"

namespace tilebench {
namespace {

std::string TextOr(const JsonField& entry, std::string_view key, const std::string& fallback) {
  return entry.Has(key) ? entry[key].AsString() : fallback;
}

bool IsSet(const JsonField& entry, std::string_view key) {
  return entry.Has(key) && entry[key].AsBool();
}

std::string BenchmarkName(const JsonField& entry) {
  return entry[entry.Has("run_name") ? "run_name" : "name"].AsString();
}

CacheState CacheNamedIn(const std::string& name) {
  const std::string path = name + '/';
  if (path.find("/warm/") != std::string::npos) return CacheState::kWarm;
  return path.find("/cold/") != std::string::npos ? CacheState::kCold : CacheState::kUnknown;
}

void AddRepetition(const JsonField& entry, ProfileBuilder& builder) {
  static const std::map<std::string, double> kMicroseconds = {
      {"ns", 1e-3}, {"us", 1}, {"ms", 1e3}, {"s", 1e6}};
  const std::string unit = TextOr(entry, "time_unit", "ns");
  if (!kMicroseconds.contains(unit)) {
    entry["time_unit"].Fail(UnknownName("unit", unit, {"ns", "us", "ms", "s"}));
  }
  const double duration_us = entry["real_time"].AsNumber() * kMicroseconds.at(unit);
  if (!IsPlausibleDuration(duration_us)) {
    entry["real_time"].Fail("must lie between zero and a day");
  }
  const std::string name = BenchmarkName(entry);
  const std::string family = name.substr(0, name.find('/'));
  LaunchRecord& launch = builder.Add({.name = name, .type = family});
  launch.duration_us = duration_us;
  launch.cache = CacheNamedIn(name);
}

// A member as text, whether the trace writes it as a string or as a number.
std::string MemberText(const Json& object, const char* key) {
  const auto member = object.find(key);
  if (member == object.end()) return "";
  return member->is_string() ? member->get<std::string>() : member->dump();
}

// The device's other tasks are waits, notifications and copies.
bool IsKernelTask(std::string_view task_type) {
  constexpr std::array<std::string_view, 8> kKernelTasks = {
      "AI_CORE", "AI_VECTOR_CORE", "MIX_AI", "AI_CPU", "DSA_SQE", "KERNEL_AI", "KERNEL_MIX", "AIV"};
  return std::ranges::any_of(kKernelTasks, [&](auto kind) { return task_type.starts_with(kind); });
}

void AddTraceEvent(const Json& event, ProfileBuilder& builder) {
  if (MemberText(event, "ph") != "X") return;
  const auto args = event.find("args");
  const std::string task_type = args == event.end() ? "" : MemberText(*args, "Task Type");
  const std::string name = MemberText(event, "name");
  // A collective shows once on its own track, and again as the device tasks that serve it.
  if (name.starts_with("hcom_") ? !task_type.empty() : !IsKernelTask(task_type)) return;

  LaunchRecord& launch = builder.Add({.name = name, .core = task_type});
  const double duration_us = ParseCellNumber(MemberText(event, "dur"), '.').value_or(-1);
  if (IsPlausibleDuration(duration_us)) launch.duration_us = duration_us;
  if (const auto start = ParseTimestamp(MemberText(event, "ts"), '.', kMicrosecondExponent)) {
    launch.start_ns = start->ns;
  }
  const double stream = ParseCellNumber(MemberText(event, "tid"), '.').value_or(-1);
  if (stream >= 0 && stream <= INT32_MAX) launch.stream = static_cast<int32_t>(stream);
}

}  // namespace

void ReadGoogleBenchmark(const JsonField& document, ProfileBuilder& builder) {
  builder.profile().source = TimeSource::kHost;
  const std::vector<JsonField> entries = document["benchmarks"].Items();
  std::set<std::string> repeated;
  for (const JsonField& entry : entries) {
    if (TextOr(entry, "run_type", "iteration") != "iteration") continue;
    const std::string name = BenchmarkName(entry);
    repeated.insert(name);
    if (IsSet(entry, "error_occurred")) {
      builder.profile().cases[name].failed = true;
      builder.Note(fmt::format("{} failed: {}", name, TextOr(entry, "error_message", "")));
    } else if (IsSet(entry, "skipped")) {
      builder.Note(fmt::format("{} was skipped", name));
    } else {
      AddRepetition(entry, builder);
    }
  }
  for (const JsonField& entry : entries) {
    if (TextOr(entry, "aggregate_name", "") == "mean" && !repeated.contains(BenchmarkName(entry))) {
      AddRepetition(entry, builder);
      builder.Note("the file has aggregates only, so each mean counts as one sample");
    }
  }
}

void ReadTraceEvents(TextReader text, ProfileBuilder& builder) {
  const std::string& origin = text.origin();
  TextStreamBuffer buffer(text);
  std::istream stream(&buffer);
  // Traces run to gigabytes, so each event is dropped as soon as it is read.
  const auto take_event = [&](int depth, Json::parse_event_t step, Json& parsed) {
    if (depth > kMaxJsonDepth) {
      throw InputError(fmt::format("{}: is nested more than {} deep", origin, kMaxJsonDepth));
    }
    if (depth != 1 || step != Json::parse_event_t::object_end) return true;
    AddTraceEvent(parsed, builder);
    return false;
  };
  try {
    std::ignore = Json::parse(stream, take_event);
  } catch (const Json::parse_error& error) {
    throw InputError(
        fmt::format("{}: byte {}: not valid JSON; is the file cut short?", origin, error.byte));
  } catch (const Json::out_of_range&) {
    throw InputError(origin + ": holds a number too large to read; export the trace again");
  }
  std::ranges::stable_sort(builder.profile().launches, {}, &LaunchRecord::start_ns);
  builder.Note("a trace has no types, shapes or counters; its kernel_details.csv would");
}

}  // namespace tilebench
