#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cmath>

#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/detail/test_noise.h"
#include "tilebench/times/analysis/test_profiles.h"

// The rates that docs/methods.md gives are the ones that these tests print.
namespace tilebench {
namespace {

constexpr int kChipKernels = 150;
constexpr int kLearntNights = 7;

// Each kind of noise is the scale of a Student t with 3 degrees of freedom.
struct NoisyChip {
  int launches = 1;  // of each kernel on a night
  double per_launch = 0;
  double per_kernel = 0;  // on all its launches of a night
  double per_night = 0;   // on all kernels
  bool spikes = false;    // instead, launches have normal noise, and 5% take 1.5 to 5 times as long
};

// A history whose first night is the baseline.
class SimulatedHistory {
 public:
  SimulatedHistory(const NoisyChip& chip, TestNoise& random)
      : chip_(chip), random_(random), baseline_(Draw(-1, 1)) {
    Add(baseline_, true);
    while (nights_.size() < kLearntNights) Add(Draw(-1, 1), true);
  }

  // With one kernel's launches this many times as long.
  Profile Draw(int slow_kernel, double factor) {
    std::vector<TestKernel> kernels;
    const double night = Noise(chip_.per_night);
    for (int index = 0; index < kChipKernels; ++index) {
      TestKernel& kernel = kernels.emplace_back(TestKernel{std::to_string(index) + 'k'});
      const double us = (index == slow_kernel ? factor : 1) * (50 + 37 * index % 200) * night *
                        Noise(chip_.per_kernel);
      for (int i = 0; i < chip_.launches; ++i) kernel.us.push_back(us * LaunchNoise());
    }
    return MeasuredProfile(kernels);
  }

  [[nodiscard]] ProfileComparison Gate(const Profile& tonight) const {
    return CompareProfiles(baseline_, tonight, {.nights = nights_});
  }

  // A night that passed.
  void Add(const Profile& night, bool sets_level = false) {
    nights_.push_back({KernelsOfNight(night), 0, sets_level});
    for (EarlierNight& earlier : nights_) {
      earlier.shows_noise = ++earlier.nights_ago <= kLearntNights;
    }
  }

 private:
  double Noise(double scale) { return scale > 0 ? std::exp(scale * random_.Student3()) : 1; }
  double LaunchNoise() {
    if (!chip_.spikes) return Noise(chip_.per_launch);
    const double spike = random_.Uniform() < 0.05 ? 1.5 + 3.5 * random_.Uniform() : 1;
    return spike * std::exp(chip_.per_launch * random_.Normal());
  }

  NoisyChip chip_;
  TestNoise& random_;
  Profile baseline_;
  std::vector<EarlierNight> nights_;
};

struct GateRates {
  double false_alarms = 0;
  double resolved = 0;  // of a quiet night's rows
  double found = 0;     // a 10% step, on its first night
  double found_by_third_night = 0;
};

// Each history gets a quiet night, and instead of it a step in another kernel each time.
GateRates MeasureGate(const NoisyChip& chip, int histories) {
  TestNoise random;
  GateRates rates;
  for (int trial = 0; trial < histories; ++trial) {
    SimulatedHistory history(chip, random);
    const ProfileComparison quiet = history.Gate(history.Draw(-1, 1));
    rates.false_alarms += quiet.failed();
    rates.resolved +=
        1 - 1.0 *
                std::ranges::count(quiet.rows, TimingVerdict::kUnresolved, &ComparedRow::verdict) /
                kChipKernels;
    const int kernel = trial % kChipKernels;
    for (int night = 1; night <= 3; ++night) {
      const Profile tonight = history.Draw(kernel, 1.1);
      const auto names_it = [&](const ComparedRow& row) {
        return row.verdict == TimingVerdict::kRegression &&
               row.name == std::to_string(kernel) + 'k';
      };
      const ProfileComparison gated = history.Gate(tonight);
      if (gated.failed() && std::ranges::any_of(gated.rows, names_it)) {
        rates.found += night == 1;
        ++rates.found_by_third_night;
        break;
      }
      history.Add(tonight);
    }
  }
  for (double* rate :
       {&rates.false_alarms, &rates.resolved, &rates.found, &rates.found_by_third_night}) {
    *rate /= histories;
  }
  fmt::print(
      "{} launches; noise {:.3g}% a launch{}, {:.3g}% a kernel, {:.3g}% a night: {:.1f}% of quiet "
      "nights fail, "
      "{:.1f}% of rows are resolved; a step is found in {:.1f}%, and {:.1f}% by its third night\n",
      chip.launches, 100 * chip.per_launch, chip.spikes ? " with spikes" : "",
      100 * chip.per_kernel, 100 * chip.per_night, 100 * rates.false_alarms, 100 * rates.resolved,
      100 * rates.found, 100 * rates.found_by_third_night);
  return rates;
}

TEST(NightRates, ATenPercentStepIsFoundAndQuietNightsPass) {
  const GateRates rates = MeasureGate({.launches = 10, .per_launch = 0.02}, 200);
  EXPECT_LE(rates.false_alarms, 0.01);
  EXPECT_GE(rates.found, 0.95);
  EXPECT_GE(rates.resolved, 0.95);
}

TEST(NightRates, LoneLaunchesAreResolvedAndALastingStepIsFoundLater) {
  const GateRates rates = MeasureGate({.per_launch = 0.01}, 50);
  EXPECT_LE(rates.false_alarms, 0.01);
  EXPECT_GE(rates.resolved, 0.9);
  EXPECT_GE(rates.found_by_third_night, 0.8);
}

// It takes several minutes.
TEST(NightRates, DISABLED_OfTheManual) {
  const double scale_of_deviation = 0.02 / std::sqrt(3.0);
  for (const NoisyChip& chip : {NoisyChip{20, 0.02},
                                {10, 0.02},
                                {8, 0.02},
                                {5, 0.02},
                                {5, scale_of_deviation},
                                {1, scale_of_deviation},
                                {1, 0.02},
                                {10, 0.02, 0, 0, true},
                                {10, 0.02, 0, 0.02},
                                {10, 0.02, 0.02}}) {
    EXPECT_LE(MeasureGate(chip, 1000).false_alarms, 0.01);
  }
  // The manual's one miss of 1%: the launches' noise hides the heavy tails of the nights'.
  EXPECT_NEAR(MeasureGate({10, 0.02, 0.005}, 1000).false_alarms, 0.014, 0.005);
}

// Nights of one kernel with these times, which all passed.
std::vector<EarlierNight> NightsAt(const std::vector<double>& times) {
  std::vector<EarlierNight> nights;
  nights.reserve(times.size());
  for (const double us : times) {
    nights.push_back({KernelsOfNight(MeasuredProfile({{"k", Repeated(20, us)}})), 0, true, true,
                      static_cast<int>(times.size() - nights.size())});
  }
  return nights;
}

TimingVerdict VerdictAfter(const std::vector<EarlierNight>& nights, double us) {
  return CompareProfiles(MeasuredProfile({{"k", Repeated(20, 100)}}),
                         MeasuredProfile({{"k", Repeated(20, us)}}), {.nights = nights})
      .verdict;
}

TEST(NightNoise, AKernelIsHeldToItsOwnScatter) {
  EXPECT_EQ(VerdictAfter(NightsAt({100, 100.2, 99.8, 100.1, 99.9}), 106),
            TimingVerdict::kRegression);
  EXPECT_EQ(VerdictAfter(NightsAt({100, 107, 94, 105, 96}), 106), TimingVerdict::kUnresolved);
}

TEST(NightNoise, ACreepIsNoNoise) {
  EXPECT_EQ(VerdictAfter(NightsAt({100, 101, 102, 103, 104, 105, 106}), 113),
            TimingVerdict::kRegression);
}

TEST(NightNoise, ASlowdownOfAllKernelsThatOneNightCannotShowIsFoundAsItLasts) {
  TestNoise random;
  SimulatedHistory history({.per_launch = 0.002, .per_night = 0.01}, random);
  std::vector<bool> failed;
  while (failed.size() < 3) {
    Profile tonight = history.Draw(-1, 1);
    for (LaunchRecord& launch : tonight.launches) launch.duration_us *= 1.07;
    failed.push_back(history.Gate(tonight).failed());
    history.Add(tonight);
  }
  EXPECT_THAT(failed, testing::ElementsAre(false, testing::_, true));
}

TEST(NightNoise, AnAcceptedStepIsNoNoise) {
  std::vector<EarlierNight> nights = NightsAt({70, 70.1, 69.9, 70.2, 100});
  for (EarlierNight& night : std::span(nights).first(4)) {
    night.baseline = 1;
    night.sets_level = false;
  }
  EXPECT_EQ(VerdictAfter(nights, 100.1), TimingVerdict::kUnchanged);
  EXPECT_EQ(VerdictAfter(nights, 106), TimingVerdict::kRegression);
}

}  // namespace
}  // namespace tilebench
