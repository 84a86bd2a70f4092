#include "tilebench/chip/emulator/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"

namespace tilebench {
namespace {

// At least the largest page of any host, so that no two tensors share one.
constexpr int64_t kMinGuardBytes = 64 << 10;

}  // namespace

Arena::Arena(std::vector<Allocation> allocations) : allocations_(std::move(allocations)) {
  // A gap as long as the tensor keeps most overruns out of the next one, and is never touched.
  int64_t end = kMinGuardBytes;
  for (Allocation& allocation : allocations_) {
    allocation.offset = end;
    end += RoundUp(allocation.bytes + std::max(allocation.bytes, kMinGuardBytes), kAlignment);
  }
  memory_ = std::make_shared<Buffer>(end + kMinGuardBytes);
}

Arena::~Arena() {
  for (const Allocation& pages : concealed_) {
    mprotect(base() + pages.offset, pages.bytes, PROT_READ | PROT_WRITE);
  }
}

const Allocation* Arena::Nearest(int64_t offset) const {
  if (allocations_.empty()) return nullptr;
  const auto next = std::ranges::upper_bound(allocations_, offset, {}, &Allocation::offset);
  if (next == allocations_.begin()) return &*next;
  const auto previous = next - 1;
  const bool just_before_next =
      next != allocations_.end() && next->offset - offset < kMinGuardBytes / 2;
  return just_before_next ? &*next : &*previous;
}

void Arena::Conceal(const Allocation& allocation) {
  const int64_t page = sysconf(_SC_PAGESIZE);
  const auto start = reinterpret_cast<int64_t>(base());
  Allocation pages;
  pages.offset = RoundDown(start + allocation.offset, page) - start;
  pages.bytes = RoundUp(allocation.offset + allocation.bytes - pages.offset, page);
  mprotect(base() + pages.offset, pages.bytes, PROT_NONE);
  concealed_.push_back(pages);
}

bool Arena::IsConcealed(int64_t offset) const {
  return std::ranges::any_of(concealed_, [&](const Allocation& pages) {
    return offset >= pages.offset && offset < pages.offset + pages.bytes;
  });
}

}  // namespace tilebench
