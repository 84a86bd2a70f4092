#pragma once

#include <gmock/gmock.h>

#include <initializer_list>
#include <ostream>
#include <vector>

#include "tilebench/chip/hazards/hazards.h"

// For tests: traces written by hand, an instruction a line.
namespace tilebench {

inline void PrintTo(const Finding& finding, std::ostream* out) {
  *out << Name(finding.severity) << ' ' << Name(finding.kind) << ": " << finding.message;
}

namespace hazards {

// Where the tensors of a TestLaunch lie.
constexpr int64_t kX = 0;
constexpr int64_t kWorkspace = 1 << 20;
constexpr int64_t kZ = 2 << 20;

inline Region Rows(Space space, int64_t offset, uint32_t bytes, uint32_t rows, int64_t pitch) {
  return {.space = space, .rows = rows, .row_bytes = bytes, .offset = offset, .row_pitch = pitch};
}
inline Region Bytes(Space space, int64_t offset, uint32_t bytes) {
  return Rows(space, offset, bytes, 1, 0);
}
inline Region Gm(int64_t offset, uint32_t bytes) { return Bytes(Space::kGm, offset, bytes); }
inline Region Ub(int64_t offset, uint32_t bytes) { return Bytes(Space::kUb, offset, bytes); }
inline Region As(Access access, Region region) {
  region.access = access;
  return region;
}

class TestProgram {
 public:
  explicit TestProgram(ProgramTrace& program) : program_(program) {}

  // The first region is written, unless it says how it is accessed; the others are read.
  Event& Issue(Opcode opcode, Pipe pipe, std::initializer_list<Region> regions,
               Site site = Site::Here("Issue")) {
    const auto first = static_cast<uint32_t>(program_.outer_regions.size());
    program_.outer_regions.insert(program_.outer_regions.end(), regions);
    if (regions.size() > 0 && program_.outer_regions[first].access == Access::kRead) {
      program_.outer_regions[first].access = Access::kWrite;
    }
    return program_.events.Edit().emplace_back(
        Event{.opcode = opcode,
              .pipe = pipe,
              .first_region = first,
              .region_count = static_cast<uint16_t>(regions.size()),
              .site = site});
  }
  void Load(Region to, Region from, Site site = Site::Here("Load")) {
    Issue(Opcode::kCopy, Pipe::kMte2, {to, from}, site);
  }
  void Store(Region to, Region from, Site site = Site::Here("Store")) {
    Issue(Opcode::kCopy, Pipe::kMte3, {to, from}, site);
  }
  Event& Compute(std::initializer_list<Region> regions, Site site = Site::Here("Compute")) {
    return Issue(Opcode::kVector, Pipe::kVector, regions, site);
  }
  void GetValue(Region region, Site site = Site::Here("GetValue")) {
    Issue(Opcode::kScalar, Pipe::kScalar, {region}, site);
    program_.outer_regions.back().access = Access::kRead;
  }

  void Set(Pipe from, Pipe to, int id = 0, Site site = Site::Here("SetFlag")) {
    Flag(Issue(Opcode::kSetFlag, from, {}, site), id).peer = to;
  }
  void Wait(Pipe from, Pipe to, int id = 0) {
    Flag(Issue(Opcode::kWaitFlag, to, {}), id).peer = from;
  }
  void Sync(Pipe from, Pipe to) {
    Set(from, to);
    Wait(from, to);
  }
  void Barrier(Pipe pipe) { Issue(Opcode::kBarrier, pipe, {}); }
  void BarrierAll() { Issue(Opcode::kBarrierAll, Pipe::kScalar, {}); }
  void Signal(Pipe pipe, Scope scope, int id = 0) {
    Flag(Issue(Opcode::kSetCrossFlag, pipe, {}), id).variant = static_cast<uint8_t>(scope);
  }
  void Await(Scope scope, int id = 0) {
    Flag(Issue(Opcode::kWaitCrossFlag, Pipe::kScalar, {}), id).variant =
        static_cast<uint8_t>(scope);
  }
  void SyncAll() {
    BarrierAll();
    Signal(Pipe::kScalar, Scope::kSameKind);
    Await(Scope::kSameKind);
  }
  // Makes these local bytes defined, and safe for any pipe.
  void Prepare(Region region) {
    Issue(Opcode::kFill, Pipe::kMte2, {region});
    BarrierAll();
  }

 private:
  static Event& Flag(Event& event, int id) {
    event.id = id;
    return event;
  }

  ProgramTrace& program_;
};

// A launch with an input x, a workspace, and an output z of `output_bytes`.
struct TestLaunch {
  explicit TestLaunch(int blocks = 1, LaunchKind kind = LaunchKind::kVector,
                      int64_t output_bytes = 0)
      : trace{.kind = kind, .block_dim = blocks, .cores = blocks} {
    using Role = Allocation::Role;
    trace.allocations = {{"x", Role::kInput, Space::kGm, kX, kWorkspace},
                         {"workspace", Role::kWorkspace, Space::kGm, kWorkspace, kWorkspace},
                         {"z", Role::kOutput, Space::kGm, kZ, output_bytes}};
    for (int block = 0; block < blocks; ++block) {
      const CoreKind first = kind == LaunchKind::kVector ? CoreKind::kVector
                             : kind == LaunchKind::kDsp  ? CoreKind::kDsp
                                                         : CoreKind::kCube;
      trace.programs.push_back({.core = first, .block = block});
      for (int half = 0; kind == LaunchKind::kMix && half < kVectorsPerCube; ++half) {
        trace.programs.push_back({.block = block, .sub_block = half});
      }
    }
  }

  TestProgram operator[](int program) { return TestProgram(trace.programs[program]); }
  [[nodiscard]] std::vector<Finding> Findings() const { return FindHazards({&trace, 1}); }

  Trace trace;
};

// Matches a finding whose message holds a match of `pattern`.
inline testing::Matcher<Finding> IsFinding(FindingKind kind, const std::string& pattern = ".",
                                           Severity severity = Severity::kError) {
  return testing::AllOf(testing::Field(&Finding::kind, kind),
                        testing::Field(&Finding::severity, severity),
                        testing::Field(&Finding::message, testing::ContainsRegex(pattern)));
}

// Expects the launch that build(true) gives to be clean, and that of build(false) to have one
// fault.
template <typename Build>
void ExpectCaughtUnlessSound(const Build& build, const testing::Matcher<Finding>& fault) {
  EXPECT_THAT(build(true).Findings(), testing::IsEmpty());
  EXPECT_THAT(build(false).Findings(), testing::ElementsAre(fault));
}

}  // namespace hazards
}  // namespace tilebench
