#include "tilebench/times/analysis/filter.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <exception>
#include <set>
#include <string_view>

#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench {
namespace {

void KeepSteps(const std::vector<StepRange>& ranges, Profile& profile) {
  std::set<int32_t> present;
  std::erase_if(profile.launches, [&](const LaunchRecord& launch) {
    if (launch.step != LaunchRecord::kUnknown) present.insert(launch.step);
    return std::ranges::none_of(ranges, [&](StepRange range) {
      return launch.step >= range.first && launch.step <= range.last;
    });
  });
  if (!profile.launches.empty()) return;
  throw InputError(present.empty()
                       ? fmt::format("{}: has no steps; leave --step out", profile.origin)
                       : fmt::format("{}: --step leaves no kernels; its steps run from {} to {}",
                                     profile.origin, *present.begin(), *present.rbegin()));
}

void KeepRank(int32_t rank, Profile& profile) {
  const std::set<int32_t> ranks = profile.Ranks();
  if (ranks == std::set{kNoRank}) {
    profile.notes.emplace_back("it names no rank, so --rank takes all of it");
  } else if (ranks.contains(rank)) {
    std::erase_if(profile.launches,
                  [&](const LaunchRecord& launch) { return profile.of(launch).rank != rank; });
  } else {
    throw InputError(
        fmt::format("{}: has no rank {}, only {}", profile.origin, rank, fmt::join(ranks, ", ")));
  }
}

void KeepNames(const LaunchFilter& filter, Profile& profile) {
  const Regex keep(filter.keep, "--filter");
  const Regex exclude(filter.exclude, "--exclude");
  const auto wanted = [&](std::initializer_list<std::string_view> names) {
    const auto found = [&](const Regex& pattern) {
      return std::ranges::any_of(names,
                                 [&](auto name) { return !name.empty() && pattern.FoundIn(name); });
    };
    return found(keep) && (filter.exclude.empty() || !found(exclude));
  };
  std::vector<bool> kept;
  std::set<std::string> kept_cases;
  for (const KernelSignature& kernel : profile.signatures) {
    kept.push_back(wanted({kernel.name, kernel.type, kernel.case_name}));
    if (kept.back()) kept_cases.insert(kernel.case_name);
  }
  std::erase_if(profile.launches, [&](const auto& launch) { return !kept[launch.signature]; });
  std::erase_if(profile.cases, [&](const auto& entry) {
    return !kept_cases.contains(entry.first) && !wanted({entry.first});
  });
  if (profile.launches.empty()) {
    throw InputError(fmt::format(
        "{}: --filter and --exclude leave no kernels; `tilebench summary` lists the names",
        profile.origin));
  }
}

std::optional<LaunchExpectation> ParseExpectation(std::string_view text) {
  LaunchExpectation expectation{.text = std::string(text)};
  if (const size_t equals = text.rfind('='); equals != std::string_view::npos) {
    std::string_view count = text.substr(equals + 1);
    text = text.substr(0, equals);
    expectation.per_step = count.ends_with("/step");
    if (expectation.per_step) count = count.substr(0, count.rfind('/'));
    const bool negative = count.starts_with('-');
    expectation.relative = negative || count.starts_with('+');
    uint32_t size = 0;
    const auto [end, error] =
        std::from_chars(count.begin() + expectation.relative, count.end(), size);
    if (error != std::errc() || end != count.end()) return std::nullopt;
    expectation.count = negative ? -int64_t{size} : size;
  }
  if (const size_t at = text.rfind('@'); at != std::string_view::npos) {
    std::string shapes(text.substr(at + 1));
    std::erase_if(shapes, [](char c) { return c == '"' || c == ' ' || c == '[' || c == ']'; });
    expectation.shapes = shapes;
    text = text.substr(0, at);
  }
  expectation.kernel = text;
  return text.empty() ? std::nullopt : std::optional(expectation);
}

}  // namespace

std::vector<StepRange> ParseSteps(const std::string& text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto refuse = [&] {
    return InputError(fmt::format("expected 3, 3-7 or 3,5-7, not '{}'", Printable(text)));
  };
  const auto take_step = [&] {
    int32_t step = -1;
    at = std::from_chars(at, end, step).ptr;
    if (step < 0) throw refuse();
    return step;
  };
  const auto take = [&](char mark) { return at != end && *at == mark && ++at; };
  std::vector<StepRange> ranges;
  do {
    const int32_t first = take_step();
    ranges.push_back({first, take('-') ? take_step() : first});
    if (ranges.back().last < first) throw refuse();
  } while (take(','));
  if (at != end) throw refuse();
  return ranges;
}

void ApplyFilter(const LaunchFilter& filter, Profile& profile) {
  if (filter.rank) KeepRank(*filter.rank, profile);
  const size_t before = profile.launches.size();
  if (!filter.steps.empty()) KeepSteps(filter.steps, profile);
  const size_t of_steps = profile.launches.size();
  if (!filter.keep.empty() || !filter.exclude.empty()) KeepNames(filter, profile);
  profile.has_holes |= filter.steps.size() > 1 || profile.launches.size() < of_steps;
  if (profile.launches.size() < before) {
    profile.notes.push_back(
        fmt::format("the filters keep {} of {} rows", profile.launches.size(), before));
  }
}

std::vector<Profile> ReadProfiles(const std::vector<std::filesystem::path>& paths,
                                  const LaunchFilter& filter) {
  std::vector<Profile> profiles(paths.size());
  std::vector<std::exception_ptr> errors(paths.size());  // so that the first is the one reported
  ParallelFor(std::ssize(paths), [&](int64_t i) {
    try {
      profiles[i] = ReadProfile(paths[i], filter.encoding, filter.rank);
      ApplyFilter(filter, profiles[i]);
    } catch (const InputError&) {
      errors[i] = std::current_exception();
    }
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  return profiles;
}

bool LaunchExpectation::Matches(const KernelSignature& signature) const {
  return (kernel == signature.name || kernel == signature.type) &&
         (!shapes || *shapes == signature.inputs.shapes);
}

LaunchExpectation ParseExpectedLaunches(const std::string& text) {
  const std::optional<LaunchExpectation> expectation = ParseExpectation(text);
  if (expectation && expectation->count) return *expectation;
  throw InputError("expected KERNEL[@SHAPES]=COUNT[/step], such as 'MatMulV2@8,64;64,8=+4', not '" +
                   Printable(text) + "'");
}

LaunchExpectation ParseFusedKernel(const std::string& text) {
  const std::optional<LaunchExpectation> expectation = ParseExpectation(text);
  if (expectation && !expectation->relative) return *expectation;
  throw InputError("expected KERNEL[@SHAPES][=SITES[/step]], such as RmsNorm=28/step, not '" +
                   Printable(text) + "'");
}

}  // namespace tilebench
