#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <span>

#include "tilebench/base/large_vector.h"

namespace tilebench {

// A vector whose copies share their elements until one of them is edited.
template <typename T>
class SharedVector {
 public:
  using value_type = T;
  using const_iterator = const T*;

  SharedVector() = default;
  // There is no move, so that none is ever without a vector.
  SharedVector(const SharedVector&) = default;
  SharedVector& operator=(const SharedVector&) = default;
  ~SharedVector() = default;

  [[nodiscard]] const T* data() const { return items_->data(); }
  [[nodiscard]] const T* begin() const { return data(); }
  [[nodiscard]] const T* end() const { return data() + size(); }
  [[nodiscard]] size_t size() const { return items_->size(); }
  [[nodiscard]] bool empty() const { return items_->empty(); }
  [[nodiscard]] const T& back() const { return items_->back(); }
  const T& operator[](size_t index) const { return (*items_)[index]; }

  // Whether `items` have the same bytes as those from `first` on. T has no padding.
  [[nodiscard]] bool HoldsAt(size_t first, std::span<const T> items) const {
    return first + items.size() <= size() &&
           (items.empty() || std::memcmp(data() + first, items.data(), items.size_bytes()) == 0);
  }

  // The reference is good until this is copied.
  LargeVector<T>& Edit() {
    if (items_.use_count() > 1) Detach();
    return *items_;
  }
  // Equal for vectors that share their elements.
  [[nodiscard]] const void* identity() const { return items_.get(); }

 private:
  [[gnu::cold, gnu::noinline]] void Detach() { items_ = std::make_shared<LargeVector<T>>(*items_); }

  std::shared_ptr<LargeVector<T>> items_ = std::make_shared<LargeVector<T>>();
};

}  // namespace tilebench
