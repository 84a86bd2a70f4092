#include "tilebench/commands/triage/divergence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/triage/model_dump.h"
#include "tilebench/tensor/stored_tensor.h"
#include "tilebench/values/precision/numbers.h"

namespace tilebench {
namespace {

// A call's unit of error is this many times its inputs' relative error. At the cap, an output of
// zeros still fails.
constexpr double kGainOfACall = 2;
constexpr double kMostInherited = 0.25;

double InheritedFrom(double error) { return std::min(kGainOfACall * error, kMostInherited); }

double RoundoffOrZero(std::optional<DType> dtype) {
  return dtype && IsFloat(*dtype) ? precision::UnitRoundoff(FormatOf(*dtype).fraction_bits) : 0;
}

// How a tensor of one dump stands to its twin in the other.
struct Difference {
  bool compared = true;
  double error = 0;     // relative to the tensor's size; of floats alone
  std::string problem;  // empty if they agree
  std::optional<CheckedOutput> values;
};

// The root mean square of the errors over that of the values, leaving out a mask's huge fill.
double RelativeError(const Tensor& actual, const Tensor& expected) {
  constexpr int64_t kSampled = 1 << 16;
  constexpr double kFill = 0x1p13;
  double errors = 0;
  double sizes = 0;
  for (const int64_t index : precision::SampleIndices(actual.size(), kSampled)) {
    const double truth = expected.At(index);
    const double error = actual.At(index) - truth;
    if (!std::isfinite(error) || (truth < -kFill && error == 0)) continue;
    errors += error * error;
    sizes += truth * truth;
  }
  return sizes > 0 ? std::sqrt(errors / sizes) : 0;
}

// `has_steps` is for a function that jumps, such as an argmax or a ReLU's gradient. Inputs that are
// a little off take about as large a share of its elements to the other side of a step.
Difference CompareValues(const Tensor& actual, const Tensor& expected, double inherited,
                         bool has_steps) {
  constexpr double kCrossingsPerError = 4;
  constexpr int64_t kFewestForACrossing = 16;
  Difference result = {.values = BareOutput(actual, expected)};
  result.values->expected.black_box.value().inherited_error = inherited;
  if (IsFloat(actual.dtype())) result.error = RelativeError(actual, expected);
  const Verdict verdict = Judge(actual, result.values->expected);
  if (verdict.passed) return result;
  const bool few_cross = (has_steps || !IsFloat(actual.dtype())) &&
                         actual.size() >= kFewestForACrossing &&
                         verdict.bad <= std::ceil(kCrossingsPerError * inherited * actual.size()) &&
                         result.error <= 2 * std::sqrt(inherited) &&
                         Measure(actual, expected, actual.size()).non_finite_mismatches == 0;
  if (!few_cross) result.problem = verdict.message;
  return result;
}

Difference CompareStatistics(const DumpedTensor& actual, const DumpedTensor& expected,
                             double inherited) {
  constexpr double kUnitsAllowed = 8;
  constexpr double kOfTheirOwnSums = 0x1p-14;  // each device adds up a mean and a norm its own way
  if (!actual.statistics || !expected.statistics) return {.compared = false};
  const DumpStatistics& a = *actual.statistics;
  const DumpStatistics& b = *expected.statistics;
  const double roundoff = std::max(RoundoffOrZero(actual.dtype), RoundoffOrZero(expected.dtype));
  // Indices that were chosen among values a little off can have any statistics.
  if (roundoff == 0 && inherited > 0) return {.compared = false};
  const double allowed = kUnitsAllowed * std::max({roundoff, inherited, kOfTheirOwnSums});
  double largest = 0;
  for (const double end : {b.max, b.min}) {
    largest = std::max(largest, std::isfinite(end) ? std::abs(end) : 0);
  }

  Difference result;
  const auto compare = [&](const char* name, double got, double wanted, double size) {
    // A mask's fill is the lowest value of each side's own type.
    const bool are_lowest = actual.dtype && expected.dtype && got == Lowest(*actual.dtype) &&
                            wanted == Lowest(*expected.dtype);
    if (precision::Same(got, wanted) || are_lowest || !result.problem.empty()) return;
    const double error = std::abs(got - wanted) / size;
    if (error <= allowed) {
      result.error = std::max(result.error, roundoff > 0 ? error : 0);
    } else {
      result.problem = fmt::format("its {} is {:.6g}, where {:.6g} is expected", name, got, wanted);
    }
  };
  compare("Max", a.max, b.max, largest);
  compare("Min", a.min, b.min, largest);
  // These two can overflow where no element does.
  if (!std::isfinite(a.norm + b.norm + a.mean + b.mean)) return result;
  compare("Norm", a.norm, b.norm, b.norm);
  compare("Mean", a.mean, b.mean, b.norm / std::sqrt(ElementCount(expected.shape.value())));
  return result;
}

const DumpedTensor* TwinOf(const DumpedTensor& tensor, const DumpedCall& other) {
  const auto twin = std::ranges::find(other.tensors, tensor.name, &DumpedTensor::name);
  return twin == other.tensors.end() ? nullptr : &*twin;
}

// Whether its output is memory as it was found: Torch.empty_like.3.forward, Tensor.new_empty.0...
bool OnlyAllocates(const std::string& call) {
  return !call.starts_with("Module.") &&
         (call.find(".empty") != std::string::npos || call.find(".new_empty") != std::string::npos);
}

// Follows the calls of one pair of folders.
class CallWalk {
 public:
  // `drift` is the largest relative error that earlier steps left.
  explicit CallWalk(double drift) : drift_(drift) {}

  void Follow(const std::filesystem::path& actual, const std::filesystem::path& expected) {
    std::vector<DumpedCall> calls = ReadDumpedCalls(actual);
    const std::vector<DumpedCall> others = ReadDumpedCalls(expected);
    std::map<std::string, size_t> places;
    for (const DumpedCall& other : others) places.emplace(other.name, &other - others.data());
    const auto place_of = [&](const DumpedCall& call) {
      const auto found = places.find(call.name);
      return found == places.end() ? others.size() : found->second;
    };
    // Copying a folder loses its files' times, so the other dump knows their order better.
    std::ranges::stable_sort(std::ranges::find(calls, false, &DumpedCall::listed), calls.end(), {},
                             place_of);

    std::vector<bool> met(others.size());
    for (const DumpedCall& call : calls) {
      const size_t place = place_of(call);
      if (place == others.size()) {
        only_in_actual.push_back(call.name);
        continue;
      }
      met[place] = true;
      if (Diverges(call, others[place])) {
        met.resize(place);
        found.site = CallSiteOf(actual, call.name);
        break;
      }
    }
    for (size_t place = 0; place < met.size(); ++place) {
      if (!met[place]) only_in_expected.push_back(others[place].name);
    }
  }

  [[nodiscard]] double drift() const { return drift_; }

  Divergence found;
  std::optional<CheckedOutput> values;  // of the output that diverges, if it was saved
  std::vector<std::string> only_in_actual;
  std::vector<std::string> only_in_expected;
  std::vector<std::string> unreadable;  // why, for each such file

 private:
  Difference Compare(const DumpedTensor& actual, const DumpedTensor& expected, double inherited,
                     bool has_steps) {
    const auto other_shape = [](const Shape& got, const Shape& wanted) {
      return Difference{.problem = fmt::format("its shape is {}, where {} is expected",
                                               FormatShape(got), FormatShape(wanted))};
    };
    if (actual.shape && expected.shape && actual.shape != expected.shape) {
      return other_shape(*actual.shape, *expected.shape);
    }
    if (!actual.file.empty() && !expected.file.empty()) {
      try {
        const Tensor got = ReadTensor(actual.file, actual.dtype);
        const Tensor wanted = ReadTensor(expected.file, expected.dtype);
        if (got.shape() != wanted.shape()) return other_shape(got.shape(), wanted.shape());
        return CompareValues(got, wanted, inherited, has_steps);
      } catch (const InputError& error) {
        unreadable.emplace_back(error.what());
      }
    }
    return CompareStatistics(actual, expected, inherited);
  }

  bool Diverges(const DumpedCall& call, const DumpedCall& other) {
    if (OnlyAllocates(call.name)) return false;
    // A gradient also depends on what the forward pass saved, which is not listed with it.
    const bool is_gradient = call.name.find(".backward") != std::string::npos ||
                             call.name.find(".parameters_grad") != std::string::npos;
    has_gradients_ = has_gradients_ || is_gradient;
    double input_error = is_gradient ? drift_ : 0;
    std::vector<std::string> wrong_inputs;
    for (const DumpedTensor& input : call.tensors) {
      const DumpedTensor* twin = TwinOf(input, other);
      if (input.is_output || twin == nullptr) continue;
      const Difference difference = Compare(input, *twin, InheritedFrom(drift_), has_gradients_);
      if (!difference.problem.empty()) {
        wrong_inputs.push_back(input.name);
      } else {
        // Statistics can agree by luck where the elements do not.
        input_error = std::max({input_error, difference.error, difference.values ? 0 : drift_});
      }
    }

    bool compared = false;
    for (const DumpedTensor& output : call.tensors) {
      const DumpedTensor* twin = TwinOf(output, other);
      if (!output.is_output || twin == nullptr) continue;
      Difference difference = Compare(output, *twin, InheritedFrom(input_error), is_gradient);
      if (!difference.problem.empty()) {
        found.call = call.name;
        found.tensor = output.name;
        found.problem = difference.problem;
        found.wrong_inputs = wrong_inputs;
        found.input_error = input_error;
        values = std::move(difference.values);
        return true;
      }
      compared = compared || difference.compared;
      found.by_statistics += difference.compared && !difference.values;
      drift_ = std::max(drift_, difference.error);
      if (difference.error <= found.largest_error) continue;
      found.largest_error = difference.error;
      found.largest_error_call = call.name;
    }
    found.calls_agreeing += compared;
    return false;
  }

  double drift_;
  bool has_gradients_ = false;  // from then on, inputs may come from the other side of a step
};

using FolderPair = std::pair<DumpFolder, DumpFolder>;

// By step and rank. A name that a side does not have, or has only one of, matches any.
std::vector<FolderPair> PairFolders(const std::vector<DumpFolder>& actual,
                                    const std::vector<DumpFolder>& expected,
                                    std::vector<std::string>& notices) {
  const auto is_single = [&](std::string DumpFolder::*name) {
    return std::ranges::count(actual, actual[0].*name, name) == std::ssize(actual) &&
           std::ranges::count(expected, expected[0].*name, name) == std::ssize(expected);
  };
  const bool any_step = is_single(&DumpFolder::step);
  const bool any_rank = is_single(&DumpFolder::rank);
  std::vector<FolderPair> pairs;
  std::vector<std::string> alone;
  for (const DumpFolder& folder : actual) {
    const auto twin = std::ranges::find_if(expected, [&](const DumpFolder& other) {
      return (any_step || other.step == folder.step) && (any_rank || other.rank == folder.rank);
    });
    if (twin == expected.end()) {
      alone.push_back(folder.path);
    } else {
      pairs.emplace_back(folder, *twin);
    }
  }
  for (const DumpFolder& other : expected) {
    const auto takes = [&](const FolderPair& pair) { return pair.second.path == other.path; };
    if (std::ranges::none_of(pairs, takes)) alone.push_back(other.path);
  }
  if (pairs.empty()) {
    throw InputError(fmt::format(
        "the dumps have no step and rank in common ({}); name one rank's folder of each",
        Printable(FewOf(alone))));
  }
  if (!alone.empty()) notices.push_back("not in the other dump: " + Printable(FewOf(alone)));
  return pairs;
}

// A fault on one rank reaches the others through their inputs, or through a later collective.
bool IsLikelierOrigin(const Divergence& one, const Divergence& other) {
  return std::pair(!one.wrong_inputs.empty(), one.calls_agreeing) <
         std::pair(!other.wrong_inputs.empty(), other.calls_agreeing);
}

void AddNotices(const CallWalk& walk, std::vector<std::string>& notices) {
  const auto add = [&](const std::vector<std::string>& items, const char* what) {
    if (items.empty()) return;
    notices.push_back(
        fmt::format("{}: {}: {}", Printable(walk.found.folder), what, Printable(FewOf(items))));
  };
  add(walk.only_in_actual, "calls that the expected dump lacks, and so were not compared");
  add(walk.only_in_expected, "calls that only the expected dump has");
  add(walk.unreadable, "files in whose place the statistics were compared");
}

}  // namespace

TriageReport TriageModelDumps(const std::filesystem::path& actual,
                              const std::filesystem::path& expected) {
  TriageReport report;
  const std::vector<FolderPair> pairs =
      PairFolders(FindDumpFolders(actual), FindDumpFolders(expected), report.notices);
  Divergence totals;
  std::optional<CallWalk> first;
  double drift_before_step = 0;
  double drift = 0;
  for (size_t index = 0; index < pairs.size(); ++index) {
    const auto& [ours, theirs] = pairs[index];
    if (index > 0 && ours.step != pairs[index - 1].first.step) {
      if (first) break;
      drift_before_step = drift;
    }
    CallWalk walk(drift_before_step);
    walk.found.folder = ours.path;
    walk.Follow(ours.path, theirs.path);
    AddNotices(walk, report.notices);
    drift = std::max(drift, walk.drift());
    totals.calls_agreeing += walk.found.calls_agreeing;
    totals.by_statistics += walk.found.by_statistics;
    if (walk.found.largest_error > totals.largest_error) {
      totals.largest_error = walk.found.largest_error;
      totals.largest_error_call = walk.found.largest_error_call;
    }
    if (!walk.found.call.empty() && (!first || IsLikelierOrigin(walk.found, first->found))) {
      first = std::move(walk);
    }
  }
  if (!first && totals.calls_agreeing == 0) {
    throw InputError(fmt::format(
        "{} and {} have no call in common whose outputs can be compared; dump one model twice, at "
        "the same level",
        Printable(actual.string()), Printable(expected.string())));
  }
  report.divergence = first ? first->found : totals;
  if (first && first->values) {
    const std::string name = Printable(first->found.call + '.' + first->found.tensor);
    report.outputs.push_back(Examine(name, *first->values, {}));
  }
  return report;
}

}  // namespace tilebench
