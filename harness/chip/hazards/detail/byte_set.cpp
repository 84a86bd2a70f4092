#include "tilebench/chip/hazards/detail/byte_set.h"

#include <algorithm>
#include <bit>

#include "tilebench/base/arithmetic.h"

namespace tilebench::hazards {
namespace {

constexpr uint64_t kAllBits = ~uint64_t{0};

// `count` bits from bit `first` on; 0 < count <= 64 - first.
constexpr uint64_t Bits(int64_t first, int64_t count) { return kAllBits >> (64 - count) << first; }

}  // namespace

uint64_t ByteSet::Page::Line(int64_t line) const {
  if ((partial >> line & 1) != 0) return (*bytes)[line];
  return (full >> line & 1) != 0 ? kAllBits : 0;
}

void ByteSet::Page::SetLine(int64_t line, uint64_t members) {
  const uint64_t bit = Bits(line, 1);
  full &= ~bit;
  partial &= ~bit;
  if (members == kAllBits) {
    full |= bit;
  } else if (members != 0) {
    partial |= bit;
    if (!bytes) bytes = std::make_unique<std::array<uint64_t, kPageLines>>();
    (*bytes)[line] = members;
  }
}

bool ByteSet::Add(Interval range) { return Assign(range, true); }

bool ByteSet::Add(const Region& region) {
  if (Contains(Bounds(region))) return true;
  bool overlapped = false;
  ForEachRun(region, [&](Interval run) { overlapped |= Add(run); });
  return overlapped;
}

void ByteSet::Remove(Interval range) { Assign(range, false); }

bool ByteSet::Assign(Interval range, bool member) {
  if (range.end > std::ssize(pages_) * kPageBytes) pages_.resize(CeilDiv(range.end, kPageBytes));
  uint64_t members_before = 0;
  for (uint64_t at = range.begin; at < range.end;) {
    Page& page = pages_[at / kPageBytes];
    const int64_t line = at / kLineBytes % kPageLines;
    const int64_t byte = at % kLineBytes;
    const int64_t left = range.end - at;
    if (byte == 0 && left >= kLineBytes) {
      const int64_t lines = std::min(left / kLineBytes, kPageLines - line);
      const uint64_t mask = Bits(line, lines);
      members_before |= (page.full | page.partial) & mask;
      page.full = member ? page.full | mask : page.full & ~mask;
      page.partial &= ~mask;
      at += lines * kLineBytes;
    } else {
      const int64_t count = std::min(left, kLineBytes - byte);
      const uint64_t mask = Bits(byte, count);
      const uint64_t members = page.Line(line);
      members_before |= members & mask;
      page.SetLine(line, member ? members | mask : members & ~mask);
      at += count;
    }
  }
  return members_before != 0;
}

bool ByteSet::LinesAreFull(Interval range) const {
  if (range.empty() || range.end > std::ssize(pages_) * kPageBytes) return false;
  const uint64_t first = range.begin / kLineBytes;
  const uint64_t last = (range.end - 1) / kLineBytes;
  uint64_t wanted = kAllBits << first % kPageLines;
  for (uint64_t page = first / kPageLines; page < last / kPageLines; ++page, wanted = kAllBits) {
    if ((wanted & ~pages_[page].full) != 0) return false;
  }
  return (wanted & Bits(0, last % kPageLines + 1) & ~pages_[last / kPageLines].full) == 0;
}

int64_t ByteSet::Find(Interval range, bool member) const {
  for (uint64_t at = range.begin; at < range.end;) {
    if (at / kPageBytes >= pages_.size()) return member ? range.end : static_cast<int64_t>(at);
    const Page& page = pages_[at / kPageBytes];
    const int64_t line = at / kLineBytes % kPageLines;
    const uint64_t candidates = (member ? page.full | page.partial : ~page.full) >> line;
    if ((candidates & 1) == 0) {
      const int64_t skipped = candidates == 0 ? kPageLines - line : std::countr_zero(candidates);
      at = (at / kLineBytes + skipped) * kLineBytes;
      continue;
    }
    const uint64_t matches = (member ? page.Line(line) : ~page.Line(line)) >> at % kLineBytes;
    if (matches != 0) return std::min<int64_t>(at + std::countr_zero(matches), range.end);
    at = (at / kLineBytes + 1) * kLineBytes;
  }
  return range.end;
}

bool ByteSet::ContainsAny(const Region& region) const {
  bool found = false;
  ForEachRun(region, [&](Interval run) { found = found || Find(run, true) != run.end; });
  return found;
}

Interval ByteSet::FirstGap(Interval range) const {
  const int64_t begin = Find(range, false);
  return {begin, Find({begin, range.end}, true)};
}

}  // namespace tilebench::hazards
