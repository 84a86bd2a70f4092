#include "tilebench/commands/tune/tune.h"

#include <fmt/core.h>

#include <optional>
#include <set>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/ab/ab.h"
#include "tilebench/commands/explain/explain.h"

namespace tilebench {
namespace {

// A smaller gain is no reason to leave a start that is as fast as the kernel's defaults.
constexpr double kLeastTunedGain = 0.005;

// The case's own tuning, less the knobs that may vary. With it, the kernel chooses those itself.
Tuning FixedKnobs(Tuning given, const TuneOptions& options) {
  std::erase_if(given, [&](const auto& setting) { return options.Varies(setting.first); });
  return given;
}

// Every combination of the candidates, on top of `fixed`; nothing if there are more than `most`.
std::optional<std::vector<Tuning>> GridOf(const Tuning& fixed, const std::vector<Knob>& knobs,
                                          int64_t most) {
  std::vector<Tuning> grid = {fixed};
  for (const Knob& knob : knobs) {
    if (std::ssize(grid) * std::ssize(knob.candidates) > most) return std::nullopt;
    std::vector<Tuning> wider;
    for (Tuning point : grid) {
      for (const int64_t value : knob.candidates) {
        point[knob.name] = value;
        wider.push_back(point);
      }
    }
    grid = std::move(wider);
  }
  return grid;
}

// A run costs the host roughly in proportion to the modelled time of all cores. Unlike the host's
// own clock, that gives the same budget on every machine.
int64_t DefaultBudget(const CaseResult& start) {
  constexpr double kCoreUsInAll = 480'000;
  constexpr double kFewestRuns = 12;
  constexpr double kMostRuns = 120;
  double core_us = 1;
  for (const LaunchTiming& launch : start.timing.warm) {
    for (const CoreTimes& times : launch.core_times) core_us += times.cores * times.core_us;
  }
  return static_cast<int64_t>(std::clamp(kCoreUsInAll / core_us, kFewestRuns, kMostRuns));
}

// The knob with only its nearest candidate on each side of `value`.
Knob Around(Knob knob, int64_t value) {
  const std::set<int64_t> all(knob.candidates.begin(), knob.candidates.end());
  knob.candidates.clear();
  if (const auto at = all.lower_bound(value); at != all.begin()) {
    knob.candidates.push_back(*std::prev(at));
  }
  if (const auto above = all.upper_bound(value); above != all.end()) {
    knob.candidates.push_back(*above);
  }
  return knob;
}

// Coordinate descent: it takes the knobs in turn, and moves as soon as one gains.
class Descent {
 public:
  Descent(Trials& trials, const TuneOptions& options, int64_t budget)
      : trials_(trials), options_(options), budget_(budget) {}

  void Run(const std::vector<Knob>& knobs) {
    MoveToFastest(0);
    // Small steps first, so that a small budget reaches every knob.
    for (const Knob& knob : knobs) {
      while (Vary(Around(knob, centre_->taken.Get(knob.name, 0)))) continue;
    }
    // Each pass starts from the fastest point that has started none, which leads out of a local
    // minimum.
    while (trials_.runs() < budget_) {
      centre_ = nullptr;
      if (!MoveToFastest(0)) return;
      started_.insert(centre_);
      for (const Knob& knob : knobs) Vary(knob);
    }
  }

 private:
  // Both say whether the centre moved. MoveToFastest looks at the trials from `first` on.
  bool Vary(const Knob& knob) {
    const size_t known = trials_.sound().size();
    trials_.Try(Variations(*centre_, knob), budget_);
    return MoveToFastest(known);
  }
  bool MoveToFastest(size_t first) {
    const Trial* before = centre_;
    for (size_t i = first; i < trials_.sound().size(); ++i) {
      const Trial& trial = trials_.sound()[i];
      if (started_.contains(&trial)) continue;
      if (centre_ == nullptr || options_.TimeOf(trial) < options_.TimeOf(*centre_)) {
        centre_ = &trial;
      }
    }
    return centre_ != before;
  }

  Trials& trials_;
  const TuneOptions& options_;
  int64_t budget_;
  const Trial* centre_ = nullptr;
  std::set<const Trial*> started_;
};

// Runs tunings of one case in full.
class Verifier {
 public:
  Verifier(const Trials& trials, SuiteOptions options)
      : trials_(trials), options_(std::move(options)) {
    options_.run = {.keep_outputs = true};
  }

  [[nodiscard]] TunedCase Run(const Trial& trial) const {
    const PreparedCase pinned = trials_.Pinned(trial);
    return {.spec = pinned.spec(), .result = RunSuite({pinned}, options_).front(), .best = trial};
  }

  const TunedCase& Start() {
    if (!start_) start_ = Run(trials_.start());
    return *start_;
  }

  // Empty if the result is right.
  std::string Objection(const CaseResult& result) {
    if (result.failed()) return result.message;
    if (result.status == CaseStatus::kPass) return "";
    const std::vector<Tensor>& before = Start().result.outputs;
    if (before.size() != result.outputs.size()) return "the start gave no outputs to compare with";
    int64_t differing = 0;
    for (size_t i = 0; i < before.size(); ++i) {
      differing += CountDifferences(before[i], result.outputs[i]);
    }
    if (differing == 0) return "";
    return fmt::format("{} elements differ from the start's, and {}", differing, result.message);
  }

 private:
  const Trials& trials_;
  SuiteOptions options_;
  std::optional<TunedCase> start_;
};

// The fastest tuning that is right and takes less than `to_beat_us`, or else the start. Moves those
// that turn out wrong from `ranked` to `dropped`.
TunedCase FastestRightOne(Verifier verifier, const TuneOptions& options, double to_beat_us,
                          std::vector<Trial>& ranked, std::vector<DroppedTrial>& dropped) {
  while (options.TimeOf(ranked.front()) < to_beat_us) {
    TunedCase tuned = verifier.Run(ranked.front());
    std::string objection = verifier.Objection(tuned.result);
    if (objection.empty()) return tuned;
    dropped.push_back({tuned.best.given, DroppedTrial::Cause::kWrongValues, std::move(objection)});
    ranked.erase(ranked.begin());
    // A kernel that is wrong to begin with would be run in full at every point.
    if (verifier.Start().result.failed()) break;
  }
  return verifier.Start();
}

constexpr int kTuneFormat = 1;

void ListTrial(JsonFields& f, const Trial& trial) {
  f("tuning", trial.taken);
  f("warm_us", trial.warm_us);
  f("cold_us", trial.cold_us);
}

void ListTunedCase(JsonFields& f, const TunedCase& tuned) {
  ListCaseHeading(f, tuned.result);
  if (tuned.result.failed()) return;
  f.Object("start", [&](JsonFields& f) { ListTrial(f, tuned.start); });
  f.Object("best", [&](JsonFields& f) { ListTrial(f, tuned.best); });
  f("gain", tuned.gain);
  f("runs", tuned.runs);
  f("exhaustive", tuned.exhaustive);
  f.List("ranked", tuned.ranked, ListTrial);
  f.List("dropped", tuned.dropped, [](JsonFields& f, const DroppedTrial& trial) {
    f("tuning", trial.given);
    f("cause", trial.cause);
    f("reason", trial.reason);
  });
}

}  // namespace

void CheckTunable(const PreparedCase& prepared, const TuneOptions& options) {
  prepared.RequireMemory();
  std::vector<std::string> known;
  for (const Knob& knob : KnobsOf(*prepared.plan().kernel)) {
    if (knob.name == kBlockDim || !knob.candidates.empty()) known.push_back(knob.name);
  }
  for (const std::string& name : options.knobs) {
    if (std::ranges::count(known, name) > 0) continue;
    prepared.spec().field().Fail(UnknownName("knob to search", name, known));
  }
}

TunedCase Tune(const PreparedCase& prepared, const SuiteOptions& suite_options,
               const TuneOptions& options) {
  CheckTunable(prepared, options);
  Trials trials(prepared, suite_options);
  if (trials.start_result().failed()) return {prepared.spec(), trials.start_result()};

  std::vector<Knob> knobs = trials.Knobs();
  std::erase_if(knobs, [&](const Knob& knob) { return !options.Varies(knob.name); });
  const int64_t budget = options.budget > 0 ? options.budget : DefaultBudget(trials.start_result());

  // The kernel's own choice comes first. Any gain over the start counts if that choice has one, so
  // that tuning never does worse than not tuning.
  const Tuning fixed = FixedKnobs(trials.start().given, options);
  trials.Try({fixed}, budget);
  const double start_us = options.TimeOf(trials.start());
  const bool defaults_gain = options.TimeOf(trials.sound().back()) < start_us;
  const double to_beat_us = defaults_gain ? start_us : start_us * (1 - kLeastTunedGain);

  const std::optional<std::vector<Tuning>> grid = GridOf(fixed, knobs, budget - trials.runs());
  if (grid) {
    trials.Try(*grid);
  } else {
    Descent(trials, options, budget).Run(knobs);
  }

  std::vector<Trial> ranked(trials.sound().begin(), trials.sound().end());
  std::ranges::stable_sort(ranked, {}, [&](const Trial& trial) { return options.TimeOf(trial); });
  std::vector<DroppedTrial> dropped = trials.dropped();
  TunedCase tuned = FastestRightOne({trials, suite_options}, options, to_beat_us, ranked, dropped);
  if (tuned.result.failed()) tuned.spec = prepared.spec();
  tuned.result.outputs.clear();
  tuned.start = trials.start();
  tuned.gain = 1 - options.TimeOf(tuned.best) / options.TimeOf(tuned.start);
  tuned.runs = trials.runs();
  tuned.exhaustive = grid.has_value();
  tuned.ranked = std::move(ranked);
  tuned.dropped = std::move(dropped);
  return tuned;
}

void ListFields(JsonFields& f, const std::vector<TunedCase>& cases, const TuneOptions& options) {
  f.Header("tune", kTuneFormat);
  f("cache", options.cache);
  f.List("cases", cases, ListTunedCase);
}

}  // namespace tilebench
