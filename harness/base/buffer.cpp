#include "tilebench/base/buffer.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

constexpr int64_t kHeapAlignment = 512;
constexpr int64_t kHugePageBytes = int64_t{2} << 20;

bool IsMapped(int64_t bytes) { return bytes >= kHugePageBytes / 2; }

// Maps one huge page too many and trims both ends, since only aligned runs get huge pages.
void* MapHugePages(int64_t bytes) {
  const int64_t length = RoundUp(bytes, kHugePageBytes);
  void* mapping = mmap(nullptr, length + kHugePageBytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<int64_t>(mapping);
  const int64_t skipped = RoundUp(address, kHugePageBytes) - address;
  std::byte* start = static_cast<std::byte*>(mapping) + skipped;
  if (skipped > 0) munmap(mapping, skipped);
  munmap(start + length, kHugePageBytes - skipped);
  madvise(start, length, MADV_HUGEPAGE);
  return start;
}

void* AllocateZeroed(int64_t bytes) {
  const int64_t length = RoundUp(std::max<int64_t>(bytes, 1), kHeapAlignment);
  void* memory = std::aligned_alloc(kHeapAlignment, length);
  return memory == nullptr ? nullptr : std::memset(memory, 0, length);
}

}  // namespace

Buffer::Buffer(int64_t bytes) {
  void* memory = IsMapped(bytes) ? MapHugePages(bytes) : AllocateZeroed(bytes);
  if (memory == nullptr) {
    throw InputError(fmt::format("this machine cannot supply {} of memory", FormatBytes(bytes)));
  }
  memory_ = {static_cast<std::byte*>(memory), Release{bytes}};
}

void Buffer::Discard(int64_t offset, int64_t bytes) {
  if (!IsMapped(size())) return;
  const int64_t begin = RoundUp(offset, kHugePageBytes);
  const int64_t end = RoundDown(offset + bytes, kHugePageBytes);
  if (end > begin) madvise(data() + begin, end - begin, MADV_DONTNEED);
}

void Buffer::Release::operator()(std::byte* memory) const {
  if (IsMapped(bytes)) {
    munmap(memory, RoundUp(bytes, kHugePageBytes));
  } else {
    std::free(memory);
  }
}

}  // namespace tilebench
