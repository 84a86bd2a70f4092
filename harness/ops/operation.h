#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tilebench/ops/kernel.h"
#include "tilebench/values/precision/expected.h"
#include "tilebench/values/precision/hypothesis.h"

namespace tilebench {

// An operator: what it computes, and the kernels that can compute it.
class Operation {
 public:
  virtual ~Operation() = default;

  [[nodiscard]] virtual std::string Name() const = 0;
  [[nodiscard]] virtual std::string Summary() const = 0;
  [[nodiscard]] virtual std::vector<ParamSpec> ParamSpecs() const = 0;
  [[nodiscard]] virtual std::string DefaultDevice() const { return "ascend910b2"; }
  [[nodiscard]] virtual DType DefaultDType(const Device& device) const {
    return device.is_dsp() ? DType::kFloat32 : DType::kFloat16;
  }

  // Checks that the parameters make sense together, and fills param.inputs and param.outputs.
  virtual Status InferShape(LaunchParam& param) const = 0;

  // One Expected per output, computed in float64. The inputs may be of any type.
  [[nodiscard]] virtual std::vector<Expected> Reference(
      const LaunchParam& param, const std::vector<Tensor>& inputs) const = 0;

  // For triage: the mistakes peculiar to this operator that could spoil output number `output`.
  // Those that any sum can suffer follow from Expected::formula, and need not be listed.
  [[nodiscard]] virtual std::vector<Hypothesis> Hypotheses(const LaunchParam& /*param*/,
                                                           const std::vector<Tensor>& /*inputs*/,
                                                           size_t /*output*/) const {
    return {};
  }

  // In order of preference.
  [[nodiscard]] const std::vector<std::shared_ptr<const Kernel>>& kernels() const {
    return kernels_;
  }
  // The first kernel that supports `param`, or null.
  [[nodiscard]] virtual std::shared_ptr<const Kernel> BestKernel(const LaunchParam& param) const;

 protected:
  explicit Operation(std::vector<std::shared_ptr<const Kernel>> kernels)
      : kernels_(std::move(kernels)) {}

 private:
  std::vector<std::shared_ptr<const Kernel>> kernels_;
};

}  // namespace tilebench
