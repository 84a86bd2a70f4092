// One way from an input to a wrong element, for people to read.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

// From the element back to a node without operands.
std::vector<NodeId> PathThrough(const Flow& flow, NodeId blamed) {
  std::vector<bool> from_blamed(flow.size());
  if (blamed != kNoNode) from_blamed[blamed] = true;
  from_blamed = flow.Downstream(std::move(from_blamed));
  std::vector<bool> from_input(flow.size());
  for (NodeId id = 0; id < flow.size(); ++id) {
    const Operation::Kind kind = flow.OperationOf(id).kind;
    from_input[id] = kind < Operation::Kind::kElementwise && kind != Operation::Kind::kConstant;
  }
  from_input = flow.Downstream(std::move(from_input));

  std::vector<NodeId> way = {flow.root()};
  while (!flow.OperandsOf(way.back()).empty()) {
    std::span<const NodeId> operands = flow.OperandsOf(way.back());
    const auto rank = [&](NodeId id) {
      const bool is_finite = std::isfinite(flow.nodes[id].value);
      return std::tuple<bool, bool, bool, StepId>(from_blamed[id], from_input[id], !is_finite,
                                                  flow.nodes[id].step);
    };
    way.push_back(std::ranges::max(operands, {}, rank));
  }
  return way;
}

std::string WhatIs(const FaultSearch& search, const Flow& flow, NodeId id) {
  const Operation& operation = flow.OperationOf(id);
  if (flow.nodes[id].step == kNoStep) return "its initial value";
  const std::string site = Describe(search.SiteOf(flow, id));
  const Step& step = search.tape[flow.nodes[id].step];
  if (operation.kind == Operation::Kind::kConstant) return "a constant of " + site;
  if (const auto* arithmetic = std::get_if<Step::Arithmetic>(&step.what)) {
    constexpr const char* kNames[] = {"+",   "-",    "*",    "/",   "negation",
                                      "abs", "sqrt", "cast", "cast"};
    const std::string call =
        fmt::format("scalar {}", kNames[static_cast<int>(arithmetic->operation->kind)]);
    return Describe(Site{call.c_str(), step.site.file, step.site.line});
  }
  if (const TensorInfo* input = search.InputOf(flow, id)) {
    return fmt::format("{}, by {}", Label(*input, flow.nodes[id].index), site);
  }
  return operation.kind == Operation::Kind::kUnset ? "unset memory, by " + site : site;
}

// None if part of the flow is hidden.
std::vector<std::string> InputsOf(const FaultSearch& search, const Flow& flow) {
  std::vector<std::string> lines;
  for (NodeId id = 0; id < flow.size(); ++id) {
    if (flow.OperationOf(id).kind == Operation::Kind::kOpaque) return lines;
  }
  for (const TensorInfo& input : search.question.inputs) {
    std::vector<bool> is_taken(ElementCount(input.shape));
    std::vector<int64_t> taken;
    for (NodeId id = 0; id < flow.size(); ++id) {
      if (search.InputOf(flow, id) != &input || is_taken[flow.nodes[id].index]) continue;
      is_taken[flow.nodes[id].index] = true;
      taken.push_back(flow.nodes[id].index);
    }
    if (taken.size() > 1) {
      lines.push_back(fmt::format("{} elements of {}", taken.size(), Label(input, taken)));
    } else {
      lines.push_back(taken.empty() ? "nothing of " + input.name : Label(input, taken[0]));
    }
  }
  return lines;
}

}  // namespace

Trail TrailOf(const FaultSearch& search, const Sample& sample, NodeId blamed) {
  const Flow& flow = sample.flow;
  Replay shadow(flow);
  shadow.Run(Arithmetic::kExact);

  // An operation that the way passes again and again stands once: where it is blamed, or else last.
  struct Visit {
    NodeId node = kNoNode;
    int64_t times = 0;
  };
  std::map<OperationId, Visit> visits;
  const std::vector<NodeId> way = PathThrough(flow, blamed);
  for (const NodeId id : way) {
    Visit& visit = visits[flow.nodes[id].operation];
    if (visit.times++ == 0 || id == blamed) visit.node = id;
  }

  Trail trail = {sample.element->label, sample.element->truth, {}, InputsOf(search, flow)};
  for (auto id = way.rbegin(); id != way.rend(); ++id) {
    const Visit& visit = visits[flow.nodes[*id].operation];
    if (visit.node != *id) continue;
    Stage& stage = trail.stages.emplace_back(Stage{.what = WhatIs(search, flow, *id),
                                                   .after = flow.nodes[*id].value,
                                                   .shadow = shadow.values[*id],
                                                   .times = visit.times,
                                                   .blamed = *id == blamed});
    if (flow.OperationOf(*id).kind == Operation::Kind::kRow) continue;
    for (const NodeId operand : flow.OperandsOf(*id)) {
      stage.before.push_back(flow.nodes[operand].value);
    }
  }
  return trail;
}

}  // namespace tilebench::shadow
