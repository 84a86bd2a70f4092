#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/pipe.h"

namespace tilebench::ascendc::detail {

// The state of a pool whose InitBuffer the kernel writes itself.
struct OwnPool {
  // Called for each of a queue's `count` buffers. The first call gives the memory of them all.
  std::optional<LocalView> Place(const Site& site, int index, int count, int64_t address,
                                 int64_t bytes) {
    if (index > 0) {
      if (address != first + index * bytes) {
        Unsupported("a queue whose buffers do not lie end to end");
      }
      return std::nullopt;
    }
    SpendOnBuffers(count);
    first = address;
    int64_t used = address - memory.address.offset;
    if (used < 0) Unsupported("a buffer that lies before its pool");
    return TakeFromPool(site, memory, count * bytes, used);
  }

  LocalView memory;
  int64_t first = 0;  // of the latest queue
  uint32_t next = 0;
  uint8_t buffers = 0;
};

}  // namespace tilebench::ascendc::detail

#define EXTERN_IMPL_BUFPOOL(Pool, position, capacity)                                        \
 public:                                                                                     \
  static constexpr AscendC::TPosition kPosition = position;                                  \
  static constexpr AscendC::TPosition poolPos = position;                                    \
  void Init() { own_pool_ = {}; }                                                            \
  void Reset() {                                                                             \
    ::tilebench::ascendc::detail::ResetPool(::tilebench::CallSite("Reset"), this);           \
    Attach(own_pool_.memory);                                                                \
  }                                                                                          \
  AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }                              \
  uint32_t GetCurAddr() { return own_pool_.next; }                                           \
  void SetCurAddr(uint32_t address) { own_pool_.next = address; }                            \
  uint8_t GetCurBufSize() { return own_pool_.buffers; }                                      \
  void SetCurBufSize(uint8_t buffers) {                                                      \
    own_pool_.buffers = buffers;                                                             \
    ::tilebench::ascendc::detail::CheckPoolBuffers(::tilebench::CallSite("SetCurBufSize"),   \
                                                   buffers, capacity);                       \
  }                                                                                          \
  void Attach(::tilebench::ascendc::detail::LocalView view) {                                \
    own_pool_ = {view, 0, static_cast<uint32_t>(view.address.offset)};                       \
  }                                                                                          \
  const ::tilebench::ascendc::detail::LocalView& memory() const { return own_pool_.memory; } \
  ::tilebench::ascendc::detail::OwnPool own_pool_
