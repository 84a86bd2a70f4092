#include "tilebench/times/analysis/detail/matching.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <span>

#include "tilebench/times/analysis/statistics.h"

namespace tilebench {
namespace {

struct RowKey {
  std::string name;
  std::string shapes;
  std::string dtypes;
  int32_t rank = kNoRank;

  auto operator<=>(const RowKey&) const = default;
};

// Whether every profile has this column for some kernel's inputs.
bool AllGive(const ProfilePair& sides, std::string TensorColumns::*column) {
  const auto gives = [&](const Profile& profile) {
    return std::ranges::any_of(profile.signatures, [&](const KernelSignature& kernel) {
      return !(kernel.inputs.*column).empty();
    });
  };
  return std::ranges::all_of(sides.a.profiles, gives) &&
         std::ranges::all_of(sides.b.profiles, gives);
}

// Decides which row each kernel belongs to.
class RowKeys {
 public:
  explicit RowKeys(const ProfilePair& sides)
      : by_type_(sides.only_means),
        by_rank_(sides.several_ranks),
        by_shapes_(sides.source == TimeSource::kChip && AllGive(sides, &TensorColumns::shapes)),
        by_dtypes_(by_shapes_ && AllGive(sides, &TensorColumns::dtypes)) {
    if (!by_shapes_) return;
    VisitKernels(sides, [&](const KernelSignature& kernel, int side) {
      named_[Exact(kernel)][side] = true;
    });
    VisitKernels(sides, [&](const KernelSignature& kernel, int side) {
      if (named_.at(Exact(kernel)) != kBoth) left_over_[Stemmed(kernel)][side] = true;
    });
  }

  [[nodiscard]] bool by_shapes() const { return by_shapes_; }

  // A kernel with no namesake on the other side joins those that differ only in their numbers.
  [[nodiscard]] RowKey Of(const KernelSignature& kernel) const {
    RowKey key = Exact(kernel);
    if (!by_shapes_ || named_.at(key) == kBoth) return key;
    return left_over_.at(Stemmed(kernel)) == kBoth ? Stemmed(kernel) : key;
  }

  [[nodiscard]] RowKey Exact(const KernelSignature& kernel) const {
    const std::string& name = by_type_ ? kernel.type_or_name() : kernel.name;
    return {kernel.case_name.empty() ? name : kernel.case_name,
            by_shapes_ ? kernel.inputs.shapes : "", by_dtypes_ ? kernel.inputs.dtypes : "",
            by_rank_ ? kernel.rank : kNoRank};
  }

  [[nodiscard]] RowKey Stemmed(const KernelSignature& kernel) const {
    RowKey key = Exact(kernel);
    key.name = NameStem(kernel) + '\0' + kernel.type;
    return key;
  }

 private:
  using Presence = std::array<bool, 2>;
  static constexpr Presence kBoth = {true, true};

  template <typename Visit>
  static void VisitKernels(const ProfilePair& sides, Visit visit) {
    for (const int side : {0, 1}) {
      for (const Profile& profile : (side == 0 ? sides.a : sides.b).profiles) {
        for (const KernelSignature& kernel : profile.signatures) visit(kernel, side);
      }
    }
  }

  bool by_type_;
  bool by_rank_;
  bool by_shapes_;
  bool by_dtypes_;
  std::map<RowKey, Presence> named_;
  std::map<RowKey, Presence> left_over_;
};

// Adds one profile's launches of a row.
void AddSamples(const LaunchTally& tally, const ProfilePair& sides, RowSamples& samples) {
  std::span<const double> steady = tally.durations();
  // Launches that stand at their mean are one sample, and the other side's must be taken alike.
  const double mean_us = steady.empty() ? 0 : SampleMean(steady);
  if (sides.only_means && !steady.empty()) steady = {&mean_us, 1};
  const int64_t slow_starts = sides.source == TimeSource::kModel ? 0 : CountSlowStarts(steady);
  steady = steady.subspan(slow_starts);
  samples.slow_starts += slow_starts;
  samples.steady_us.insert(samples.steady_us.end(), steady.begin(), steady.end());
  if (!steady.empty()) samples.profile_us.push_back(SampleMean(steady));
  samples.count += tally.count();
  ++samples.profiles;
}

// A kernel that a profile lacks was launched zero times there. A case that it lacks was not run,
// and is no faster for that.
void AverageOverProfiles(const ProfileSide& side, const ProfilePair& sides, RowSamples& samples) {
  if (!sides.rows_stand_alone() || samples.profiles == 0) samples.profiles = side.profiles.size();
  samples.count /= samples.profiles;
}

// Sets `unshared` if pairing the sides' launches in order removes most of their variance.
void FindSharedPattern(MatchedRow& row) {
  constexpr double kClearlyShared = 0.25;
  const size_t first = std::max(row.a.slow_starts, row.b.slow_starts);
  const size_t end = std::min(row.a.all.durations().size(), row.b.all.durations().size());
  std::vector<double> a;
  std::vector<double> b;
  std::vector<double> differences;
  for (size_t i = first; i < end; ++i) {
    a.push_back(LogOfUs(row.a.all.durations()[i]));
    b.push_back(LogOfUs(row.b.all.durations()[i]));
    differences.push_back(b.back() - a.back());
  }
  const double apart = SampleVariance(a) + SampleVariance(b);
  const double paired = SampleVariance(differences);
  if (paired < kClearlyShared * apart) row.a.unshared = row.b.unshared = paired / apart;
}

using RowsByKey = std::map<std::pair<RowKey, CacheState>, MatchedRow>;

// Gives each row its time on each earlier night, and then in B.
void AddNights(std::span<const EarlierNight> nights, const ProfilePair& sides, const RowKeys& keys,
               RowsByKey& rows) {
  for (auto& [key, row] : rows) row.nights.resize(nights.size() + 1);
  const std::set<int32_t> ranks = sides.b.profiles[0].Ranks();
  const std::vector<KernelOnNight> tonight = KernelsOfNight(sides.b.profiles[0]);
  for (size_t night = 0; night <= nights.size(); ++night) {
    const std::vector<KernelOnNight>& kernels =
        night < nights.size() ? nights[night].kernels : tonight;
    const auto rank_of = [](const KernelOnNight& times) { return times.kernel.rank; };
    const bool several_ranks =
        std::ranges::adjacent_find(kernels, std::not_equal_to(), rank_of) != kernels.end();
    for (const KernelOnNight& times : kernels) {
      if (several_ranks && !ranks.contains(times.kernel.rank)) continue;
      auto row = rows.find({keys.Exact(times.kernel), times.cache});
      if (row == rows.end()) row = rows.find({keys.Stemmed(times.kernel), times.cache});
      if (row == rows.end()) continue;
      NightTime& time = row->second.nights[night];
      time.launches += times.launches;
      const double share = times.launches / time.launches;
      time.typical_us += share * (times.typical_us - time.typical_us);
      time.mean_us += share * (times.mean_us - time.mean_us);
    }
  }
}

}  // namespace

std::string NameStem(const KernelSignature& kernel) {
  // A compiler names a kernel after its type, but a MemSet after the kernel that it serves.
  const bool generated = !kernel.type.empty() && kernel.name.find(kernel.type) != std::string::npos;
  if (!generated && kernel.type != "MemSet") return kernel.name;
  std::string stem = kernel.name;
  std::erase_if(stem, [](unsigned char c) { return std::isdigit(c); });
  return stem;
}

std::vector<MatchedRow> MatchRows(const ProfilePair& sides, std::span<const EarlierNight> nights,
                                  std::vector<std::string>& notes) {
  const RowKeys keys(sides);
  const bool by_name_alone = sides.source == TimeSource::kChip && !keys.by_shapes();
  if (sides.only_means) {
    notes.emplace_back("a profile has only totals by type, so kernels are matched by type alone");
  } else if (by_name_alone) {
    notes.emplace_back("a profile has no shapes, so kernels are matched by name alone");
  }
  const auto key_of = [&](const KernelSignature& kernel) { return keys.Of(kernel); };
  RowsByKey rows;
  bool outside_steps = false;
  for (const auto& [side, samples] :
       {std::pair(&sides.a, &MatchedRow::a), std::pair(&sides.b, &MatchedRow::b)}) {
    for (const Profile& profile : side->profiles) {
      for (const CacheState cache : sides.caches) {
        const auto tally = [&, side = side](bool judged) {
          return TallyBy(profile, key_of, [&](const LaunchRecord& launch) {
            // It cannot be scaled by the number of steps.
            const bool stray = sides.steps_differ() && launch.step == LaunchRecord::kUnknown;
            return side->StateOf(launch) == cache && stray != judged &&
                   !profile.of(launch).communication;
          });
        };
        for (const bool judged : {true, false}) {
          for (const auto& [key, group] : tally(judged)) {
            MatchedRow& row = rows[{key, cache}];
            (row.*samples).all.Add(group);
            if (judged) AddSamples(group, sides, row.*samples);
            outside_steps |= !judged;
          }
        }
      }
    }
  }
  if (outside_steps) notes.emplace_back("launches outside any step are left out of the verdict");
  if (!nights.empty()) AddNights(nights, sides, keys, rows);

  std::vector<MatchedRow> matched;
  for (auto& [key, row] : rows) {
    row.kernel = &(row.b.all.count() > 0 ? row.b : row.a).all.kernel();
    row.name = row.kernel->case_name.empty() ? row.kernel->name : row.kernel->case_name;
    if (sides.only_means) row.name = key.first.name;
    row.rank = key.first.rank;
    row.mixes_shapes = by_name_alone;
    row.cache = key.second;
    AverageOverProfiles(sides.a, sides, row.a);
    AverageOverProfiles(sides.b, sides, row.b);
    if (sides.source == TimeSource::kChip && !sides.only_means) FindSharedPattern(row);
    matched.push_back(std::move(row));
  }
  return matched;
}

}  // namespace tilebench
