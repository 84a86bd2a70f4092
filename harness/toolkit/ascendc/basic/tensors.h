#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/keywords.h"
#include "tilebench/toolkit/ascendc/basic/shape_info.h"
#include "tilebench/toolkit/ascendc/basic/types.h"

namespace AscendC {

// Names a buffer of a queue. It points to nothing.
using TBufHandle = uint8_t*;

// All that a LocalTensor is. Kernels reach in and change it. The fields are wider than the
// vendor's, so that an offset past a memory's end is named instead of wrapped.
struct TBuffAddr {
  int64_t dataLen = 0;  // bytes
  int64_t bufferAddr = -1;
  TBufHandle bufferHandle = nullptr;
  uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
  uint8_t* absAddr = nullptr;  // for the vendor's build for a CPU; not read
  int64_t limit = INT64_MAX;   // ours, as in Address
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

// Faults on a position that the emulator has no memory for.
Space SpaceOf(AscendC::TPosition position);

// One element, through the scalar unit.
void LoadScalar(const Site& site, const Address& address, void* value, int64_t bytes);
void StoreScalar(const Site& site, const Address& address, const void* value, int64_t bytes);

// What a tensor's operator() gives in place of a reference, so that the access is traced.
template <typename T>
class ElementReference {
 public:
  ElementReference(const Address& address, const Site& site) : address_(address), site_(site) {}
  ElementReference(const ElementReference&) = default;

  operator T() const {
    T value;
    LoadScalar(site_, address_, &value, sizeof value);
    return value;
  }
  template <typename U>
  explicit operator U() const {
    return static_cast<U>(operator T());
  }
  ElementReference& operator=(const T& value) {
    StoreScalar(site_, address_, &value, sizeof value);
    return *this;
  }
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies the element, not the reference
  ElementReference& operator=(const ElementReference& other) { return *this = other.operator T(); }
  ElementReference& operator+=(const T& value) { return *this = operator T() + value; }
  ElementReference& operator-=(const T& value) { return *this = operator T() - value; }
  ElementReference& operator*=(const T& value) { return *this = operator T() * value; }
  ElementReference& operator/=(const T& value) { return *this = operator T() / value; }

 private:
  Address address_;
  Site site_;
};

// A piece of a core's memory, without an element type.
struct LocalView {
  Address address = {.space = Space::kUb, .offset = -1};
  int64_t bytes = 0;
  AscendC::TPosition position = AscendC::TPosition::MAX;
  int buffer = -1;  // which of the TPipe's, if it came from a queue
};

// The same piece, in the vendor's form and in ours.
AscendC::TBuffAddr BuffAddrOf(const LocalView& view);
LocalView ViewOf(const AscendC::TBuffAddr& address);
Address AddressOf(const AscendC::TBuffAddr& address);
inline int BufferOf(AscendC::TBufHandle handle) {
  return static_cast<int>(reinterpret_cast<intptr_t>(handle)) - 1;
}

// The tag of the queue's buffer behind a view.
int32_t& UserTagOf(const LocalView& view, const Site& site);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_PERSISTENT };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

template <typename T>
class GlobalTensor : public ShapeHolder {
 public:
  using PrimType = T;

  void SetGlobalBuffer(T* buffer, uint64_t size = 0) {
    pointer_ = buffer;
    size_ = size;
  }
  [[nodiscard]] T* GetPhyAddr(uint64_t offset = 0) const {
    // In integers, since a kernel's offset may have wrapped, and the pointer may be null.
    const uint64_t bytes = std::is_same_v<T, int4b_t> ? offset / 2 : offset * sizeof(T);
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer_) + bytes);
  }
  [[nodiscard]] uint64_t GetSize() const { return size_; }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.SetGlobalBuffer(GetPhyAddr(offset), size_ > offset ? size_ - offset : 0);
    return rest;
  }
  lowering::ElementReference<T> operator()(uint64_t index) const {
    return Element(index, "operator()");
  }
  T GetValue(uint64_t index) const { return Element(index, "GetValue"); }
  void SetValue(uint64_t index, T value) const { Element(index, "SetValue") = value; }

  template <typename U>
  [[nodiscard]] GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> cast;
    cast.SetGlobalBuffer(reinterpret_cast<U*>(pointer_),
                         lowering::ElementsIn<U>(lowering::BytesOf<T>(size_)));
    if (bypasses_l2_) cast.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    return cast;
  }
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode mode) {
    bypasses_l2_ = mode == CacheMode::CACHE_MODE_DISABLE;
  }

  [[nodiscard]] tilebench::Address address() const {
    tilebench::Address address = tilebench::GlobalAddress(pointer_);
    address.bypasses_l2 = bypasses_l2_;
    return address;
  }

 private:
  lowering::ElementReference<T> Element(uint64_t index, const char* call) const {
    return {(*this)[index].address(), tilebench::CallSite(call)};
  }

  T* pointer_ = nullptr;
  uint64_t size_ = 0;
  bool bypasses_l2_ = false;
};

template <typename T>
class LocalTensor : public ShapeHolder {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(const lowering::LocalView& view) : address_(lowering::BuffAddrOf(view)) {}
  explicit LocalTensor(const TBuffAddr& address) : address_(address) {}
  // The kernel lays out the memory itself, so only the memory's end bounds the tensor.
  LocalTensor(TPosition position, uint32_t address, uint32_t size)
      : address_{.dataLen = BytesOf(size),
                 .bufferAddr = address,
                 .logicPos = static_cast<uint8_t>(position)} {}

  // For `dst = src0 + src1` and its kin.
  template <typename Expression>
  requires requires(Expression expression, LocalTensor tensor) { expression.AssignTo(tensor); }
  // NOLINTNEXTLINE(misc-unconventional-assign-operator): it writes the elements, not the handle
  void operator=(const Expression& expression) const { expression.AssignTo(*this); }

  [[nodiscard]] uint32_t GetSize() const { return lowering::ElementsIn<T>(address_.dataLen); }
  [[nodiscard]] uint32_t GetLength() const { return address_.dataLen; }
  void SetSize(uint32_t size) { address_.dataLen = BytesOf(size); }
  void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }
  [[nodiscard]] int32_t GetPosition() const { return address_.logicPos; }
  // What a __ubuf__ pointer holds. Its low 32 bits are the offset in the core's memory.
  [[nodiscard]] uint64_t GetPhyAddr(uint32_t offset = 0) const {
    return tilebench::LocalPointer(address() + BytesOf(offset));
  }
  void SetUserTag(int32_t tag) const { UserTagOf(view(), tilebench::CallSite("SetUserTag")) = tag; }
  [[nodiscard]] int32_t GetUserTag() const {
    return UserTagOf(view(), tilebench::CallSite("GetUserTag"));
  }
  template <typename U>
  void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset) {
    address_ = source[offset].address_;
  }
  void SetAddr(const TBuffAddr& address) { address_ = address; }
  // Moves the tensor within the memory of its position.
  void InitBuffer(uint32_t byte_offset, uint32_t size) {
    address_ = {.dataLen = BytesOf(size),
                .bufferAddr = byte_offset,
                .bufferHandle = address_.bufferHandle,
                .logicPos = address_.logicPos};
  }
  [[nodiscard]] TBufHandle GetBufferHandle() const { return address_.bufferHandle; }

  LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    rest.address_.bufferAddr += BytesOf(offset);
    rest.address_.dataLen =
        address_.dataLen > BytesOf(offset) ? address_.dataLen - BytesOf(offset) : 0;
    return rest;
  }
  lowering::ElementReference<T> operator()(uint32_t index) const {
    return Element(index, "operator()");
  }
  T GetValue(uint32_t index) const { return Element(index, "GetValue"); }
  template <typename U>
  void SetValue(uint32_t index, U value) const {
    Element(index, "SetValue") = static_cast<T>(value);
  }

  template <typename U>
  [[nodiscard]] LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(address_);
  }

  [[nodiscard]] lowering::LocalView view() const { return lowering::ViewOf(address_); }
  [[nodiscard]] tilebench::Address address() const { return lowering::AddressOf(address_); }

  TBuffAddr address_;

 private:
  static constexpr int64_t BytesOf(int64_t count) { return lowering::BytesOf<T>(count); }

  lowering::ElementReference<T> Element(uint32_t index, const char* call) const {
    return {address() + BytesOf(index), tilebench::CallSite(call)};
  }
};

}  // namespace AscendC
