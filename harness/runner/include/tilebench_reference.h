#pragma once

// For a case's reference function in C++; docs/reference/cases.md has the rules. It is called
// with T as double and as float.
//
//   template <typename T>
//   tilebench::Array<T> scaled(const tilebench::Array<T>& x, const tilebench::Attrs& attrs) {
//     return x * T(attrs.Number("factor"));
//   }

#include <algorithm>
#include <cstddef>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "tilebench/runner/reference_server.h"

// Operands of different sizes are then reported with the user's line.
#define eigen_assert(holds) \
  ((holds) ? void() : tilebench::detail::FailReference("Eigen requires " #holds))
#include <Eigen/Dense>

namespace tilebench {

// A tensor's last axis gives the columns, and all the others the rows.
template <typename T>
using Array = Eigen::Array<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
template <typename T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// A parameter or a result whose axes matter.
template <typename T>
struct Shaped {
  Array<T> values;
  Shape shape;
};

namespace detail {

// The type in which elements of a C++ type travel, which holds them all.
template <typename T>
using Carrier = std::conditional_t<std::is_integral_v<T>, int64_t, T>;
template <typename T>
constexpr DType kCarrierType = std::is_integral_v<T> ? DType::kInt64
                               : sizeof(T) == 4      ? DType::kFloat32
                                                     : DType::kFloat64;

template <typename Dense>
void Assign(const Tensor& input, Dense& parameter) {
  using T = typename Dense::Scalar;
  const Tensor carried = input.As(kCarrierType<T>);
  Shape matrix = input.defined() ? MatrixShape(input.shape()) : Shape{0, 0};
  if (Dense::RowsAtCompileTime == 1) matrix = {1, input.size()};
  if (Dense::ColsAtCompileTime == 1) matrix = {input.size(), 1};
  parameter = Eigen::Map<const Array<Carrier<T>>>(carried.elements<Carrier<T>>().data(), matrix[0],
                                                  matrix[1])
                  .template cast<T>();
}

template <typename T>
void Assign(const Tensor& input, Shaped<T>& parameter) {
  Assign(input, parameter.values);
  parameter.shape = input.shape();
}

template <typename Parameter>
Parameter Argument(const std::vector<Tensor>& inputs, size_t index, const Attrs& attrs) {
  if constexpr (std::is_same_v<Parameter, Attrs>) {
    return attrs;
  } else {
    Parameter parameter;
    Assign(inputs.at(index), parameter);
    return parameter;
  }
}

template <typename Dense>
Tensor TensorOf(const Eigen::DenseBase<Dense>& result, const std::vector<Tensor>& inputs) {
  using T = typename Dense::Scalar;
  const Tensor tensor(kCarrierType<T>, ShapeOfResult({result.rows(), result.cols()}, inputs));
  Eigen::Map<Array<Carrier<T>>>(tensor.elements<Carrier<T>>().data(), result.rows(),
                                result.cols()) = result.derived().template cast<Carrier<T>>();
  return tensor;
}

template <typename T>
Tensor TensorOf(const Shaped<T>& result, const std::vector<Tensor>& inputs) {
  if (ElementCount(result.shape) != result.values.size()) {
    FailReference("it returned a Shaped whose shape does not fit its values");
  }
  return TensorOf(result.values, inputs).Reshaped(result.shape);
}

template <typename T>
requires std::is_arithmetic_v<T> Tensor TensorOf(T result, const std::vector<Tensor>& inputs) {
  return TensorOf(Array<T>::Constant(1, 1, result), inputs).Reshaped({1});
}

template <typename Result, typename... Parameters>
ReferenceBody BodyOf(Result (*function)(Parameters...)) {
  return [function](const std::vector<Tensor>& inputs, const Attrs& attrs) {
    constexpr size_t kTaken = (size_t{0} + ... + !std::is_same_v<std::decay_t<Parameters>, Attrs>);
    if (inputs.size() != kTaken) {
      FailReference(("it takes " + std::to_string(kTaken) + " tensors, but the case has " +
                     std::to_string(inputs.size()) + " inputs")
                        .c_str());
    }
    [[maybe_unused]] size_t index = 0;
    std::tuple<std::decay_t<Parameters>...> arguments{
        Argument<std::decay_t<Parameters>>(inputs, index++, attrs)...};
    const auto tensors = [&](const auto&... each) {
      return std::vector{TensorOf(each, inputs)...};
    };
    if constexpr (requires { std::tuple_size<Result>::value; }) {
      return std::apply(tensors, std::apply(function, arguments));
    } else {
      return tensors(std::apply(function, arguments));
    }
  };
}

void Serve(auto* in_float64, auto* in_float32) {
  ServeReference(BodyOf(in_float64), BodyOf(in_float32), reinterpret_cast<uintptr_t>(in_float64));
}

}  // namespace detail
}  // namespace tilebench
