#include "tilebench/times/analysis/detail/root_causes.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/times/analysis/detail/profile_pair.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {
namespace {

// Kernels that only prepare another kernel's data.
enum class HelperKind : uint8_t { kNone, kCast, kSlice, kMove };

// Of the largest tensor in "4,512;512". 0 if there is none.
double MostElements(std::string_view shapes) {
  double most = 0;
  double elements = 1;
  for (const char* at = shapes.begin(); at != shapes.end();) {
    int64_t extent = 1;
    at = std::from_chars(at, shapes.end(), extent).ptr;
    elements *= std::max<int64_t>(extent, 1);
    most = std::max(most, elements);
    if (at != shapes.end() && *at++ == ';') elements = 1;
  }
  return most;
}

// Of the widest floating-point tensor in "FLOAT16;INT64". 0 if there is none.
int MostFloatBits(std::string_view dtypes) {
  const std::string list = std::string(dtypes) + ';';
  for (const auto& [ending, bits] : {std::pair{"DOUBLE;", 64},
                                     {"FLOAT;", 32},
                                     {"FLOAT32;", 32},
                                     {"FLOAT16;", 16},
                                     {"BF16;", 16},
                                     {"FLOAT8", 8}}) {
    if (list.find(ending) != std::string::npos) return bits;
  }
  return 0;
}

// It casts the main tensor, not a small operand: up on the way in, or down on the way out from a
// type that an operand has.
bool IsPromotion(const KernelSignature& cast, const KernelSignature& fused, bool before) {
  const double inputs = MostElements(fused.inputs.shapes);
  const double outputs = MostElements(fused.outputs.shapes);
  const double main = outputs > 0 ? std::min(inputs, outputs) : inputs;
  const double elements = MostElements(cast.inputs.shapes);
  if (elements > 0 && elements < main / 2) return false;
  const int from = MostFloatBits(cast.inputs.dtypes);
  const int to = MostFloatBits(cast.outputs.dtypes);
  if (from == 0 || to == 0) return true;
  const int operands = MostFloatBits(fused.inputs.dtypes);
  return before ? to >= from : to <= from && (operands == 0 || operands >= from);
}

// By its type or, if the profile gives none, by its name.
HelperKind HelperKindOf(const KernelSignature& kernel) {
  // A name such as aclnnCat_TensorMoveAiCore_TensorMove or trans_TransData_3 ends with its type.
  std::string_view type = kernel.type_or_name();
  type = type.substr(0, type.find_last_not_of("0123456789_") + 1);
  if (kernel.type.empty()) type.remove_prefix(type.find_last_of("_/") + 1);
  if (type.ends_with('V') || type.ends_with('D')) type.remove_suffix(1);  // SliceD, SliceV2

  constexpr std::pair<std::string_view, HelperKind> kHelpers[] = {
      {"Cast", HelperKind::kCast},          {"Slice", HelperKind::kSlice},
      {"StridedSlice", HelperKind::kSlice}, {"AsStrided", HelperKind::kSlice},
      {"Split", HelperKind::kSlice},        {"SplitV", HelperKind::kSlice},
      {"TensorMove", HelperKind::kMove},    {"TransData", HelperKind::kMove},
      {"Transpose", HelperKind::kMove},     {"ViewCopy", HelperKind::kMove},
      {"Contiguous", HelperKind::kMove}};
  for (const auto& [name, kind] : kHelpers) {
    if (type == name) return kind;
  }
  return HelperKind::kNone;
}

// Whether `helper`, launched just before or just after `fused`, fits the root cause of its kind.
// What the profile does not say is taken to fit.
bool ServesKernel(const KernelSignature& helper, const KernelSignature& fused, bool before) {
  switch (HelperKindOf(helper)) {
    case HelperKind::kCast:
      return IsPromotion(helper, fused, before);
    case HelperKind::kSlice:
      return before;
    case HelperKind::kMove:
      return helper.outputs.dtypes.empty() ||
             MostFloatBits(helper.inputs.dtypes) == MostFloatBits(helper.outputs.dtypes);
    case HelperKind::kNone:
      break;
  }
  return false;
}

// Launches and time per profile, with B's scaled to A's length.
struct KernelShare {
  const KernelSignature* kernel = nullptr;
  double a_count = 0;
  double b_count = 0;
  double a_us = 0;
  double b_us = 0;
  bool fused = false;

  [[nodiscard]] bool grew() const { return b_count > a_count + kCountRounding; }
  [[nodiscard]] bool shrank() const { return a_count > b_count + kCountRounding; }
  [[nodiscard]] double gone_us() const { return shrank() ? a_us * (1 - b_count / a_count) : 0; }
};

// A new shape does not make a new kernel, but a new dtype does. Helpers are told apart by shape
// too, so that those that were there before are not blamed.
using ShareKey = std::tuple<std::string, std::string, std::string, std::string>;

ShareKey ShareKeyOf(const KernelSignature& kernel) {
  const bool helper = HelperKindOf(kernel) != HelperKind::kNone;
  return {NameStem(kernel), kernel.type, kernel.inputs.dtypes, helper ? kernel.inputs.shapes : ""};
}

struct HelperCause {
  HelperKind kind;
  const char* id;
  double least_per_launch;  // new helpers beside the fused kernel, for each launch of it
  const char* finding;
  const char* remedy;
};

constexpr HelperCause kHelperCauses[] = {
    {HelperKind::kCast, "R1", 0.5, "casts of the main tensor flank",
     "A wider operand promotes it: cast the small operands down."},
    {HelperKind::kSlice, "R2", 0.5, "slices run just before",
     "A view is being copied: take strided input, or fuse the slice too."},
    {HelperKind::kMove, "R3", 0, "layout moves run next to",
     "Its neighbours want another layout: agree on one, or merge the kernels."}};

// The launches of one workload, or of one modelled case, on both sides.
class Fusion {
 public:
  explicit Fusion(std::string prefix) : prefix_(std::move(prefix)) {}

  void Add(const LaunchRecord& launch, const KernelSignature& kernel, bool in_b, double weight,
           size_t run) {
    KernelShare*& share = share_of_[&kernel];
    if (!share) share = &shares_[ShareKeyOf(kernel)];
    share->kernel = &kernel;
    (in_b ? share->b_count : share->a_count) += weight;
    (in_b ? share->b_us : share->a_us) += launch.timed() ? weight * launch.duration_us : 0;
    if (!in_b) return;
    b_weight_ = weight;
    streams_[{run, kernel.rank, launch.device, launch.stream}].push_back({&launch, &kernel, share});
  }

  // The kernels that the user names, or else those that only B has. False if there is none.
  bool MarkFused(const std::vector<LaunchExpectation>& named) {
    bool any = false;
    for (const auto& [kernel, share] : share_of_) {
      const auto matches = [kernel = kernel](const auto& name) { return name.Matches(*kernel); };
      share->fused |=
          share->b_count > 0 &&
          (named.empty() ? share->a_count == 0 && HelperKindOf(*kernel) == HelperKind::kNone
                         : std::ranges::any_of(named, matches));
      any |= share->fused;
    }
    return any;
  }

  // FindHelpers needs this, as a file's rows may be in any order.
  void SortStreams() {
    for (auto& [id, stream] : streams_) {
      std::ranges::stable_sort(stream, {},
                               [](const Entry& entry) { return entry.launch->start_ns; });
    }
  }

  [[nodiscard]] std::optional<RootCause> FindHelpers(const HelperCause& cause) const {
    double net_growth = 0;
    for (const auto& [key, share] : shares_) {
      if (HelperKindOf(*share.kernel) == cause.kind) net_growth += share.b_count - share.a_count;
    }
    if (net_growth < kCountRounding) return std::nullopt;
    Neighbours blamed;
    std::vector<std::string> names;
    for (const auto& [key, found] : NeighboursOf(cause.kind)) {
      const KernelShare& fused = shares_.at(key);
      if (std::min(found.count, net_growth) < cause.least_per_launch * fused.b_count) continue;
      blamed.count += found.count;
      blamed.us += found.us;
      names.push_back(fused.kernel->name);
    }
    if (names.empty()) return std::nullopt;
    return RootCause{cause.id, fmt::format("{}new {} {} (launches: {:.6g}, time: {} us). {}",
                                           prefix_, cause.finding, FewOf(names), blamed.count,
                                           FormatUs(blamed.us), cause.remedy)};
  }

  [[nodiscard]] std::optional<RootCause> FindSlowKernel(double threshold) const {
    double new_us = 0;
    double gone_us = 0;
    std::vector<std::string> names;
    for (const auto& [key, share] : shares_) {
      if (!share.fused) {
        gone_us += share.gone_us();
        continue;
      }
      new_us += share.b_us;
      gone_us += share.a_us;
      names.push_back(share.kernel->name);
    }
    if (gone_us == 0 || new_us <= gone_us * (1 + threshold)) return std::nullopt;
    return RootCause{"R5",
                     fmt::format("{}{} is itself slow: it takes {} us, and what it replaces took "
                                 "{} us. Cut its traffic, or give each program more work.",
                                 prefix_, FewOf(names), FormatUs(new_us), FormatUs(gone_us))};
  }

 private:
  struct Entry {
    const LaunchRecord* launch;
    const KernelSignature* kernel;
    const KernelShare* share;
  };
  struct Neighbours {
    double count = 0;
    double us = 0;
  };

  // For each fused kernel, the helpers of a grown kind in the unbroken runs of helpers beside it.
  [[nodiscard]] std::map<ShareKey, Neighbours> NeighboursOf(HelperKind kind) const {
    std::map<const KernelShare*, Neighbours> found;
    for (const auto& [id, stream] : streams_) {
      const auto is_main = [](const Entry& entry) {
        return entry.share->fused || HelperKindOf(*entry.kernel) == HelperKind::kNone;
      };
      const Entry* previous = nullptr;
      for (auto run = stream.begin(); run != stream.end();) {
        const auto run_end = std::find_if(run, stream.end(), is_main);
        const Entry* next = run_end == stream.end() ? nullptr : &*run_end;
        for (const Entry& helper : std::span(run, run_end)) {
          if (!helper.share->grew() || HelperKindOf(*helper.kernel) != kind) continue;
          const auto serves = [&](const Entry* main) {
            return main && main->share->fused &&
                   ServesKernel(*helper.kernel, *main->kernel, main == next);
          };
          if (!serves(next) && !serves(previous)) continue;
          Neighbours& neighbours = found[(serves(next) ? next : previous)->share];
          neighbours.count += b_weight_;
          neighbours.us += helper.launch->timed() ? b_weight_ * helper.launch->duration_us : 0;
        }
        previous = next;
        run = next ? run_end + 1 : run_end;
      }
    }
    std::map<ShareKey, Neighbours> by_key;
    for (const auto& [share, neighbours] : found) by_key[ShareKeyOf(*share->kernel)] = neighbours;
    return by_key;
  }

  std::string prefix_;  // of messages
  std::map<ShareKey, KernelShare> shares_;
  std::map<const KernelSignature*, KernelShare*> share_of_;
  // B's launches, by profile, device and stream; and what each counts for.
  std::map<std::tuple<size_t, int32_t, int32_t, int32_t>, std::vector<Entry>> streams_;
  double b_weight_ = 1;
};

// By case; a measured workload's is under the empty name.
std::map<std::string, Fusion> GatherFusions(const ProfilePair& sides, const RunLengths& lengths) {
  std::map<std::string, Fusion> fusions;
  for (const ProfileSide* side : {&sides.a, &sides.b}) {
    const bool in_b = side == &sides.b;
    const double weight = (in_b ? lengths.b_scale : 1) / side->profiles.size();
    for (size_t run = 0; run < side->profiles.size(); ++run) {
      const Profile& profile = side->profiles[run];
      for (const LaunchRecord& launch : profile.launches) {
        const KernelSignature& kernel = profile.of(launch);
        if (kernel.communication || !sides.InTotals(*side, launch)) continue;
        const std::string& name = kernel.case_name;
        fusions.try_emplace(name, name.empty() ? "" : name + ": ")
            .first->second.Add(launch, kernel, in_b, weight, run);
      }
    }
  }
  return fusions;
}

std::optional<RootCause> FindMissedSites(const LaunchExpectation& fused, const ProfilePair& sides) {
  const double found = CountLaunches(fused, sides.b, sides);
  if (found >= fused.count.value_or(1)) return std::nullopt;
  const std::string sites = fused.count ? fmt::format(", not the {} expected", *fused.count) : "";
  return RootCause{"R4",
                   fmt::format("{} is launched {:.10g} times{}{}. Sites have fallen back to the "
                               "old kernels: check the pattern's guards and their order.",
                               fused.kernel, found, fused.per_step ? " a step" : "", sites)};
}

}  // namespace

std::vector<RootCause> FindRootCauses(const ProfilePair& sides, const RunLengths& lengths,
                                      const CompareOptions& options,
                                      const ProfileComparison& comparison) {
  std::vector<RootCause> causes;
  if (sides.source == TimeSource::kHost) return causes;
  for (const LaunchExpectation& fused : options.fused) {
    if (std::optional<RootCause> cause = FindMissedSites(fused, sides)) causes.push_back(*cause);
  }
  if (sides.only_means) return causes;  // which launches are neighbours is not known
  const bool missed_sites = !causes.empty();
  // Without a new kernel there is nothing to explain, and no need to walk every launch again.
  const auto added = [](const ComparedRow& row) { return row.verdict == TimingVerdict::kAdded; };
  if (sides.source == TimeSource::kChip && options.fused.empty() &&
      std::ranges::none_of(comparison.rows, added)) {
    return causes;
  }
  std::set<std::string> sound_cases = {""};  // that is a measured workload's name
  for (const ComparedRow& row : comparison.rows) {
    if (sides.rows_stand_alone() && row.ratio && !row.device_model_changed) {
      sound_cases.insert(row.name);
    }
  }
  for (auto& [name, fusion] : GatherFusions(sides, lengths)) {
    if (!sound_cases.contains(name) || !fusion.MarkFused(options.fused)) continue;
    fusion.SortStreams();
    const size_t before = causes.size();
    for (const HelperCause& helper : kHelperCauses) {
      if (std::optional<RootCause> cause = fusion.FindHelpers(helper)) causes.push_back(*cause);
    }
    if (missed_sites || causes.size() > before) continue;
    if (std::optional<RootCause> cause = fusion.FindSlowKernel(comparison.threshold)) {
      causes.push_back(*cause);
    }
  }
  std::ranges::stable_sort(causes, {}, &RootCause::id);
  return causes;
}

}  // namespace tilebench
