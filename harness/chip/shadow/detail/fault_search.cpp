#include "tilebench/chip/shadow/detail/fault_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tilebench/base/arithmetic.h"

namespace tilebench::shadow {

FaultSearch::FaultSearch(const Tape& tape, const Question& question)
    : tape(tape), question(question), tracer(tape), inputs_(tape.allocations().size()) {
  for (const TensorInfo& input : question.inputs) inputs_.at(AllocationOf(input)) = &input;
}

bool FaultSearch::Keeps(const Sample& sample, double value) const {
  return question.admits(*sample.element, RoundTo(value, question.output.dtype));
}

bool FaultSearch::Fixes(const Sample& sample, double value) const {
  const DType dtype = question.output.dtype;
  const Element& element = *sample.element;
  if (!Keeps(sample, value)) return false;
  if (RoundTo(value, dtype) == RoundTo(element.truth, dtype)) return true;
  if (!std::isfinite(element.actual - element.truth)) return true;
  return 2 * std::abs(value - element.truth) <= std::abs(element.actual - element.truth);
}

bool FaultSearch::Spend(int64_t nodes) {
  constexpr int64_t kMostWork = 400'000'000;  // some seconds
  work_ += nodes;
  return work_ <= kMostWork;
}

std::optional<Flow> FaultSearch::FollowAgain(const Sample& sample, WhatIf what_if) {
  constexpr int64_t kCostOfFollowing = 16;  // against a replay
  constexpr NodeId kMostNodes = 1 << 20;
  if (!Spend(kCostOfFollowing * sample.flow.size())) return {};
  return tracer.Follow(PlaceOf(question.output, sample.element->place), question.output.dtype,
                       kMostNodes, kNoStep, what_if);
}

double FaultSearch::ValueIf(const Sample& sample, WhatIf what_if) {
  const std::optional<Flow> flow = FollowAgain(sample, what_if);
  return flow ? Replay(*flow).Run(arithmetic) : sample.element->actual;
}

std::optional<FaultSearch::Fit> FaultSearch::Try(const Repair& repair) {
  constexpr int kFirstTries = 4;  // most repairs are hopeless, and end here
  int tried = 0;
  int fixed = 0;
  double left = 0;
  for (const Sample& sample : wrong) {
    if (!Spend(sample.flow.size())) return {};
    const Element& element = *sample.element;
    const double value = repair(sample);
    ++tried;
    if (Fixes(sample, value)) {
      ++fixed;
      const double ratio = std::abs((value - element.truth) / (element.actual - element.truth));
      if (std::isfinite(ratio)) left += std::min(ratio, 1.0);
    } else if (tried - fixed > (1 - kMost) * wrong.size() || (tried == kFirstTries && fixed == 0)) {
      return {};
    }
  }
  double broken = 0;
  for (const Sample& sample : right) {
    Spend(sample.flow.size());
    if (!Keeps(sample, repair(sample))) broken += 1.0 / right.size();
    if (broken > 1 - kMost) return {};
  }
  return Fit{static_cast<double>(fixed) / tried, (left + tried - fixed) / tried + broken};
}

bool FaultSearch::Offer(const Repair& repair, const std::function<Found()>& describe) {
  if (settled()) return false;
  const std::optional<Fit> fit = Try(repair);
  if (!fit || fit->misfit > most_misfit || (best && 2 * fit->misfit > misfit_)) return false;
  Found found = describe();
  if (!found) return false;
  best = std::move(found);
  best->fault.share = fit->share;
  best->fault.confirmed = true;
  misfit_ = fit->misfit;
  return true;
}

double FaultSearch::ShareOf(const std::vector<Sample>& samples,
                            const std::function<bool(const Sample&)>& holds) {
  if (samples.empty()) return 0;
  return static_cast<double>(std::ranges::count_if(samples, holds)) / samples.size();
}

std::vector<OperationId> FaultSearch::Operations() const {
  std::vector<bool> seen(tracer.operations().size());
  std::vector<OperationId> operations;
  for (const Sample& sample : wrong) {
    for (const Node& node : sample.flow.nodes) {
      if (!seen[node.operation]) operations.push_back(node.operation);
      seen[node.operation] = true;
    }
  }
  return operations;
}

std::vector<OperationId> FaultSearch::SingleSteps() const {
  const Flow& flow = wrong[0].flow;
  std::vector<bool> is_chained(tracer.operations().size());
  for (const Node& node : flow.nodes) {
    if (tracer.operations()[node.operation].kind != Operation::Kind::kElementwise) continue;
    for (const NodeId operand : node.operands) {
      if (operand != kNoNode && flow.nodes[operand].operation == node.operation) {
        is_chained[node.operation] = true;
      }
    }
  }
  std::vector<OperationId> steps = Operations();
  std::erase_if(steps, [&](OperationId id) {
    using enum Operation::Kind;
    const Operation::Kind kind = tracer.operations()[id].kind;
    return is_chained[id] || (kind != kElementwise && kind != kRoutine && kind != kRow);
  });
  return steps;
}

const TensorInfo* FaultSearch::InputOf(const Flow& flow, NodeId node) const {
  const Operation& operation = flow.OperationOf(node);
  if (operation.kind != Operation::Kind::kInput) return nullptr;
  const TensorInfo* input = inputs_[operation.detail];
  return input != nullptr && input->dtype == operation.to ? input : nullptr;
}

int FaultSearch::AllocationOf(const TensorInfo& tensor) const {
  const std::vector<Allocation>& allocations = tape.allocations();
  return std::ranges::find(allocations, tensor.name, &Allocation::name) - allocations.begin();
}

Place FaultSearch::PlaceOf(const TensorInfo& tensor, int64_t index) const {
  return {.offset = tape.allocations()[AllocationOf(tensor)].offset + index * SizeOf(tensor.dtype)};
}

double FaultSearch::ValueOf(const TensorInfo& input, int64_t index) const {
  const std::span<const std::byte> content = tape.Content(AllocationOf(input));
  const int64_t byte = index * SizeOf(input.dtype);
  return byte >= 0 && byte < std::ssize(content) ? Load(input.dtype, &content[byte]) : NAN;
}

const std::vector<bool>& FaultSearch::Touched(const TensorInfo& tensor) {
  const auto [entry, is_new] = touched_.try_emplace(&tensor);
  std::vector<bool>& touched = entry->second;
  if (!is_new) return touched;
  touched.resize(ElementCount(tensor.shape));
  const int64_t base = PlaceOf(tensor, 0).offset;
  const auto element_at = [&](int64_t offset) {
    return touched.begin() +
           std::clamp<int64_t>((offset - base) / SizeOf(tensor.dtype), 0, std::ssize(touched));
  };
  for (const Step* step : tape.steps()) {
    for (const Region& region : step->regions) {
      const bool counts = (region.access != Access::kRead) == (&tensor == &question.output);
      if (!IsGlobal(region.space) || !counts) continue;
      ForEachRow(
          {region.row_bytes, region.rows, region.row_pitch, region.planes, region.plane_pitch},
          [&](int64_t row) {
            const int64_t begin = region.offset + row;
            std::fill(element_at(begin), element_at(begin + region.row_bytes), true);
          });
    }
  }
  return touched;
}

Suspect FaultSearch::Blame(const Sample& sample, NodeId node, Fault fault) const {
  if (sample.flow.nodes[node].step != kNoStep) fault.site = SiteOf(sample.flow, node);
  return {std::move(fault), &sample, node};
}

Suspect FaultSearch::Blame(OperationId operation, Fault fault) const {
  for (const Sample& sample : wrong) {
    for (NodeId node = sample.flow.size(); node-- > 0;) {
      if (sample.flow.nodes[node].operation == operation) {
        return Blame(sample, node, std::move(fault));
      }
    }
  }
  return {std::move(fault), wrong.data()};
}

std::string Label(const TensorInfo& tensor, int64_t index) {
  return tensor.name + FormatShape(Unravel(index, tensor.shape));
}

std::string Label(const TensorInfo& tensor, const std::vector<int64_t>& indices) {
  std::vector<std::string> axes;
  for (int axis = 0; axis < std::ssize(tensor.shape); ++axis) {
    const int64_t stride = StrideOf(tensor.shape, axis);
    int64_t low = INT64_MAX;
    int64_t high = 0;
    for (const int64_t index : indices) {
      low = std::min(low, index / stride % tensor.shape[axis]);
      high = std::max(high, index / stride % tensor.shape[axis]);
    }
    axes.push_back(low == high ? std::to_string(low) : fmt::format("{}..{}", low, high));
  }
  return fmt::format("{}[{}]", tensor.name, fmt::join(axes, ","));
}

std::string Number(double value) {
  if (std::isnan(value)) return "nan";
  const bool is_whole = std::abs(value) < 1e15 && value == std::trunc(value);
  return is_whole ? fmt::format("{:.0f}", value) : fmt::format("{:.7g}", value);
}

int64_t StrideOf(const Shape& shape, int axis) {
  int64_t stride = 1;
  for (size_t inner = axis + 1; inner < shape.size(); ++inner) stride *= shape[inner];
  return stride;
}

NodeId FirstOf(const Flow& flow, OperationId operation) {
  const auto found = std::ranges::find(flow.nodes, operation, &Node::operation);
  return found == flow.nodes.end() ? kNoNode : found - flow.nodes.begin();
}

double ValueWith(const Flow& flow, OperationId operation, const Operation& other,
                 Arithmetic arithmetic) {
  Replay replay(flow);
  return replay.Run([&](NodeId node) {
    const bool is_changed = flow.nodes[node].operation == operation;
    return replay.Compute(node, is_changed ? other : flow.OperationOf(node), arithmetic);
  });
}

NodeId UserOf(const Flow& flow, NodeId node) {
  for (NodeId id = node + 1; id < flow.size(); ++id) {
    if (std::ranges::count(flow.OperandsOf(id), node) > 0) return id;
  }
  return flow.root();
}

}  // namespace tilebench::shadow
