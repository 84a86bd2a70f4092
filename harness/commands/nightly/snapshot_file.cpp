#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/nightly/snapshot.h"
#include "tilebench/times/analysis/kernel_times.h"

namespace tilebench {
namespace {

// A profile may have a million launches, so each is stored as a bare list of numbers: its own, and
// then its pipes' if it has any. Their order is part of the format.
constexpr size_t kLaunchNumbers = 8;
constexpr size_t kPipeNumbers = 12;
static_assert(kPipeNumbers == 2 + kProfiledPipes.size() && static_cast<int>(CacheState::kCold) == 2,
              "stored launches must keep their meaning");

using DeviceModels = std::map<std::string, std::shared_ptr<const Json>>;  // by fingerprint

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

Json StoredCase(const std::pair<const std::string, CaseTimes>& entry) {
  const auto& [name, times] = entry;
  const auto cost = [&costs = times.costs](auto FittedCosts::*member) {
    return costs ? Json(*costs.*member) : Json();
  };
  return {{"name", name},
          {"warm_us", times.warm_us},
          {"cold_us", times.cold_us},
          {"fixed_us", cost(&FittedCosts::fixed_us)},
          {"work_us", cost(&FittedCosts::work_us)},
          {"compute_us", cost(&FittedCosts::compute_us)},
          {"cores", cost(&FittedCosts::cores)},
          {"fitted_programs", cost(&FittedCosts::programs)},
          {"kernel", times.kernel},
          {"block_dim", times.block_dim},
          {"pipes_us", ToJson(times.pipes)},
          {"device", times.device},
          {"device_fingerprint", times.device_fingerprint}};
}

DeviceModels ModelsOfCases(const Snapshot& snapshot) {
  DeviceModels models;
  for (const auto& [name, times] : snapshot.cases) {
    if (times.device_model) models.emplace(times.device_fingerprint, times.device_model);
  }
  return models;
}

Json StoredDevice(const DeviceModels::value_type& entry) {
  return {{"fingerprint", entry.first}, {"model", *entry.second}};
}

DeviceModels ParseStoredDevices(const JsonField& document) {
  DeviceModels models;
  if (!document.Has("devices")) return models;
  for (const JsonField& entry : document["devices"].Items()) {
    models[entry["fingerprint"].AsString()] = std::make_shared<Json>(entry["model"].json());
  }
  return models;
}

double PositiveUs(const JsonField& field) {
  if (field.AsNumber() <= 0) field.Fail("expected a time above zero");
  return field.AsNumber();
}

CaseTimes ParseStoredCase(const JsonField& field, const DeviceModels& models) {
  CaseTimes times = {.warm_us = PositiveUs(field["warm_us"]),
                     .cold_us = PositiveUs(field["cold_us"]),
                     .kernel = field["kernel"].AsString(),
                     .block_dim = static_cast<int32_t>(field["block_dim"].AsInt(0, INT32_MAX)),
                     .device = field["device"].AsString(),
                     .device_fingerprint = field["device_fingerprint"].AsString()};
  if (const auto model = models.find(times.device_fingerprint); model != models.end()) {
    times.device_model = model->second;
  }
  if (!field["fixed_us"].json().is_null()) {
    times.costs = FittedCosts{field["cores"].AsInt(1), field["fixed_us"].AsNumber(),
                              field["work_us"].AsNumber(), field["compute_us"].AsNumber(),
                              times.device_fingerprint};
    if (field.Has("fitted_programs")) {
      for (const JsonField& count : field["fitted_programs"].Items()) {
        times.costs->programs.insert(count.AsInt(1));
      }
    }
  }
  const JsonField pipes = field["pipes_us"];
  for (const ProfiledPipe pipe : kProfiledPipes) {
    const std::string_view stem = ColumnStem(pipe);
    if (pipes.Has(stem)) times.pipes.busy_us[pipe] = static_cast<float>(pipes[stem].AsNumber());
  }
  return times;
}

Json StoredKernel(const KernelSignature& kernel) {
  const auto tensors = [](const TensorColumns& columns) {
    return Json{
        {"shapes", columns.shapes}, {"dtypes", columns.dtypes}, {"formats", columns.formats}};
  };
  return {{"name", kernel.name},
          {"type", kernel.type},
          {"core", kernel.core},
          {"inputs", tensors(kernel.inputs)},
          {"outputs", tensors(kernel.outputs)},
          {"communication", kernel.communication}};
}

KernelSignature ParseStoredKernel(const JsonField& field) {
  const auto tensors = [](const JsonField& columns) -> TensorColumns {
    return {columns["shapes"].AsString(), columns["dtypes"].AsString(),
            columns["formats"].AsString()};
  };
  return {.name = field["name"].AsString(),
          .type = field["type"].AsString(),
          .core = field["core"].AsString(),
          .inputs = tensors(field["inputs"]),
          .outputs = tensors(field["outputs"]),
          .communication = field["communication"].AsBool()};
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

Profile ParseStoredProfile(const JsonField& document) {
  Profile profile = {
      .origin = document["night"].AsString(),
      .source = document["host_time"].AsBool() ? TimeSource::kHost : TimeSource::kChip};
  for (const JsonField& kernel : document["kernels"].Items()) {
    profile.signatures.push_back(ParseStoredKernel(kernel));
  }
  for (const JsonField& launch : document["launches"].Items()) {
    profile.launches.push_back(ParseStoredLaunch(launch, std::ssize(profile.signatures)));
  }
  if (profile.launches.empty()) document["launches"].Fail("is empty");
  return profile;
}

}  // namespace

std::string FormatSnapshot(const Snapshot& snapshot) {
  const std::optional<Profile>& profile = snapshot.profile;
  std::string text =
      fmt::format(R"({{"format": {}, "source": "{}", "night": {})", kSnapshotFormat,
                  Name(profile ? profile->source : TimeSource::kModel), OnOneLine(snapshot.night));
  if (profile) {
    text += fmt::format(R"(, "host_time": {})", profile->source == TimeSource::kHost);
    AppendLines(text, "kernels", profile->signatures, StoredKernel);
    AppendLines(text, "launches", profile->launches, StoredLaunch);
  } else {
    text += R"(, "version": )" + OnOneLine(snapshot.version);
    AppendLines(text, "cases", snapshot.cases, StoredCase);
    AppendLines(text, "devices", ModelsOfCases(snapshot), StoredDevice);
  }
  return text + "}\n";
}

Snapshot ReadSnapshot(const std::filesystem::path& file) {
  const Json json = ReadResultFile(file);
  const JsonField document(json, Printable(file.string()));
  document.RequireFormat(kSnapshotFormat);
  Snapshot snapshot = {.night = document["night"].AsString()};
  if (document["source"].AsString() != Name(TimeSource::kModel)) {
    snapshot.profile = ParseStoredProfile(document);
    return snapshot;
  }
  if (document.Has("version")) snapshot.version = document["version"].AsString();
  const DeviceModels models = ParseStoredDevices(document);
  for (const JsonField& entry : document["cases"].Items()) {
    if (!snapshot.cases.emplace(entry["name"].AsString(), ParseStoredCase(entry, models)).second) {
      entry["name"].Fail("is there twice; keep one of the two lines");
    }
  }
  return snapshot;
}

}  // namespace tilebench
