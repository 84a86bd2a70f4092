#include "tilebench/chip/hazards/detail/coverage.h"

#include <fmt/core.h>

namespace tilebench::hazards {
namespace {

// Copies move whole blocks of this size, so a reader cannot help taking in the rest of one.
constexpr int64_t kCopyBlockBytes = 32;

Region Rebased(Region region, const Allocation& allocation) {
  region.offset -= allocation.offset;
  return region;
}

// The instruction that wrote the byte at `address`, or null.
const Event* WriterOf(std::span<const Trace> traces, int64_t address) {
  const Region byte{.row_bytes = 1, .offset = address};
  for (const Trace& trace : traces) {
    for (const ProgramTrace& program : trace.programs) {
      for (const Event& event : program.events) {
        for (const Region& region : program.RegionsOf(event)) {
          if (region.access == Access::kRead || !IsGlobal(region.space)) continue;
          if (SharedBytes(byte, region)) return &event;
        }
      }
    }
  }
  return nullptr;
}

void ReportModifiedInput(const Trace& trace, const SharedAccess& access, Report& report) {
  const ProgramTrace& program = trace.programs[access.program];
  const Event& event = EventAt(program, access.time);
  report.Add({FindingKind::kInputModified, Severity::kWarning, &program, &event}, [&] {
    return fmt::format(
        "{} {} {}, which is an input, on the {}; its caller loses those values. If the operator "
        "works in place, make the tensor an output with `init`",
        Describe(event.site), Verb(access.region->access),
        DescribeBytes(trace, access.region->space, Bounds(*access.region)), Describe(program));
  });
}

}  // namespace

bool Coverage::Replay(const Trace& trace, const Allocation& allocation,
                      std::span<const SharedAccess> accesses, Report& report) {
  const bool filled = allocation.filled();
  if (!accesses.empty() && !filled) {
    for (const auto& [begin, end] : allocation.host_written) {
      written_.Add(Interval{begin - allocation.offset, end - allocation.offset});
    }
  }
  bool mixed = false;
  bool rewritten = false;
  for (const SharedAccess& access : accesses) {
    const Access kind = access.region->access;
    mixed |= kind != accesses[0].region->access;
    if (kind != Access::kWrite && !filled) {
      CheckRead(trace, allocation, access, report);
    }
    if (kind == Access::kRead) continue;
    if (allocation.read_only) ReportModifiedInput(trace, access, report);
    rewritten |= written_.Add(Rebased(*access.region, allocation)) && kind != Access::kAtomic;
  }
  return mixed || rewritten;
}

void Coverage::CheckRead(const Trace& trace, const Allocation& allocation,
                         const SharedAccess& access, Report& report) const {
  const Region region = Rebased(*access.region, allocation);
  const Interval inside{0, allocation.bytes};
  if (written_.Contains(Intersect(Bounds(region), inside))) return;

  Interval longest;
  int64_t missing = 0;
  int64_t wanted = 0;
  ForEachRun(region, [&](Interval run) {
    run = Intersect(run, inside);
    if (run.empty()) return;
    wanted += run.size();
    written_.ForEachGap(run, [&](Interval gap) {
      missing += gap.size();
      if (gap.size() > longest.size()) longest = gap;
    });
  });
  if (missing == 0) return;

  // A copy that takes in some written bytes may go on to use only those.
  const ProgramTrace& program = trace.programs[access.program];
  const Event& event = EventAt(program, access.time);
  const bool certain =
      missing == wanted || region.access != Access::kRead || event.opcode == Opcode::kScalar;
  if (!certain && longest.size() < kCopyBlockBytes) return;
  const Severity severity = certain ? Severity::kError : Severity::kWarning;
  report.Add({FindingKind::kUninitializedRead, severity, &program, &event}, [&] {
    const Interval bytes{allocation.offset + longest.begin, allocation.offset + longest.end};
    return fmt::format(
        "{} {} {}, which nothing has written, on the {}{}", Describe(event.site),
        Verb(region.access), DescribeBytes(trace, region.space, bytes), Describe(program),
        region.access == Access::kAtomic ? "; clear them first, or give the output initial values"
                                         : "");
  });
}

std::optional<Finding> Coverage::Unwritten(std::span<const Trace> traces,
                                           const Allocation& output) const {
  Interval first;
  int64_t missing = 0;
  int64_t gaps = 0;
  written_.ForEachGap({0, output.bytes}, [&](Interval gap) {
    if (gaps++ == 0) first = gap;
    missing += gap.size();
  });
  if (gaps == 0) return std::nullopt;

  std::string message = fmt::format("{} of the {} bytes of output '{}' are never written: [{}, {})",
                                    missing, output.bytes, output.name, first.begin, first.end);
  if (gaps > 1) message += fmt::format(" and {} more range{}", gaps - 1, gaps > 2 ? "s" : "");
  if (first.begin > 0) {
    if (const Event* writer = WriterOf(traces, output.offset + first.begin - 1)) {
      message += fmt::format("; {} stops at byte {}", Describe(writer->site), first.begin);
    }
  }
  return Finding{FindingKind::kUnwrittenOutput, Severity::kError, message};
}

std::optional<Finding> Coverage::Unwritten(const HostRead& read, const Allocation& source) const {
  Interval first;
  int64_t missing = 0;
  for (const auto& [begin, end] : read.bytes) {
    written_.ForEachGap({begin - source.offset, end - source.offset}, [&](Interval gap) {
      if (missing == 0) first = gap;
      missing += gap.size();
    });
  }
  if (missing == 0) return std::nullopt;
  return Finding{FindingKind::kUnwrittenOutput, Severity::kWarning,
                 fmt::format("{} reads {} bytes of '{}' that nothing has written, first [{}, {})",
                             read.call, missing, source.name, first.begin, first.end)};
}

}  // namespace tilebench::hazards
