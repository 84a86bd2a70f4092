// What the wrong elements lack, where no repair could supply it. A kernel may leave things out on
// purpose, so these faults are only likely.
#include <fmt/core.h>

#include <algorithm>

#include "tilebench/chip/shadow/detail/fault_search.h"
#include "tilebench/chip/shadow/detail/sums.h"

namespace tilebench::shadow {
namespace {

// A high-level call cannot be computed again with longer rows.
Found FindShortRow(const FaultSearch& search, const Sample& sample, int64_t columns,
                   const std::string& gap) {
  const Flow& flow = sample.flow;
  for (NodeId id = 0; id < flow.size(); ++id) {
    if (flow.OperationOf(id).kind != Operation::Kind::kRow) continue;
    if (flow.calls[flow.nodes[id].operands[0]].effect->sources[0].columns != columns) continue;
    return search.Blame(
        sample, id,
        {.kind = Fault::Kind::kMissingTerms,
         .mistake = fmt::format("{}, since this call takes rows of {}", gap, columns),
         .advice = "Unless that is padding, check the row length in its shape or tiling.",
         .share = 1});
  }
  return {};
}

// The wrong elements all take an axis up to one position, and the kernel never loads the rest.
Found FindGapAlong(FaultSearch& search, const TensorInfo& input, int axis) {
  const int64_t stride = StrideOf(input.shape, axis);
  const int64_t length = input.shape[axis];
  // How many positions a sample takes, if they are the first ones, and the node of the last.
  const auto start_of = [&](const Sample& sample) {
    std::vector<bool> taken(length);
    std::pair<int64_t, NodeId> start = {0, kNoNode};
    for (NodeId id = 0; id < sample.flow.size(); ++id) {
      if (search.InputOf(sample.flow, id) != &input) continue;
      const int64_t position = sample.flow.nodes[id].index / stride % length;
      taken[position] = true;
      start = std::max(start, {position + 1, id});
    }
    if (std::count(taken.begin(), taken.end(), true) != start.first) start.first = 0;
    return start;
  };
  constexpr int64_t kFewest = 4;
  const Sample& sample = search.wrong[0];
  const int64_t count = start_of(sample).first;
  const auto ends_there = [&](const Sample& other) { return start_of(other).first == count; };
  if (count < kFewest || count == length || FaultSearch::ShareOf(search.wrong, ends_there) < 1) {
    return {};
  }
  const NodeId last = start_of(sample).second;
  const int64_t next = sample.flow.nodes[last].index + stride;
  const std::string gap = fmt::format("{} lacks {}", sample.element->label,
                                      Label(input, {next, next + (length - count - 1) * stride}));
  if (search.Touched(input)[next]) return FindShortRow(search, sample, count, gap);
  // A short part is more likely all that is valid, unless another input as long is taken whole.
  const auto is_whole = [&](const TensorInfo& other) {
    const std::vector<bool>& read = search.Touched(other);
    return other.shape == input.shape && std::find(read.begin(), read.end(), false) == read.end();
  };
  if (2 * count < length && std::ranges::none_of(search.question.inputs, is_whole)) return {};
  return search.Blame(
      sample, last,
      {.kind = Fault::Kind::kMissingTerms,
       .mistake = gap + ", which no instruction loads",
       .advice = "Unless that is padding, check this load's count and offset, and that it runs in "
                 "every pass of its loop.",
       .share = 1});
}

}  // namespace

Found FindGap(FaultSearch& search) {
  for (const TensorInfo& input : search.question.inputs) {
    for (int axis = 0; axis < std::ssize(input.shape) && search.tape.whole(); ++axis) {
      if (Found found = FindGapAlong(search, input, axis)) return found;
    }
  }
  return {};
}

Found FindUnusedInput(FaultSearch& search) {
  for (const TensorInfo& input : search.question.inputs) {
    // An input may steer the kernel, through its scalars or its indices, and feed no value.
    if (!IsFloat(input.dtype) || ElementCount(input.shape) <= kBlockBytes / 4) continue;
    const auto takes_it = [&](const Sample& sample) {
      for (NodeId id = 0; id < sample.flow.size(); ++id) {
        const Operation& operation = sample.flow.OperationOf(id);
        const bool is_it = operation.kind == Operation::Kind::kInput &&
                           operation.detail == search.AllocationOf(input);
        if (is_it || operation.kind == Operation::Kind::kOpaque) return true;
      }
      return false;
    };
    const double share = 1 - FaultSearch::ShareOf(search.wrong, takes_it);
    const bool right_ones_differ =
        search.right.size() < search.wrong.size() / 4 ||
        FaultSearch::ShareOf(search.right, takes_it) >= FaultSearch::kMost;
    const std::vector<bool>& read = search.Touched(input);
    const bool is_never_read = std::find(read.begin(), read.end(), true) == read.end();
    if (share < 1 || !(right_ones_differ || is_never_read)) continue;
    const Fault fault = {
        .kind = Fault::Kind::kMissingTerms,
        .mistake =
            fmt::format("nothing of {} reaches {}", input.name, search.wrong[0].element->label),
        .advice =
            is_never_read
                ? fmt::format("No instruction reads {}. Check which tensor each load names.",
                              input.name)
                : fmt::format("{} is loaded, so look for the step that should use it.", input.name),
        .share = share};
    return {{fault, search.wrong.data()}};
  }
  return {};
}

// A line that only the right elements pass through, or only the wrong ones.
Found FindOddLine(FaultSearch& search) {
  constexpr size_t kFewest = 4;
  if (search.right.size() < kFewest || search.wrong.size() < kFewest) return {};
  // By line: the share of the samples that have it among their direct nodes, and one of its steps.
  using Shares = std::map<uint32_t, std::pair<double, StepId>>;
  const auto shares_of = [](const std::vector<Sample>& samples) {
    Shares shares;
    for (const Sample& sample : samples) {
      const std::vector<bool> direct = DirectNodes(sample.flow);
      std::map<uint32_t, StepId> lines;
      for (NodeId id = 0; id < sample.flow.size(); ++id) {
        const StepId step = sample.flow.nodes[id].step;
        if (direct[id] && step != kNoStep) lines[sample.flow.OperationOf(id).line] = step;
      }
      for (const auto& [line, step] : lines) {
        shares[line] = {shares[line].first + 1.0 / samples.size(), step};
      }
    }
    return shares;
  };
  Shares wrong = shares_of(search.wrong);
  Shares right = shares_of(search.right);
  for (const bool is_extra : {true, false}) {
    std::vector<std::pair<StepId, double>> odd;
    for (const auto& [line, seen] : is_extra ? wrong : right) {
      const double other = (is_extra ? right : wrong)[line].first;
      if (seen.first >= FaultSearch::kMost && other <= 1 - FaultSearch::kMost) {
        odd.emplace_back(seen.second, is_extra ? seen.first : 1 - other);
      }
    }
    if (odd.empty()) continue;
    const auto [step, share] = is_extra ? std::ranges::min(odd) : std::ranges::max(odd);
    const Fault fault = {
        Fault::Kind::kUnknown,
        is_extra ? "the wrong elements pass through this line, and the right ones do not"
                 : "the right elements pass through this line, and the wrong ones do not",
        is_extra ? "" : "Check its count or mask, and the branch that it stands in.",
        search.tape[step].site, share};
    return {{fault, search.wrong.data()}};
  }
  return {};
}

}  // namespace tilebench::shadow
