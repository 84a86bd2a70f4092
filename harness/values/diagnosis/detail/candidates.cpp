#include "tilebench/values/diagnosis/detail/candidates.h"

#include <algorithm>
#include <cmath>

namespace tilebench::diagnosis {
namespace {

constexpr double kMostBitsOfOneMatch = 12;
constexpr double kBitsToAccept = 10;
constexpr double kNearlyAll = 0.9;

// -log2 of the chance that an unrelated prediction, as far off as this error, would match it.
double BitsOfMatch(const Probe& probe) {
  if (!std::isfinite(probe.error())) return kMostBitsOfOneMatch;
  return std::clamp(std::log2(std::abs(probe.error()) / probe.resolution) - 1, 0.0,
                    kMostBitsOfOneMatch);
}

bool LooksUnwritten(const Probe& probe) { return probe.actual == 0 || std::isnan(probe.actual); }

double Consistency(const OutputSample& sample, const Candidate& candidate) {
  const Probes& right = sample.right();
  if (right.empty()) return 1;
  const auto agrees = [&](const Probe* probe) {
    const Fit fit = candidate.test(*probe);
    return fit == Fit::kMatch || (fit == Fit::kOpen && LooksUnwritten(*probe));
  };
  return static_cast<double>(std::ranges::count_if(right, agrees)) / right.size();
}

// Whether the matches are just the elements of one sign, as under abs or a leaky ReLU.
bool SplitBySign(const Probes& matched, const Probes& right) {
  constexpr size_t kEnough = 8;
  const double sign = matched[0]->truth < 0 ? -1 : 1;
  const auto has_sign = [sign](const Probe* probe) {
    return sign * probe->truth > 2 * probe->resolution;
  };
  const auto has_other = [sign](const Probe* probe) { return sign * probe->truth < 0; };
  return std::min(matched.size(), right.size()) >= kEnough &&
         std::ranges::none_of(matched, has_other) && std::ranges::none_of(right, has_sign) &&
         std::ranges::any_of(right, has_other);
}

}  // namespace

std::optional<Match> TestCandidate(const OutputSample& sample, Candidate candidate,
                                   const Probes& open) {
  // A miss on a very long sum is costly, so fewer are allowed.
  constexpr int64_t kTermsPerMatch = int64_t{1} << 20;
  constexpr int64_t kMostMissesPerMatch = 6;
  const int64_t misses_per_match =
      std::clamp<int64_t>(kTermsPerMatch / (open[0]->terms.size() + 1), 1, kMostMissesPerMatch);
  Probes matched;
  Probes unconstrained;
  int64_t misses = 0;
  for (const Probe* probe : open) {
    // Integers past 2^53 can differ and yet be one double, which any hypothesis would match.
    const Fit fit = probe->actual == probe->truth ? Fit::kMiss : candidate.test(*probe);
    if (fit != Fit::kMiss) {
      (fit == Fit::kMatch ? matched : unconstrained).push_back(probe);
    } else if (++misses >= misses_per_match * (std::ssize(matched) + 1)) {
      return {};
    }
  }
  if (matched.empty()) return {};

  // An error of one step matches by chance about half the time, so it counts only if nearly all do.
  const double share = static_cast<double>(matched.size()) / (std::ssize(matched) + misses);
  const double least_bits = share >= kNearlyAll && !candidate.loose ? 1 : 0;
  double bits = 0;
  for (const Probe* probe : matched) {
    if (probe->actual != 0 || candidate.predicts_zeros) {
      bits += std::max(least_bits, BitsOfMatch(*probe));
    }
  }
  if (bits < kBitsToAccept + candidate.freedom) return {};
  // If only some match, each must be over four times as close as picking that share by chance.
  if (share < kNearlyAll && bits / matched.size() < 2 - std::log2(share)) return {};

  if (candidate.loose && SplitBySign(matched, sample.right())) return {};

  const double consistency = Consistency(sample, candidate);
  if (candidate.must_hold_everywhere && consistency < 1) return {};
  // Its gaps may hold anything, but it must not explain an output by calling most of it a gap.
  if (unconstrained.size() > 2 * matched.size()) {
    std::erase_if(unconstrained, [](const Probe* probe) { return !LooksUnwritten(*probe); });
  }
  if (share >= kNearlyAll) {
    matched.insert(matched.end(), unconstrained.begin(), unconstrained.end());
  }
  return Match{std::move(candidate), std::move(matched), consistency};
}

}  // namespace tilebench::diagnosis
