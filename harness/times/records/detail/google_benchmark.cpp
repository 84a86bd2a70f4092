#include <fmt/core.h>

#include <map>
#include <set>

#include "tilebench/base/text.h"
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

}  // namespace tilebench
