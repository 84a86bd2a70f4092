#include "tilebench/chip/emulator/arena.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"

namespace tilebench {
namespace {

// At least the largest page of any host, so that no two tensors share one.
constexpr int64_t kMinGuardBytes = 64 << 10;

// A gap as long as the tensor keeps most overruns out of the next one, and is never touched.
int64_t BytesWithGuard(const Allocation& allocation) {
  return RoundUp(allocation.bytes + std::max(allocation.bytes, kMinGuardBytes), Arena::kAlignment);
}

}  // namespace

Arena::Arena(const std::vector<Allocation>& allocations) : Arena(BytesFor(allocations)) {
  for (const Allocation& allocation : allocations) Add(allocation);
}

int64_t Arena::BytesFor(const std::vector<Allocation>& allocations) {
  int64_t bytes = 2 * kMinGuardBytes;
  for (const Allocation& allocation : allocations) bytes += BytesWithGuard(allocation);
  return bytes;
}

const Allocation* Arena::Add(Allocation allocation) {
  allocation.offset = allocations_.empty()
                          ? kMinGuardBytes
                          : allocations_.back().offset + BytesWithGuard(allocations_.back());
  const int64_t room = memory_->size() - kMinGuardBytes - allocation.offset;
  if (allocation.bytes > room || BytesWithGuard(allocation) > room) return nullptr;
  return &allocations_.emplace_back(std::move(allocation));
}

void Arena::Free(const Allocation& allocation, std::string freed_by) {
  allocations_[&allocation - allocations_.data()].freed_by = std::move(freed_by);
  memory_->Discard(allocation.offset, allocation.bytes);
}

void Arena::NoteHostWrite(const Intervals& bytes) {
  Intervals& written = allocations_[Nearest(bytes[0].begin) - allocations_.data()].host_written;
  written.insert(written.end(), bytes.begin(), bytes.end());
  written = Merged(std::move(written));
}

std::vector<Allocation> Arena::LiveAllocations() const {
  std::vector<Allocation> live;
  for (const Allocation& allocation : allocations_) {
    if (!allocation.freed() && allocation.reach != Allocation::Reach::kHost) {
      live.push_back(allocation);
    }
  }
  return live;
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
