#include "tilebench/commands/nightly/committed_baseline.h"

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

struct TimingOnlyNight {
  Night night;
  Snapshot times;
};

TimingOnlyNight GateTimingOnly(const std::vector<PreparedCase>& cases, const Snapshot& baseline,
                               SuiteOptions suite, GateOptions options) {
  suite.run.timing_only = true;
  suite.workers = 0;
  options.baseline_follows = false;
  Night night = {.provenance = Provenance::Current()};
  MeasuredCases measured =
      SweepSoundCases(cases, RunSuite(cases, suite), baseline, suite, Values::kUnchecked);
  Gated gated = GateCases(measured, RetimeOnBaselineDevices(cases, measured.times, baseline, suite),
                          baseline, options);
  night.devices = DevicesOf(measured.results);
  night.cases = std::move(gated.cases);
  night.notes = std::move(gated.notes);
  return {std::move(night), std::move(measured.times)};
}

}  // namespace

Night CheckCommittedBaseline(const std::vector<PreparedCase>& cases,
                             const std::filesystem::path& path, const SuiteOptions& suite,
                             const GateOptions& options) {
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

Night WriteCommittedBaseline(const std::vector<PreparedCase>& cases, ResultFolder& folder,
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
