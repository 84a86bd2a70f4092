// Faults that one number fixes: a wrong constant, or a missing factor or offset.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "tilebench/chip/shadow/detail/fault_search.h"

namespace tilebench::shadow {
namespace {

// A factor on every result of one operation, or an offset.
class Adjustment {
 public:
  Adjustment(FaultSearch& search, OperationId id, bool scales)
      : search_(search),
        id_(id),
        scales_(scales),
        example_(search.Blame(id, {})),
        value_(example_.sample->flow.nodes[example_.node].value) {}

  [[nodiscard]] std::string Where() const {
    return tilebench::Describe(example_.fault.site.value());
  }

  // The amount, in as few digits as serve. None if no amount fixes the samples.
  std::optional<double> Find() {
    if (scales_ && search_.Try(With(-1))) return -1;
    const std::optional<double> fitted = Fit();
    if (!fitted) {
      // A threshold gives no slope to follow.
      for (const double factor : {2.0, 0.5, 10.0, 0.1}) {
        if (scales_ && is_constant() && search_.Try(With(factor))) return factor;
      }
      return {};
    }
    std::optional<double> best;
    double misfit = HUGE_VAL;
    const double wanted = is_constant() ? Adjusted(value_, *fitted) : *fitted;
    for (const int digits : {1, 2, 3, 4, 5, 17}) {
      double amount = std::strtod(fmt::format("{:.{}g}", wanted, digits).c_str(), nullptr);
      if (is_constant()) amount = scales_ ? amount / value_ : amount - value_;
      const std::optional<FaultSearch::Fit> fit = search_.Try(With(amount));
      if (!fit || 2 * fit->misfit >= misfit) continue;
      best = amount;
      misfit = fit->misfit;
      if (misfit < 1e-5) break;
    }
    return best;
  }

  [[nodiscard]] FaultSearch::Repair With(double amount) const {
    return [this, amount](const Sample& sample) { return Value(sample, amount, false); };
  }

  [[nodiscard]] Suspect Describe(double amount) const {
    Suspect suspect = example_;
    Fault& fault = suspect.fault;
    if (!is_constant()) {
      fault.kind = scales_ ? Fault::Kind::kScale : Fault::Kind::kBias;
      fault.mistake = fmt::format("the output is right if this line's results are {} {:.5g}",
                                  scales_ ? "multiplied by" : "raised by", amount);
      fault.advice = "Look for that step in the reference.";
      return suspect;
    }
    const Flow& flow = suspect.sample->flow;
    const DType dtype = flow.OperationOf(suspect.node).to;
    do {
      suspect.node = UserOf(flow, suspect.node);
    } while (flow.OperationOf(suspect.node).Is(VectorOp::kCast) && suspect.node != flow.root());
    const Operation& use = flow.OperationOf(suspect.node);
    const double wanted = Adjusted(value_, amount);
    if (IsFloat(dtype) && RoundTo(wanted, dtype) == value_) {
      fault.kind = Fault::Kind::kNarrowing;
      fault.mistake = fmt::format("a constant of about {:.5g} is rounded to {}, and becomes {}",
                                  wanted, Name(dtype), Number(value_));
      fault.advice = "Do this step in float32.";
    } else {
      fault.kind = use.Is(VectorOp::kMul) || use.Is(VectorOp::kDiv) ? Fault::Kind::kScale
                                                                    : Fault::Kind::kBias;
      fault.mistake = fmt::format("a constant is {}, and {:.5g} makes the output right",
                                  Number(value_), wanted);
      fault.advice = "Compare it with the reference's, and check what it is computed from.";
    }
    return suspect;
  }

 private:
  [[nodiscard]] bool is_constant() const {
    return search_.tracer.operations()[id_].kind < Operation::Kind::kElementwise;
  }
  [[nodiscard]] double Adjusted(double value, double amount) const {
    return scales_ ? value * amount : value + amount;
  }

  // Least squares by Gauss and Newton: over a few samples, or over all if they are whole numbers.
  std::optional<double> Fit() {
    constexpr int kMostSteps = 12;
    constexpr size_t kFew = 4;
    std::vector<const Sample*> samples;
    for (const auto* kind : {&search_.wrong, &search_.right}) {
      for (const Sample& sample : *kind) samples.push_back(&sample);
    }
    if (IsFloat(search_.question.output.dtype)) samples.resize(kFew);
    const double unit = scales_ || value_ == 0 || !std::isfinite(value_) ? 1 : std::abs(value_);
    double amount = scales_ ? 1 : 0;
    double last_residual = HUGE_VAL;
    for (int step = 0; step < kMostSteps; ++step) {
      const double nudge = 1e-6 * (scales_ ? std::abs(amount) : std::max(unit, std::abs(amount)));
      double product = 0;
      double square = 0;
      double residual = 0;
      for (const Sample* sample : samples) {
        if (!search_.Spend(2 * int64_t{sample->flow.size()})) return {};
        const double value = Value(*sample, amount, true);
        const double slope = (Value(*sample, amount + nudge, true) - value) / nudge;
        const double error = sample->element->truth - value;
        product += slope * error;
        square += slope * slope;
        residual += error * error;
      }
      const double change = product / square;
      if (!std::isfinite(change)) return {};
      // A step that gains little has found all that this number can give.
      if (step > 1 && residual > 0.9 * last_residual) break;
      last_residual = residual;
      // A factor that passes 0 has overshot.
      amount = scales_ && amount + change <= 0 ? amount / 4 : amount + change;
    }
    return amount;
  }

  // With `smooth`, nothing is rounded to a whole number, so that the result has a slope.
  [[nodiscard]] double Value(const Sample& sample, double amount, bool smooth) const {
    const Flow& flow = sample.flow;
    Replay replay(flow);
    return replay.Run([&](NodeId node) {
      const double value =
          smooth && flow.OperationOf(node).Is(VectorOp::kCast)
              ? replay.values[flow.nodes[node].operands[0]]
              : replay.Compute(node, smooth ? Arithmetic::kExact : search_.arithmetic);
      return flow.nodes[node].operation == id_ ? Adjusted(value, amount) : value;
    });
  }

  FaultSearch& search_;
  OperationId id_;
  bool scales_;
  Suspect example_;
  double value_;  // of the example
};

// Several operations may serve, as the factors of one product do.
void OfferAdjustments(FaultSearch& search, const std::vector<OperationId>& operations,
                      bool scales) {
  std::set<std::string> others;
  bool is_best = false;
  for (const OperationId id : operations) {
    Adjustment adjustment(search, id, scales);
    const std::optional<double> amount = adjustment.Find();
    if (!amount) continue;
    if (search.Offer(adjustment.With(*amount), [&] { return adjustment.Describe(*amount); })) {
      is_best = true;
      others.clear();
    } else if (is_best && adjustment.Where() != Describe(search.best->fault.site.value())) {
      others.insert(adjustment.Where());
    }
  }
  if (others.empty()) return;
  search.best->fault.advice +=
      fmt::format(" A change at {} would serve too.", fmt::join(others, " or "));
}

}  // namespace

void OfferConstants(FaultSearch& search) {
  // One number can be fitted to any one element, and nearly to any few.
  std::set<double> truths;
  for (const Sample& sample : search.wrong) {
    if (std::isfinite(sample.element->truth)) truths.insert(sample.element->truth);
  }
  if (truths.size() < 4) return;
  std::vector<OperationId> constants;
  for (const OperationId id : search.Operations()) {
    using enum Operation::Kind;
    const Operation& operation = search.tracer.operations()[id];
    const Operation::Kind kind = operation.kind;
    // What the kernel reads of its tiling is a constant too.
    const bool is_tiling = kind == kInput && !search.IsOperand(operation.detail);
    if (kind == kConstant || is_tiling) constants.push_back(id);
  }
  // A 0 or a 1 is seldom the number that someone got wrong.
  std::ranges::stable_partition(constants, [&](OperationId id) {
    const Suspect example = search.Blame(id, {});
    const double value = example.sample->flow.nodes[example.node].value;
    return value != 0 && value != 1;
  });
  for (const std::vector<OperationId>& operations : {constants, search.SingleSteps()}) {
    for (const bool scales : {true, false}) {
      if (!search.settled()) OfferAdjustments(search, operations, scales);
    }
  }
}

}  // namespace tilebench::shadow
