#include "tilebench/base/large_vector.h"

#include <cstdint>
#include <map>
#include <mutex>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/buffer.h"

namespace tilebench {
namespace {

#ifdef TILEBENCH_SANITIZED
constexpr size_t kLeastLargeBytes = SIZE_MAX;  // a sanitizer only watches the heap
#else
constexpr size_t kLeastLargeBytes = 16 << 10;
#endif

// Cuts blocks from slabs, one after the other. A slab is free when the last of its blocks is. A few
// free ones are kept, since vectors leave many behind as they grow, and fresh pages are slow.
class Slabs {
 public:
  void* Allocate(int64_t bytes) {
    bytes = RoundUp(bytes, kCacheLine);
    const std::scoped_lock lock(mutex_);
    if (bytes > kSlabBytes / 2) return Cut(NewSlab(bytes), bytes);
    if (open_ == nullptr || open_->used + bytes > open_->memory.size()) {
      open_ = &NewSlab(kSlabBytes);
    }
    return Cut(*open_, bytes);
  }

  void Free(const void* block) {
    const std::scoped_lock lock(mutex_);
    const auto entry = slabs_.lower_bound(block);
    Slab& slab = entry->second;
    if (--slab.blocks > 0) return;
    slab.used = 0;
    if (&slab == open_) return;
    if (const int64_t bytes = slab.memory.size(); spare_bytes_ + bytes <= kMostSpareBytes) {
      spare_bytes_ += bytes;
      spares_.emplace(bytes, std::move(slab.memory));
    }
    slabs_.erase(entry);
  }

 private:
  static constexpr int64_t kSlabBytes = 2 << 20;  // a huge page
  static constexpr int64_t kMostSpareBytes = 32 << 20;
  static constexpr int64_t kCacheLine = 64;

  struct Slab {
    Buffer memory;
    int64_t used = 0;
    int64_t blocks = 0;
  };

  Slab& NewSlab(int64_t bytes) {
    Buffer memory;
    if (const auto spare = spares_.lower_bound(bytes); spare != spares_.end()) {
      spare_bytes_ -= spare->first;
      memory = std::move(spares_.extract(spare).mapped());
    } else {
      memory = Buffer(RoundUp(bytes, kSlabBytes));
    }
    const void* start = memory.data();
    return slabs_[start] = {std::move(memory)};
  }
  static void* Cut(Slab& slab, int64_t bytes) {
    ++slab.blocks;
    slab.used += bytes;
    return slab.memory.data() + slab.used - bytes;
  }

  std::mutex mutex_;
  std::map<const void*, Slab, std::greater<>> slabs_;  // by their starts, highest first
  Slab* open_ = nullptr;
  std::multimap<int64_t, Buffer> spares_;  // by size
  int64_t spare_bytes_ = 0;
};

// Never destroyed, since a static vector may outlive it.
Slabs& SharedSlabs() {
  static auto& slabs = *new Slabs;  // NOLINT(cppcoreguidelines-owning-memory)
  return slabs;
}

}  // namespace

void* AllocateLarge(size_t bytes) {
  return bytes < kLeastLargeBytes ? operator new(bytes) : SharedSlabs().Allocate(bytes);
}

void FreeLarge(void* block, size_t bytes) {
  bytes < kLeastLargeBytes ? operator delete(block) : SharedSlabs().Free(block);
}

}  // namespace tilebench
