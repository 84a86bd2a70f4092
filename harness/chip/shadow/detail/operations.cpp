// Faults of one line's arithmetic: another operation, or a step too many or too few.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

using Named = std::pair<VectorOp, const char*>;
constexpr Named kOperators[] = {{VectorOp::kAdd, "Add"}, {VectorOp::kSub, "Sub"},
                                {VectorOp::kMul, "Mul"}, {VectorOp::kDiv, "Div"},
                                {VectorOp::kMax, "Max"}, {VectorOp::kMin, "Min"}};
constexpr Named kFunctions[] = {{VectorOp::kSqrt, "Sqrt"},
                                {VectorOp::kRsqrt, "Rsqrt"},
                                {VectorOp::kReciprocal, "Reciprocal"},
                                {VectorOp::kExp, "Exp"},
                                {VectorOp::kLn, "Ln"},
                                {VectorOp::kAbs, "Abs"},
                                {VectorOp::kRelu, "Relu"},
                                {VectorOp::kNeg, "a change of sign"}};

struct Substitute {
  Operation operation;
  std::string name;  // completes "it is right with ..."
};

std::vector<Substitute> SubstitutesFor(const Operation& operation, bool is_chained) {
  using enum VectorOp;
  std::vector<Substitute> substitutes;
  const auto add = [&](const std::string& name) -> Operation& {
    return substitutes.emplace_back(Substitute{operation, name}).operation;
  };
  if (operation.Is(kSub) || operation.Is(kDiv)) add("its operands swapped").swapped = true;
  for (const auto kind : {std::span<const Named>(kOperators), std::span<const Named>(kFunctions)}) {
    if (std::ranges::none_of(kind, [&](const Named& named) { return operation.Is(named.first); })) {
      continue;
    }
    for (const auto& [op, name] : kind) {
      if (is_chained && (op == kMul || op == kDiv)) continue;
      if (op != operation.op) add(fmt::format("{} in its place", name)).op = op;
    }
  }
  if (operation.kind == Operation::Kind::kCompare) {
    constexpr const char* kNames[] = {"LT", "GT", "EQ", "LE", "GE", "NE"};
    const auto is_order = [](int relation) {
      return static_cast<Relation>(relation) != Relation::kEqual &&
             static_cast<Relation>(relation) != Relation::kNotEqual;
    };
    for (int relation = 0; relation < std::ssize(kNames); ++relation) {
      if (is_order(relation) != is_order(operation.detail)) continue;
      add(fmt::format("CMPMODE::{}", kNames[relation])).detail = relation;
    }
  }
  const bool computes = operation.kind == Operation::Kind::kElementwise ||
                        operation.kind == Operation::Kind::kRoutine;
  if (computes && !is_chained && !operation.Is(kCast)) {
    add("this step left out") = {.kind = Operation::Kind::kElementwise, .to = operation.to};
  }
  return substitutes;
}

// A cast to an integer type clamps in the shadow too.
void OfferWiderType(FaultSearch& search, OperationId id) {
  Operation wider = search.tracer.operations()[id];
  const DType dtype = std::exchange(wider.to, DType::kInt64);
  if (!wider.Is(VectorOp::kCast) || IsFloat(dtype)) return;
  const Fault fault = {Fault::Kind::kOverflow,
                       fmt::format("values do not fit {}, and are clamped to {} or {}", Name(dtype),
                                   Number(Lowest(dtype)), Number(Highest(dtype))),
                       "Cast to a wider integer type."};
  search.Offer(
      [&](const Sample& sample) { return ValueWith(sample.flow, id, wider, search.arithmetic); },
      [&] { return search.Blame(id, fault); });
}

void OfferStepsAfter(FaultSearch& search, OperationId id) {
  for (const Named& function : kFunctions) {
    const Operation next = {.kind = Operation::Kind::kElementwise, .op = function.first};
    const auto repair = [&](const Sample& sample) {
      Replay replay(sample.flow);
      return replay.Run([&](NodeId node) {
        const double value = replay.Compute(node, search.arithmetic);
        return sample.flow.nodes[node].operation == id ? Exact(next, value) : value;
      });
    };
    search.Offer(repair, [&] {
      return search.Blame(
          id, {Fault::Kind::kWrongOperation,
               fmt::format("the output is right if {} follows this step", function.second),
               "Look for that step in the reference."});
    });
  }
}

}  // namespace

void OfferOperations(FaultSearch& search) {
  const std::vector<OperationId> single = search.SingleSteps();
  for (const OperationId id : search.Operations()) {
    const bool is_chained = std::ranges::count(single, id) == 0;
    OfferWiderType(search, id);
    for (const Substitute& substitute :
         SubstitutesFor(search.tracer.operations()[id], is_chained)) {
      const Fault fault = {Fault::Kind::kWrongOperation,
                           "the output is right with " + substitute.name,
                           "Compare this line with the reference."};
      search.Offer(
          [&](const Sample& sample) {
            return ValueWith(sample.flow, id, substitute.operation, search.arithmetic);
          },
          [&] { return search.Blame(id, fault); });
    }
  }
}

// The last step that would serve is nearest to where one is missing.
void OfferNextSteps(FaultSearch& search) {
  const std::vector<OperationId> steps = search.SingleSteps();
  for (auto id = steps.rbegin(); id != steps.rend(); ++id) OfferStepsAfter(search, *id);
}

}  // namespace tilebench::shadow
