// The rules are those of the vendor's pages on DataCacheCleanAndInvalid and GlobalTensor::SetValue.
// A line stays cached until it is flushed or the kernel ends: when a chip evicts it is not defined.
#include "tilebench/chip/hazards/detail/scalar_cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

#include "tilebench/base/arithmetic.h"

namespace tilebench::hazards {
namespace {

// The whole lines that one core's cache may have in common with another's, or with a copy. They are
// few in a sound kernel, and no other line needs following. Sorted and disjoint.
std::vector<Interval> ContestedLines(const Trace& trace, std::span<const SharedAccess> accesses) {
  constexpr int kCopies = -1;
  struct Use {
    Interval bytes;
    int user = kCopies;
  };
  std::vector<Use> uses;
  for (const SharedAccess& access : accesses) {
    uses.push_back(
        {CacheLinesOf(*access.region), IsCached(trace, access) ? access.program : kCopies});
  }
  std::ranges::sort(uses, {}, [](const Use& use) { return use.bytes.begin; });

  std::vector<Interval> contested;
  Use farthest;
  int64_t others_reach = 0;  // of any user but that one
  for (const Use& use : uses) {
    const bool is_same = use.user == farthest.user;
    const int64_t end = std::min(use.bytes.end, is_same ? others_reach : farthest.bytes.end);
    if (!contested.empty() && contested.back().end >= use.bytes.begin) {
      contested.back().end = std::max(contested.back().end, end);
    } else if (end > use.bytes.begin) {
      contested.push_back({use.bytes.begin, end});
    }
    if (!is_same) {
      others_reach = std::max(others_reach, std::min(use.bytes.end, farthest.bytes.end));
    }
    if (use.bytes.end > farthest.bytes.end) farthest = use;
  }
  return contested;
}

// Finds the flush that next takes a line out of one core's cache.
class FlushIndex {
 public:
  explicit FlushIndex(const ProgramSummary& summary) {
    for (const CacheFlush& flush : summary.flushes) {
      const int64_t line = flush.offset ? RoundDown(*flush.offset, kCacheLineBytes) : kEveryLine;
      by_line_[line].push_back(flush.point);
    }
  }

  [[nodiscard]] SharedAccess After(const SharedAccess& access, int64_t line) const {
    SharedAccess first = access;
    first.time = ~Time{0};  // the end of the kernel
    for (const int64_t key : {line, kEveryLine}) {
      const auto flushes = by_line_.find(key);
      if (flushes == by_line_.end()) continue;
      const auto next =
          std::ranges::upper_bound(flushes->second, access.time, {}, &SharedAccess::time);
      if (next != flushes->second.end() && next->time < first.time) first = *next;
    }
    return first;
  }

 private:
  static constexpr int64_t kEveryLine = -1;
  std::map<int64_t, std::vector<SharedAccess>> by_line_;
};

class CacheChecker {
 public:
  CacheChecker(const Trace& trace, const CoreOrder& order,
               std::span<const ProgramSummary> summaries, Report& report)
      : trace_(trace), order_(order), summaries_(summaries), report_(report) {}

  void Run(std::span<const SharedAccess> accesses) {
    const std::vector<Interval> contested = ContestedLines(trace_, accesses);
    const auto first_after = [&](int64_t offset) {
      return std::ranges::upper_bound(contested, offset, {}, &Interval::end);
    };
    for (const SharedAccess& access : accesses) {
      const auto first = first_after(access.region->offset);
      if (first == contested.end() || first->begin >= access.region->end()) continue;
      ForEachRun(*access.region, [&](Interval run) {
        for (auto it = first_after(run.begin); it != contested.end() && it->begin < run.end; ++it) {
          Visit(access, Intersect(run, *it));
        }
      });
    }
  }

 private:
  // A core's copy of a line.
  struct CachedCopy {
    const SharedAccess* fill;
    SharedAccess flush;
    uint64_t dirty = 0;  // a bit for each byte
  };
  // A core's last write to a line, by its scalar unit or else by a copy.
  struct Write {
    const SharedAccess* access;
    bool cached;
    SharedAccess lands;  // when it is in GM
    uint64_t bytes;
  };
  struct Line {
    std::vector<CachedCopy> copies;
    std::vector<Write> writes;
  };

  void Visit(const SharedAccess& access, Interval range) {
    const bool is_cached = IsCached(trace_, access);
    for (int64_t at = range.begin; at < range.end;) {
      const int64_t line = RoundDown(at, kCacheLineBytes);
      const int64_t end = std::min(range.end, line + kCacheLineBytes);
      const uint64_t bytes = ~uint64_t{0} >> (kCacheLineBytes - (end - at)) << (at - line);
      is_cached ? VisitCached(access, line, bytes) : VisitDirect(access, line, bytes);
      at = end;
    }
  }

  CachedCopy& CopyFor(const SharedAccess& access, int64_t line) {
    std::vector<CachedCopy>& copies = lines_[line].copies;
    const auto own = std::ranges::find(copies, access.program,
                                       [](const CachedCopy& copy) { return copy.fill->program; });
    if (own != copies.end() && access.time < own->flush.time) return *own;
    const FlushIndex& index =
        flushes_.try_emplace(access.program, summaries_[access.program]).first->second;
    const CachedCopy fresh{&access, index.After(access, line)};
    return own == copies.end() ? copies.emplace_back(fresh) : *own = fresh;
  }

  void VisitCached(const SharedAccess& access, int64_t line, uint64_t bytes) {
    CachedCopy& copy = CopyFor(access, line);
    const bool stores = access.region->access != Access::kRead;
    if (stores) copy.dirty |= bytes;
    for (const Write& write : lines_[line].writes) {
      const bool is_own = write.cached && write.access->program == access.program;
      if (is_own || Before(write.lands, *copy.fill) || Races(write, access, bytes)) continue;
      // The copy may lack this write.
      if (stores && (write.cached || (write.bytes & ~copy.dirty) != 0)) {
        ReportLostStore(access, *write.access, line);
      } else if ((write.bytes & bytes & ~copy.dirty) != 0) {
        Before(write.lands, access) ? ReportOldLine(access, *write.access, *copy.fill, line)
                                    : ReportUnflushed(*write.access, access, line);
      }
    }
    if (stores) Record({&access, true, copy.flush, copy.dirty}, line);
  }

  void VisitDirect(const SharedAccess& access, int64_t line, uint64_t bytes) {
    const bool stores = access.region->access != Access::kRead;
    for (const Write& write : lines_[line].writes) {
      if (!write.cached || Before(write.lands, access) || Races(write, access, bytes)) continue;
      if (stores) {
        ReportLostStore(*write.access, access, line);
      } else if ((write.bytes & bytes) != 0) {
        ReportUnflushed(*write.access, access, line);
      }
    }
    if (stores) Record({&access, false, access, bytes}, line);
  }

  void Record(const Write& write, int64_t line) {
    std::vector<Write>& writes = lines_[line].writes;
    const auto last = std::ranges::find_if(writes, [&](const Write& other) {
      return other.cached == write.cached && other.access->program == write.access->program;
    });
    if (last == writes.end()) return writes.push_back(write);
    const uint64_t earlier = last->access == write.access ? last->bytes : 0;
    *last = write;
    last->bytes |= earlier;
  }

  // That is a core_race, which no flush would mend.
  [[nodiscard]] bool Races(const Write& write, const SharedAccess& access, uint64_t bytes) const {
    return (write.bytes & bytes) != 0 && !Before(*write.access, access);
  }
  // Within a core, missing_sync checks that the order of issue holds.
  [[nodiscard]] bool Before(const SharedAccess& a, const SharedAccess& b) const {
    return a.program == b.program ? a.time < b.time : order_.Precedes(a, b);
  }

  [[nodiscard]] const Event& EventOf(const SharedAccess& access) const {
    return EventAt(trace_.programs[access.program], access.time);
  }
  // "SetValue at k.cpp:19 on the vector core of block 0"
  [[nodiscard]] std::string Who(const SharedAccess& access) const {
    return fmt::format("{} on the {}", Describe(EventOf(access).site),
                       Describe(trace_.programs[access.program]));
  }
  [[nodiscard]] std::string Where(int64_t line) const {
    return DescribeBytes(trace_, Space::kGm, {line, line + kCacheLineBytes});
  }
  [[nodiscard]] Report::Key KeyOf(const SharedAccess& blamed, const SharedAccess& other) const {
    return {FindingKind::kStaleCache, Severity::kError, &trace_.programs[blamed.program],
            &EventOf(blamed), EventOf(other).site};
  }

  void ReportLostStore(const SharedAccess& store, const SharedAccess& other, int64_t line) {
    report_.Add(KeyOf(store, other), [&] {
      return fmt::format(
          "{} and {} both write into the cache line at {}. A chip writes a scalar store back as "
          "a whole line, which can undo the other write; give each core whole lines of 64 bytes, "
          "or store with DataCopyPad",
          Who(store), Who(other), Where(line));
    });
  }
  void ReportUnflushed(const SharedAccess& store, const SharedAccess& read, int64_t line) {
    report_.Add(KeyOf(store, read), [&] {
      return fmt::format(
          "{} stores into the cache line at {}, and {} reads those bytes before the line is "
          "flushed, so a chip reads old data; call DataCacheCleanAndInvalid after the store",
          Who(store), Where(line), Who(read));
    });
  }
  void ReportOldLine(const SharedAccess& read, const SharedAccess& write, const SharedAccess& fill,
                     int64_t line) {
    report_.Add(KeyOf(read, write), [&] {
      return fmt::format(
          "{} reads the cache line at {}, which {} cached before {} changed it, so a chip reads "
          "old data; call DataCacheCleanAndInvalid before the read",
          Who(read), Where(line), Describe(EventOf(fill).site), Who(write));
    });
  }

  const Trace& trace_;
  const CoreOrder& order_;
  std::span<const ProgramSummary> summaries_;
  Report& report_;
  std::unordered_map<int64_t, Line> lines_;  // by offset
  std::map<int, FlushIndex> flushes_;        // by program
};

}  // namespace

bool IsCached(const Trace& trace, const SharedAccess& access) {
  const Event& event = EventAt(trace.programs[access.program], access.time);
  return event.opcode == Opcode::kScalar && (event.traits & Event::kUncached) == 0;
}

Interval CacheLinesOf(const Region& region) {
  return {RoundDown(region.offset, kCacheLineBytes), RoundUp(region.end(), kCacheLineBytes)};
}

void CheckScalarCache(const Trace& trace, const CoreOrder& order,
                      std::span<const ProgramSummary> summaries,
                      std::span<const SharedAccess> accesses, Report& report) {
  const auto is_cached = [&](const SharedAccess& access) {
    return access.pipe == Pipe::kScalar && IsCached(trace, access);
  };
  if (trace.kind == LaunchKind::kDsp || std::ranges::none_of(accesses, is_cached)) return;
  CacheChecker(trace, order, summaries, report).Run(accesses);
}

}  // namespace tilebench::hazards
