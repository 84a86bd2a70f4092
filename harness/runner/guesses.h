#pragma once

#include <span>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/runner/run_suite.h"

namespace tilebench {

// How much of a modelled time rests on constants that a device file marks as guessed. A share is an
// elasticity: at 0.3, making those constants 10% slower adds 3% to the time.
struct Guesses {
  struct Constant {
    std::string name;
    double share = 0;
  };
  double share = 0;                // of all together
  std::vector<Constant> dominant;  // those with a tenth or more each, the largest first

  // "62% rests on guessed constants (scalar.divide, l2.bandwidth)"
  [[nodiscard]] std::string Describe() const;
};
void ListFields(JsonFields& f, Guesses& guesses);

// Times the cases again, with guessed constants slowed. For one case the shares are of its warm
// time, and for two of the second's time less the first's. `us` is that figure as it is. Single
// constants are looked for only if all together reach `least_share`.
Guesses WeighGuesses(std::span<const PreparedCase> cases, double us, SuiteOptions options,
                     double least_share = 0.25);

// The case on the device that this text of a device file gives. Workers load a device by its path,
// so the text is written into `scratch`. Throws InputError if the case does not fit that device.
PreparedCase OnDevice(const Case& spec, const std::string& device_text,
                      const std::filesystem::path& scratch);

}  // namespace tilebench
