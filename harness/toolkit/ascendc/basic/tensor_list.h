#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/tensors.h"

// One argument that holds several tensors. It points to 64-bit words:
//
//   the offset in bytes of the addresses
//   for each tensor: its rank (low half) and index (high half), then a word for each dimension
//   for each tensor: its address
namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  // GetDesc writes the dimensions there.
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }

  [[nodiscard]] uint64_t GetDim() const { return rank_; }
  [[nodiscard]] uint64_t GetIndex() const { return index_; }
  [[nodiscard]] uint64_t GetShape(uint32_t dimension) const { return shape_[dimension]; }
  [[nodiscard]] T* GetDataPtr() const { return data_; }
  [[nodiscard]] GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, elements_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* shape_ = nullptr;
  uint64_t rank_ = 0;
  uint64_t index_ = 0;
  uint64_t elements_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(const void* list, uint32_t /*length*/ = 0, uint32_t /*size*/ = 0) { Init(list); }
  void Init(const void* list, uint32_t /*length*/ = 0, uint32_t /*size*/ = 0);

  [[nodiscard]] uint32_t GetSize() const { return size_; }

  template <typename T>
  T* GetDataPtr(uint32_t index) const {
    return static_cast<T*>(AddressOf(index, tilebench::CallSite("GetDataPtr")));
  }

  template <typename T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    desc.data_ = GetDataPtr<T>(index);
    const uint64_t* head = HeadOf(index);
    desc.rank_ = static_cast<uint32_t>(*head);
    desc.index_ = *head >> 32;
    desc.elements_ = 1;
    for (uint64_t i = 0; i < desc.rank_; ++i) {
      desc.elements_ *= head[1 + i];
      if (desc.shape_ != nullptr) desc.shape_[i] = head[1 + i];
    }
  }

 private:
  // An out_of_bounds fault if the list is not that long.
  [[nodiscard]] void* AddressOf(uint32_t index, const tilebench::Site& site) const;
  // The word with that tensor's rank.
  [[nodiscard]] const uint64_t* HeadOf(uint32_t index) const;

  const uint64_t* words_ = nullptr;
  const uint64_t* addresses_ = nullptr;
  uint32_t size_ = 0;
};

}  // namespace AscendC
