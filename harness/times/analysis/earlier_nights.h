#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/times/records/profile.h"

namespace tilebench {

// One kernel's launches on one night. Times are per launch, without slow first launches.
struct KernelOnNight {
  KernelSignature kernel;
  CacheState cache = CacheState::kUnknown;
  int64_t launches = 0;
  double typical_us = 0;  // heedless of outliers
  double mean_us = 0;
};

// All that a comparison needs of a night, which may have had millions of launches.
std::vector<KernelOnNight> KernelsOfNight(const Profile& profile);

// A night of the workload whose baseline is side A. The accepted night is one too.
struct EarlierNight {
  std::vector<KernelOnNight> kernels;
  // Nights that have the same number were held to one baseline, and so were meant to be equally
  // fast. It is 0 for the present baseline.
  int baseline = 0;
  bool sets_level = false;   // it is among those whose times stand for A's
  bool shows_noise = false;  // it is among those whose scatter is taken for noise
  int nights_ago = 0;        // 1 for last night
};

}  // namespace tilebench
