#include "tilebench/runner/profile.h"

#include <algorithm>

#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

struct PipeColumn {
  bool on_cube;
  Pipe pipe;
  ProfiledPipe column;
};
constexpr PipeColumn kPipeColumns[] = {{true, Pipe::kCube, ProfiledPipe::kMac},
                                       {true, Pipe::kScalar, ProfiledPipe::kCubeScalar},
                                       {true, Pipe::kMte1, ProfiledPipe::kMte1},
                                       {true, Pipe::kMte2, ProfiledPipe::kCubeMte2},
                                       {true, Pipe::kMte3, ProfiledPipe::kCubeMte3},
                                       {true, Pipe::kFixpipe, ProfiledPipe::kFixpipe},
                                       {false, Pipe::kVector, ProfiledPipe::kVec},
                                       {false, Pipe::kScalar, ProfiledPipe::kVectorScalar},
                                       {false, Pipe::kMte2, ProfiledPipe::kVectorMte2},
                                       {false, Pipe::kMte3, ProfiledPipe::kVectorMte3}};

std::vector<RecordedTensor> Recorded(const std::vector<ProfiledTensor>& tensors) {
  std::vector<RecordedTensor> recorded;
  recorded.reserve(tensors.size());
  for (const auto& [dtype, format, shape] : tensors) {
    recorded.push_back({shape, std::string(Name(dtype)), std::string(Name(format))});
  }
  return recorded;
}

ModelledLaunch Modelled(const CaseResult& result, const LaunchSummary& launch,
                        const LaunchTiming& timing, double start_us) {
  const CoreKind vector_kind = launch.kind == LaunchKind::kDsp ? CoreKind::kDsp : CoreKind::kVector;
  // A mean over the cores that ran, as cycles summed over them.
  const auto cycles = [&](CoreKind kind, double mean_us) {
    return mean_us * timing.on(kind).cores * result.clock_mhz;
  };
  const auto core_cycles = [&](CoreKind kind) -> CoreCycles {
    const CoreTimes& times = timing.on(kind);
    if (times.programs == 0) return {};
    // A DSP launch may be held to some of the chip's cores.
    const int cores =
        kind == CoreKind::kDsp ? launch.cores : result.core_counts[static_cast<int>(kind)];
    return {std::max(cores, 1), times.programs, cycles(kind, times.core_us)};
  };
  ModelledLaunch modelled = {.case_name = result.name,
                             .kernel = result.kernel,
                             .type = launch.type,
                             .start_us = start_us,
                             .duration_us = timing.duration_us,
                             .block_dim = launch.block_dim,
                             .hf32 = launch.hf32,
                             .inputs = Recorded(launch.inputs),
                             .outputs = Recorded(launch.outputs),
                             .clock_mhz = result.clock_mhz,
                             .cube = core_cycles(CoreKind::kCube),
                             .vector = core_cycles(vector_kind)};
  std::ranges::replace(modelled.kernel, '/', '_');
  for (const auto& [on_cube, pipe, column] : kPipeColumns) {
    // A coupled core counts as a vector core, and has the pipes that only a cube core has too.
    const bool is_coupled = ServesCube(pipe) && timing.on(vector_kind).busy(pipe) > 0;
    const CoreKind kind = on_cube && !is_coupled ? CoreKind::kCube : vector_kind;
    if (is_coupled) modelled.cube = modelled.vector;
    modelled.busy_cycles[column] = cycles(kind, timing.on(kind).busy(pipe));
  }
  return modelled;
}

}  // namespace

std::vector<ModelledLaunch> ModelledLaunches(std::span<const CaseResult> results,
                                             std::vector<LaunchTiming> CaseTiming::*state) {
  std::vector<ModelledLaunch> launches;
  double now_us = 0;
  for (const CaseResult& result : results) {
    for (size_t index = 0; index < result.launches.size(); ++index) {
      launches.push_back(
          Modelled(result, result.launches[index], (result.timing.*state)[index], now_us));
      now_us += launches.back().duration_us;
    }
  }
  return launches;
}

Profile ProfileOfResults(std::span<const CaseResult> results, const std::string& origin) {
  Profile profile = ProfileOfLaunches(ModelledLaunches(results, &CaseTiming::warm),
                                      ModelledLaunches(results, &CaseTiming::cold), origin);
  for (const CaseResult& result : results) {
    profile.cases[result.name] = {result.failed(), result.calibrated, result.device,
                                  result.device_fingerprint, result.timing_model};
  }
  return profile;
}

}  // namespace tilebench
