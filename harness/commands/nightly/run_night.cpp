#include "tilebench/commands/nightly/run_night.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/nightly/blame.h"
#include "tilebench/commands/nightly/folder_page.h"
#include "tilebench/commands/nightly/night_files.h"
#include "tilebench/commands/run/run_view.h"
#include "tilebench/commands/triage/triage.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench {
namespace {

constexpr size_t kTrendNights = 90;
// Each is run again, so a fault that spoils every case must not double the night.
constexpr size_t kMostTriagedCases = 3;

// A run folder's results, parallel to the prepared cases. Throws InputError unless it ran just
// these cases, on the same device models; those that `filter` leaves out do not count.
Run ReadRunOf(const PreparedSuite& suite, const std::filesystem::path& folder,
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
  for (const auto& [place, error] : suite.errors) by_name.erase(error.name);
  for (const PreparedCase& prepared : suite.cases) {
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
    if (Case(*result.definition, folder.string()).Identity() != prepared.spec().Identity()) {
      refuse("had other shapes, data or settings for", name);
    }
    run.cases.emplace_back(std::move(entry.mapped())).arguments = prepared.spec().ShortArguments();
  }
  if (!by_name.empty()) refuse("also holds the case", by_name.begin()->first);
  return run;
}

Night StartNight(const LockedHistory& history, TimeSource source,
                 const std::optional<Repository>& repository) {
  MarkUnfinished(history);
  Provenance provenance = Provenance::Current();
  if (repository) provenance.commit = repository->Resolve("HEAD");
  const std::filesystem::path folder = history.NextNight(provenance.started);
  return {.name = folder.filename(), .folder = folder, .source = source, .provenance = provenance};
}

const PreparedCase& CaseNamed(const std::vector<PreparedCase>& cases, const std::string& name) {
  return *std::ranges::find(cases, name, [](const PreparedCase& one) { return one.spec().name(); });
}

// A stored run was not timed by line. `results` is parallel to `cases`.
void AddLineTimes(const std::vector<PreparedCase>& cases, SuiteOptions suite,
                  std::vector<CaseResult>& results) {
  std::vector<PreparedCase> passed;
  std::vector<CaseResult*> wanting;
  for (size_t i = 0; i < cases.size(); ++i) {
    if (results[i].status != CaseStatus::kPass) continue;
    passed.push_back(cases[i]);
    wanting.push_back(&results[i]);
  }
  suite.run = {.timing_only = true, .check_hazards = false, .by_line = true};
  suite.workers = 0;
  std::vector<CaseResult> again = RunSuite(passed, suite);
  for (size_t i = 0; i < again.size(); ++i) {
    if (again[i].warm_us() == wanting[i]->warm_us()) {
      wanting[i]->timing = std::move(again[i].timing);
    }
  }
}

// For the most urgent cases, or else the longest. All cases' would take 25 MB a night.
void AddTimelines(const std::vector<PreparedCase>& cases, std::vector<NightCase> gated,
                  SuiteOptions suite, std::vector<CaseResult>& results) {
  std::erase_if(gated, [](const NightCase& one) { return !one.time.tonight; });
  const auto changed = [](const NightCase& one) { return one.verdict > NightVerdict::kRenamed; };
  const auto rest = std::stable_partition(gated.begin(), gated.end(), changed);
  std::ranges::stable_sort(rest, gated.end(), std::greater(),
                           [](const NightCase& one) { return one.time.tonight; });
  suite.run = {.timing_only = true, .check_hazards = false, .timeline_spans = TimelineSpansFor(1)};
  for (size_t i = 0; i < std::min(gated.size(), cli::kTimelinesInReport); ++i) {
    const auto result = std::ranges::find(results, gated[i].name, &CaseResult::name);
    CaseResult again = std::move(RunSuite({CaseNamed(cases, result->name)}, suite)[0]);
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

// The command that takes the night's gains and nothing that failed it; empty if there are none.
std::string CommandToAcceptGains(const Night& night, const std::filesystem::path& history) {
  constexpr size_t kMostNames = 5;
  std::vector<std::string> faster;
  for (const NightCase& gated : night.cases) {
    if (gated.verdict == NightVerdict::kImprovement) faster.push_back(gated.name);
  }
  const bool by_name = night.source == TimeSource::kModel;
  if (faster.empty() || (!by_name && night.failed())) return "";
  std::string command = "tilebench accept --history " + ShellWord(history.string());
  if (!by_name || (faster.size() > kMostNames && !night.failed())) return command;
  return command + " --filter " + ShellWord(RegexOfNames(faster));
}

// One night, from taking the lock to its folder's appearing.
class NightInProgress {
 public:
  NightInProgress(const NightOptions& options, TimeSource source,
                  const std::optional<Repository>& repository)
      : options_(options),
        history_(options.history, options.warn),
        night_(StartNight(history_, source, repository)),
        baseline_(history_.Baseline()),
        blame_(history_, repository, options.gate.threshold.value_or(kModelledThreshold)),
        folder_(night_.folder) {
    if (!baseline_) return;
    night_.baseline = baseline_->night;
    if (source != (baseline_->profile ? baseline_->profile->source : TimeSource::kModel)) {
      throw InputError(Printable(options.history.string()) +
                       ": holds times of another kind; give cases, a chip's profiles and host "
                       "benchmarks each a --history of their own");
    }
  }

  Night GateAndStore(const std::vector<Case>& specs) {
    const PreparedSuite prepared =
        PrepareSuite(specs, {.contains = IsA<InputError>, .check_memory = options_.run.empty()});
    const std::vector<PreparedCase>& cases = prepared.cases;
    const MatchedBaseline matched =
        MatchBaseline(baseline_.value_or(Snapshot()), prepared, options_.gate.filter);
    blame_.AddCases(prepared, matched.times);
    SuiteOptions suite = options_.suite;
    suite.journal = history_.journal();

    MeasuredCases measured =
        SweepSoundCases(cases, RunOrRead(prepared, suite), matched.times, suite, Values::kChecked);
    measured.results = prepared.WithErrors(std::move(measured.results));
    measured.times.night = night_.name;
    night_.devices = DevicesOf(measured.results);
    Gated gated =
        GateCases(measured, RetimeOnBaselineDevices(cases, measured.times, matched.times, suite),
                  matched, options_.gate);
    Store(kFixedCostFile, ToJson(FixedCostReport{measured.sweeps, gated.cost_changes}));
    TriageWrongCases(cases, gated.cases);
    ExplainCases(matched.times, measured, gated.cases);
    AddTimelines(cases, gated.cases, options_.suite, measured.results);
    WriteRun({night_.provenance, std::move(measured.results)}, folder_.staging());
    return Finish(std::move(gated), measured.times);
  }

  Night GateAndStore(Profile profile) {
    Store(kSummaryFile, ToJson(SummarizeProfile(profile)));
    Gated gated = GateProfile(profile, baseline_.value_or(Snapshot()), history_, options_.gate);
    for (NightCase& one : gated.cases) {
      if (one.name == kWholeProfile) blame_.Explain(night_, nullptr, nullptr, one);
    }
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

  // A result for each prepared case, timed by line.
  std::vector<CaseResult> RunOrRead(const PreparedSuite& prepared, SuiteOptions suite) {
    suite.run.by_line = true;
    if (options_.run.empty()) return RunSuite(prepared.cases, suite);
    Run run = ReadRunOf(prepared, options_.run, options_.gate.filter);
    night_.provenance = run.provenance;
    AddLineTimes(prepared.cases, suite, run.cases);
    return std::move(run.cases);
  }

  // Moves the lines' times from the results to kSourcesFile, and puts each change down to its
  // commits and lines.
  void ExplainCases(const Snapshot& baseline, MeasuredCases& measured,
                    std::vector<NightCase>& cases) {
    TextStore texts;
    for (CaseResult& result : measured.results) {
      const FilesRead& files = blame_.FilesOf(result.name);
      sources_.cases[result.name].b = texts.ListingOf(result, files.kernel);
      for (LaunchTiming& launch : result.timing.warm) launch.lines.clear();
      if (!measured.times.Find(result.name)) continue;
      CaseTimes& times = measured.times.cases[result.name];
      times.files = files.names;
      times.revision = {night_.name, night_.provenance.commit, blame_.UncommittedOf(result.name)};
    }
    for (NightCase& gated : cases) {
      const CaseTimes* before = baseline.Find(gated.name);
      auto& [a, b] = sources_.cases[gated.name];
      blame_.Explain(night_, before, b ? &*b : nullptr, gated);
      if (before && !IsQuiet(gated.verdict)) a = before->listing;
    }
    WriteSources(sources_, folder_.staging());
  }

  // Wrong values are the most urgent verdict, so those cases come first.
  void TriageWrongCases(const std::vector<PreparedCase>& cases,
                        std::vector<NightCase>& gated) const {
    for (size_t i = 0; i < std::min(gated.size(), kMostTriagedCases); ++i) {
      if (gated[i].verdict != NightVerdict::kWrongValue) return;
      try {
        const TriageReport report = TriageCase(CaseNamed(cases, gated[i].name),
                                               {.other_orders = 0, .suite = options_.suite});
        gated[i].message += "; triage: " + report.Message();
        Store(TriageFile(i), ToJson(report));
      } catch (const InputError& error) {
        gated[i].notices.push_back(std::string("no triage: ") + error.what());
      }
    }
  }

  Trend TrendUpTo(const Snapshot& times) {
    TrendBuilder builder;
    history_.AddNightsTo(builder, kTrendNights - 1);
    AddNightTo(builder, times, night_);
    Trend trend = std::move(builder).Finish();
    for (const std::string& warning : trend.warnings) {
      night_.notes.push_back("The trend " + warning);
    }
    if (const auto note = NoteOnSlowdowns(trend, night_)) night_.notes.push_back(*note);
    return trend;
  }

  // As the baseline keeps it.
  [[nodiscard]] CaseTimes WithListing(const std::string& name, CaseTimes times) const {
    times.listing = sources_.cases.at(name).b;
    return times;
  }

  // None if it stays. It takes up new cases, names and shapes, and kernels that are no slower on a
  // changed device.
  std::optional<Snapshot> NextBaseline(const Snapshot& times) {
    if (!baseline_) {
      night_.became_baseline = !night_.failed();
      night_.notes.emplace(night_.notes.begin(),
                           night_.failed()
                               ? "There is no baseline yet; the first passing night becomes it."
                               : "This night is the baseline from now on.");
      if (!night_.became_baseline) return std::nullopt;
      Snapshot first = times;
      for (auto& [name, one] : first.cases) one = WithListing(name, one);
      return first;
    }
    if (times.profile) return std::nullopt;
    Snapshot next = *baseline_;
    bool changed = false;
    for (const NightCase& gated : night_.cases) {
      using enum NightVerdict;
      if (!gated.renamed_from.empty()) next.Rename(gated.renamed_from, gated.name);
      changed |= !gated.renamed_from.empty();
      const CaseTimes* now = times.Find(gated.name);
      if (!now) continue;
      CaseTimes& kept = next.cases[gated.name];
      // An earlier release stored no lines, and the same times stand for the same kernel.
      const bool completes = !kept.listing && gated.verdict == kUnchanged &&
                             kept.warm_us == now->warm_us && kept.cold_us == now->cold_us;
      if (completes || gated.verdict == kAdded || gated.verdict == kShapesChanged ||
          gated.verdict == kDeviceModelChanged) {
        kept = WithListing(gated.name, *now);
        changed = true;
      }
      changed |= std::exchange(kept.identity, now->identity) != now->identity;
    }
    return changed ? std::optional(std::move(next)) : std::nullopt;
  }

  Night Finish(Gated gated, const Snapshot& times) {
    StoreTimes(times);
    night_.cases = std::move(gated.cases);
    night_.notes = std::move(gated.notes);
    night_.notes.insert(night_.notes.end(), options_.notes.begin(), options_.notes.end());
    if (const std::vector<std::string> edited = night_.Uncommitted(); !edited.empty()) {
      night_.notes.push_back(fmt::format("It ran with uncommitted edits of {}.", FewOf(edited)));
    }
    night_.accept_gains = CommandToAcceptGains(night_, options_.history);
    const std::optional<Snapshot> next_baseline = NextBaseline(times);
    if (gated.comparison) Store(kComparisonFile, ToJson(*gated.comparison));
    Store(kTrendFile, ToJson(TrendUpTo(times)));
    WriteNightReports(night_, folder_.staging(), options_.figures);

    // The baseline goes first: if it cannot be written, no stored night claims to be it.
    if (next_baseline) history_.StoreBaseline(*next_baseline);
    history_.FinishNight(folder_.Publish(), options_.warn);
    return std::move(night_);
  }

  const NightOptions& options_;
  LockedHistory history_;
  Night night_;
  std::optional<Snapshot> baseline_;
  Blame blame_;
  ResultFolder folder_;
  Sources sources_;
};

}  // namespace

Night RunNight(const std::vector<Case>& cases, const NightOptions& options) {
  return NightInProgress(options, TimeSource::kModel, Repository::Of(cases)).GateAndStore(cases);
}

Night RunNight(Profile profile, const NightOptions& options) {
  if (profile.source == TimeSource::kModel) {
    throw InputError(profile.origin +
                     ": its times are modelled; gate a run folder with CASES --run DIR");
  }
  NightInProgress night(options, profile.source, Repository::At("."));
  return night.GateAndStore(std::move(profile));
}

}  // namespace tilebench
