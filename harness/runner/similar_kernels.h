#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilebench/base/json_fields.h"
#include "tilebench/chip/timing/timing.h"

// How far to trust a modelled time, by the measured kernels whose time goes the same way.
namespace tilebench {

// What makes two kernels alike to the model.
struct TimeSignature {
  int architecture = 0;
  double us = 0;
  std::array<double, kPipeCount> shares{};  // of the critical path; the rest is the launch's
};
TimeSignature SignatureOf(std::span<const LaunchTiming> launches, int architecture);

// The model's record on a kernel that was timed on a chip.
struct MeasuredKernel {
  std::string name;
  double error = 0;  // the mean of its rows' absolute errors
  std::vector<TimeSignature> rows;
};
void ListFields(JsonFields& f, std::vector<MeasuredKernel>& kernels);
// Written by `validate --record`.
std::filesystem::path MeasuredKernelsFile();
const std::vector<MeasuredKernel>& ShippedMeasuredKernels();

struct LikelyError {
  double fraction = 0;
  std::vector<std::string> kernels;  // the most alike first

  // "the model is 6% off on the measured kernels most like it (add, not, mul)"
  [[nodiscard]] std::string Describe() const;
};
void ListFields(JsonFields& f, LikelyError& error);

// The mean error of the three most alike. None if no measured kernel is like it.
std::optional<LikelyError> LikelyErrorOf(const TimeSignature& signature,
                                         std::span<const MeasuredKernel> kernels);

}  // namespace tilebench
