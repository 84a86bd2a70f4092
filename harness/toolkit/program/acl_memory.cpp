// acl's memory. By the vendor's reference, no call here waits for a stream, but for those named
// WithDevSync and an asynchronous copy of host memory that aclrtMallocHost did not give.
#include <fmt/core.h>

#include "tilebench/toolkit/program/detail/session.h"

namespace tilebench::program {
namespace {

using Reach = Allocation::Reach;

aclError AllocateFor(const char* name, void** memory, size_t bytes, Reach reach) {
  if (memory == nullptr || bytes == 0) return ACL_ERROR_INVALID_PARAM;
  std::byte* start = nullptr;
  {
    const ApiCall call(name);
    start = call.session.Allocate(bytes, reach, call.site);
  }
  *memory = start;
  return start != nullptr ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}

aclError FreeFor(const char* name, void* memory, Reach reach, bool waits = false) {
  const ApiCall call(name);
  if (waits) call.runtime.streams().SynchronizeAll();
  if (memory == nullptr) return ACL_ERROR_INVALID_PARAM;
  return call.Code(call.runtime.Free(memory, reach, call.site));
}

MemoryRows RowsAt(const void* start, size_t row_bytes, size_t rows = 1, size_t pitch = 0) {
  return {start, static_cast<int64_t>(row_bytes), static_cast<int64_t>(rows),
          static_cast<int64_t>(pitch)};
}

// A copy from `from`, or without it a fill. `room` is what the caller says that `to` has for a row.
// With a `stream`, it is asynchronous.
struct HostTransfer {
  MemoryRows to;
  size_t room;
  std::optional<MemoryRows> from = {};
  int32_t value = 0;
  std::optional<aclrtStream> stream = {};

  [[nodiscard]] aclError Run(const char* name) const {
    const ApiCall call(name);
    if (static_cast<size_t>(to.row_bytes) > room) {
      return call.Refuse(FindingKind::kOutOfBounds,
                         fmt::format("writes {} bytes where its own arguments allow {}",
                                     static_cast<size_t>(to.row_bytes), room));
    }
    const std::optional<int> queue = stream ? call.StreamOf(*stream) : Streams::kHost;
    if (!queue) return call.Code(false);
    const HostCall work = {call.site, *queue};
    const bool is_done = from ? call.runtime.Copy(to, *from, work)
                              : call.runtime.Fill(to, static_cast<std::byte>(value), work);
    const bool is_pageable = call.runtime.AllocationAt(to.start) == nullptr ||
                             (from && call.runtime.AllocationAt(from->start) == nullptr);
    if (stream && is_pageable) call.runtime.streams().Synchronize(*queue);
    return call.Code(is_done);
  }
};

HostTransfer Copy2d(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                    size_t row_bytes, size_t rows) {
  return {RowsAt(to, row_bytes, rows, to_pitch), std::min(to_pitch, from_pitch),
          RowsAt(from, row_bytes, rows, from_pitch)};
}

}  // namespace
}  // namespace tilebench::program

using tilebench::program::AllocateFor;
using tilebench::program::FreeFor;
using tilebench::program::HostTransfer;
using tilebench::program::Reach;
using tilebench::program::RowsAt;

aclError aclrtMalloc(void** memory, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return AllocateFor("aclrtMalloc", memory, bytes, Reach::kDevice);
}
aclError aclrtMallocAlign32(void** memory, size_t bytes, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(memory, bytes, policy);
}
aclError aclrtMallocHost(void** memory, size_t bytes) {
  return AllocateFor("aclrtMallocHost", memory, bytes, Reach::kHost);
}

aclError aclrtFree(void* memory) { return FreeFor("aclrtFree", memory, Reach::kDevice); }
aclError aclrtFreeHost(void* memory) { return FreeFor("aclrtFreeHost", memory, Reach::kHost); }
aclError aclrtFreeWithDevSync(void* memory) {
  return FreeFor("aclrtFreeWithDevSync", memory, Reach::kDevice, /*waits=*/true);
}
aclError aclrtFreeHostWithDevSync(void* memory) {
  return FreeFor("aclrtFreeHostWithDevSync", memory, Reach::kHost, /*waits=*/true);
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attribute*/, size_t* free_bytes, size_t* total_bytes) {
  const tilebench::program::ApiCall call("aclrtGetMemInfo");
  *free_bytes = call.session.FreeDeviceBytes();
  *total_bytes = call.session.device.capacity(tilebench::Space::kGm);
  return ACL_SUCCESS;
}

aclError aclrtMemset(void* memory, size_t capacity, int32_t value, size_t bytes) {
  return HostTransfer{.to = RowsAt(memory, bytes), .room = capacity, .value = value}.Run(
      "aclrtMemset");
}

aclError aclrtMemsetAsync(void* memory, size_t capacity, int32_t value, size_t bytes,
                          aclrtStream stream) {
  return HostTransfer{RowsAt(memory, bytes), capacity, {}, value, stream}.Run("aclrtMemsetAsync");
}

aclError aclrtMemcpy(void* to, size_t capacity, const void* from, size_t bytes,
                     aclrtMemcpyKind /*kind*/) {
  return HostTransfer{RowsAt(to, bytes), capacity, RowsAt(from, bytes)}.Run("aclrtMemcpy");
}

aclError aclrtMemcpyAsync(void* to, size_t capacity, const void* from, size_t bytes,
                          aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  return HostTransfer{RowsAt(to, bytes), capacity, RowsAt(from, bytes), 0, stream}.Run(
      "aclrtMemcpyAsync");
}

aclError aclrtMemcpy2d(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                       size_t row_bytes, size_t rows, aclrtMemcpyKind /*kind*/) {
  return tilebench::program::Copy2d(to, to_pitch, from, from_pitch, row_bytes, rows)
      .Run("aclrtMemcpy2d");
}

aclError aclrtMemcpy2dAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                            size_t row_bytes, size_t rows, aclrtMemcpyKind /*kind*/,
                            aclrtStream stream) {
  HostTransfer copy = tilebench::program::Copy2d(to, to_pitch, from, from_pitch, row_bytes, rows);
  copy.stream = stream;
  return copy.Run("aclrtMemcpy2dAsync");
}
