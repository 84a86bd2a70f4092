#include "tilebench/toolkit/compiler/custom_operation.h"

#include <utility>

namespace tilebench {
namespace {

class CustomOperation final : public Operation {
 public:
  CustomOperation(std::vector<TensorSpec> inputs, std::vector<TensorSpec> outputs, std::string name)
      : Operation({}),
        inputs_(std::move(inputs)),
        outputs_(std::move(outputs)),
        name_(std::move(name)) {}

  [[nodiscard]] std::string Name() const override { return name_; }
  [[nodiscard]] std::string Summary() const override {
    return "your own kernel, on tensors that the case describes";
  }
  [[nodiscard]] std::vector<ParamSpec> ParamSpecs() const override { return {}; }
  [[nodiscard]] DType DefaultDType(const Device& device) const override {
    if (!inputs_.empty()) return inputs_[0].dtype;
    return outputs_.empty() ? Operation::DefaultDType(device) : outputs_[0].dtype;
  }

  Status InferShape(LaunchParam& param) const override {
    param.inputs = inputs_;
    param.outputs = outputs_;
    return Status::OkStatus();
  }

  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam&,
                                                const std::vector<Tensor>&) const override {
    return {};
  }

 private:
  std::vector<TensorSpec> inputs_;
  std::vector<TensorSpec> outputs_;
  std::string name_;
};

}  // namespace

std::shared_ptr<const Operation> MakeCustomOperation(std::vector<TensorSpec> inputs,
                                                     std::vector<TensorSpec> outputs,
                                                     std::string name) {
  return std::make_shared<CustomOperation>(std::move(inputs), std::move(outputs), std::move(name));
}

}  // namespace tilebench
