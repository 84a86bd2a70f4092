#include "tilebench/chip/hazards/detail/report.h"

#include <fmt/core.h>

#include <algorithm>

namespace tilebench::hazards {

bool Report::CountRepeat(const Key& key, int64_t count) {
  const auto first = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.key.kind == key.kind && entry.key.severity == key.severity &&
           SameLine(entry.key.event->site, key.event->site) && SameLine(entry.key.other, key.other);
  });
  if (first == entries_.end()) return false;
  first->count += count;
  return true;
}

void Report::Merge(Report&& other) {
  for (Entry& entry : other.entries_) {
    if (!CountRepeat(entry.key, entry.count)) entries_.push_back(std::move(entry));
  }
}

void Report::AppendTo(const Trace& trace, int launch, std::vector<Finding>& findings) const {
  for (const auto& [key, message, count] : entries_) {
    findings.push_back({key.kind,
                        key.severity,
                        count == 1 ? message : fmt::format("{} ({} times)", message, count),
                        {launch, static_cast<int>(key.program - trace.programs.data()),
                         key.event - key.program->events.data()}});
  }
}

std::string DescribeBytes(const Trace& trace, Space space, Interval bytes) {
  if (!IsGlobal(space)) {
    return fmt::format("{} bytes [{}, {})", Name(space), bytes.begin, bytes.end);
  }
  const Allocation& tensor = trace.allocations[trace.AllocationAt(bytes.begin)];
  return fmt::format("bytes [{}, {}) of '{}'", bytes.begin - tensor.offset,
                     bytes.end - tensor.offset, tensor.name);
}

const char* Verb(Access access) {
  constexpr const char* kVerbs[] = {"reads", "writes", "updates", "atomically updates"};
  return kVerbs[static_cast<int>(access)];
}

}  // namespace tilebench::hazards
