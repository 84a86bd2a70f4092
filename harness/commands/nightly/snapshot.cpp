#include "tilebench/commands/nightly/snapshot.h"
#include <fmt/core.h>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>
#include "tilebench/base/text.h"
#include "tilebench/times/analysis/kernel_times.h"

namespace tilebench {
namespace {

// A profile may have a million launches, so each is stored as a bare list of numbers: its own, and
// then its pipes' if it has any. Their order is part of the format.
constexpr size_t kLaunchNumbers = 8;
constexpr size_t kPipeNumbers = 12;
static_assert(kPipeNumbers == 2 + kProfiledPipes.size() && static_cast<int>(CacheState::kCold) == 2,
              "stored launches must keep their meaning");

void ListCaseTimes(JsonFields& f, std::string& name, CaseTimes& times) {
  f("name", name);
  f("warm_us", times.warm_us);
  f("cold_us", times.cold_us);
  f.Check("warm_us", times.warm_us > 0, "expected a time above zero");
  f.Check("cold_us", times.cold_us > 0, "expected a time above zero");
  f.Inline(times.costs, [](JsonFields& f, FittedCosts& costs) {
    f("fixed_us", costs.fixed_us);
    f("work_us", costs.work_us);
    f("compute_us", costs.compute_us);
    f.AtLeast("cores", costs.cores, 1);
    f.Optional("fitted_programs", costs.programs);
    f.Check("fitted_programs", costs.programs.empty() || *costs.programs.begin() >= 1,
            "expected counts of at least 1");
  });
  if (times.costs) {
    FittedCosts& costs = *times.costs;
    f.OmitEmpty("startup_us", costs.startup_us);
    f.OmitEmpty("drain_us", costs.drain_us);
    f.OmitEmpty("repeated_us", costs.repeated_us);
    if (f.Has("swept", !costs.swept_us.empty())) {
      f.List("swept", costs.swept_us, [](JsonFields& f, SweptTime& point) {
        f.AtLeast("programs", point.programs, 1);
        f("us", point.us);
      });
    }
    if (f.Has("lines", !costs.lines.empty())) f("lines", costs.lines);
  }
  f("kernel", times.kernel);
  f.AtLeast("block_dim", times.block_dim, 0);
  f("pipes_us", times.pipes);
  f("device", times.device);
  f("device_fingerprint", times.device_fingerprint);
  f.Optional("timing_model", times.timing_model);
  f.OmitEmpty("tensors", times.tensors);
  f.OmitEmpty("identity", times.identity);
  if (f.Has("revision", times.revision.has_value())) f("revision", times.revision);
  f.OmitEmpty("files", times.files);
  if (f.Has("listing", times.listing.has_value())) f("listing", times.listing);
  if (!f.reading() || !times.costs) return;
  times.costs->device_fingerprint = times.device_fingerprint;
  times.costs->timing_model = times.timing_model;
}

// Each model is stored once, under its fingerprint.
void ListDeviceModels(JsonFields& f, Snapshot& snapshot) {
  std::map<std::string, std::shared_ptr<const Json>> models;
  for (const auto& [name, times] : snapshot.cases) {
    if (times.device_model) models.emplace(times.device_fingerprint, times.device_model);
  }
  f.Keyed("devices", models, [](JsonFields& f, std::string& fingerprint, auto& model) {
    f("fingerprint", fingerprint);
    f("model", model);
  });
  if (!f.reading()) return;
  for (auto& [name, times] : snapshot.cases) times.device_model = models[times.device_fingerprint];
}

void ListSignature(JsonFields& f, KernelSignature& kernel) {
  const auto list_tensors = [&](std::string_view key, TensorColumns& columns) {
    f.Object(key, [&](JsonFields& f) {
      f("shapes", columns.shapes);
      f("dtypes", columns.dtypes);
      f("formats", columns.formats);
    });
  };
  f("name", kernel.name);
  f("type", kernel.type);
  f("core", kernel.core);
  list_tensors("inputs", kernel.inputs);
  list_tensors("outputs", kernel.outputs);
  f("communication", kernel.communication);
  if (f.Has("rank", kernel.rank != kNoRank)) f.AtLeast("rank", kernel.rank, 0);
}

Json StoredLaunch(const LaunchRecord& launch) {
  Json numbers = {
      launch.signature, launch.start_ns, launch.duration_us, launch.step,
      launch.device,    launch.stream,   launch.block_dim,   static_cast<int>(launch.cache)};
  if (!launch.pipes) return numbers;
  const auto add = [&](double us) { numbers.push_back(std::round(us * 1e3) / 1e3); };
  add(launch.pipes->cube_us);
  add(launch.pipes->vector_us);
  for (const ProfiledPipe pipe : kProfiledPipes) add(launch.pipes->busy_us[pipe]);
  return numbers;
}

LaunchRecord ParseStoredLaunch(const JsonField& field, int64_t kernels) {
  const std::vector<JsonField> numbers = field.Items();
  const bool has_pipes = numbers.size() == kLaunchNumbers + kPipeNumbers;
  if (!has_pipes && numbers.size() != kLaunchNumbers) {
    field.Fail(
        fmt::format("expected {} or {} numbers", kLaunchNumbers, kLaunchNumbers + kPipeNumbers));
  }
  const auto small = [&](size_t i) {
    return static_cast<int32_t>(numbers[i].AsInt(INT32_MIN, INT32_MAX));
  };
  LaunchRecord launch = {
      .start_ns = numbers[1].AsInt(),
      .signature = static_cast<int32_t>(numbers[0].AsInt(0, kernels - 1)),
      .step = small(3),
      .device = small(4),
      .stream = small(5),
      .block_dim = small(6),
      .cache = static_cast<CacheState>(numbers[7].AsInt(0, static_cast<int>(CacheState::kCold)))};
  if (!numbers[2].json().is_null()) launch.duration_us = numbers[2].AsNumber();
  if (!has_pipes) return launch;
  size_t next = kLaunchNumbers;
  const auto take = [&] { return static_cast<float>(numbers[next++].AsNumber()); };
  launch.pipes = {.cube_us = take(), .vector_us = take()};
  for (const ProfiledPipe pipe : kProfiledPipes) launch.pipes->busy_us[pipe] = take();
  return launch;
}

std::string OnOneLine(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

// `,"key": [`, then a line for each item.
template <typename Items, typename Convert>
void AppendLines(std::string& text, std::string_view key, const Items& items, Convert convert) {
  text += fmt::format(",\n\"{}\": [", key);
  const char* separator = "\n";
  for (const auto& item : items) text += std::exchange(separator, ",\n") + OnOneLine(convert(item));
  text += "\n]";
}

}  // namespace

const CaseTimes* Snapshot::Find(const std::string& name) const {
  const auto found = cases.find(name);
  return found != cases.end() ? &found->second : nullptr;
}

void Snapshot::Rename(const std::string& from, const std::string& to) {
  auto entry = cases.extract(from);
  if (!entry.empty()) cases[to] = std::move(entry.mapped());
}

Profile Snapshot::AsProfile() const {
  if (profile) return *profile;
  Profile made = {.origin = night, .source = TimeSource::kModel};
  for (const auto& [name, times] : cases) {
    const auto signature = static_cast<int32_t>(made.signatures.size());
    made.signatures.push_back({.case_name = name, .name = times.kernel, .type = times.kernel});
    made.cases[name] = {.device = times.device,
                        .device_fingerprint = times.device_fingerprint,
                        .timing_model = times.timing_model};
    made.launches.push_back({.duration_us = times.warm_us,
                             .signature = signature,
                             .block_dim = times.block_dim,
                             .pipes = times.pipes,
                             .cache = CacheState::kWarm});
    made.launches.push_back({.duration_us = times.cold_us,
                             .signature = signature,
                             .block_dim = times.block_dim,
                             .cache = CacheState::kCold});
  }
  return made;
}

FixedCostBaseline Snapshot::Costs() const {
  FixedCostBaseline costs;
  for (const auto& [name, times] : cases) costs[name] = times.costs;
  return costs;
}

// All but a profile's launches, which are too many to hold as JSON for writing.
static void ListFields(JsonFields& f, Snapshot& snapshot) {
  std::optional<Profile>& profile = snapshot.profile;
  TimeSource source = profile ? profile->source : TimeSource::kModel;
  f.Header("times", kSnapshotFormat);
  f.Enum("source", source, TimeSource::kChip);
  f("night", snapshot.night);
  if (source == TimeSource::kModel) {
    f.Optional("version", snapshot.version);
    f.Keyed("cases", snapshot.cases, ListCaseTimes);
    if (f.Has("devices", true)) ListDeviceModels(f, snapshot);
    std::vector<Listing*> listings;
    for (auto& [name, times] : snapshot.cases) {
      if (times.listing) listings.push_back(&*times.listing);
    }
    TextStore::List(f, listings);
    return;
  }
  bool host_time = source == TimeSource::kHost;
  f("host_time", host_time);
  if (f.reading()) profile = {snapshot.night, host_time ? TimeSource::kHost : TimeSource::kChip};
  if (f.Has("only_means", profile->only_means)) f("only_means", profile->only_means);
  f.List("kernels", profile->signatures, ListSignature);
}

std::string FormatSnapshot(const Snapshot& snapshot) {
  const Json document = ToJson(snapshot);
  std::string text;
  for (const auto& [key, value] : document.items()) {
    if (value.is_array()) {
      AppendLines(text, key, value, std::identity());
    } else {
      text += fmt::format(R"({}"{}": {})", text.empty() ? "{" : ", ", key, OnOneLine(value));
    }
  }
  if (snapshot.profile) AppendLines(text, "launches", snapshot.profile->launches, StoredLaunch);
  return text + "}\n";
}

Snapshot ReadSnapshot(const std::filesystem::path& file) {
  const Json json = ReadResultFile(file);
  const JsonField document(json, Printable(file.string()));
  auto snapshot = FromJson<Snapshot>(document);
  if (std::optional<Profile>& profile = snapshot.profile) {
    for (const JsonField& launch : document["launches"].Items()) {
      profile->launches.push_back(ParseStoredLaunch(launch, std::ssize(profile->signatures)));
    }
    if (profile->launches.empty()) document["launches"].Fail("is empty");
  }
  return snapshot;
}

}  // namespace tilebench
