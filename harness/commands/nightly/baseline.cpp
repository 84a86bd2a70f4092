#include "tilebench/commands/nightly/baseline.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/nightly/folder_page.h"

namespace tilebench {
namespace {

void AcceptCases(const Snapshot& times, const std::map<std::string, NightVerdict>& verdicts,
                 const Regex& wanted, Snapshot& baseline, Acceptance& acceptance) {
  for (const auto& [name, verdict] : verdicts) {
    if (!wanted.FoundIn(name)) continue;
    if (const CaseTimes* sound = times.Find(name)) {
      baseline.cases[name] = *sound;
      acceptance.accepted.push_back(name);
    } else if (verdict == NightVerdict::kVanished) {
      baseline.cases.erase(name);
      acceptance.removed.push_back(name);
    } else {
      acceptance.refused.push_back(name);
    }
  }
}

std::vector<int32_t> StepsOf(const Profile& profile) {
  std::set<int32_t> steps;
  for (const LaunchRecord& launch : profile.launches) {
    if (launch.step != LaunchRecord::kUnknown) steps.insert(launch.step);
  }
  return {steps.begin(), steps.end()};
}

std::vector<std::string> KernelNames(const Profile& profile, const std::vector<bool>& picked) {
  std::set<std::string> names;
  for (const LaunchRecord& launch : profile.launches) {
    if (picked[launch.signature]) names.insert(profile.of(launch).name);
  }
  return {names.begin(), names.end()};
}

std::vector<bool> PickKernels(const Profile& profile, const Regex& wanted) {
  std::vector<bool> picked;
  picked.reserve(profile.signatures.size());
  for (const KernelSignature& kernel : profile.signatures) {
    picked.push_back(wanted.FoundIn(kernel.name) || wanted.FoundIn(kernel.type_or_name()));
  }
  return picked;
}

// Puts tonight's launches of the picked kernels in the place of the baseline's, step for step.
void SpliceLaunches(const Profile& tonight, const Regex& wanted, Profile& baseline) {
  const std::vector<int32_t> new_steps = StepsOf(tonight);
  const std::vector<int32_t> old_steps = StepsOf(baseline);
  if (new_steps.size() != old_steps.size()) {
    throw InputError(
        fmt::format("the last night has {} steps and the baseline {}, so they cannot be mixed; "
                    "leave --filter out",
                    new_steps.size(), old_steps.size()));
  }
  const std::vector<bool> leaving = PickKernels(baseline, wanted);
  const std::vector<bool> coming = PickKernels(tonight, wanted);
  std::erase_if(baseline.launches, [&](const LaunchRecord& old) { return leaving[old.signature]; });
  baseline.only_means |= tonight.only_means;
  const auto first_new = static_cast<int32_t>(baseline.signatures.size());
  baseline.signatures.insert(baseline.signatures.end(), tonight.signatures.begin(),
                             tonight.signatures.end());
  for (LaunchRecord launch : tonight.launches) {
    if (!coming[launch.signature]) continue;
    launch.signature += first_new;
    launch.start_ns = LaunchRecord::kUnknownStart;  // it lies on another night's clock
    if (launch.step != LaunchRecord::kUnknown) {
      launch.step = old_steps[std::ranges::lower_bound(new_steps, launch.step) - new_steps.begin()];
    }
    baseline.launches.push_back(launch);
  }
  if (baseline.launches.empty()) throw InputError("--filter would leave the baseline empty");
}

void AcceptKernels(const Profile& tonight, const std::string& filter, Snapshot& baseline,
                   Acceptance& acceptance) {
  const Regex wanted(filter, "--filter");
  acceptance.accepted = KernelNames(tonight, PickKernels(tonight, wanted));
  if (baseline.profile) {
    std::ranges::set_difference(
        KernelNames(*baseline.profile, PickKernels(*baseline.profile, wanted)), acceptance.accepted,
        std::back_inserter(acceptance.removed));
  }
  if (baseline.profile && !filter.empty()) {
    SpliceLaunches(tonight, wanted, *baseline.profile);
  } else {
    baseline.profile = tonight;
  }
}

struct TimingOnlyNight {
  Night night;
  Snapshot times;
};

TimingOnlyNight GateTimingOnly(const PreparedSuite& prepared, const Snapshot& committed,
                               SuiteOptions suite, GateOptions options) {
  const std::vector<PreparedCase>& cases = prepared.cases;
  const MatchedBaseline matched = MatchBaseline(committed, prepared, options.filter);
  const Snapshot& baseline = matched.times;
  suite.run.timing_only = true;
  suite.workers = 0;
  options.baseline_follows = false;
  Night night = {.provenance = Provenance::Current()};
  MeasuredCases measured =
      SweepSoundCases(cases, RunSuite(cases, suite), baseline, suite, Values::kUnchecked);
  Gated gated = GateCases(measured, RetimeOnBaselineDevices(cases, measured.times, baseline, suite),
                          matched, options);
  night.devices = DevicesOf(measured.results);
  night.cases = std::move(gated.cases);
  night.notes = std::move(gated.notes);
  return {std::move(night), std::move(measured.times)};
}

}  // namespace

Acceptance AcceptLastNight(const std::filesystem::path& history, const std::string& filter,
                           const Warn& warn) {
  const std::string origin = Printable(history.string());
  if (History(history).Nights().empty()) {
    throw InputError(origin + ": has no night yet; run `tilebench nightly` first");
  }
  const LockedHistory locked(history, warn);
  const std::filesystem::path night = locked.Nights().back();
  Snapshot times = ReadSnapshot(night / kTimesFile);
  for (auto& [name, arms] : ReadSources(night).cases) {
    if (times.Find(name)) times.cases[name].listing = std::move(arms.b);
  }
  Snapshot baseline = locked.Baseline().value_or(Snapshot());

  baseline.night = night.filename();
  baseline.version = times.version;
  Acceptance acceptance = {.night = baseline.night};
  if (times.profile) {
    AcceptKernels(*times.profile, filter, baseline, acceptance);
  } else {
    AcceptCases(times, ReadVerdicts(night / kNightFile), Regex(filter, "--filter"), baseline,
                acceptance);
  }
  if (!acceptance.accepted.empty() || !acceptance.removed.empty()) {
    locked.StoreBaseline(baseline);
  } else if (acceptance.refused.empty()) {
    throw InputError(fmt::format("{}: --filter '{}' picks nothing of night {}", origin,
                                 Printable(filter), acceptance.night));
  }
  return acceptance;
}

Night CheckCommittedBaseline(const PreparedSuite& cases, const std::filesystem::path& path,
                             const SuiteOptions& suite, const GateOptions& options) {
  std::error_code ignored;
  const std::filesystem::path file = is_directory(path, ignored) ? path / kBaselineFile : path;
  const Snapshot baseline = ReadSnapshot(file);
  if (baseline.profile) {
    throw InputError(Printable(file.string()) +
                     ": holds measured times; write one for these cases with --out");
  }
  Night night = GateTimingOnly(cases, baseline, suite, options).night;
  night.baseline = path;
  return night;
}

Night WriteCommittedBaseline(const PreparedSuite& cases, ResultFolder& folder,
                             const SuiteOptions& suite) {
  auto [night, times] = GateTimingOnly(cases, Snapshot(), suite, {});
  if (!night.failed()) {
    WriteFileAtomically(folder.staging() / kBaselineFile, FormatSnapshot(times));
    night.folder = folder.Publish();
    night.became_baseline = true;
  }
  return std::move(night);
}

}  // namespace tilebench
