#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilebench/ops/execute.h"
#include "tilebench/ops/runtime.h"

namespace tilebench {

// A plan's tensors in a runtime, and its launches on them.
class Deployment {
 public:
  Deployment(const Plan& plan, ExecuteOptions options);

  // Workspaces and outputs start as poison.
  void Upload(const std::vector<Tensor>& inputs);
  // In place of Upload, for a timing-only run: all but the tilings is concealed.
  void UploadTilings();
  // Nothing if a timing-only kernel looked at data.
  std::optional<Execution> Run(int64_t trace_budget);
  // Whether a launch ran to its end, but without a trace.
  [[nodiscard]] bool over_budget() const { return over_budget_; }
  // The outputs. The other tensors are lost.
  [[nodiscard]] std::vector<Tensor> Download();

 private:
  using Role = Allocation::Role;

  [[nodiscard]] const std::vector<DeviceTensor>& tensors() const { return plan_.info.tensors; }
  // Null for no name.
  [[nodiscard]] uint8_t* AddressOf(const std::string& name) const;
  [[nodiscard]] std::vector<uint8_t*> ArgumentsOf(const Launch& launch) const;
  // How much of tensor number `index` counts: all, unless `valid_elements` says less.
  [[nodiscard]] int64_t ValidBytes(size_t index) const;
  [[nodiscard]] size_t TensorIndex(const std::string& name) const;
  [[nodiscard]] std::vector<Allocation> Allocations() const;
  [[nodiscard]] const Tensor* InitialValues(const std::string& name,
                                            const std::vector<Tensor>& inputs) const;

  const Plan& plan_;
  ExecuteOptions options_;
  Runtime runtime_;
  Arena& arena_ = runtime_.arena();
  bool over_budget_ = false;
};

}  // namespace tilebench
