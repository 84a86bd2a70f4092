#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>

#include "tilebench/chip/shadow/detail/flow.h"
#include "tilebench/chip/shadow/detail/moves.h"
#include "tilebench/chip/shadow/detail/places.h"
#include "tilebench/chip/shadow/detail/scalar_origins.h"

namespace tilebench::shadow {

// Asks a Tracer about lines that write only the start of what a later instruction reads.
struct Stretch {
  struct Gap {
    StepId writer;
    StepId reader;
    int64_t bytes_read;
  };
  std::optional<uint32_t> line;       // is followed as if it had written the rest too
  std::map<uint32_t, Gap> gaps = {};  // the first that was met of each such line
};

// Has one source of a line read, in place of its own tensor, what another line wrote last.
struct Redirect {
  uint32_t line;
  int source;  // 0 or 1
  uint32_t writer_line;
};

// How a kernel is followed otherwise than it ran.
struct WhatIf {
  Stretch* stretch = nullptr;
  const Redirect* redirect = nullptr;
};

// Follows elements back through a tape. tracer.cpp finds the step behind a value, and results.cpp
// turns what each kind of instruction computes into nodes.
class Tracer {
 public:
  explicit Tracer(const Tape& tape) : tape_(tape), writes_(tape), moves_(tape), scalars_(tape) {}

  // The element at `place` as it was just before a step. None if it takes over `most_nodes`, or a
  // chain of operations too long for the stack.
  std::optional<Flow> Follow(const Place& place, DType dtype, NodeId most_nodes,
                             StepId before = kNoStep, WhatIf what_if = {});

  [[nodiscard]] WriteIndex& writes() { return writes_; }
  // Shared by all of its flows.
  [[nodiscard]] const std::deque<Operation>& operations() const { return operations_; }

 private:
  struct TooLarge {};
  static constexpr int64_t kResultsPerPage = 8;

  // The element at `place`, as `reader` finds it. Without a reader, as it is before that step.
  NodeId Read(const Place& place, DType dtype, const Step* reader, StepId before);
  NodeId Read(const Step& reader, const Address& address, int64_t bytes, DType dtype) {
    return Read(PlaceOf(reader, address, bytes), dtype, &reader, reader.id);
  }
  // None unless the stretched line stops short of `place`, which `last` wrote.
  std::optional<NodeId> Stretched(const Place& place, DType dtype, const Step& reader,
                                  const std::optional<Write>& last);
  NodeId Initial(const Place& place, DType dtype, const Step* reader);
  // What a write left at `place`. None if that is only a part of such an element.
  std::optional<NodeId> ValueWritten(const Write& write, const Place& place, DType dtype);
  std::optional<NodeId> Recorded(const Write& write, DType dtype);
  NodeId Landed(const Write& write, const Place& place, const Step& issued);
  std::optional<NodeId> Reinterpreted(const Step& step, NodeId element, int64_t byte, DType dtype);
  NodeId Bit(const Step& step, NodeId bits, int number);
  // A scalar that `user` takes from a variable.
  NodeId Scalar(const Step& user, double value, DType dtype, uint32_t born = UINT32_MAX);
  NodeId ScalarResult(const Step& step, const Step::Arithmetic& arithmetic);

  // The element that a write computed at `offset`, and which of its bytes lies there.
  struct Result {
    NodeId node;
    int64_t byte;
  };
  Result ResultAt(const Write& write, int64_t offset);
  NodeId Lane(const Step& step, const effect::Computed& computed, int64_t lane);
  NodeId Lane(const Step& step, const effect::Evaluated& evaluated, int64_t lane);
  NodeId Lane(const Step& step, const effect::Generated& generated, int64_t lane);
  NodeId Lane(const Step& step, const effect::Selected& selected, int64_t lane);
  NodeId LaneOperand(const Step& step, const effect::Walk& walk, const OperandOrScalar& source,
                     DType dtype, int64_t lane, int number = 0);
  // Where the step's source of that number begins: at `own`, unless it is redirected.
  [[nodiscard]] Address SourceAddress(const Step& step, int number, const Address& own) const;
  NodeId ComparedByte(const Step& step, const effect::Compared& compared, int64_t byte);
  Result ReducedAt(const Write& write, const effect::Reduced& reduced);
  NodeId Tree(const Step& step, const effect::Reduced& reduced, int64_t first, int64_t count);
  NodeId Join(const Step& step, const effect::Reduced& reduced, NodeId a, NodeId b);
  NodeId ReducedGroup(const Step& step, const effect::Reduced& reduced, int64_t group);
  NodeId ReducedValue(const Step& reduction);
  NodeId Product(const Step& step, const effect::Multiplied& multiplied, int64_t element);
  NodeId Drained(const Write& write, const effect::Drained& drained);
  Result RowResult(const Write& write, const effect::RowsComputed& rows);
  NodeId TileResult(const Write& write, const effect::Tiled& tiled);

  // Makes each result of a step once.
  template <typename Make>
  NodeId Once(const Step& step, int64_t result, Make make) {
    const uint64_t key = uint64_t{step.id} << 32 | result / kResultsPerPage;
    NodeId& known = results_[key][result % kResultsPerPage];  // the map's entries stay in place
    if (known == 0) known = make() + 1;
    return known - 1;
  }
  OperationId IdOf(const Operation& operation);
  NodeId Add(const Operation& operation, Node node);
  NodeId Constant(const Step& step, double value, DType dtype);
  NodeId Apply(const Step& step, Operation operation, NodeId a, NodeId b = kNoNode,
               NodeId c = kNoNode);
  // An elementwise operation whose result has this type.
  NodeId Apply(const Step& step, VectorOp op, DType to, NodeId a, NodeId b = kNoNode);
  // a * b + sum, rounded once. Without a sum, from zero.
  NodeId MultiplyAdd(const Step& step, DType to, NodeId a, NodeId b, NodeId sum);

  const Tape& tape_;
  WriteIndex writes_;
  Moves moves_;
  ScalarOrigins scalars_;
  std::deque<Operation> operations_;
  std::map<Operation, OperationId> operation_ids_;

  // Of the element that is being followed.
  Flow flow_;
  NodeId most_nodes_ = 0;
  WhatIf what_if_;
  const char* stack_limit_ = nullptr;
  std::unordered_map<uint64_t, std::array<NodeId, kResultsPerPage>> results_;  // 1 + the node
  std::vector<std::vector<double>> row_results_;                               // by call
};

}  // namespace tilebench::shadow
