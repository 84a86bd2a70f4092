#include "tilebench/chip/shadow/detail/flow.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tilebench::shadow {
namespace {

using Kind = Operation::Kind;

// Through the emulator's own code.
double ComputeOne(const Operation& operation, DType from, DType to, double a, double b) {
  uint64_t result = 0;
  uint64_t first = 0;
  Store(a, from, &first);
  Compute({operation.op, to, from, b, Rounding::kNearestEven, operation.saturates}, &result, &first,
          nullptr, 1);
  return Load(to, &result);
}

bool IsIntegral(const Operation& operation) {
  return (!IsFloat(operation.from) || operation.op == VectorOp::kNot) &&
         operation.to == operation.from;
}

double ExactElementwise(const Operation& operation, double a, double b) {
  if (operation.op == VectorOp::kAdd) return a + b;
  if (operation.op == VectorOp::kSub) return a - b;
  if (operation.op == VectorOp::kMul) return a * b;
  if (operation.op == VectorOp::kCast) {
    if (!IsFloat(operation.to)) return RoundTo(a, operation.to, operation.rounding);
    const bool to_whole = operation.to == operation.from && operation.detail == 0;
    return to_whole ? RoundToInteger(a, operation.rounding) : a;
  }
  const DType dtype = IsIntegral(operation) ? operation.to : DType::kFloat64;
  return ComputeOne(operation, dtype, dtype, a, b);
}

uint64_t BitsOf(double value, DType dtype) {
  uint64_t bits = 0;
  Store(value, dtype, &bits);
  return bits;
}

double RoundResult(const Operation& operation, double exact) {
  if (operation.Is(VectorOp::kCast) && operation.detail > 0) {
    FloatFormat format = FormatOf(operation.to);
    format.fraction_bits = operation.detail;
    return RoundTo(exact, format, operation.rounding);
  }
  if (operation.saturates && IsFloat(operation.to) && SizeOf(operation.to) == 2) {
    exact = std::isnan(exact) ? 0 : std::clamp(exact, Lowest(operation.to), Highest(operation.to));
  }
  return RoundTo(exact, operation.to, operation.rounding);
}

}  // namespace

double Exact(const Operation& operation, double a, double b, double c) {
  if (operation.swapped) std::swap(a, b);
  switch (operation.kind) {
    case Kind::kElementwise:
      return ExactElementwise(operation, a, b);
    case Kind::kRoutine:
      return Evaluate(static_cast<Routine>(operation.detail), a, b);
    case Kind::kCompare:
      return Holds(static_cast<Relation>(operation.detail), a, b) ? 1 : 0;
    case Kind::kSelect:
      return a != 0 ? b : c;
    case Kind::kBits: {
      uint64_t bits = BitsOf(a, operation.from) >> operation.detail;
      if (operation.to == DType::kBool) bits &= 1;
      return Load(operation.to, &bits);
    }
    default:
      return a + std::ldexp(b, operation.detail);
  }
}

double Rounded(const Operation& operation, double a, double b, double c) {
  if (operation.kind == Kind::kElementwise && IsIntegral(operation)) {
    if (operation.swapped) std::swap(a, b);
    return ComputeOne(operation, operation.from, operation.to, a, b);
  }
  const double exact = Exact(operation, a, b, c);
  return operation.kind <= Kind::kRoutine ? RoundResult(operation, exact) : exact;
}

std::span<const NodeId> Flow::OperandsOf(NodeId id) const {
  const std::array<NodeId, 3>& operands = nodes[id].operands;
  if (OperationOf(id).kind == Kind::kRow) return calls[operands[0]].sources;
  return {operands.begin(), std::ranges::find(operands, kNoNode)};
}

std::vector<bool> Flow::Downstream(std::vector<bool> marks) const {
  std::vector<int8_t> call_marks(calls.size(), -1);
  for (NodeId id = 0; id < size(); ++id) {
    if (marks[id]) continue;
    const std::array<NodeId, 3>& operands = nodes[id].operands;
    const auto any_operand = [&] {
      return std::ranges::any_of(OperandsOf(id),
                                 [&](NodeId operand) -> bool { return marks[operand]; });
    };
    if (OperationOf(id).kind == Kind::kSelect) {
      marks[id] = marks[operands[0]] || marks[operands[nodes[operands[0]].value != 0 ? 1 : 2]];
    } else if (OperationOf(id).kind == Kind::kRow) {
      int8_t& call = call_marks[operands[0]];
      if (call < 0) call = any_operand() ? 1 : 0;
      marks[id] = call == 1;
    } else {
      marks[id] = any_operand();
    }
  }
  return marks;
}

void Flow::Prune(NodeId root) {
  std::vector<bool> live(size());
  std::vector<bool> live_calls(calls.size());
  live[root] = true;
  // A call's sources all come before the first of its results.
  for (NodeId id = root + 1; id-- > 0;) {
    if (!live[id]) continue;
    if (OperationOf(id).kind == Kind::kRow) {
      if (live_calls[nodes[id].operands[0]]) continue;
      live_calls[nodes[id].operands[0]] = true;
    }
    for (const NodeId operand : OperandsOf(id)) live[operand] = true;
  }
  if (std::find(live.begin(), live.end(), false) == live.end()) return;

  std::vector<NodeId> moved(size(), kNoNode);
  NodeId kept = 0;
  for (NodeId id = 0; id <= root; ++id) {
    if (!live[id]) continue;
    nodes[kept] = nodes[id];
    for (NodeId& operand : nodes[kept].operands) {
      if (operand != kNoNode && OperationOf(kept).kind != Kind::kRow) operand = moved[operand];
    }
    moved[id] = kept++;
  }
  nodes.resize(kept);
  for (RowCall& call : calls) {
    for (NodeId& source : call.sources) source = moved[source];
  }
  for (Reread& reread : rereads) reread.node = moved[reread.node];
  std::erase_if(rereads, [](const Reread& reread) { return reread.node == kNoNode; });
}

std::vector<double> ComputeRow(const effect::RowsComputed& effect,
                               std::span<const double> sources) {
  std::vector<effect::Row> source_rows;
  for (const effect::RowOperand& source : effect.sources) {
    source_rows.emplace_back(sources.begin(), sources.begin() + source.columns);
    sources = sources.subspan(source.columns);
  }
  std::vector<effect::Row> result_rows;
  result_rows.reserve(effect.results.size());
  for (const effect::RowOperand& result : effect.results) result_rows.emplace_back(result.columns);
  effect.compute(result_rows, source_rows);
  std::vector<double> results;
  for (const effect::Row& row : result_rows) results.insert(results.end(), row.begin(), row.end());
  return results;
}

double Replay::Compute(NodeId id, const Operation& operation, Arithmetic arithmetic) {
  const Node& node = flow_.nodes[id];
  const bool is_exact = arithmetic == Arithmetic::kExact;
  if (operation.kind < Kind::kElementwise) return node.value;
  if (operation.kind == Kind::kRow) {
    row_results_.resize(flow_.calls.size());
    std::vector<double>& results = row_results_[node.operands[0]];
    if (results.empty()) {
      const RowCall& call = flow_.calls[node.operands[0]];
      for (const NodeId source : call.sources) results.push_back(values[source]);
      results = ComputeRow(*call.effect, results);
    }
    return is_exact ? results[node.index] : RoundTo(results[node.index], operation.to);
  }
  const auto operand = [&](int slot) {
    return node.operands[slot] == kNoNode ? 0 : values[node.operands[slot]];
  };
  return (is_exact ? Exact : Rounded)(operation, operand(0), operand(1), operand(2));
}

}  // namespace tilebench::shadow
