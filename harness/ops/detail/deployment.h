#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tilebench/chip/emulator/arena.h"
#include "tilebench/ops/execute.h"

namespace tilebench {

// A plan's tensors in an arena, and its launches on them.
class Deployment {
 public:
  Deployment(const Plan& plan, ExecuteOptions options)
      : plan_(plan), options_(std::move(options)), arena_(Allocations()) {}

  // Workspaces start as poison, and outputs as `output_fill`.
  void Upload(const std::vector<Tensor>& inputs, uint8_t output_fill = kPoisonByte);
  // In place of Upload, for a timing-only run: all but the tilings is concealed.
  void UploadTilings();
  // Nothing if a timing-only kernel looked at data.
  std::optional<Execution> Run();
  // The outputs. The other tensors are lost.
  [[nodiscard]] std::vector<Tensor> Download();

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const ExecuteOptions& options() const { return options_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] Arena& arena() { return arena_; }
  [[nodiscard]] std::vector<uint8_t*> ArgumentsOf(const Launch& launch) const;
  // The part of tensor number `index` that counts: all, unless `valid_elements` says less.
  [[nodiscard]] std::span<std::byte> ValidBytes(size_t index) const;

 private:
  using Role = Allocation::Role;

  [[nodiscard]] const std::vector<DeviceTensor>& tensors() const { return plan_.info.tensors; }
  [[nodiscard]] size_t TensorIndex(const std::string& name) const;
  [[nodiscard]] std::vector<Allocation> Allocations() const;
  [[nodiscard]] const Tensor* InitialValues(const std::string& name,
                                            const std::vector<Tensor>& inputs) const;

  const Plan& plan_;
  ExecuteOptions options_;
  Arena arena_;
};

}  // namespace tilebench
