#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/chip/shadow/detail/tracer.h"
#include "tilebench/chip/shadow/explain.h"

namespace tilebench::shadow {

// An element that was followed.
struct Sample {
  const Element* element;
  Flow flow;
  double shadow = 0;
};

// A fault, and where it shows.
struct Suspect {
  Fault fault;
  const Sample* sample = nullptr;
  NodeId node = kNoNode;
};
using Found = std::optional<Suspect>;

// The samples, and the best repair of them that has been offered so far.
class FaultSearch {
 public:
  static constexpr double kMost = 0.75;  // the share of samples that counts as agreement

  FaultSearch(const Tape& tape, const Question& question);

  // Whether the element would be right if the kernel computed this value. A wrong one must also
  // come clearly closer, since it may lie just outside its bound.
  [[nodiscard]] bool Fixes(const Sample& sample, double value) const;
  [[nodiscard]] bool Keeps(const Sample& sample, double value) const;

  // The element's value under some change to the kernel.
  using Repair = std::function<double(const Sample&)>;
  struct Fit {
    double share;   // of the wrong samples, those that it fixes
    double misfit;  // the share of their error that is left, plus that of right ones broken
  };
  // None unless it fixes most of the wrong samples and keeps most of the right ones; also once the
  // search has used up its work.
  std::optional<Fit> Try(const Repair& repair);
  // Makes it the best repair if it fits clearly better than the last, so simple ones should come
  // first. Returns whether it did.
  bool Offer(const Repair& repair, const std::function<Found()>& describe);
  // Whether the best repair leaves next to no error, so that further offers are not tried.
  [[nodiscard]] bool settled() const { return best && misfit_ < 1e-3; }
  // Counts work on a flow, in nodes. False once there has been too much.
  bool Spend(int64_t nodes);
  // The sample's flow in a changed kernel. None if it is too large, or the work is used up.
  std::optional<Flow> FollowAgain(const Sample& sample, WhatIf what_if);
  // The value of that flow; without one, the kernel's own.
  double ValueIf(const Sample& sample, WhatIf what_if);
  // The share of `samples` for which it holds; 0 of none.
  static double ShareOf(const std::vector<Sample>& samples,
                        const std::function<bool(const Sample&)>& holds);

  // Those that a wrong sample's flow has, in the order in which they first come.
  [[nodiscard]] std::vector<OperationId> Operations() const;
  // Of those, the ones that compute, and never from their own results as a sum's additions do.
  [[nodiscard]] std::vector<OperationId> SingleSteps() const;
  // Blames the operation's last node in the first wrong sample that has one.
  [[nodiscard]] Suspect Blame(OperationId operation, Fault fault) const;
  // The input that a node is an element of, or null. A tiling is no input.
  [[nodiscard]] const TensorInfo* InputOf(const Flow& flow, NodeId node) const;
  [[nodiscard]] bool IsOperand(int allocation) const {
    return inputs_[allocation] != nullptr || allocation == AllocationOf(question.output);
  }
  [[nodiscard]] int AllocationOf(const TensorInfo& tensor) const;
  [[nodiscard]] Place PlaceOf(const TensorInfo& tensor, int64_t index) const;
  [[nodiscard]] double ValueOf(const TensorInfo& input, int64_t index) const;
  // For each element, whether any instruction read it; for the output, wrote it.
  const std::vector<bool>& Touched(const TensorInfo& tensor);
  [[nodiscard]] Site SiteOf(const Flow& flow, NodeId node) const {
    return tape[flow.nodes[node].step].site;
  }
  // Blames the line of that node.
  [[nodiscard]] Suspect Blame(const Sample& sample, NodeId node, Fault fault) const;

  const Tape& tape;
  const Question& question;
  Tracer tracer;
  std::vector<Sample> wrong;
  std::vector<Sample> right;
  Found best;
  double most_misfit = 1;  // of a repair that Offer accepts
  // In which repairs of the logic are computed. It is kRounded if the kernel relies on its
  // rounding.
  Arithmetic arithmetic = Arithmetic::kExact;

 private:
  std::vector<const TensorInfo*> inputs_;  // by allocation
  std::map<const TensorInfo*, std::vector<bool>> touched_;
  int64_t work_ = 0;
  double misfit_ = 0;  // of the best repair
};

// "x[3,17]"
std::string Label(const TensorInfo& tensor, int64_t index);
// "x[3,0..959]": the box that holds these elements, of which there is at least one.
std::string Label(const TensorInfo& tensor, const std::vector<int64_t>& indices);

// Elements from one position of an axis to the next.
int64_t StrideOf(const Shape& shape, int axis);
// The first node of that operation, or kNoNode.
NodeId FirstOf(const Flow& flow, OperationId operation);
// The element's value if that operation were `other`.
double ValueWith(const Flow& flow, OperationId operation, const Operation& other,
                 Arithmetic arithmetic);
// The first node that has this one as an operand; the element itself if there is none.
NodeId UserOf(const Flow& flow, NodeId node);

// The steps of a search, by file. Some offer repairs, and the others give the fault that they see,
// if any.

// numerical.cpp
void OfferRoundModes(FaultSearch& search);
Found FindRounding(FaultSearch& search);  // for samples whose shadow is right
Found FindNonFinite(FaultSearch& search);
// memory.cpp
Fault DescribeUnwritten(FaultSearch& search, const Element& unwritten);
Found FindOverwritten(FaultSearch& search);
Found FindUnset(FaultSearch& search);
Found FindReread(FaultSearch& search);
// Blames an instruction that reads again what the suspect nodes of each wrong sample left, unless
// it does so with sound nodes of the right samples too.
using Suspects = std::function<std::vector<bool>(const Sample&)>;
Found FindRereadOf(FaultSearch& search, const Suspects& suspects);
// short_counts.cpp
void OfferLongerCounts(FaultSearch& search);
// indices.cpp
void OfferIndices(FaultSearch& search);
// recount.cpp
void OfferRecounts(FaultSearch& search);
// operations.cpp
void OfferOperations(FaultSearch& search);
void OfferNextSteps(FaultSearch& search);
// wrong_sources.cpp
void OfferSources(FaultSearch& search);
// constants.cpp
void OfferConstants(FaultSearch& search);
// omissions.cpp
Found FindGap(FaultSearch& search);
Found FindUnusedInput(FaultSearch& search);
Found FindOddLine(FaultSearch& search);

// trail.cpp: through `blamed`, unless that is kNoNode.
Trail TrailOf(const FaultSearch& search, const Sample& sample, NodeId blamed);

}  // namespace tilebench::shadow
