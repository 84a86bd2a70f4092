#include "tilebench/chip/shadow/detail/series.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <unordered_set>

namespace tilebench::shadow {
namespace {

// Equal for nodes that are computed in one way, on whatever elements and source lines.
std::vector<uint32_t> FormsOf(const Flow& flow, const std::vector<Sum>& sums) {
  std::vector<uint32_t> forms(flow.size());
  auto sum = sums.begin();
  for (NodeId id = 0; id < flow.size(); ++id) {
    const Operation& operation = flow.OperationOf(id);
    uint64_t form = 0;
    const auto mix = [&](uint64_t value) {
      form = (form ^ form >> 29 ^ value) * 0x9E3779B97F4A7C15;
    };
    mix(static_cast<int>(operation.kind) << 16 | static_cast<int>(operation.op) << 8 |
        operation.detail);
    if (sum != sums.end() && sum->root == id) {
      ++sum;
    } else if (operation.kind != Operation::Kind::kRow) {
      for (const NodeId operand : flow.OperandsOf(id)) mix(forms[operand]);
    }
    forms[id] = form >> 32;
  }
  return forms;
}

// From a term down to one of its inputs: which operand to take at each node.
using Route = std::vector<uint8_t>;

struct Difference {
  struct Leaf {
    NodeId first;
    NodeId second;
    Route route;  // only for the nearest of each input
  };
  std::vector<NodeId> own;  // of the first term
  std::vector<Leaf> leaves;
};

// Walks two terms side by side. None if they are not made alike.
std::optional<Difference> Compare(const FaultSearch& search, const Flow& flow, NodeId first,
                                  NodeId second) {
  struct Pair {
    NodeId first;
    NodeId second;
    size_t parent;
    uint8_t slot;
  };
  Difference difference;
  std::vector<Pair> pairs = {{first, second, 0, 0}};
  std::unordered_set<NodeId> seen;
  std::unordered_set<const TensorInfo*> routed;
  for (size_t at = 0; at < pairs.size(); ++at) {
    const NodeId a = pairs[at].first;
    const NodeId b = pairs[at].second;
    if (a == b || !seen.insert(a).second) continue;
    const Operation& operation = flow.OperationOf(a);
    if (operation.kind != flow.OperationOf(b).kind || operation.op != flow.OperationOf(b).op ||
        operation.kind == Operation::Kind::kRow ||
        search.InputOf(flow, a) != search.InputOf(flow, b)) {
      return {};
    }
    difference.own.push_back(a);
    const TensorInfo* input = search.InputOf(flow, a);
    if (input != nullptr && flow.nodes[a].index != flow.nodes[b].index) {
      Route& route = difference.leaves.emplace_back(Difference::Leaf{a, b}).route;
      if (!routed.insert(input).second) continue;
      for (size_t up = at; up != 0; up = pairs[up].parent) route.push_back(pairs[up].slot);
      std::ranges::reverse(route);
      route.push_back(UINT8_MAX);
    }
    for (uint8_t slot = 0; slot < flow.OperandsOf(a).size(); ++slot) {
      if (slot >= flow.OperandsOf(b).size()) return {};
      pairs.push_back({flow.OperandsOf(a)[slot], flow.OperandsOf(b)[slot], at, slot});
    }
  }
  return difference;
}

// kNoNode if the term has no element of that input there.
NodeId LeafAt(const FaultSearch& search, const Flow& flow, NodeId term, const Route& route,
              const TensorInfo* input) {
  for (const uint8_t slot : std::span(route).first(route.size() - 1)) {
    if (slot >= flow.OperandsOf(term).size()) return kNoNode;
    term = flow.OperandsOf(term)[slot];
  }
  return search.InputOf(flow, term) == input ? term : kNoNode;
}

// How many terms a sum with this stride would have. 0 if it runs along no axis.
int64_t LengthAlong(const FaultSearch& search, const Shape& shape, int64_t stride, int axes) {
  if (axes == 0) {
    const int64_t outputs = ElementCount(search.question.output.shape);
    return stride == 1 && ElementCount(shape) % outputs == 0 ? ElementCount(shape) / outputs : 0;
  }
  for (int axis = std::ssize(shape) - 1; axis + 1 >= axes; --axis) {
    if (shape[axis] > 1 && StrideOf(shape, axis) == stride) {
      return StrideOf(shape, axis - axes) / stride;
    }
  }
  return 0;
}

// The model term, and its difference from its neighbour.
std::optional<Difference> ChooseModel(const FaultSearch& search, const Flow& flow, bool from_last,
                                      Series& series) {
  std::vector<Term>& terms = series.terms;
  std::optional<Difference> any;
  for (const size_t other : {terms.size() - 1, terms.size() / 2, size_t{1}}) {
    if (!any || any->leaves.empty()) any = Compare(search, flow, terms[0].node, terms[other].node);
  }
  if (!any || any->leaves.empty()) return {};
  const TensorInfo* input = search.InputOf(flow, any->leaves[0].first);
  // By when the kernel took the term, and then by its place.
  std::vector<std::tuple<StepId, int64_t, size_t>> order;
  order.reserve(terms.size());
  for (size_t i = 0; i < terms.size(); ++i) {
    const NodeId leaf = LeafAt(search, flow, terms[i].node, any->leaves[0].route, input);
    if (leaf != kNoNode) {
      order.emplace_back(flow.nodes[terms[i].joiner].step, flow.nodes[leaf].index, i);
    }
  }
  const auto [first, last] = std::ranges::minmax(order);
  const auto [step, index, model] = from_last ? last : first;
  const auto distance = [index = index](const auto& other) {
    const int64_t gap = std::abs(std::get<1>(other) - index);
    return std::pair(gap == 0 ? INT64_MAX : gap, std::get<0>(other));
  };
  series.model = terms[model];
  return Compare(search, flow, terms[model].node,
                 terms[std::get<2>(std::ranges::min(order, {}, distance))].node);
}

// Sorts the terms into their places along one input.
void PlaceTerms(const FaultSearch& search, const Flow& flow, const Route& route,
                const Series::Moving& along, Series& series) {
  series.lead = along;
  std::vector<uint32_t> taken(series.length);  // 1 + the term
  for (size_t i = series.terms.size(); i-- > 0;) {
    const Term& term = series.terms[i];
    const NodeId leaf = LeafAt(search, flow, term.node, route, along.input);
    const int64_t offset = leaf == kNoNode ? -1 : flow.nodes[leaf].index - along.first;
    const int64_t position = offset / along.stride;
    if (leaf == kNoNode || offset % along.stride != 0 || position < 0 ||
        position >= series.length) {
      series.foreign.push_back({term, leaf});
    } else if (taken[position] != 0) {
      const Term& other = series.terms[taken[position] - 1];
      const bool is_later = flow.nodes[term.joiner].step >= flow.nodes[other.joiner].step;
      const Term& later = is_later ? term : other;
      series.repeated.push_back({later, LeafAt(search, flow, later.node, route, along.input)});
    } else {
      taken[position] = i + 1;
    }
  }
  series.beside_gap = {series.model, along.node};
  for (int64_t position = 0; position < series.length; ++position) {
    if (taken[position] != 0) continue;
    if (series.missing.empty() && position > 0) {
      const Term& before = series.terms[taken[position - 1] - 1];
      series.beside_gap = {before, LeafAt(search, flow, before.node, route, along.input)};
    }
    series.missing.push_back(along.first + position * along.stride);
  }
}

bool Examine(const FaultSearch& search, const Flow& flow, const Guess& guess, Series& series) {
  if (series.terms.size() < 2) return false;
  std::optional<Difference> difference = ChooseModel(search, flow, guess.from_last, series);
  if (!difference || difference->leaves.empty()) return false;
  const auto index_of = [&](NodeId id) -> int64_t { return flow.nodes[id].index; };
  const Difference::Leaf& lead = difference->leaves[0];
  const int64_t gap = index_of(lead.second) - index_of(lead.first);
  series.length =
      LengthAlong(search, search.InputOf(flow, lead.first)->shape, std::abs(gap), guess.axes);
  // A sum that takes a small part of an axis is more likely a window than a fault.
  constexpr int64_t kMostMissing = 64;
  if (series.length == 0 || series.length > kMostMissing * std::ssize(series.terms)) return false;
  const int64_t position = index_of(lead.first) / std::abs(gap) % series.length;
  for (const Difference::Leaf& leaf : difference->leaves) {
    const int64_t stride = (index_of(leaf.second) - index_of(leaf.first)) * (gap < 0 ? -1 : 1);
    series.moving.push_back({leaf.first, search.InputOf(flow, leaf.first),
                             index_of(leaf.first) - position * stride, stride});
    if (!leaf.route.empty() && series.regular()) {
      PlaceTerms(search, flow, leaf.route, series.moving.back(), series);
    }
  }
  series.own = std::move(difference->own);
  std::ranges::sort(series.own);
  std::ranges::sort(series.moving, {}, &Series::Moving::node);
  return true;
}

}  // namespace

std::vector<SumAnalysis> AnalyzeSums(const FaultSearch& search, const Flow& flow,
                                     const Guess& guess) {
  const std::vector<Sum> sums = SumsOf(flow);
  const std::vector<uint32_t> forms = FormsOf(flow, sums);
  std::vector<SumAnalysis> all;
  for (const Sum& sum : sums) {
    std::map<uint32_t, Series> by_form;
    for (const Term& term : sum.terms) by_form[forms[term.node]].terms.push_back(term);
    SumAnalysis analysis = {sum.root, sum.op};
    for (auto& [form, series] : by_form) {
      if (Examine(search, flow, guess, series)) {
        analysis.series.push_back(std::move(series));
      } else {
        analysis.strays.insert(analysis.strays.end(), series.terms.begin(), series.terms.end());
      }
    }
    if (!analysis.series.empty()) all.push_back(std::move(analysis));
  }
  // Sums that each take a part of one axis are stages of a larger one, as in an online softmax.
  const auto line_of = [&](const SumAnalysis& analysis) {
    const Series::Moving& lead = analysis.series[0].lead;
    return std::tuple(flow.nodes[analysis.root].operation, lead.input, lead.first, lead.stride);
  };
  std::map<decltype(line_of(all[0])), std::set<int64_t>> gaps;  // each as the sum of its indices
  for (const SumAnalysis& analysis : all) {
    const std::vector<int64_t>& missing = analysis.series[0].missing;
    if (!missing.empty()) {
      gaps[line_of(analysis)].insert(std::accumulate(missing.begin(), missing.end(), int64_t{0}));
    }
  }
  std::erase_if(all,
                [&](const SumAnalysis& analysis) { return gaps[line_of(analysis)].size() > 1; });
  return all;
}

}  // namespace tilebench::shadow
