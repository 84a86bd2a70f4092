#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tilebench/chip/emulator/arena.h"
#include "tilebench/chip/emulator/launch.h"
#include "tilebench/ops/streams.h"

namespace tilebench {

// `rows` runs of `row_bytes` each, which begin `pitch` bytes apart: in the arena, or anywhere else.
struct MemoryRows {
  const void* start = nullptr;
  int64_t row_bytes = 0;
  int64_t rows = 1;
  int64_t pitch = 0;
};

// A call of the host's, and the stream on which its work waits.
struct HostCall {
  Site site = {};
  int stream = Streams::kHost;
};

// One chip as its host sees it: memory to allocate, copy and free, and kernels to launch. Plans and
// host programs both run on it. Each call does its work at once. A wrong one changes nothing, adds
// a finding and returns false. It is for one thread at a time.
class Runtime {
 public:
  // Addresses are never used twice, so `reserved_bytes` bounds all the allocations ever made.
  // `device` must outlive the runtime.
  Runtime(const Device& device, int64_t reserved_bytes) : device_(device), arena_(reserved_bytes) {}

  // The memory holds zeros, and counts as written only if its role is an input's. Null if the
  // reserved addresses have run out.
  std::byte* Allocate(Allocation allocation);
  // Takes what Allocate returned for memory with this reach.
  bool Free(const void* start, Allocation::Reach reach, const Site& site);

  // Both sides have the same rows, but for their pitch.
  bool Copy(const MemoryRows& to, const MemoryRows& from, const HostCall& call);
  bool Fill(const MemoryRows& to, std::byte value, const HostCall& call);

  // As LaunchKernel, but the trace goes to the end of traces().
  std::optional<LaunchResult> Launch(const LaunchConfig& config,
                                     const std::function<void()>& kernel,
                                     const HostCall& call = {.stream = Streams::kDefault});

  // The allocation, freed or not, that holds the address or lies nearest. Null outside the arena.
  [[nodiscard]] const Allocation* AllocationAt(const void* address) const;
  [[nodiscard]] int64_t OffsetOf(const void* address) const;

  // Adds an error, unless the same call has had one of that kind. Returns false.
  bool Report(FindingKind kind, const Site& site, const std::string& problem);

  [[nodiscard]] Arena& arena() { return arena_; }
  [[nodiscard]] const Arena& arena() const { return arena_; }
  [[nodiscard]] Streams& streams() { return streams_; }
  [[nodiscard]] std::vector<Trace>& traces() { return traces_; }
  // About the host's calls. A kernel's are in its trace.
  [[nodiscard]] const std::vector<Finding>& findings() const { return findings_; }

 private:
  // The arena's bytes among the rows; nothing, and a finding, if they may not be used.
  std::optional<Intervals> Checked(const MemoryRows& rows, const char* verb, const Site& site);
  void Submit(const HostCall& call, std::function<TaskBytes()> find_bytes, bool is_copy);
  // A copy or a fill. `from` is null for the latter.
  bool Transfer(const MemoryRows& to, const MemoryRows* from, const HostCall& call);
  [[nodiscard]] std::string DescribeBytes(Interval bytes) const;

  const Device& device_;
  Arena arena_;
  Streams streams_;
  std::vector<Trace> traces_;
  std::vector<Finding> findings_;
  std::vector<std::pair<FindingKind, Site>> reported_;
};

}  // namespace tilebench
