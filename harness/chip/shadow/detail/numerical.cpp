// Faults of the arithmetic: the kernel's logic is right, and its types or its rounding are not.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

constexpr const char* kModeNames[] = {"CAST_RINT", "CAST_ROUND", "CAST_FLOOR",
                                      "CAST_CEIL", "CAST_TRUNC", "CAST_ODD"};

double Median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::nth_element(values, values.begin() + values.size() / 2);
  return values[values.size() / 2];
}

bool HasFiniteOperands(const Flow& flow, NodeId id) {
  return std::ranges::all_of(flow.OperandsOf(id), [&](NodeId operand) {
    return std::isfinite(flow.nodes[operand].value);
  });
}

// What one operation's own rounding does in one flow.
struct Loss {
  NodeId overflow = kNoNode;  // the first result that does not fit
  NodeId worst = kNoNode;     // the result that loses most
  double exact = 0;           // of the former, or else of the latter
  double most = 0;
  double total = 0;
  double below_normal = 0;  // of the total
  bool inside = false;      // whether any result other than the element itself is rounded
};

// By operation. Each node is computed exactly from the kernel's own operands.
std::vector<Loss> LossesOf(const Flow& flow) {
  std::vector<Loss> losses(flow.operations->size());
  Replay replay(flow);
  replay.Run([&](NodeId id) {
    const double value = flow.nodes[id].value;
    const double exact = replay.Compute(id, Arithmetic::kExact);
    const DType dtype = flow.OperationOf(id).to;
    Loss& loss = losses[flow.nodes[id].operation];
    if (value == exact || !std::isfinite(exact) || loss.overflow != kNoNode) return value;
    const double lost = std::abs(value - exact);
    if (exact > Highest(dtype) || exact < Lowest(dtype)) loss.overflow = id;
    if (loss.overflow == id || lost > loss.most) {
      loss.worst = id;
      loss.most = lost;
      loss.exact = exact;
    }
    loss.total += lost;
    if (IsFloat(dtype) && std::abs(exact) < std::ldexp(1.0, FormatOf(dtype).min_exponent)) {
      loss.below_normal += lost;
    }
    loss.inside = loss.inside || id != flow.root();
    return value;
  });
  return losses;
}

// An operation that rounds, and how much of the error it makes if no other does.
struct RoundingSource {
  OperationId id = 0;
  const Sample* sample = nullptr;  // in which it shows best
  Loss loss;
  double blame = 0;
};

double BlameOf(const Sample& sample, OperationId operation) {
  Replay replay(sample.flow);
  const double alone = replay.Run([&](NodeId id) {
    const bool rounds = sample.flow.nodes[id].operation == operation;
    return replay.Compute(id, rounds ? Arithmetic::kRounded : Arithmetic::kExact);
  });
  const double error = std::abs(sample.element->actual - sample.shadow);
  if (!std::isfinite(alone)) return 1;
  return std::isfinite(error) ? std::min(1.0, std::abs(alone - sample.shadow) / error) : 0;
}

std::vector<RoundingSource> RoundingSourcesOf(FaultSearch& search,
                                              const std::vector<const Sample*>& samples) {
  std::vector<std::vector<Loss>> losses;
  losses.reserve(samples.size());
  for (const Sample* sample : samples) losses.push_back(LossesOf(sample->flow));
  std::vector<RoundingSource> sources;
  for (const OperationId operation : search.Operations()) {
    RoundingSource source = {operation};
    std::vector<double> blames;
    for (size_t i = 0; i < samples.size(); ++i) {
      const Loss& loss = losses[i][operation];
      const bool counts = loss.inside || loss.overflow != kNoNode;
      blames.push_back(counts ? BlameOf(*samples[i], operation) : 0);
      if (blames.back() > source.blame) source = {operation, samples[i], loss, blames.back()};
    }
    source.blame = 0;
    for (const double blame : blames) source.blame += blame / blames.size();
    if (source.blame > 0) sources.push_back(source);
  }
  return sources;
}

// The longest chain of the operation's results, each of which depends on the one before.
uint32_t ChainOf(const Flow& flow, OperationId operation) {
  std::vector<uint32_t> chain(flow.size());
  for (NodeId id = 0; id < flow.size(); ++id) {
    for (const NodeId operand : flow.OperandsOf(id)) {
      chain[id] = std::max(chain[id], chain[operand]);
    }
    chain[id] += flow.nodes[id].operation == operation ? 1 : 0;
  }
  return chain.back();
}

bool Accumulates(const Flow& flow, OperationId id) {
  constexpr uint32_t kShortestSum = 3;
  const Operation& operation = (*flow.operations)[id];
  return (operation.Is(VectorOp::kAdd) || operation.Is(VectorOp::kSub) ||
          operation.Is(VectorOp::kCast)) &&
         ChainOf(flow, id) >= kShortestSum;
}

Suspect Overflow(const FaultSearch& search, const Sample& sample, NodeId node, double exact) {
  const Operation& operation = sample.flow.OperationOf(node);
  const bool is_exp = operation.Is(VectorOp::kExp);
  const bool is_wide = SizeOf(operation.to) >= 4;
  std::string advice = is_wide
                           ? "Scale the operands down first, or reorder the arithmetic."
                           : fmt::format("Cast to {} before this line, or scale the operands down.",
                                         IsFloat(operation.to) ? "float32" : "int32");
  if (is_exp) advice = "Subtract the largest value before Exp, or clamp what it is given.";
  const std::string result = std::isfinite(exact) ? Number(exact) : "a result";
  return search.Blame(sample, node,
                      {Fault::Kind::kOverflow,
                       fmt::format("{} does not fit {}, which ends at {}, and becomes {}", result,
                                   Name(operation.to),
                                   Number(exact < 0 ? Lowest(operation.to) : Highest(operation.to)),
                                   Number(sample.flow.nodes[node].value)),
                       advice});
}

// A subtraction that magnifies the rounding of its operands by more than they are off themselves.
Found FindCancellation(FaultSearch& search, const std::vector<const Sample*>& samples,
                       DType rounded) {
  constexpr double kLeastGain = 16;
  struct Sums {
    double operands = 0;
    double results = 0;
    double errors = 0;  // of the operands
  };
  std::map<OperationId, std::vector<double>> gains;
  std::map<OperationId, std::vector<double>> errors;
  for (const Sample* sample : samples) {
    const Flow& flow = sample->flow;
    Replay shadow(flow);
    shadow.Run(Arithmetic::kExact);
    std::vector<Sums> sums(flow.operations->size());
    for (NodeId id = 0; id < flow.size(); ++id) {
      if (!flow.OperationOf(id).Is(VectorOp::kAdd) && !flow.OperationOf(id).Is(VectorOp::kSub)) {
        continue;
      }
      Sums& sum = sums[flow.nodes[id].operation];
      sum.results += std::abs(shadow.values[id]);
      for (const NodeId operand : flow.OperandsOf(id)) {
        sum.operands += std::abs(shadow.values[operand]) / 2;
        sum.errors += std::abs(flow.nodes[operand].value - shadow.values[operand]);
      }
    }
    for (OperationId id = 0; id < sums.size(); ++id) {
      if (!(sums[id].errors > 0 && std::isfinite(sums[id].errors + sums[id].operands))) continue;
      gains[id].push_back(sums[id].operands / sums[id].results);
      errors[id].push_back(sums[id].errors / sums[id].operands);
    }
  }
  for (const auto& entry : gains) {
    const OperationId operation = entry.first;
    const DType dtype = search.tracer.operations()[operation].to;
    const double gain = Median(entry.second);
    if (!IsFloat(dtype) || SizeOf(dtype) > SizeOf(rounded) || gain < kLeastGain ||
        gain < std::ldexp(Median(errors[operation]), FormatOf(dtype).fraction_bits)) {
      continue;
    }
    const auto fit = search.Try([&](const Sample& sample) {
      Replay shadow(sample.flow);
      shadow.Run(Arithmetic::kExact);
      Replay replay(sample.flow);
      return replay.Run([&](NodeId id) {
        if (sample.flow.nodes[id].operation == operation) return shadow.values[id];
        return replay.Compute(id, Arithmetic::kRounded);
      });
    });
    const NodeId node = FirstOf(samples[0]->flow, operation);
    if (!fit || node == kNoNode) continue;
    return search.Blame(
        *samples[0], node,
        {Fault::Kind::kCancellation,
         fmt::format(
             "nearly equal {} values cancel, which magnifies their rounding about {:.2g} times",
             Name(dtype), gain),
         "Take the common part away before anything is rounded: for a variance, subtract the mean "
         "and then square."});
  }
  return {};
}

Suspect DescribeRounding(const FaultSearch& search, const RoundingSource& source) {
  const Sample& sample = *source.sample;
  const Operation& operation = search.tracer.operations()[source.id];
  const Loss& loss = source.loss;
  const std::string_view type = Name(operation.to);
  const std::string change =
      fmt::format("{} becomes {}", Number(loss.exact), Number(sample.flow.nodes[loss.worst].value));
  const bool is_wide = SizeOf(operation.to) >= 4;
  Fault fault;
  if (2 * loss.below_normal > loss.total) {
    fault = {Fault::Kind::kOverflow, fmt::format("values underflow {}: {}", type, change),
             is_wide ? "Scale the operands up first; before an Exp, subtract the largest value."
                     : "Cast to float32 before this line, or scale the operands up."};
  } else if (Accumulates(sample.flow, source.id)) {
    fault = {Fault::Kind::kNarrowSum,
             fmt::format("a sum is kept in {}, and rounded {} times in a row", type,
                         ChainOf(sample.flow, source.id)),
             is_wide ? "Add in blocks and then add the blocks' sums, so that each chain is short."
                     : "Keep the sum in float32, and cast it once at the end."};
  } else if (operation.Is(VectorOp::kCast) && operation.detail > 0) {
    fault = {Fault::Kind::kNarrowing, "HF32 rounds the operands: " + change,
             "Turn HF32 off for this product."};
  } else if (operation.Is(VectorOp::kCast)) {
    fault = {Fault::Kind::kNarrowing, fmt::format("values pass through {}: {}", type, change),
             "Keep them in the wider type, and cast once at the end."};
  } else if (!is_wide) {
    fault = {Fault::Kind::kNarrowing, fmt::format("a step is computed in {}: {}", type, change),
             "Cast to float32 before this line, and back once at the end."};
  } else {
    fault = {Fault::Kind::kUnknown,
             fmt::format("the steps after this one magnify its {} rounding: {}", type, change)};
  }
  return search.Blame(sample, loss.worst, fault);
}

Found BlameRounding(FaultSearch& search, const std::vector<const Sample*>& samples) {
  constexpr double kMuch = 0.25;  // of the error
  const std::vector<RoundingSource> sources = RoundingSourcesOf(search, samples);
  if (sources.empty()) return {};
  for (const RoundingSource& source : sources) {
    if (source.loss.overflow == kNoNode || source.blame < kMuch) continue;
    return Overflow(search, *source.sample, source.loss.overflow, source.loss.exact);
  }
  const RoundingSource* worst = &*std::ranges::max_element(sources, {}, &RoundingSource::blame);
  const std::deque<Operation>& operations = search.tracer.operations();
  const DType dtype = operations[worst->id].to;
  // Arithmetic that is narrow because of a cast before it is that cast's doing.
  const auto cast = std::ranges::find_if(sources, [&](const RoundingSource& source) {
    const Operation& operation = operations[source.id];
    return operation.Is(VectorOp::kCast) && operation.to == dtype &&
           source.blame >= kMuch * worst->blame;
  });
  if (cast != sources.end() && !Accumulates(worst->sample->flow, worst->id)) {
    worst = &*cast;
  } else if (Found cancellation = FindCancellation(search, samples, dtype)) {
    return cancellation;
  }
  return DescribeRounding(search, *worst);
}

// Of the casts to whole numbers, or else of the float casts that do not round to nearest.
void OfferModes(FaultSearch& search, bool to_whole) {
  for (const OperationId id : search.Operations()) {
    const Operation& cast = search.tracer.operations()[id];
    const bool is_whole = !IsFloat(cast.to) || cast.to == cast.from;
    if (!cast.Is(VectorOp::kCast) || is_whole != to_whole) continue;
    if (!is_whole && cast.rounding == Rounding::kNearestEven) continue;
    for (int mode = 0; mode < (is_whole ? static_cast<int>(Rounding::kOdd) : 1); ++mode) {
      Operation changed = cast;
      changed.rounding = static_cast<Rounding>(mode);
      if (changed == cast) continue;
      const Fault fault = {
          Fault::Kind::kRoundMode,
          fmt::format("the cast rounds as {}, and the reference as {}",
                      kModeNames[static_cast<int>(cast.rounding)], kModeNames[mode]),
          fmt::format("Cast with RoundMode::{}.", kModeNames[mode])};
      search.Offer(
          [&](const Sample& sample) {
            return ValueWith(sample.flow, id, changed, Arithmetic::kRounded);
          },
          [&] { return search.Blame(id, fault); });
    }
  }
}

}  // namespace

// The shadow rounds to whole numbers as the kernel does, and so shares such a fault.
void OfferRoundModes(FaultSearch& search) { OfferModes(search, /*to_whole=*/true); }

Found FindRounding(FaultSearch& search) {
  constexpr size_t kWeighed = 12;
  OfferModes(search, /*to_whole=*/false);
  if (search.best) return search.best;
  std::vector<const Sample*> samples;
  for (const Sample& sample : search.wrong) {
    if (search.Fixes(sample, sample.shadow)) samples.push_back(&sample);
  }
  const double share = static_cast<double>(samples.size()) / search.wrong.size();
  samples.resize(std::min(samples.size(), kWeighed));
  Found found = BlameRounding(search, samples);
  if (found) {
    found->fault.share = share;
    found->fault.confirmed = true;
  }
  return found;
}

// Float64 is not wide enough for everything, and nothing fixes a division by zero.
Found FindNonFinite(FaultSearch& search) {
  const auto is_lost = [](const Sample& sample) {
    return !std::isfinite(sample.element->actual) && !std::isfinite(sample.shadow);
  };
  const double share = FaultSearch::ShareOf(search.wrong, is_lost);
  if (share < 0.5) return {};
  const Sample& sample = *std::ranges::find_if(search.wrong, is_lost);
  const Flow& flow = sample.flow;
  NodeId node = flow.root();
  while (!HasFiniteOperands(flow, node)) {
    node = *std::ranges::find_if(flow.OperandsOf(node),
                                 [&](NodeId id) { return !std::isfinite(flow.nodes[id].value); });
  }
  if (flow.OperandsOf(node).empty()) return {};
  const double value = flow.nodes[node].value;
  const bool has_zero = std::ranges::any_of(flow.OperandsOf(node),
                                            [&](NodeId id) { return flow.nodes[id].value == 0; });
  Suspect suspect =
      std::isinf(value) && !has_zero
          ? Overflow(search, sample, node, value)
          : search.Blame(
                sample, node,
                {Fault::Kind::kUnknown,
                 fmt::format("finite operands first give {} here, in float64 too", Number(value)),
                 has_zero ? "An operand is 0: see whether the reference adds an epsilon." : ""});
  suspect.fault.share = share;
  return suspect;
}

}  // namespace tilebench::shadow
