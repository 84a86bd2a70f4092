#include "tilebench/ops/runtime.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilebench/chip/trace/footprint.h"

namespace tilebench {
namespace {

TaskBytes BytesOfLaunch(const Trace& trace) {
  TaskBytes bytes;
  for (const ProgramTrace& program : trace.programs) {
    for (const Region& region : program.outer_regions) {
      if (!IsGlobal(region.space)) continue;
      Intervals& changed = region.access == Access::kAtomic ? bytes.updated : bytes.written;
      Intervals& used = region.access == Access::kRead ? bytes.read : changed;
      ForEachRun(region, [&](Interval run) { used.push_back(run); });
    }
  }
  return {Merged(std::move(bytes.read)), Merged(std::move(bytes.written)),
          Merged(std::move(bytes.updated))};
}

std::byte* RowOf(const MemoryRows& rows, int64_t row) {
  return static_cast<std::byte*>(const_cast<void*>(rows.start)) + row * rows.pitch;
}

const char* FreeingCallOf(Allocation::Reach reach) {
  constexpr const char* kCalls[] = {"aclrtFree", "aclrtFreeHost", "GmFree"};
  return kCalls[static_cast<int>(reach)];
}

}  // namespace

std::byte* Runtime::Allocate(Allocation allocation) {
  const Allocation* placed = arena_.Add(std::move(allocation));
  return placed != nullptr ? arena_.base() + placed->offset : nullptr;
}

bool Runtime::Free(const void* start, Allocation::Reach reach, const Site& site) {
  const Allocation* allocation = AllocationAt(start);
  if (allocation == nullptr || allocation->offset != OffsetOf(start)) {
    return Report(FindingKind::kOutOfBounds, site, "frees an address at which no buffer begins");
  }
  if (allocation->freed()) {
    return Report(FindingKind::kUseAfterFree, site,
                  fmt::format("frees '{}', which {} has freed already", allocation->name,
                              allocation->freed_by));
  }
  if (allocation->reach != reach) {
    return Report(FindingKind::kIllegalInstruction, site,
                  fmt::format("frees '{}', which only {} can free", allocation->name,
                              FreeingCallOf(allocation->reach)));
  }
  const Interval all = {allocation->offset, allocation->offset + allocation->bytes};
  const auto race = streams_.Submit({site, Streams::kHost, [&] { return TaskBytes{{}, {all}}; }});
  if (race) {
    Report(FindingKind::kUseAfterFree, site,
           fmt::format("frees '{}' while {} may still {} it; synchronise the stream first",
                       allocation->name, Describe(race->earlier),
                       race->earlier_writes ? "write" : "read"));
  }
  arena_.Free(*allocation, Describe(site));
  return true;
}

bool Runtime::Copy(const MemoryRows& to, const MemoryRows& from, const HostCall& call) {
  if (!Transfer(to, &from, call)) return false;
  for (int64_t row = 0; row < to.rows && to.row_bytes > 0; ++row) {
    std::memmove(RowOf(to, row), RowOf(from, row), to.row_bytes);
  }
  return true;
}

bool Runtime::Fill(const MemoryRows& to, std::byte value, const HostCall& call) {
  if (!Transfer(to, nullptr, call)) return false;
  for (int64_t row = 0; row < to.rows && to.row_bytes > 0; ++row) {
    std::fill_n(RowOf(to, row), to.row_bytes, value);
  }
  return true;
}

std::optional<LaunchResult> Runtime::Launch(const LaunchConfig& config,
                                            const std::function<void()>& kernel,
                                            const HostCall& call) {
  std::optional<LaunchResult> result = LaunchKernel(device_, arena_, config, kernel);
  if (!result) return std::nullopt;
  traces_.push_back(std::exchange(result->trace, {}));
  Submit(
      call, [this, index = traces_.size() - 1] { return BytesOfLaunch(traces_[index]); },
      /*is_copy=*/false);
  return result;
}

const Allocation* Runtime::AllocationAt(const void* address) const {
  const int64_t offset = OffsetOf(address);
  return offset >= 0 && offset < arena_.memory()->size() ? arena_.Nearest(offset) : nullptr;
}

int64_t Runtime::OffsetOf(const void* address) const {
  return static_cast<int64_t>(reinterpret_cast<uint64_t>(address) -
                              reinterpret_cast<uint64_t>(arena_.base()));
}

bool Runtime::Report(FindingKind kind, const Site& site, const std::string& problem) {
  const bool is_repeat = std::ranges::any_of(reported_, [&](const auto& earlier) {
    return earlier.first == kind && SameLine(earlier.second, site) &&
           std::string_view(earlier.second.call) == site.call;
  });
  if (is_repeat) return false;
  reported_.emplace_back(kind, site);
  findings_.push_back({kind, Severity::kError, fmt::format("{}: {}", Describe(site), problem)});
  return false;
}

std::optional<Intervals> Runtime::Checked(const MemoryRows& rows, const char* verb,
                                          const Site& site) {
  const auto refuse = [&](FindingKind kind, const std::string& problem) {
    Report(kind, site, fmt::format("{} {}", verb, problem));
    return std::nullopt;
  };
  constexpr double kMostBytes = 0x1p60;
  const double span = (rows.rows - 1.0) * rows.pitch + rows.row_bytes;
  if ((rows.row_bytes | rows.rows | rows.pitch) < 0 || span > kMostBytes) {
    return refuse(FindingKind::kOutOfBounds, "a length that is negative or vast");
  }
  if (rows.row_bytes == 0 || rows.rows == 0) return Intervals();
  if (rows.start == nullptr) return refuse(FindingKind::kOutOfBounds, "through a null pointer");
  const Allocation* allocation = AllocationAt(rows.start);
  if (allocation == nullptr) return Intervals();

  const int64_t begin = OffsetOf(rows.start);
  const Interval bounds = {begin, begin + (rows.rows - 1) * rows.pitch + rows.row_bytes};
  if (allocation->freed()) {
    return refuse(
        FindingKind::kUseAfterFree,
        fmt::format("{}, which {} has freed", DescribeBytes(bounds), allocation->freed_by));
  }
  if (begin < allocation->offset || bounds.end > allocation->offset + allocation->bytes) {
    return refuse(FindingKind::kOutOfBounds,
                  fmt::format("{}, which has {} bytes", DescribeBytes(bounds), allocation->bytes));
  }
  if (rows.pitch <= rows.row_bytes) return Intervals{bounds};
  Intervals bytes(rows.rows);
  for (int64_t row = 0; row < rows.rows; ++row) {
    bytes[row] = {begin + row * rows.pitch, begin + row * rows.pitch + rows.row_bytes};
  }
  return bytes;
}

void Runtime::Submit(const HostCall& call, std::function<TaskBytes()> find_bytes, bool is_copy) {
  const auto race = streams_.Submit({call.site, call.stream, std::move(find_bytes), is_copy});
  if (!race) return;
  Report(FindingKind::kMissingSync, call.site,
         fmt::format("{} {}, which {} may still be {}; {}", race->later_writes ? "writes" : "reads",
                     DescribeBytes(race->bytes), Describe(race->earlier),
                     race->earlier_writes ? "writing" : "reading",
                     call.stream == Streams::kHost
                         ? "this call waits for no stream, so call aclrtSynchronizeStream first"
                         : "they are on two streams, and no event orders them"));
}

bool Runtime::Transfer(const MemoryRows& to, const MemoryRows* from, const HostCall& call) {
  const std::optional<Intervals> written = Checked(to, "writes", call.site);
  const std::optional<Intervals> read = from ? Checked(*from, "reads", call.site) : Intervals();
  if (!written || !read) return false;
  Submit(
      call, [bytes = TaskBytes{*read, *written}] { return bytes; }, /*is_copy=*/true);

  const auto is_on_device = [&](const Intervals& bytes) {
    return !bytes.empty() && arena_.Nearest(bytes[0].begin)->reach == Allocation::Reach::kDevice;
  };
  if (is_on_device(*read) && !is_on_device(*written) && !traces_.empty()) {
    const Allocation& source = *arena_.Nearest(read->front().begin);
    traces_.back().host_reads.push_back(
        {Describe(call.site), source.offset, Without(*read, source.host_written)});
  }
  if (!written->empty()) arena_.NoteHostWrite(*written);
  return true;
}

std::string Runtime::DescribeBytes(Interval bytes) const {
  const Allocation& allocation = *arena_.Nearest(bytes.begin);
  return fmt::format("bytes {} to {} of '{}'", bytes.begin - allocation.offset,
                     bytes.end - allocation.offset, allocation.name);
}

}  // namespace tilebench
