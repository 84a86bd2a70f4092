#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

// An operator's attributes, as its host code reads them.
namespace gert {

class ContinuousVector {
 public:
  ContinuousVector(const void* data, size_t size) : data_(data), size_(size) {}

  [[nodiscard]] const void* GetData() const { return data_; }
  [[nodiscard]] size_t GetSize() const { return size_; }
  [[nodiscard]] size_t GetCapacity() const { return size_; }

 private:
  const void* data_;
  size_t size_;
};

template <typename T>
struct TypedContinuousVector : ContinuousVector {
  [[nodiscard]] const T* GetData() const {
    return static_cast<const T*>(ContinuousVector::GetData());
  }
};

struct ContinuousVectorVector : TypedContinuousVector<ContinuousVector> {
  [[nodiscard]] const ContinuousVector* Get(size_t index) const {
    return index < GetSize() ? GetData() + index : nullptr;
  }
};

// As on a real host, an attribute is bytes, which GetAttrPointer takes for any type: an Int is an
// int64_t, a Float a float, a String its characters, and a list a ContinuousVector.
class RuntimeAttrs {
 public:
  // Null past the last.
  template <typename T>
  [[nodiscard]] const T* GetAttrPointer(size_t index) const {
    return static_cast<const T*>(index < values_.size() ? values_[index] : nullptr);
  }
  [[nodiscard]] size_t GetAttrNum() const { return values_.size(); }

  [[nodiscard]] auto GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  [[nodiscard]] auto GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  [[nodiscard]] auto GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  [[nodiscard]] auto GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  [[nodiscard]] auto GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  [[nodiscard]] auto GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  [[nodiscard]] auto GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }

  // For tilebench: keeps a copy of the bytes, followed by zeros, for as long as this object lasts.
  const void* Keep(const void* bytes, size_t count);
  void Append(const void* kept) { values_.push_back(kept); }

 private:
  std::vector<std::shared_ptr<std::vector<uint64_t>>> storage_;
  std::vector<const void*> values_;
};

}  // namespace gert
