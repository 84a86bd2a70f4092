#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "tilebench/chip/shadow/tape.h"

// How one element came about, as a graph of single values. It can be computed again in the kernel's
// arithmetic or in float64, as it is or with a change.
namespace tilebench::shadow {

using NodeId = uint32_t;
using OperationId = uint32_t;
constexpr NodeId kNoNode = UINT32_MAX;

// What nodes of one source line have in common.
struct Operation {
  enum class Kind : uint8_t {
    kInput,     // element Node::index of allocation `detail`
    kUnset,     // memory that nothing wrote
    kConstant,  // also a scalar whose origin is unknown
    kOpaque,    // the result of an instruction that cannot be followed
    // From here on there are operands.
    kElementwise,
    kRoutine,  // `detail` is the Routine
    kCompare,  // `detail` is the Relation; gives 0 or 1
    kSelect,   // the second operand if the first is not 0, otherwise the third
    kRow,      // result Node::index of a RowCall
    kBits,     // the operand's bits from number `detail` on, as `to`
    kJoin,     // the first operand, with the second's bits from number `detail` on
  };

  Kind kind = Kind::kConstant;
  uint32_t line = 0;
  DType to = DType::kFloat32;
  VectorOp op = VectorOp::kCopy;
  DType from = DType::kFloat32;
  Rounding rounding = Rounding::kNearestEven;
  bool saturates = false;
  bool swapped = false;  // takes its two operands the other way round
  int detail = 0;        // of a cast, if not 0: the fraction bits that it keeps

  auto operator<=>(const Operation&) const = default;
  [[nodiscard]] bool Is(VectorOp wanted) const {
    return kind == Kind::kElementwise && op == wanted;
  }
};

// The result in float64. Casts to an integer still round and clamp, and integers do not wrap.
double Exact(const Operation& operation, double a, double b = 0, double c = 0);
// The result as the instruction gives it.
double Rounded(const Operation& operation, double a, double b = 0, double c = 0);

struct Node {
  double value = 0;  // the kernel's
  OperationId operation = 0;
  StepId step = kNoStep;  // that computed it; for kInput and kUnset, that read it
  std::array<NodeId, 3> operands = {kNoNode, kNoNode, kNoNode};
  uint32_t index = 0;
};

// One row of a high-level call. A kRow node's first operand is the number of its call.
struct RowCall {
  const effect::RowsComputed* effect;
  std::vector<NodeId> sources;  // end to end
};

// An instruction read what an earlier run of its line had read, with no write in between.
struct Reread {
  NodeId node;
  StepId reader;
  StepId writer;
};

// Operands come before their node, and the last node is the element.
struct Flow {
  const std::deque<Operation>* operations = nullptr;
  std::vector<Node> nodes;
  std::vector<RowCall> calls;
  std::vector<Reread> rereads;

  [[nodiscard]] NodeId size() const { return nodes.size(); }
  [[nodiscard]] NodeId root() const { return size() - 1; }
  [[nodiscard]] const Operation& OperationOf(NodeId id) const {
    return (*operations)[nodes[id].operation];
  }
  [[nodiscard]] std::span<const NodeId> OperandsOf(NodeId id) const;
  // Flags each node that is flagged in `marks` or whose value depends on one that is.
  [[nodiscard]] std::vector<bool> Downstream(std::vector<bool> marks) const;
  // Drops the nodes that `root` does not depend on.
  void Prune(NodeId root);
};

enum class Arithmetic : uint8_t { kRounded, kExact };

// A value for each node of a flow, which may still be growing.
class Replay {
 public:
  explicit Replay(const Flow& flow) : flow_(flow) {}

  // Sets each node's value to rule(node), in order, and returns the element's.
  template <typename Rule>
  double Run(Rule rule) {
    values.resize(flow_.size());
    row_results_.clear();
    for (NodeId id = 0; id < flow_.size(); ++id) values[id] = rule(id);
    return values.back();
  }
  double Run(Arithmetic arithmetic) {
    return Run([&](NodeId id) { return Compute(id, arithmetic); });
  }

  // From the values of its operands, by its own operation or by another.
  double Compute(NodeId id, Arithmetic arithmetic) {
    return Compute(id, flow_.OperationOf(id), arithmetic);
  }
  double Compute(NodeId id, const Operation& operation, Arithmetic arithmetic);

  std::vector<double> values;

 private:
  const Flow& flow_;
  std::vector<std::vector<double>> row_results_;  // by call
};

// All results of one row, end to end, from its sources.
std::vector<double> ComputeRow(const effect::RowsComputed& effect, std::span<const double> sources);

}  // namespace tilebench::shadow
