#include "kernels/conv3d_backprop_filter/hypotheses.h"

#include "tilebench/values/precision/window.h"

namespace tilebench::conv3d {
namespace {

Window WindowOf(const Params& params) {
  const Shape& weight = params.Ints("weight");
  return MakeWindow({"depth", "height", "width"}, {weight[2], weight[3], weight[4]},
                    params.Ints("stride"), params.Ints("dilation"), params.Ints("padding"));
}

// The terms of dw[co, ci, taps] are x[n, ci of co's group, position] * dy[n, co, step].
TermWalk FilterWalk(const Shape& x, const Shape& dy, const Shape& dw, const Window& window,
                    int64_t element) {
  const Shape at = Unravel(element, dw);
  const int64_t group = at[0] / (dw[0] / (x[1] / dw[1]));
  TermWalk walk(4);
  int64_t x_stride = 1;
  int64_t dy_stride = 1;
  for (int axis = 2; axis >= 0; --axis) {
    for (int64_t step = 0; step < dy[2 + axis]; ++step) {
      const int64_t position = window[axis].Position(step, at[2 + axis]);
      const bool inside = window[axis].unchecked || (position >= 0 && position < x[2 + axis]);
      walk[1 + axis].push_back(
          {inside ? position * x_stride : TermOffset::kPadding, step * dy_stride});
    }
    x_stride *= x[2 + axis];
    dy_stride *= dy[2 + axis];
  }
  for (int64_t n = 0; n < x[0]; ++n) {
    walk[0].push_back(
        {(n * x[1] + group * dw[1] + at[1]) * x_stride, (n * dy[1] + at[0]) * dy_stride});
  }
  return walk;
}

Formula FilterFormula(const std::vector<Tensor>& inputs, const Shape& dw, const Window& window) {
  return {.operands = inputs,
          .axes = {"batch", "depth", "height", "width"},
          .walk = [x = inputs[0].shape(), dy = inputs[1].shape(), dw, window](int64_t element) {
            return FilterWalk(x, dy, dw, window, element);
          }};
}

}  // namespace

Formula FormulaOf(const LaunchParam& param, const std::vector<Tensor>& inputs) {
  return FilterFormula(inputs, param.outputs[0].shape, WindowOf(param.params));
}

std::vector<Hypothesis> HypothesesOf(const LaunchParam& param, const std::vector<Tensor>& inputs) {
  return WindowHypotheses(WindowOf(param.params),
                          [inputs, dw = param.outputs[0].shape](const Window& window) {
                            return FilterFormula(inputs, dw, window);
                          });
}

}  // namespace tilebench::conv3d
