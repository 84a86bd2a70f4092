#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilebench/toolkit/host/mki/helpers.h"
#include "tilebench/toolkit/host/mki/tensors.h"

// What a tiling function is given, and what it fills in.
// NOLINTBEGIN(readability-identifier-naming): the vendor's names
namespace Mki {

class LaunchParam {
 public:
  void SetParam(const Any& param) { param_ = param; }
  [[nodiscard]] const Any& GetParam() const { return param_; }
  Any& GetParam() { return param_; }
  template <typename T>
  [[nodiscard]] const T& GetParam() const {
    return AnyCast<T>(param_);
  }
  template <typename T>
  T& GetParam() {
    return AnyCast<T>(param_);
  }

  void AddInTensor(const Tensor& tensor) { inputs_.push_back(tensor); }
  [[nodiscard]] size_t GetInTensorCount() const { return inputs_.size(); }
  [[nodiscard]] const Tensor& GetInTensor(size_t index) const { return inputs_[index]; }
  Tensor& GetInTensor(size_t index) { return inputs_[index]; }
  [[nodiscard]] const SVector<Tensor>& GetInTensors() const { return inputs_; }
  SVector<Tensor>& GetInTensors() { return inputs_; }

  void AddOutTensor(const Tensor& tensor) { outputs_.push_back(tensor); }
  [[nodiscard]] size_t GetOutTensorCount() const { return outputs_.size(); }
  [[nodiscard]] const Tensor& GetOutTensor(size_t index) const { return outputs_[index]; }
  Tensor& GetOutTensor(size_t index) { return outputs_[index]; }
  [[nodiscard]] const SVector<Tensor>& GetOutTensors() const { return outputs_; }
  SVector<Tensor>& GetOutTensors() { return outputs_; }

  void Reset() { *this = {}; }
  [[nodiscard]] std::string ToString() const;

 private:
  Any param_;
  SVector<Tensor> inputs_;
  SVector<Tensor> outputs_;
};

// Whether each input is absent, or has 1 to 8 dimensions and some elements.
bool CheckInTensors(const LaunchParam& param);

// An `argIdx` counts all of the kernel's arguments, from 0.
class KernelInfo {
 public:
  struct ConstTensorInfo {
    uint64_t argIdx = 0;
    uint64_t size = 0;
  };
  using MemsetInfo = ConstTensorInfo;

  // A zeroed buffer for the tiling and, from its offset on, the constant tensors.
  void AllocTilingHost(uint64_t bytes);
  // Whether host code has written just past that buffer.
  [[nodiscard]] bool IsTilingOverrun() const;
  [[nodiscard]] uint8_t* GetTilingHostAddr() const { return tiling_.data(); }
  [[nodiscard]] uint64_t GetTilingSize() const { return tiling_size_; }
  void SetTilingUsedSize(uint64_t bytes) { used_size_ = bytes; }
  [[nodiscard]] uint64_t GetTilingUsedSize() const { return used_size_; }
  [[nodiscard]] static bool GetLaunchWithTiling() { return true; }

  void SetBlockDim(uint32_t blocks) { block_dim_ = blocks; }
  [[nodiscard]] uint32_t GetBlockDim() const { return block_dim_; }
  void SetTilingId(uint64_t key) { key_ = key; }
  [[nodiscard]] uint64_t GetTilingId() const { return key_; }
  void SetHwsyncIdx(int64_t argIdx) { sync_index_ = argIdx; }
  [[nodiscard]] int64_t GetHwsyncIdx() const { return sync_index_; }
  // It concerns only launches that share a chip, and here each has the chip to itself.
  void SetScheduleMode(uint32_t mode) { schedule_mode_ = mode; }
  [[nodiscard]] uint32_t GetScheduleMode() const { return schedule_mode_; }

  MiniVector<uint64_t>& GetScratchSizes() { return scratch_; }
  [[nodiscard]] const MiniVector<uint64_t>& GetScratchSizes() const { return scratch_; }
  [[nodiscard]] uint64_t GetTotalScratchSize() const;
  void SetMemsetInfo(uint64_t argIdx, uint64_t bytes) { memsets_.push_back({argIdx, bytes}); }
  [[nodiscard]] const MiniVector<MemsetInfo>& GetMemsetInfo() const { return memsets_; }

  void SetConstTensorOffset(uint64_t offset) { const_offset_ = offset; }
  [[nodiscard]] uint64_t GetConstTensorOffset() const { return const_offset_; }
  template <typename From, typename To = From, typename Items = SVector<From>>
  bool AddConstTensorData(uint64_t argIdx, const Items& items) {
    const std::vector<To> converted(items.begin(), items.end());
    return AddConstant({argIdx, Utils::GetConstTensorSize<From, To>(items)}, converted.data(),
                       converted.size() * sizeof(To));
  }
  [[nodiscard]] size_t GetConstTensorCount() const { return constants_.size(); }
  [[nodiscard]] const ConstTensorInfo& GetConstTensorInfo(size_t index) const {
    return constants_[index];
  }
  [[nodiscard]] const MiniVector<ConstTensorInfo>& GetConstTensorInfos() const {
    return constants_;
  }

  [[nodiscard]] std::string ToString() const;

 private:
  bool AddConstant(ConstTensorInfo info, const void* data, size_t bytes);

  mutable std::vector<uint8_t> tiling_;  // with a guard after it
  uint64_t tiling_size_ = 0;
  uint64_t used_size_ = 0;
  uint64_t const_offset_ = 0;
  uint32_t block_dim_ = 0;
  uint32_t schedule_mode_ = 0;
  uint64_t key_ = 0;
  int64_t sync_index_ = -1;
  MiniVector<uint64_t> scratch_;
  MiniVector<MemsetInfo> memsets_;
  MiniVector<ConstTensorInfo> constants_;
};

}  // namespace Mki
// NOLINTEND(readability-identifier-naming)
