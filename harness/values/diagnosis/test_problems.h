#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/base/test_dice.h"
#include "tilebench/ops/registry.h"
#include "tilebench/tensor/generate.h"
#include "tilebench/values/diagnosis/diagnosis.h"

// For tests: small random problems of every operator, computed by plain loops that share nothing
// with the references or the hypotheses, so that faults can be planted in them.
namespace tilebench::corpus {

struct PlainTerm {
  double a;
  double b;
  std::array<int64_t, 4> at;  // its loop counters
};
using PlainSums = std::vector<std::vector<PlainTerm>>;  // the terms of each output element

struct Problem {
  std::string op;
  LaunchParam param;
  std::vector<Tensor> inputs;
  Shape loops;  // the bound of each loop counter
  Rounding rounding = Rounding::kNearestEven;

  [[nodiscard]] const TensorSpec& output() const { return param.outputs[0]; }

  // As a kernel would compute it that was given these parameters and inputs.
  [[nodiscard]] PlainSums Terms(const Params& params, const std::vector<Tensor>& given) const {
    PlainSums sums(ElementCount(output().shape));
    const std::vector<double> a = given[0].Values();
    const std::vector<double> b = given[1].Values();
    if (op == "addcustom") {
      for (size_t i = 0; i < a.size(); ++i) sums[i] = {{a[i], 1, {0}}, {b[i], 1, {1}}};
    } else if (op == "matmul_cast") {
      const int64_t n = params.Int("n");
      const int64_t k = params.Int("k");
      for (int64_t i = 0; i < std::ssize(sums); ++i) {
        for (int64_t j = 0; j < k; ++j) {
          sums[i].push_back({a[i / n * k + j], b[j * n + i % n], {j}});
        }
      }
    } else if (op == "conv3d_backprop_filter") {
      FilterTerms(params, a, b, sums);
    } else {
      InputTerms(params, a, b, sums);
    }
    return sums;
  }
  [[nodiscard]] PlainSums Terms() const { return Terms(param.params, inputs); }

  [[nodiscard]] Tensor Stored(const std::vector<double>& values, Rounding mode) const {
    Tensor tensor(output().dtype, output().shape);
    for (int64_t i = 0; i < tensor.size(); ++i) {
      tensor.Set(i, RoundTo(values[i], tensor.dtype(), mode));
    }
    return tensor;
  }
  [[nodiscard]] Tensor Stored(const std::vector<double>& values) const {
    return Stored(values, rounding);
  }

  [[nodiscard]] CheckedOutput With(const Tensor& actual) const {
    const auto operation = FindOperation(op);
    return {.actual = actual,
            .expected = operation->Reference(param, inputs)[0],
            .hypotheses = operation->Hypotheses(param, inputs, 0)};
  }

 private:
  void FilterTerms(const Params& params, const std::vector<double>& x,
                   const std::vector<double>& dy, PlainSums& sums) const {
    const Shape& in = param.inputs[0].shape;
    const Shape& out = param.inputs[1].shape;
    const Shape& weight = output().shape;
    const int64_t* stride = params.Ints("stride").data();
    const int64_t* dilation = params.Ints("dilation").data();
    const int64_t* pads = params.Ints("padding").data();
    const int64_t co_per_group = weight[0] / params.Int("groups");
    for (int64_t i = 0; i < std::ssize(dy); ++i) {
      const Shape o = Unravel(i, out);
      int64_t element = o[1] * ElementCount({weight.begin() + 1, weight.end()});
      for (int64_t ci = 0; ci < weight[1]; ++ci) {
        for (int64_t tap = 0; tap < weight[2] * weight[3] * weight[4]; ++tap, ++element) {
          const int64_t d = o[2] * stride[0] + tap / weight[4] / weight[3] * dilation[0] - pads[0];
          const int64_t h = o[3] * stride[1] + tap / weight[4] % weight[3] * dilation[1] - pads[2];
          const int64_t w = o[4] * stride[2] + tap % weight[4] * dilation[2] - pads[4];
          if (d < 0 || d >= in[2] || h < 0 || h >= in[3] || w < 0 || w >= in[4]) continue;
          const int64_t channel = o[0] * in[1] + o[1] / co_per_group * weight[1] + ci;
          sums[element].push_back({x[((channel * in[2] + d) * in[3] + h) * in[4] + w],
                                   dy[i],
                                   {o[0], o[2], o[3], o[4]}});
        }
      }
    }
  }

  void InputTerms(const Params& params, const std::vector<double>& dy, const std::vector<double>& w,
                  PlainSums& sums) const {
    const Shape& in = output().shape;
    const Shape& weight = param.inputs[1].shape;
    const int64_t* stride = params.Ints("stride").data();
    const int64_t* dilation = params.Ints("dilation").data();
    const int64_t* pads = params.Ints("padding").data();
    const int64_t co_per_group = weight[0] / params.Int("groups");
    for (int64_t i = 0; i < std::ssize(dy); ++i) {
      const Shape o = Unravel(i, param.inputs[0].shape);
      for (int64_t r = 0; r < weight[1]; ++r) {
        for (int64_t s = 0; s < weight[2]; ++s) {
          const int64_t row = o[1] * stride[0] + r * dilation[0] - pads[0];
          const int64_t column = o[2] * stride[1] + s * dilation[1] - pads[2];
          if (row < 0 || row >= in[1] || column < 0 || column >= in[2]) continue;
          const int64_t first =
              ((o[0] * in[1] + row) * in[2] + column) * in[3] + o[3] / co_per_group * weight[3];
          for (int64_t c = 0; c < weight[3]; ++c) {
            sums[first + c].push_back({dy[i],
                                       w[((o[3] * weight[1] + r) * weight[2] + s) * weight[3] + c],
                                       {r, s, o[3] % co_per_group}});
          }
        }
      }
    }
  }
};

inline const std::vector<std::string> kProblemOperators = {
    "addcustom", "matmul_cast", "conv3d_backprop_filter", "conv2d_backprop_input_fusion"};

inline Params RandomConvolution(size_t axes, Dice& dice) {
  const int64_t groups = dice.OneOf<int64_t>({1, 1, 2});
  const int64_t batch = dice.Between(2, 3);
  const int64_t ci = dice.Between(2, 4);
  const int64_t co = axes == 3 ? dice.Between(2, 3) : dice.Between(4, 8);
  Shape size, taps, stride, dilation, padding;
  for (size_t axis = 0; axis < axes; ++axis) {
    const bool depth = axes == 3 && axis == 0;
    size.push_back(depth ? dice.Between(3, 4) : dice.Between(6, 8));
    taps.push_back(depth ? dice.Between(1, 2) : dice.Between(2, 3));
    stride.push_back(depth ? 1 : dice.OneOf<int64_t>({1, 1, 2}));
    dilation.push_back(depth ? 1 : dice.OneOf<int64_t>({1, 1, 2}));
    padding.insert(padding.end(), {dice.Between(0, 1), dice.Between(0, 1)});
  }
  Params params = {
      {"stride", stride}, {"dilation", dilation}, {"padding", padding}, {"groups", groups}};
  params["input"] = axes == 3 ? Shape{batch, ci * groups, size[0], size[1], size[2]}
                              : Shape{batch, size[0], size[1], ci * groups};
  params["weight"] = axes == 3 ? Shape{co * groups, ci, taps[0], taps[1], taps[2]}
                               : Shape{co * groups, taps[0], taps[1], ci};
  return params;
}

// Its inputs are multiplied by `scale`.
inline Problem RandomProblem(const std::string& op, DType dtype, Distribution distribution,
                             Dice& dice, double scale = 1) {
  Problem problem = {.op = op, .param = {.dtype = dtype}};
  Params& params = problem.param.params;
  if (op == "addcustom") {
    params["shape"] = Shape{dice.Between(9, 30), dice.Between(17, 45)};
  } else if (op == "matmul_cast") {
    const auto out = dice.OneOf<std::string>({"float16", "bfloat16", "float32", "int32"});
    const bool floors = out != "float32" && dice.Between(0, 2) == 0;
    params = {{"m", dice.Between(9, 20)},
              {"n", dice.Between(9, 23)},
              {"k", dice.Between(20, 90)},
              {"out_dtype", out},
              {"round", std::string(floors ? "floor" : "rint")}};
    if (floors) problem.rounding = Rounding::kFloor;
    if (out == "int32" && scale == 1 && distribution != Distribution::kIntegers) scale = 32;
  } else {
    params = RandomConvolution(op == "conv3d_backprop_filter" ? 3 : 2, dice);
  }
  const auto operation = FindOperation(op);
  for (const ParamSpec& spec : operation->ParamSpecs()) params.emplace(spec.name, spec.fallback);
  if (const Status status = operation->InferShape(problem.param); !status.Ok()) {
    throw std::logic_error(status.message());
  }

  const std::vector<TensorSpec>& specs = problem.param.inputs;
  for (const TensorSpec& spec : specs) {
    std::vector<double> values =
        Generate(spec.name, dtype, spec.shape,
                 {static_cast<uint64_t>(dice.Between(1, 1 << 30)), distribution})
            .Values();
    for (double& value : values) value *= scale;
    problem.inputs.push_back(Tensor::FromValues(dtype, spec.shape, values));
  }
  const Shape& second = specs[1].shape;
  if (op == "addcustom") problem.loops = {2};
  if (op == "matmul_cast") problem.loops = {second[0]};
  if (op == "conv3d_backprop_filter") problem.loops = {second[0], second[2], second[3], second[4]};
  if (problem.loops.empty()) {
    problem.loops = {second[1], second[2], second[0] / params.Int("groups")};
  }
  return problem;
}

// Each element's terms, weighted, and added in float32 one by one.
inline std::vector<double> AddUp(const PlainSums& sums,
                                 const std::function<float(const PlainTerm&)>& weight = nullptr) {
  std::vector<double> values;
  for (const std::vector<PlainTerm>& terms : sums) {
    float sum = 0;
    for (const PlainTerm& term : terms) {
      sum += (weight ? weight(term) : 1) * static_cast<float>(term.a) * static_cast<float>(term.b);
    }
    values.push_back(sum);
  }
  return values;
}

}  // namespace tilebench::corpus
