#include "tilebench/chip/hazards/hazards.h"

#include <map>
#include <utility>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/hazards/detail/core_race.h"
#include "tilebench/chip/hazards/detail/coverage.h"
#include "tilebench/chip/hazards/detail/cross_counters.h"
#include "tilebench/chip/hazards/detail/garbage.h"
#include "tilebench/chip/hazards/detail/missing_sync.h"
#include "tilebench/chip/hazards/detail/scalar_cache.h"
#include "tilebench/chip/hazards/detail/unread_loads.h"
#include "tilebench/chip/trace/twins.h"

namespace tilebench {
namespace hazards {
namespace {

// Runs check(i, report) for each i at once, and merges the reports in the order of i.
template <typename Check>
void CheckEach(int count, Report& report, const Check& check) {
  std::vector<Report> parts(count);
  ParallelFor(count, [&](int64_t i) { check(static_cast<int>(i), parts[i]); });
  for (Report& part : parts) report.Merge(std::move(part));
}

// What one program's own events show.
struct OwnFindings {
  Report suspicions;  // other cores may order what a program's own flags do not
  Report certain;
};

// All of a twin's shared accesses are among its outer regions.
ProgramSummary SummaryOfTwin(const Trace& trace, int program, int twin, ProgramSummary summary) {
  const Region* regions = trace.programs[program].outer_regions.data();
  const Region* twin_regions = trace.programs[twin].outer_regions.data();
  for (SharedAccess& access : summary.accesses) {
    access.region = regions + (access.region - twin_regions);
    access.program = program;
  }
  for (CacheFlush& flush : summary.flushes) flush.point.program = program;
  return summary;
}

// A program whose twin has no finding has none either.
std::vector<OwnFindings> CheckPrograms(const Trace& trace, const Sharing& sharing,
                                       std::vector<ProgramSummary>& summaries) {
  const std::vector<int> twins = FindTwins(trace);
  std::vector<OwnFindings> found(twins.size());
  const auto check = [&](int program) {
    const int twin = twins[program];
    if (twin != program && !sharing.shares_ub() && found[twin].suspicions.empty() &&
        found[twin].certain.empty()) {
      summaries[program] = SummaryOfTwin(trace, program, twin, summaries[twin]);
      return;
    }
    summaries[program] = CheckPipes(trace, sharing, program, found[program].suspicions);
    // After a fault, the write that would have come is missing for that reason.
    if (!trace.completed) return;
    CheckLocalGarbage(trace, program, found[program].certain);
    CheckUnreadLoads(trace, program, found[program].certain);
  };
  for (const bool has_twin : {false, true}) {
    ParallelFor(std::ssize(twins), [&](int64_t program) {
      if ((twins[program] != program) == has_twin) check(static_cast<int>(program));
    });
  }
  return found;
}

// By the offset of each allocation, which no other of the case ever has.
using Coverages = std::map<int64_t, Coverage>;

void CheckLaunch(const Trace& trace, Coverages& coverages, Report& report) {
  for (const Allocation& allocation : trace.allocations) coverages.try_emplace(allocation.offset);
  const Sharing sharing(trace);
  std::vector<ProgramSummary> summaries(trace.programs.size());
  std::vector<OwnFindings> found = CheckPrograms(trace, sharing, summaries);
  const CoreOrder order(trace, summaries);
  CheckEach(std::ssize(summaries), report, [&](int program, Report& part) {
    if (!found[program].suspicions.empty()) {
      CheckPipes(trace, sharing, program, part, order.Echoes(program));
    }
    part.Merge(std::move(found[program].certain));
  });
  if (!trace.completed) return;
  CheckCrossCounters(trace, order, summaries, report);
  const PolledFlags flags(trace, summaries, report);

  std::vector<LargeVector<SharedAccess>> accesses(sharing.memory_count());
  std::vector<size_t> counts(accesses.size());
  for (const std::span<const SharedAccess> stretch : order.schedule()) {
    for (const SharedAccess& access : stretch) ++counts[access.memory];
  }
  for (size_t memory = 0; memory < counts.size(); ++memory) {
    accesses[memory].reserve(counts[memory]);
  }
  for (const std::span<const SharedAccess> stretch : order.schedule()) {
    for (const SharedAccess& access : stretch) accesses[access.memory].push_back(access);
  }
  CheckEach(std::ssize(accesses), report, [&](int memory, Report& part) {
    const bool is_global = memory < std::ssize(trace.allocations);
    if (is_global) CheckScalarCache(trace, order, summaries, accesses[memory], part);
    if (!is_global || coverages.at(trace.allocations[memory].offset)
                          .Replay(trace, trace.allocations[memory], accesses[memory], part)) {
      CheckCoreRaces(trace, order, flags, accesses[memory], part);
    }
  });
}

void CheckHostReads(const Trace& trace, const Coverages& coverages,
                    std::vector<Finding>& findings) {
  for (const HostRead& read : trace.host_reads) {
    const auto source = std::ranges::find(trace.allocations, read.allocation, &Allocation::offset);
    if (source == trace.allocations.end()) continue;  // it is younger than every launch
    if (auto finding = coverages.at(read.allocation).Unwritten(read, *source)) {
      findings.push_back(*std::move(finding));
    }
  }
}

}  // namespace
}  // namespace hazards

std::vector<Finding> FindHazards(std::span<const Trace> traces) {
  if (traces.empty()) return {};
  // The launches of a case share one arena.
  const std::vector<Allocation>& allocations = traces.back().allocations;
  hazards::Coverages coverages;
  std::vector<Finding> findings;
  for (const Trace& trace : traces) {
    findings.insert(findings.end(), trace.findings.begin(), trace.findings.end());
    hazards::Report report;
    hazards::CheckLaunch(trace, coverages, report);
    report.AppendTo(trace, &trace - traces.data(), findings);
    hazards::CheckHostReads(trace, coverages, findings);
  }
  for (size_t i = 0; i < allocations.size() && traces.back().completed; ++i) {
    if (allocations[i].role != Allocation::Role::kOutput) continue;
    if (auto finding = coverages[allocations[i].offset].Unwritten(traces, allocations[i])) {
      findings.push_back(*std::move(finding));
    }
  }
  std::ranges::stable_partition(
      findings, [](const Finding& finding) { return finding.severity == Severity::kError; });
  return findings;
}

}  // namespace tilebench
