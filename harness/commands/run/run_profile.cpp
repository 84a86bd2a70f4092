#include "tilebench/commands/run/run_profile.h"

#include "tilebench/runner/profile.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench {

Profile ProfileOfResults(std::span<const CaseResult> results, const std::string& origin) {
  Profile profile = ProfileOfLaunches(ModelledLaunches(results, &CaseTiming::warm),
                                      ModelledLaunches(results, &CaseTiming::cold), origin);
  for (const CaseResult& result : results) {
    profile.cases[result.name] = {result.failed(), result.calibrated, result.device,
                                  result.device_fingerprint};
  }
  return profile;
}

}  // namespace tilebench
