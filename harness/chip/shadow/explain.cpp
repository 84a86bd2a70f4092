#include "tilebench/chip/shadow/explain.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

// In nodes, of 32 bytes each. Past the first, only a few samples more are followed; past the
// second, none.
constexpr int64_t kAmpleNodes = 1 << 20;
constexpr int64_t kEnoughNodes = 1 << 22;
constexpr NodeId kMostNodesOfOne = 40 << 20;
constexpr size_t kFewestSamples = 8;

// Returns why it stopped short or left some out, if it did.
std::string FollowAll(FaultSearch& search, const std::vector<const Element*>& elements,
                      NodeId most_nodes, std::vector<Sample>& samples) {
  const TensorInfo& output = search.question.output;
  std::string limit;
  int64_t nodes = 0;
  for (const Element* element : elements) {
    if (nodes > (samples.size() < kFewestSamples ? kEnoughNodes : kAmpleNodes)) break;
    std::optional<Flow> flow =
        search.tracer.Follow(search.PlaceOf(output, element->place), output.dtype, most_nodes);
    if (!flow) return element->label + " depends on too many operations to follow";
    nodes += flow->size();
    const double value = flow->nodes.back().value;
    if (value != element->actual && !(std::isnan(value) && std::isnan(element->actual))) {
      limit = fmt::format("following {} does not give the kernel's value, as when programs race",
                          element->label);
      continue;
    }
    Sample& sample = samples.emplace_back(Sample{element, *std::move(flow)});
    sample.shadow = Replay(sample.flow).Run(Arithmetic::kExact);
  }
  return limit;
}

// The first instruction in a wrong sample's flow whose results are taken as they are.
std::optional<Site> OpaqueSite(const FaultSearch& search) {
  for (const Sample& sample : search.wrong) {
    for (NodeId id = 0; id < sample.flow.size(); ++id) {
      if (sample.flow.OperationOf(id).kind == Operation::Kind::kOpaque) {
        return search.SiteOf(sample.flow, id);
      }
    }
  }
  return {};
}

Found FindFault(FaultSearch& search, bool shadow_is_right) {
  if (shadow_is_right) return FindRounding(search);
  // A line that stops short leaves memory unset too, and is the better answer.
  OfferLongerCounts(search);
  // Then what the tape itself shows, what another repair confirms, and what is only likely.
  for (const auto find : {FindOverwritten, FindUnset}) {
    if (Found found = search.best ? Found() : find(search)) return found;
  }
  for (const auto offer : {OfferRoundModes, OfferIndices, OfferRecounts}) {
    if (!search.settled()) offer(search);
  }
  // Among so many changes to the arithmetic, one may come close by chance.
  search.most_misfit = 0.1;
  for (const auto offer : {OfferOperations, OfferConstants, OfferNextSteps}) {
    if (!search.settled()) offer(search);
  }
  if (!search.best) OfferSources(search);
  if (search.best) return search.best;
  for (const auto find : {FindReread, FindNonFinite, FindGap, FindUnusedInput, FindOddLine}) {
    if (Found found = find(search)) return found;
  }
  return {};
}

}  // namespace

Explanation Explain(const Tape& tape, const Question& question) {
  FaultSearch search(tape, question);
  Explanation explanation;
  std::vector<const Element*> written;
  std::vector<const Element*> unwritten;
  for (const Element& element : question.wrong) {
    const Place place = search.PlaceOf(question.output, element.place);
    (search.tracer.writes().LastWrite(place, kNoStep) ? written : unwritten).push_back(&element);
  }
  explanation.all_written = unwritten.empty();
  if (tape.whole() && unwritten.size() > written.size()) {
    explanation.followed = std::ssize(question.wrong);
    explanation.fault = DescribeUnwritten(search, *unwritten[0]);
    explanation.fault->share = static_cast<double>(unwritten.size()) / question.wrong.size();
    return explanation;
  }

  explanation.limit = FollowAll(search, written, kMostNodesOfOne, search.wrong);
  if (!tape.whole()) explanation.limit = "the kernel's run was too long to record in full";
  if (search.wrong.empty()) return explanation;
  std::vector<const Element*> right;
  right.reserve(question.right.size());
  for (const Element& element : question.right) right.push_back(&element);
  FollowAll(search, right, kEnoughNodes, search.right);
  explanation.followed = std::ssize(search.wrong);

  const auto is_fixed = [&](const Sample& sample) { return search.Fixes(sample, sample.shadow); };
  const auto is_broken = [&](const Sample& sample) { return !search.Keeps(sample, sample.shadow); };
  const double fixed = FaultSearch::ShareOf(search.wrong, is_fixed);
  if (FaultSearch::ShareOf(search.right, is_broken) > 1 - FaultSearch::kMost) {
    search.arithmetic = Arithmetic::kRounded;
  }
  const std::optional<Site> opaque = OpaqueSite(search);
  if (opaque) {
    explanation.limit = fmt::format("values are not followed through {}", Describe(*opaque));
  }
  if (fixed >= FaultSearch::kMost) {
    explanation.shadow = Explanation::Shadow::kRight;
  } else if (fixed <= 1 - FaultSearch::kMost && !opaque) {
    explanation.shadow = Explanation::Shadow::kWrong;
  }

  Found found = FindFault(search, fixed > 0.5);
  if (found) {
    explanation.fault = found->fault;
    if (tape.whole()) explanation.fault->share *= 1.0 * written.size() / question.wrong.size();
  }
  explanation.trail = found ? TrailOf(search, *found->sample, found->node)
                            : TrailOf(search, search.wrong[0], kNoNode);
  return explanation;
}

}  // namespace tilebench::shadow
