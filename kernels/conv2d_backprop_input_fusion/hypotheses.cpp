#include "kernels/conv2d_backprop_input_fusion/hypotheses.h"

#include "tilebench/values/precision/window.h"

namespace tilebench::conv2d {
namespace {

Window WindowOf(const Params& params) {
  const Shape& weight = params.Ints("weight");
  return MakeWindow({"height", "width"}, {weight[1], weight[2]}, params.Ints("stride"),
                    params.Ints("dilation"), params.Ints("padding"));
}

// The terms of dx[n, position, ci] are dy[n, step, co] * w[co, tap, ci], for each tap that lands on
// the position at some step.
TermWalk InputWalk(const Shape& dy, const Shape& w, const Shape& dx, const Window& window,
                   int64_t element) {
  const Shape at = Unravel(element, dx);
  TermWalk walk(3);
  int64_t dy_stride = dy[3];
  int64_t w_stride = w[3];
  for (int axis = 1; axis >= 0; --axis) {
    const WindowAxis& along = window[axis];
    for (int64_t tap = 0; tap < along.taps; ++tap) {
      const int64_t distance = at[1 + axis] - along.Position(0, tap);
      const int64_t step = distance / along.stride;
      const bool inside = along.unchecked || (distance >= 0 && step < dy[1 + axis]);
      const bool lands = inside && distance % along.stride == 0;
      walk[axis].push_back({lands ? step * dy_stride : TermOffset::kPadding, tap * w_stride});
    }
    dy_stride *= dy[1 + axis];
    w_stride *= along.taps;
  }
  const int64_t per_group = w[0] / (dx[3] / w[3]);
  const int64_t first = at[3] / w[3] * per_group;
  for (int64_t co = first; co < first + per_group; ++co) {
    walk[2].push_back({at[0] * dy_stride + co, co * w_stride + at[3] % w[3]});
  }
  return walk;
}

Formula InputFormula(const std::vector<Tensor>& inputs, const Shape& dx, const Window& window) {
  return {.operands = inputs,
          .axes = {"kernel row", "kernel column", "output channel"},
          .walk = [dy = inputs[0].shape(), w = inputs[1].shape(), dx, window](int64_t element) {
            return InputWalk(dy, w, dx, window, element);
          }};
}

}  // namespace

Formula FormulaOf(const LaunchParam& param, const std::vector<Tensor>& inputs) {
  return InputFormula(inputs, param.outputs[0].shape, WindowOf(param.params));
}

std::vector<Hypothesis> HypothesesOf(const LaunchParam& param, const std::vector<Tensor>& inputs) {
  return WindowHypotheses(WindowOf(param.params),
                          [inputs, dx = param.outputs[0].shape](const Window& window) {
                            return InputFormula(inputs, dx, window);
                          });
}

}  // namespace tilebench::conv2d
