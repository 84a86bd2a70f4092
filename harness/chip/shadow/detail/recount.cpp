// Sums, maxima and minima that miss terms, take some twice, or take what is not theirs. The repair
// makes each take every position of its axis once.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "tilebench/chip/shadow/detail/series.h"

namespace tilebench::shadow {
namespace {

constexpr OperationId kEverySum = UINT32_MAX;

struct Recount {
  Guess guess;
  OperationId root = kEverySum;  // of the sums to repair
  bool drops_strays = false;

  [[nodiscard]] bool Changes(const Flow& flow, const SumAnalysis& analysis) const {
    if (root != kEverySum && flow.nodes[analysis.root].operation != root) return false;
    return (drops_strays && !analysis.strays.empty()) ||
           !std::ranges::all_of(analysis.series, &Series::regular);
  }
};

const char* NameOfSum(VectorOp op) {
  if (op == VectorOp::kAdd) return "sum";
  return op == VectorOp::kMax ? "maximum" : "minimum";
}

class SumRepairs {
 public:
  explicit SumRepairs(FaultSearch& search) : search_(search) {}

  void Run() {
    for (const int axes : {1, 2, 3, 0}) {
      for (const bool from_last : {false, true}) {
        if (!search_.settled()) Offer({from_last, axes});
      }
    }
  }

 private:
  const std::vector<SumAnalysis>& AnalysesOf(const Sample& sample, const Guess& guess) {
    constexpr int64_t kCost = 8;  // against a replay
    if (guess != guess_) analyses_.clear();
    guess_ = guess;
    const auto [entry, is_new] = analyses_.try_emplace(&sample);
    if (is_new && search_.Spend(kCost * sample.flow.size())) {
      entry->second = AnalyzeSums(search_, sample.flow, guess);
    }
    return entry->second;
  }

  double Total(const SumAnalysis& analysis, bool drops_strays, Replay& replay) {
    const Operation join = {.kind = Operation::Kind::kElementwise, .op = analysis.op};
    std::optional<double> total;
    const auto take = [&](double term) { total = total ? Exact(join, *total, term) : term; };
    for (const Term& stray : analysis.strays) {
      if (!drops_strays) take(replay.values[stray.node]);
    }
    for (const Series& series : analysis.series) {
      if (series.regular() || !search_.Spend(series.length * std::ssize(series.own))) {
        for (const Term& term : series.terms) take(replay.values[term.node]);
        continue;
      }
      std::vector<double> saved;
      saved.reserve(series.own.size());
      for (const NodeId id : series.own) saved.push_back(replay.values[id]);
      for (int64_t position = 0; position < series.length; ++position) {
        auto moving = series.moving.begin();
        for (const NodeId id : series.own) {
          if (moving != series.moving.end() && moving->node == id) {
            replay.values[id] =
                search_.ValueOf(*moving->input, moving->first + position * moving->stride);
            ++moving;
          } else {
            replay.values[id] = replay.Compute(id, search_.arithmetic);
          }
        }
        take(replay.values[series.own.back()]);
      }
      for (size_t i = 0; i < saved.size(); ++i) replay.values[series.own[i]] = saved[i];
    }
    return total.value();
  }

  double Value(const Sample& sample, const Recount& recount) {
    const std::vector<SumAnalysis>& analyses = AnalysesOf(sample, recount.guess);
    auto next = analyses.begin();
    Replay replay(sample.flow);
    return replay.Run([&](NodeId id) {
      if (next != analyses.end() && next->root == id && recount.Changes(sample.flow, *next++)) {
        return Total(next[-1], recount.drops_strays, replay);
      }
      return replay.Compute(id, search_.arithmetic);
    });
  }

  // The smallest repairs come first.
  void Offer(const Guess& guess) {
    const Sample& first = search_.wrong[0];
    for (const bool drops_strays : {false, true}) {
      std::set<OperationId> roots;
      for (const SumAnalysis& analysis : AnalysesOf(first, guess)) {
        if (Recount{guess, kEverySum, drops_strays}.Changes(first.flow, analysis)) {
          roots.insert(first.flow.nodes[analysis.root].operation);
        }
      }
      if (roots.size() > 1) roots.insert(kEverySum);
      for (const OperationId root : roots) {
        const Recount recount = {guess, root, drops_strays};
        search_.Offer([&](const Sample& sample) { return Value(sample, recount); },
                      [&] { return Describe(first, recount); });
      }
    }
  }

  // The terms of a sample that the repair takes away.
  std::vector<bool> Dropped(const Sample& sample, const Recount& recount) {
    std::vector<bool> dropped(sample.flow.size());
    for (const SumAnalysis& analysis : AnalysesOf(sample, recount.guess)) {
      if (!recount.Changes(sample.flow, analysis)) continue;
      for (const Series& series : analysis.series) {
        for (const auto* odd_ones : {&series.repeated, &series.foreign}) {
          for (const Series::Odd& odd : *odd_ones) {
            dropped[odd.leaf != kNoNode ? odd.leaf : odd.term.node] = true;
          }
        }
      }
    }
    return dropped;
  }

  Suspect Describe(const Sample& sample, const Recount& recount) {
    const Flow& flow = sample.flow;
    const std::vector<SumAnalysis>& analyses = AnalysesOf(sample, recount.guess);
    const SumAnalysis& analysis = *std::ranges::find_if(
        analyses, [&](const SumAnalysis& one) { return recount.Changes(flow, one); });
    const std::string whose =
        fmt::format("the {} behind {}", NameOfSum(analysis.op), sample.element->label);
    const auto series = std::ranges::find_if_not(analysis.series, &Series::regular);
    if (series == analysis.series.end()) return DescribeStrays(sample, analysis, whose);
    if (series->repeated.empty() && series->foreign.empty()) {
      return DescribeGap(sample, *series, whose);
    }

    const bool repeats = series->repeated.size() >= series->foreign.size();
    const std::vector<Series::Odd>& odd_ones = repeats ? series->repeated : series->foreign;
    const TensorInfo& input = *series->lead.input;
    std::vector<int64_t> indices;
    for (const Series::Odd& odd : odd_ones) {
      if (odd.leaf != kNoNode) indices.push_back(flow.nodes[odd.leaf].index);
    }
    std::string mistake =
        fmt::format("{} {}takes {} {}", whose, repeats ? "" : "also ",
                    indices.empty() ? "other values" : Label(input, indices),
                    repeats ? "more than once" : fmt::format("({} terms)", odd_ones.size()));
    if (!series->missing.empty()) mistake += ", and lacks " + Label(input, series->missing);

    const Series::Odd& odd = odd_ones[0];
    if (!repeats && series->missing.empty() && IsCarriedOver(flow, *series)) {
      return search_.Blame(
          sample, Meeting(flow, *series),
          {Fault::Kind::kStale, mistake + ", which are left from an earlier result",
           "Reset the accumulator for each result. For Mmad, set cmatrixInitVal "
           "on the first step of each tile."});
    }
    if (Found stale =
            FindRereadOf(search_, [&](const Sample& one) { return Dropped(one, recount); })) {
      stale->fault.mistake += ": " + mistake;
      return *stale;
    }
    if (!series->missing.empty() && odd.leaf != kNoNode) {
      return search_.Blame(
          sample, odd.leaf,
          {Fault::Kind::kMisplaced, mistake,
           "Check how this load's offset moves on with the loop, and its strides."});
    }
    return search_.Blame(
        sample, repeats ? odd.leaf : odd.term.joiner,
        {Fault::Kind::kRepeatedTerms, mistake,
         repeats ? "Check where each tile begins: a last tile that is moved back to fit overlaps "
                   "the one before."
                 : "Give this line the true count, and not one that is rounded up."});
  }

  // Flags the terms that belong to the series, or else those that do not.
  static std::vector<bool> TermsOf(const Flow& flow, const Series& series, bool own) {
    std::vector<bool> flags(flow.size());
    for (const Term& term : series.terms) flags[term.node] = own;
    for (const Series::Odd& odd : series.foreign) flags[odd.term.node] = !own;
    return flags;
  }

  // The first node that has both kinds.
  static NodeId Meeting(const Flow& flow, const Series& series) {
    const std::vector<bool> own = flow.Downstream(TermsOf(flow, series, true));
    const std::vector<bool> foreign = flow.Downstream(TermsOf(flow, series, false));
    NodeId id = 0;
    while (id < flow.root() && !(own[id] && foreign[id])) ++id;
    return id;
  }

  // Whether about a whole series of other terms comes before its own.
  static bool IsCarriedOver(const Flow& flow, const Series& series) {
    const std::vector<bool> own = TermsOf(flow, series, true);
    StepId start = kNoStep;
    for (const Term& term : series.terms) {
      if (own[term.node]) start = std::min(start, flow.nodes[term.joiner].step);
    }
    return std::ssize(series.foreign) >= series.length / 2 &&
           std::ranges::all_of(series.foreign, [&](const Series::Odd& odd) {
             return flow.nodes[odd.term.joiner].step <= start;
           });
  }

  Suspect DescribeGap(const Sample& sample, const Series& series, const std::string& whose) {
    const TensorInfo& input = *series.lead.input;
    const bool is_loaded = search_.Touched(input)[series.missing[0]];
    return search_.Blame(
        sample, is_loaded ? series.beside_gap.term.joiner : series.beside_gap.leaf,
        {Fault::Kind::kMissingTerms,
         fmt::format("{} lacks {}: {} of its {} terms", whose, Label(input, series.missing),
                     series.missing.size(), series.length),
         is_loaded
             ? "They are loaded. Check this line's count, mask and repeats, and that no partial "
               "result is overwritten or left out."
             : "No instruction loads them. Check this load's count and the bounds of its loop; "
               "a tail needs a division that rounds up."});
  }

  Suspect DescribeStrays(const Sample& sample, const SumAnalysis& analysis,
                         const std::string& whose) {
    const Flow& flow = sample.flow;
    const Term stray = std::ranges::max(analysis.strays, {}, [&](const Term& term) {
      return std::abs(flow.nodes[term.node].value);
    });
    const bool is_start = flow.OperationOf(stray.node).kind == Operation::Kind::kConstant;
    const std::string value = Number(flow.nodes[stray.node].value);
    return search_.Blame(
        sample, is_start ? stray.node : stray.joiner,
        {Fault::Kind::kRepeatedTerms,
         analysis.strays.size() == 1
             ? fmt::format("{} takes a term of {} that is no part of the input", whose, value)
             : fmt::format("{} takes {} terms, such as {}, that are no part of the input", whose,
                           analysis.strays.size(), value),
         analysis.op == VectorOp::kAdd
             ? "Leave padding out of the count, or make it add 0; start a sum from 0."
             : "Start from the first element or from an infinity, and pad with the same."});
  }

  FaultSearch& search_;
  Guess guess_;
  std::map<const Sample*, std::vector<SumAnalysis>> analyses_;  // by that guess
};

}  // namespace

void OfferRecounts(FaultSearch& search) { SumRepairs(search).Run(); }

}  // namespace tilebench::shadow
