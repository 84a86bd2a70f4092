#include "tilebench/runner/similar_kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tilebench/base/installation.h"

namespace tilebench {
namespace {

constexpr int kMeasuredKernelsFormat = 1;

// The part of the critical path that lies elsewhere, and a little for each factor of ten in length.
// The weights are guessed.
double Distance(const TimeSignature& a, const TimeSignature& b) {
  constexpr double kPerDecade = 0.05;
  constexpr double kOtherArchitecture = 0.25;
  double moved = 0;
  double launch = 0;
  for (int pipe = 0; pipe < kPipeCount; ++pipe) {
    moved += std::abs(a.shares[pipe] - b.shares[pipe]);
    launch += a.shares[pipe] - b.shares[pipe];
  }
  return (moved + std::abs(launch)) / 2 + kPerDecade * std::abs(std::log10(a.us / b.us)) +
         (a.architecture == b.architecture ? 0 : kOtherArchitecture);
}

}  // namespace

TimeSignature SignatureOf(std::span<const LaunchTiming> launches, int architecture) {
  TimeSignature signature{architecture, TotalMicroseconds(launches)};
  for (const LaunchTiming& launch : launches) {
    for (const CoreTimes& times : launch.core_times) {
      for (int pipe = 0; pipe < kPipeCount; ++pipe) {
        signature.shares[pipe] += times.critical_us[pipe] / signature.us;
      }
    }
  }
  return signature;
}

void ListFields(JsonFields& f, std::vector<MeasuredKernel>& kernels) {
  f.Header("measured_kernels", kMeasuredKernelsFormat);
  f.List("kernels", kernels, [](JsonFields& f, MeasuredKernel& kernel) {
    f("name", kernel.name);
    f("error", kernel.error);
    f.List("rows", kernel.rows, [](JsonFields& f, TimeSignature& row) {
      f("architecture", row.architecture);
      f("us", row.us);
      for (int pipe = 0; pipe < kPipeCount; ++pipe) {
        const char* name = Name(static_cast<Pipe>(pipe));
        if (f.Has(name, row.shares[pipe] != 0)) f(name, row.shares[pipe]);
      }
    });
  });
}

std::filesystem::path MeasuredKernelsFile() {
  return ProfilesFolder() / "validation" / "errors.json";
}

const std::vector<MeasuredKernel>& ShippedMeasuredKernels() {
  static const auto kernels = [] {
    std::vector<MeasuredKernel> read;
    ReadFields(MeasuredKernelsFile(), [&](JsonFields& f) { ListFields(f, read); });
    return read;
  }();
  return kernels;
}

std::string LikelyError::Describe() const {
  return fmt::format("the model is {:.0f}% off on the measured kernels most like it ({})",
                     100 * fraction, fmt::join(kernels, ", "));
}

void ListFields(JsonFields& f, LikelyError& error) {
  f("fraction", error.fraction);
  f("kernels", error.kernels);
}

std::optional<LikelyError> LikelyErrorOf(const TimeSignature& signature,
                                         std::span<const MeasuredKernel> kernels) {
  constexpr size_t kNeighbours = 3;
  constexpr double kFarthest = 0.5;
  std::vector<std::pair<double, const MeasuredKernel*>> near;
  for (const MeasuredKernel& kernel : kernels) {
    double distance = kFarthest;
    for (const TimeSignature& row : kernel.rows) {
      distance = std::min(distance, Distance(signature, row));
    }
    if (distance < kFarthest) near.emplace_back(distance, &kernel);
  }
  if (near.empty()) return std::nullopt;
  std::ranges::sort(near);
  near.resize(std::min(near.size(), kNeighbours));
  LikelyError error;
  for (const auto& [distance, kernel] : near) {
    error.fraction += kernel->error / near.size();
    error.kernels.push_back(kernel->name);
  }
  return error;
}

}  // namespace tilebench
