#include "tilebench/commands/triage/order_spread.h"

#include <algorithm>
#include <cmath>

namespace tilebench {
namespace {

// The least and the greatest value that each element has had.
class Envelope {
 public:
  void Widen(const Tensor& output) {
    if (low_.empty()) low_ = high_ = output.Values();
    for (int64_t i = 0; i < output.size(); ++i) {
      low_[i] = std::fmin(low_[i], output.At(i));
      high_[i] = std::fmax(high_[i], output.At(i));
    }
  }

  void Summarize(OrderSpread& spread) const {
    double largest = 0;
    for (size_t i = 0; i < low_.size(); ++i) {
      spread.varying += high_[i] > low_[i];
      if (!std::isfinite(high_[i] - low_[i])) continue;
      spread.max_absolute = std::max(spread.max_absolute, high_[i] - low_[i]);
      largest = std::max({largest, high_[i], -low_[i]});
    }
    spread.relative = largest > 0 ? spread.max_absolute / largest : 0;
  }

 private:
  std::vector<double> low_;
  std::vector<double> high_;
};

}  // namespace

bool AddsAtomically(const std::vector<Trace>& traces) {
  return std::ranges::any_of(traces, [](const Trace& trace) {
    return std::ranges::any_of(trace.programs, [](const ProgramTrace& program) {
      return std::ranges::count(program.regions, Access::kAtomic, &Region::access) > 0;
    });
  });
}

std::vector<OrderSpread> MeasureOrderSpread(
    const Plan& plan, const std::vector<Tensor>& inputs, ExecuteOptions options,
    int64_t other_orders, const std::function<bool(size_t output, const Tensor&)>& passes) {
  std::vector<OrderSpread> spreads(plan.param.outputs.size(), {.orders = other_orders + 1});
  std::vector<Envelope> envelopes(spreads.size());
  for (int64_t seed = 0; seed <= other_orders; ++seed) {
    options.atomic_order_seed = seed;
    const Execution execution = Execute(plan, inputs, options);
    if (!execution.completed()) return {};
    for (size_t i = 0; i < spreads.size(); ++i) {
      envelopes[i].Widen(execution.outputs[i]);
      spreads[i].failing += passes(i, execution.outputs[i]) ? 0 : 1;
    }
  }
  for (size_t i = 0; i < spreads.size(); ++i) envelopes[i].Summarize(spreads[i]);
  return spreads;
}

}  // namespace tilebench
