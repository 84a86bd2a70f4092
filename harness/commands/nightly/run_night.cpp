#include "tilebench/commands/nightly/run_night.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"
#include "tilebench/commands/nightly/folder_page.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/commands/triage/triage.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench {
namespace {

constexpr size_t kTrendNights = 90;
// Each is run again, so a fault that spoils every case must not double the night.
constexpr size_t kMostTriagedCases = 3;
constexpr int64_t kNightRowsInMarkdown = 50;

// A run folder's results, parallel to `cases`. Throws InputError unless it ran just these cases, on
// the same device models; those that `filter` leaves out do not count.
Run ReadRunOf(const std::vector<PreparedCase>& cases, const std::filesystem::path& folder,
              const std::string& filter) {
  const auto refuse = [&](std::string_view why, std::string_view name) {
    throw InputError(fmt::format("{}: {} '{}'; give --run a whole run of the same CASES",
                                 Printable(folder.string()), why, Printable(name)));
  };
  Run run = ReadRun(folder);
  if (run.shard && run.shard->count > 1) {
    throw InputError(Printable(folder.string()) +
                     ": is one shard; `tilebench merge` them all first");
  }
  const Regex wanted(filter, "--filter");
  std::map<std::string, CaseResult> by_name;
  for (CaseResult& result : run.cases) {
    if (wanted.FoundIn(result.name)) by_name.emplace(std::string(result.name), std::move(result));
  }
  run = {.provenance = run.provenance};
  for (const PreparedCase& prepared : cases) {
    const std::string& name = prepared.spec().name();
    auto entry = by_name.extract(name);
    if (entry.empty()) refuse("lacks the case", name);
    const CaseResult& result = entry.mapped();
    const Plan& plan = prepared.plan();
    if (result.device_fingerprint != plan.param.device.fingerprint) {
      refuse("had another device model for", name);
    }
    if (result.kernel != plan.kernel->Name() || result.tuning != plan.info.tuning) {
      refuse("had another kernel or tuning for", name);
    }
    run.cases.push_back(std::move(entry.mapped()));
  }
  if (!by_name.empty()) refuse("also holds the case", by_name.begin()->first);
  return run;
}

Night StartNight(const LockedHistory& history, TimeSource source) {
  const Provenance provenance = Provenance::Current();
  const std::filesystem::path folder = history.NextNight(provenance.started);
  return {.name = folder.filename(), .folder = folder, .source = source, .provenance = provenance};
}

// For the most urgent cases, or else the longest. All cases' would take 25 MB a night.
void AddTimelines(const std::vector<PreparedCase>& cases, std::vector<NightCase> gated,
                  SuiteOptions suite, std::vector<CaseResult>& results) {
  std::erase_if(gated, [](const NightCase& one) { return !one.time.tonight; });
  const auto changed = [](const NightCase& one) { return one.verdict > NightVerdict::kAdded; };
  const auto rest = std::stable_partition(gated.begin(), gated.end(), changed);
  std::ranges::stable_sort(rest, gated.end(), std::greater(),
                           [](const NightCase& one) { return one.time.tonight; });
  suite.run = {.timing_only = true, .check_hazards = false, .timeline_spans = TimelineSpansFor(1)};
  for (size_t i = 0; i < std::min(gated.size(), cli::kTimelinesInReport); ++i) {
    const auto result = std::ranges::find(results, gated[i].name, &CaseResult::name);
    CaseResult again = std::move(RunSuite({cases[result - results.begin()]}, suite)[0]);
    if (again.warm_us() == result->warm_us()) result->timing = std::move(again.timing);
  }
}

// Steps up to the baseline's night have been accepted, and the gate speaks of tonight's. Nights'
// names sort as their numbers do.
std::optional<std::string> NoteOnSlowdowns(const Trend& trend, const Night& night) {
  std::vector<TrendChange> lasting = trend.changes;
  std::erase_if(lasting, [&](const TrendChange& change) {
    return !change.stands || change.at <= night.baseline || change.at == night.name;
  });
  if (lasting.empty()) return std::nullopt;
  const size_t others = lasting.size() - 1;
  return fmt::format("The trend shows that {} has been slower since night {}{}.",
                     Describe(lasting[0].series), lasting[0].at,
                     others > 0 ? fmt::format(", and {} more such steps", others) : "");
}

// One night, from taking the lock to its folder's appearing.
class NightInProgress {
 public:
  NightInProgress(const NightOptions& options, TimeSource source)
      : options_(options),
        history_(options.history, options.warn),
        baseline_(history_.Baseline()),
        night_(StartNight(history_, source)),
        folder_(night_.folder) {
    if (!baseline_) return;
    night_.baseline = baseline_->night;
    if (source != (baseline_->profile ? baseline_->profile->source : TimeSource::kModel)) {
      throw InputError(Printable(options.history.string()) +
                       ": holds times of another kind; give cases, a chip's profiles and host "
                       "benchmarks each a --history of their own");
    }
  }

  Night GateAndStore(const std::vector<PreparedCase>& cases, std::optional<Run> earlier) {
    SuiteOptions suite = options_.suite;
    suite.journal = history_.journal();
    Run run = earlier ? *std::move(earlier) : Run{night_.provenance, RunSuite(cases, suite)};
    night_.provenance = run.provenance;
    night_.devices = DevicesOf(run.cases);

    const Snapshot baseline = baseline_.value_or(Snapshot());
    MeasuredCases measured =
        SweepSoundCases(cases, std::move(run.cases), baseline, suite, Values::kChecked);
    measured.times.night = night_.name;
    Gated gated =
        GateCases(measured, RetimeOnBaselineDevices(cases, measured.times, baseline, suite),
                  baseline, options_.gate);
    Store(kFixedCostFile, ToJson(FixedCostReport{measured.sweeps, gated.cost_changes}));
    TriageWrongCases(cases, gated.cases);
    AddTimelines(cases, gated.cases, options_.suite, measured.results);
    WriteRun({run.provenance, std::move(measured.results)}, folder_.staging());
    return Finish(std::move(gated), measured.times);
  }

  Night GateAndStore(Profile profile) {
    Store(kSummaryFile, ToJson(SummarizeProfile(profile)));
    Gated gated = GateProfile(profile, baseline_.value_or(Snapshot()), history_, options_.gate);
    return Finish(std::move(gated), {.night = night_.name, .profile = std::move(profile)});
  }

 private:
  void StoreText(const std::string& file, std::string_view text) const {
    WriteFileAtomically(folder_.staging() / file, text);
  }
  void Store(const std::string& file, const Json& document) const {
    StoreText(file, FormatJson(document));
  }

  void StoreTimes(const Snapshot& times) const {
    const std::string text = FormatSnapshot(times);
    if (times.profile && std::ssize(text) > kMaxResultBytes) {  // it could never be read again
      throw InputError(fmt::format(
          "{}: its launches take more than the {} that a night can store; take fewer with --step",
          times.profile->origin, FormatBytes(kMaxResultBytes)));
    }
    StoreText(kTimesFile, text);
  }

  // Wrong values are the most urgent verdict, so those cases come first.
  void TriageWrongCases(const std::vector<PreparedCase>& cases,
                        std::vector<NightCase>& gated) const {
    for (size_t i = 0; i < std::min(gated.size(), kMostTriagedCases); ++i) {
      if (gated[i].verdict != NightVerdict::kWrongValue) return;
      const auto prepared = std::ranges::find(
          cases, gated[i].name, [](const PreparedCase& one) { return one.spec().name(); });
      try {
        const TriageReport report =
            TriageCase(*prepared, {.other_orders = 0, .suite = options_.suite});
        gated[i].message += "; triage: " + report.Message();
        Store(TriageFile(i), ToJson(report));
      } catch (const InputError& error) {
        options_.warn(fmt::format("no triage of {}: {}", gated[i].name, error.what()));
      }
    }
  }

  Trend TrendUpTo(const Snapshot& times) {
    TrendBuilder builder;
    history_.AddNightsTo(builder, kTrendNights - 1);
    builder.Add(night_.name, times.AsProfile());
    Trend trend = std::move(builder).Finish();
    for (const std::string& warning : trend.warnings) {
      night_.notes.push_back("The trend " + warning);
    }
    if (const auto note = NoteOnSlowdowns(trend, night_)) night_.notes.push_back(*note);
    return trend;
  }

  // None if it stays. It takes up new cases, and kernels that are no slower on a changed device.
  std::optional<Snapshot> NextBaseline(const Snapshot& times) {
    if (!baseline_) {
      night_.became_baseline = !night_.failed();
      night_.notes.emplace(night_.notes.begin(),
                           night_.failed()
                               ? "There is no baseline yet; the first passing night becomes it."
                               : "This night is the baseline from now on.");
      return night_.became_baseline ? std::optional(times) : std::nullopt;
    }
    if (times.profile) return std::nullopt;
    std::optional<Snapshot> next;
    for (const NightCase& gated : night_.cases) {
      if (gated.verdict == NightVerdict::kAdded ||
          gated.verdict == NightVerdict::kDeviceModelChanged) {
        if (!next) next = baseline_;
        next->cases[gated.name] = times.cases.at(gated.name);
      }
    }
    return next;
  }

  Night Finish(Gated gated, const Snapshot& times) {
    StoreTimes(times);
    night_.cases = std::move(gated.cases);
    night_.notes = std::move(gated.notes);
    const std::optional<Snapshot> next_baseline = NextBaseline(times);
    if (gated.comparison) Store(kComparisonFile, ToJson(*gated.comparison));
    Store(kTrendFile, ToJson(TrendUpTo(times)));
    Store(kNightFile, ToJson(night_));
    StoreText("junit.xml", cli::FormatJunit(night_));
    StoreText("summary.md", FormatMarkdown(cli::NightDocument(night_, kNightRowsInMarkdown)));
    StoreText("cases.csv", cli::FormatCsv(night_));
    const cli::HtmlPage report = FormatHtml(cli::PageOfFolder(folder_.staging()), options_.figures);
    std::ranges::for_each(report.warnings, options_.warn);
    StoreText(kReportFile, report.html);

    // The baseline goes first: if it cannot be written, no stored night claims to be it.
    if (next_baseline) history_.StoreBaseline(*next_baseline);
    history_.FinishNight(folder_.Publish(), options_.warn);
    return std::move(night_);
  }

  const NightOptions& options_;
  LockedHistory history_;
  std::optional<Snapshot> baseline_;
  Night night_;
  ResultFolder folder_;
};

}  // namespace

Night RunNight(const std::vector<PreparedCase>& cases, const NightOptions& options) {
  std::optional<Run> earlier;
  if (!options.run.empty()) earlier = ReadRunOf(cases, options.run, options.gate.filter);
  return NightInProgress(options, TimeSource::kModel).GateAndStore(cases, std::move(earlier));
}

Night RunNight(Profile profile, const NightOptions& options) {
  if (profile.source == TimeSource::kModel) {
    throw InputError(profile.origin +
                     ": its times are modelled; gate a run folder with CASES --run DIR");
  }
  NightInProgress night(options, profile.source);
  return night.GateAndStore(std::move(profile));
}

}  // namespace tilebench
