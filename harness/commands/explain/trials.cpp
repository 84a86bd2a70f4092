#include "tilebench/commands/explain/trials.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/hash.h"
#include "tilebench/base/parallel.h"

namespace tilebench {
namespace {

// Two tunings of one case issue the same instructions if these are equal.
std::string KeyOfPlan(const Plan& plan) {
  std::string bytes = plan.kernel->Name() + FormatTuning(plan.info.tuning);
  for (const DeviceTensor& tensor : plan.info.tensors) {
    bytes.append(reinterpret_cast<const char*>(tensor.content.data()), tensor.content.size());
  }
  return HashOf(bytes);
}

// Parts of the chip, whole waves, and powers of two for kernels that must divide their data evenly.
std::vector<int64_t> BlockDimCandidates(int64_t usual, int64_t cores) {
  std::set<int64_t> counts = {usual / 2,     usual, 2 * usual, cores / 4, cores / 2,
                              cores * 3 / 4, cores, 2 * cores, 4 * cores};
  // Very few blocks are slow to emulate, and can only win where few are usual.
  const int64_t fewest = std::min(usual, cores) / 8;
  for (int64_t power = 1; power < 2 * cores; power *= 2) {
    if (power >= fewest) counts.insert(power);
  }
  std::erase_if(counts, [](int64_t count) { return count < 1 || count > kMaxBlockDim; });
  return {counts.begin(), counts.end()};
}

// Why the result is unsound: it failed, or has a kind of finding that the start lacks.
std::optional<std::string> FaultOf(const CaseResult& result, const CaseResult& start) {
  if (result.failed()) return result.message;
  for (const Finding& finding : result.findings) {
    if (std::ranges::count(start.findings, finding.kind, &Finding::kind) > 0) continue;
    return fmt::format("{}: {}", Name(finding.kind), finding.message);
  }
  return std::nullopt;
}

}  // namespace

std::string FormatTuning(const Tuning& tuning) {
  std::string text;
  for (const auto& [knob, value] : tuning) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", knob, value);
  }
  return text;
}

const char* Name(DroppedTrial::Cause cause) {
  constexpr std::array kNames = {"refused", "findings", "other_output", "wrong_values"};
  return kNames[static_cast<int>(cause)];
}

Trials::Trials(const PreparedCase& start, SuiteOptions options)
    : untuned_(start.spec().With({"tuning=null"})),
      knobs_(KnobsOf(*start.plan().kernel)),
      options_(std::move(options)) {
  options_.run = {.timing_only = true, .written_ranges = true};
  options_.workers = 0;
  start_result_ = RunSuite({start}, options_).front();
  plans_.insert(KeyOfPlan(start.plan()));
  Record(start.plan().param.tuning, start_result_);
}

std::vector<Knob> Trials::Knobs() const {
  if (untuned_.field().Has("program")) return {};
  const LaunchSummary& launch = start_result_.launches[LongestLaunch(start_result_.timing.warm)];
  std::vector<Knob> knobs = knobs_;
  std::ranges::find(knobs, kBlockDim, &Knob::name)->candidates =
      BlockDimCandidates(start_result_.tuning.Get(kBlockDim, launch.block_dim), launch.cores);
  std::erase_if(knobs, [](const Knob& knob) { return knob.candidates.empty(); });
  return knobs;
}

void Trials::Try(const std::vector<Tuning>& tunings, int64_t budget) {
  if (runs_ >= budget) return;
  std::vector<Tuning> fresh;
  for (const Tuning& given : tunings) {
    if (asked_.insert(given).second) fresh.push_back(given);
  }
  // Preparing a user's kernel compiles it.
  std::vector<std::optional<PreparedCase>> prepared(fresh.size());
  std::vector<std::string> refusals(fresh.size());
  ParallelFor(std::ssize(fresh), [&](int64_t i) {
    try {
      prepared[i].emplace(untuned_.WithTuning(fresh[i]));
    } catch (const InputError& refusal) {
      refusals[i] = refusal.what();
      const std::string label = untuned_.Label() + ": ";
      if (refusals[i].starts_with(label)) refusals[i].erase(0, label.size());
    }
  });

  std::vector<PreparedCase> batch;
  std::vector<const Tuning*> givens;
  for (size_t i = 0; i < fresh.size() && runs_ < budget; ++i) {
    if (std::optional<PreparedCase>& point = prepared[i]; !point) {
      dropped_.push_back({fresh[i], DroppedTrial::Cause::kRefused, refusals[i]});
    } else if (plans_.insert(KeyOfPlan(point->plan())).second) {
      batch.push_back(*std::move(point));
      givens.push_back(&fresh[i]);
      ++runs_;
    }
  }
  const std::vector<CaseResult> results = RunSuite(batch, options_);
  for (size_t i = 0; i < results.size(); ++i) Record(*givens[i], results[i]);
}

void Trials::Record(const Tuning& given, const CaseResult& result) {
  if (const std::optional<std::string> fault = FaultOf(result, start_result_)) {
    dropped_.push_back({given, DroppedTrial::Cause::kFindings, *fault});
  } else if (result.written_ranges != start_result_.written_ranges) {
    dropped_.push_back(
        {given, DroppedTrial::Cause::kOtherOutput, "it writes other parts of the outputs"});
  } else {
    sound_.push_back({given, result.tuning, result.warm_us(), result.cold_us()});
  }
}

PreparedCase Trials::Pinned(const Trial& trial) const {
  PreparedCase tried(untuned_.WithTuning(trial.given));
  // A kernel may tile otherwise when it is told a value than when it chooses that value. Such a
  // knob stays its own to choose.
  const std::string key = KeyOfPlan(tried.plan());
  for (const auto& [knob, value] : trial.taken) {
    try {
      PreparedCase pinned(tried.spec().WithTuning({{knob, value}}));
      if (KeyOfPlan(pinned.plan()) == key) tried = std::move(pinned);
    } catch (const InputError&) {
      continue;
    }
  }
  return tried;
}

std::vector<Tuning> Variations(const Trial& centre, const Knob& knob) {
  std::vector<Tuning> tunings;
  for (const int64_t value : knob.candidates) {
    if (centre.taken.contains(knob.name) && centre.taken.at(knob.name) == value) continue;
    tunings.push_back(centre.given);
    tunings.back()[knob.name] = value;
  }
  return tunings;
}

}  // namespace tilebench
