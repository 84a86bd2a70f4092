#pragma once

#include <any>
#include <cstddef>
#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <typeinfo>
#include <vector>

// NOLINTBEGIN(readability-identifier-naming): the vendor's names
namespace Mki {

constexpr size_t MAX_SVECTOR_SIZE = 256;
constexpr size_t DEFAULT_SVECTOR_SIZE = 48;

// As the vendor's does, it throws at an index past its end and at an item past its capacity.
template <typename T, size_t kCapacity = DEFAULT_SVECTOR_SIZE>
class SVector : public std::vector<T> {
  using Base = std::vector<T>;

 public:
  using Base::Base;
  using Base::insert;
  explicit SVector(size_t size, const T& value) : Base(size, value) {}

  decltype(auto) operator[](size_t index) { return Base::operator[](Checked(index)); }
  decltype(auto) operator[](size_t index) const { return Base::operator[](Checked(index)); }
  decltype(auto) at(size_t index) { return (*this)[index]; }
  decltype(auto) at(size_t index) const { return (*this)[index]; }

  void push_back(const T& value) { insert(this->size(), value); }
  void insert(size_t index, const T& value) {
    if (this->size() >= kCapacity) {
      throw std::length_error("an SVector holds only " + std::to_string(kCapacity) + " items");
    }
    Base::insert(this->begin() + (index == this->size() ? index : Checked(index)), value);
  }

 private:
  [[nodiscard]] size_t Checked(size_t index) const {
    if (index < this->size()) return index;
    throw std::out_of_range("index " + std::to_string(index) + " of an SVector of size " +
                            std::to_string(this->size()));
  }
};

template <typename T>
using MiniVector = SVector<T, 8>;

template <typename T, size_t kCapacity>
std::ostream& operator<<(std::ostream& out, const SVector<T, kCapacity>& items) {
  out << '[';
  for (size_t at = 0; at < items.size(); ++at) out << (at > 0 ? ", " : "") << items[at];
  return out << ']';
}

class Any {
 public:
  Any() = default;
  template <typename T, typename = std::enable_if_t<!std::is_same_v<T, Any>>>
  Any(const T& value) : value_(value) {}

  [[nodiscard]] bool HasValue() const { return value_.has_value(); }
  [[nodiscard]] const std::type_info& Type() const { return value_.type(); }
  template <typename T>
  [[nodiscard]] const T& Cast() const {
    return std::any_cast<const T&>(value_);
  }
  void Reset() { value_.reset(); }

 private:
  std::any value_;
};

template <typename T>
const T& AnyCast(const Any& any) {
  return any.Cast<T>();
}
template <typename T>
T& AnyCast(Any& any) {
  return const_cast<T&>(any.Cast<T>());
}

}  // namespace Mki
// NOLINTEND(readability-identifier-naming)
