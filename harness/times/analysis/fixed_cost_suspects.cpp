#include "tilebench/times/analysis/fixed_cost_suspects.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tilebench/base/error.h"
#include "tilebench/times/analysis/detail/tally.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench {
namespace {

// An Ascend 910B2's, for a profile that gives no hint.
constexpr int kAssumedCubeCores = 24;
constexpr int kAssumedVectorCores = 48;

// The first cut-off is from MindIE-SD's fusion guide; the others are our choices.
constexpr double kLeastVectorShare = 0.02;
constexpr double kComparableScalarTime = 0.5;
constexpr double kManyProgramsPerCore = 4;
constexpr double kClearlyIdleShare = 0.2;
constexpr double kLaunchCostUs = 3;  // which even an empty kernel may spend outside its pipes

int CoresFor(const KernelSignature& kernel, const KernelTimes& times, const Profile& profile) {
  // Some chips label vector kernels AI_CORE, so the counters are the better evidence.
  const bool cube = times.pipes ? times.pipes->busy_us[ProfiledPipe::kMac] > 0
                                : kernel.core == "AI_CORE" || kernel.core == "MIX_AIC";
  if (cube) return profile.cube_cores > 0 ? profile.cube_cores : kAssumedCubeCores;
  return profile.vector_cores > 0 ? profile.vector_cores : kAssumedVectorCores;
}

void ApplyScreens(ScreenedKernel& kernel) {
  const KernelTimes& times = kernel.times;
  if (times.block_dim > 0) {
    const double per_core = 1.0 * times.block_dim / kernel.cores;
    kernel.programs_per_core = {per_core, per_core >= kManyProgramsPerCore};
  }
  if (!times.pipes || times.mean_us() <= 0) return;
  const double vector_us = times.pipes->busy_us[ProfiledPipe::kVec];
  if (vector_us >= kLeastVectorShare * times.mean_us()) {
    const double ratio = times.pipes->busy_us[ProfiledPipe::kVectorScalar] / vector_us;
    kernel.scalar_over_vector = {ratio, ratio >= kComparableScalarTime};
  }
  const double idle_us = times.mean_us() - times.PipeSumUs();
  const double share = idle_us / times.mean_us();
  kernel.idle_share = {share, share >= kClearlyIdleShare && idle_us > kLaunchCostUs};
}

}  // namespace

FixedCostScreens ScreenForFixedCost(const Profile& profile, int cores) {
  if (profile.source == TimeSource::kHost) {
    throw InputError(profile.origin + ": holds host times; the screens need a device's profile");
  }
  FixedCostScreens screens{
      .origin = profile.origin, .source = profile.source, .notes = NotesOn(profile)};
  const CacheState cache = profile.MainCache();
  const auto key_of = [](const KernelSignature& kernel) {
    return std::tuple(kernel.case_name, kernel.name, kernel.inputs.shapes, kernel.inputs.dtypes);
  };
  const auto wanted = [&](const LaunchRecord& launch) {
    return CountsTowards(cache, launch.cache) && !profile.of(launch).communication;
  };
  for (const auto& [key, tally] : TallyBy(profile, key_of, wanted)) {
    const KernelSignature& signature = tally.kernel();
    ScreenedKernel kernel{.name = signature.case_name.empty()
                                      ? signature.name
                                      : signature.case_name + '/' + signature.name,
                          .shapes = signature.inputs.shapes,
                          .times = tally.Times()};
    kernel.cores = cores > 0 ? cores : CoresFor(signature, kernel.times, profile);
    ApplyScreens(kernel);
    screens.kernels.push_back(std::move(kernel));
  }
  std::ranges::stable_sort(screens.kernels, std::greater(), [](const ScreenedKernel& kernel) {
    return std::pair(kernel.suspect(), kernel.times.total_us);
  });

  const auto has_programs = [](const ScreenedKernel& kernel) { return kernel.times.block_dim > 0; };
  if (std::ranges::none_of(screens.kernels, has_programs)) {
    screens.notes.emplace_back("no program counts, so nothing can be screened: profile at Level1");
  } else if (cores == 0 && profile.vector_cores == 0) {
    screens.notes.push_back(
        fmt::format("{} cube and {} vector cores are assumed; --cores overrides that",
                    kAssumedCubeCores, kAssumedVectorCores));
  }
  return screens;
}

}  // namespace tilebench
