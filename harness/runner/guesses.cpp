#include "tilebench/runner/guesses.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/files.h"
#include "tilebench/base/hash.h"
#include "tilebench/chip/device/device_file.h"

namespace tilebench {
namespace {

constexpr double kSlowing = 1.25;
constexpr double kDominantShare = 0.1;

class GuessTrials {
 public:
  GuessTrials(std::span<const PreparedCase> cases, double us, SuiteOptions options)
      : cases_(cases), us_(us), options_(std::move(options)) {}

  // Halving the list finds the few constants that matter in few runs. Returns the list's share.
  double Search(std::span<const std::string> names, std::vector<Guesses::Constant>& dominant,
                double least_share = kDominantShare) {
    const double share = ShareOf(names);
    if (std::abs(share) < least_share) return share;
    if (names.size() == 1) {
      dominant.push_back({names[0], share});
    } else {
      Search(names.first(names.size() / 2), dominant);
      Search(names.subspan(names.size() / 2), dominant);
    }
    return share;
  }

 private:
  double ShareOf(std::span<const std::string> names) {
    std::vector<PreparedCase> slowed;
    for (const PreparedCase& prepared : cases_) {
      const Device& device = prepared.plan().param.device;
      std::vector<std::string> own = device.guessed;
      std::erase_if(own, [&](const auto& name) { return std::ranges::count(names, name) == 0; });
      slowed.push_back(
          OnDevice(prepared.spec(), FormatDevice(Slowed(device, own, kSlowing)), scratch_.path()));
    }
    const std::vector<CaseResult> results = RunSuite(slowed, options_);
    if (!std::ranges::all_of(results, &CaseResult::timed)) return 0;
    const double us = results.back().warm_us() - (results.size() > 1 ? results[0].warm_us() : 0);
    return (us / us_ - 1) / (kSlowing - 1);
  }

  std::span<const PreparedCase> cases_;
  double us_;
  SuiteOptions options_;
  TemporaryFolder scratch_;
};

}  // namespace

std::string Guesses::Describe() const {
  // Constants overlap and offset each other, so their shares do not add up, and are not shown.
  std::vector<std::string> names(dominant.size());
  std::ranges::transform(dominant, names.begin(), &Constant::name);
  const std::string total =
      fmt::format("{:.0f}% rests on guessed constants", 100 * std::min(std::abs(share), 1.0));
  return names.empty() ? total : fmt::format("{} ({})", total, fmt::join(names, ", "));
}

void ListFields(JsonFields& f, Guesses& guesses) {
  f("share", guesses.share);
  f.List("constants", guesses.dominant, [](JsonFields& f, Guesses::Constant& constant) {
    f("name", constant.name);
    f("share", constant.share);
  });
}

Guesses WeighGuesses(std::span<const PreparedCase> cases, double us, SuiteOptions options,
                     double least_share) {
  std::set<std::string> guessed;
  for (const PreparedCase& prepared : cases) {
    const std::vector<std::string>& own = prepared.plan().param.device.guessed;
    guessed.insert(own.begin(), own.end());
  }
  Guesses guesses;
  if (guessed.empty()) return guesses;
  options.run = {.timing_only = true, .check_hazards = false};
  options.on_start = nullptr;
  const std::vector<std::string> names(guessed.begin(), guessed.end());
  guesses.share =
      GuessTrials(cases, us, std::move(options)).Search(names, guesses.dominant, least_share);
  std::ranges::stable_sort(guesses.dominant, std::greater(),
                           [](const Guesses::Constant& one) { return std::abs(one.share); });
  return guesses;
}

PreparedCase OnDevice(const Case& spec, const std::string& device_text,
                      const std::filesystem::path& scratch) {
  const std::filesystem::path file = scratch / (HashOf(device_text) + ".json");
  if (!exists(file)) WriteFileAtomically(file, device_text);
  return PreparedCase(spec.With({"device=" + Json(file.string()).dump()}));
}

}  // namespace tilebench
