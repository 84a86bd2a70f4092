#include "tilebench/chip/shadow/detail/sums.h"

#include <algorithm>

namespace tilebench::shadow {
namespace {

constexpr VectorOp kNoSum = VectorOp::kCopy;

// For each node, the kind of tree that it is a joint of. A cast of a partial sum is a joint too.
std::vector<VectorOp> JointsOf(const Flow& flow) {
  std::vector<VectorOp> joints(flow.size(), kNoSum);
  for (NodeId id = 0; id < flow.size(); ++id) {
    const Operation& operation = flow.OperationOf(id);
    if (operation.Is(VectorOp::kAdd) || operation.Is(VectorOp::kMax) ||
        operation.Is(VectorOp::kMin)) {
      joints[id] = operation.op;
    } else if (operation.Is(VectorOp::kCast) && IsFloat(operation.to)) {
      joints[id] = joints[flow.nodes[id].operands[0]];
    }
  }
  return joints;
}

}  // namespace

std::vector<Sum> SumsOf(const Flow& flow) {
  constexpr size_t kFewestTerms = 4;
  const std::vector<VectorOp> joints = JointsOf(flow);
  std::vector<bool> is_root(flow.size());
  is_root.back() = true;
  for (NodeId id = 0; id < flow.size(); ++id) {
    for (const NodeId operand : flow.OperandsOf(id)) {
      if (joints[operand] != joints[id]) is_root[operand] = true;
    }
  }
  // Trees may share joints, as the steps of a running maximum do. The last ones matter most.
  int64_t budget = 4 * int64_t{flow.size()};
  std::vector<Sum> sums;
  for (NodeId root = flow.size(); root-- > 0 && budget > 0;) {
    if (!is_root[root] || joints[root] == kNoSum) continue;
    Sum sum = {root, joints[root]};
    for (std::vector<NodeId> open = {root}; !open.empty() && --budget > 0;) {
      const NodeId joint = open.back();
      open.pop_back();
      for (const NodeId operand : flow.OperandsOf(joint)) {
        if (joints[operand] == sum.op) {
          open.push_back(operand);
        } else {
          sum.terms.push_back({operand, joint});
        }
      }
    }
    if (sum.terms.size() >= kFewestTerms && budget > 0) sums.push_back(std::move(sum));
  }
  std::ranges::reverse(sums);
  return sums;
}

std::vector<bool> DirectNodes(const Flow& flow) {
  constexpr uint32_t kLongSum = 8;  // terms; a few may be a bias and a residual
  const std::vector<VectorOp> joints = JointsOf(flow);
  std::vector<uint8_t> terms(flow.size(), 1);
  for (NodeId id = 0; id < flow.size(); ++id) {
    if (joints[id] == kNoSum) continue;
    uint32_t count = 0;
    for (const NodeId operand : flow.OperandsOf(id)) {
      count += joints[operand] == joints[id] ? terms[operand] : 1;
    }
    terms[id] = std::min(count, kLongSum);
  }
  // What is added to a finished sum by a line of its own is no term of it.
  std::vector<uint8_t> uses(flow.operations->size());
  for (const Node& node : flow.nodes) uses[node.operation] = std::min(uses[node.operation] + 1, 2);
  std::vector<bool> direct(flow.size());
  direct.back() = true;
  for (NodeId id = flow.size(); id-- > 0;) {
    if (!direct[id]) continue;
    const std::span<const NodeId> operands = flow.OperandsOf(id);
    if (flow.OperationOf(id).kind == Operation::Kind::kRow) {
      // A result goes with the same column of each source that is as long as the first.
      const effect::RowsComputed& call = *flow.calls[flow.nodes[id].operands[0]].effect;
      const int64_t column = flow.nodes[id].index;
      int64_t first = 0;
      for (const effect::RowOperand& source : call.sources) {
        if (column < source.columns && source.columns == call.sources[0].columns) {
          direct[operands[first + column]] = true;
        }
        first += source.columns;
      }
    } else if (terms[id] < kLongSum || uses[flow.nodes[id].operation] == 1) {
      for (const NodeId operand : operands) direct[operand] = true;
    }
  }
  return direct;
}

}  // namespace tilebench::shadow
