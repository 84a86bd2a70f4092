#include "tilebench/chip/trace/twins.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <optional>
#include <type_traits>
#include <unordered_map>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/parallel.h"

namespace tilebench {
namespace {

bool SameButForOffset(const Region& a, const Region& b) {
  static_assert(std::has_unique_object_representations_v<Region> &&
                offsetof(Region, offset) + 3 * sizeof(int64_t) == sizeof(Region));
  return std::memcmp(&a, &b, offsetof(Region, offset)) == 0 && a.row_pitch == b.row_pitch &&
         a.plane_pitch == b.plane_pitch;
}

// How far one program's accesses of a tensor lie from another's.
struct TensorShift {
  std::optional<int64_t> bytes;
  bool varies = false;
  bool is_written = false;
};

bool LiesAlike(const Trace& trace, const ProgramTrace& first, const ProgramTrace& second) {
  constexpr int64_t kPaddingUnit = 512;  // to which allocations are aligned
  if (first.outer_regions.size() != second.outer_regions.size()) return false;
  std::vector<TensorShift> shifts(trace.allocations.size());
  for (size_t i = 0; i < first.outer_regions.size(); ++i) {
    const Region& region = first.outer_regions[i];
    const Region& other = second.outer_regions[i];
    const int64_t bytes = other.offset - region.offset;
    if (!SameButForOffset(region, other)) return false;
    if (!IsGlobal(region.space)) {
      if (bytes != 0) return false;
      continue;
    }

    const int index = trace.AllocationAt(region.offset);
    const Allocation& tensor = trace.allocations[index];
    const int64_t room = bytes == 0 ? RoundUp(tensor.bytes, kPaddingUnit) : tensor.bytes;
    if (region.offset + std::min<int64_t>(bytes, 0) < tensor.offset ||
        region.end() + std::max<int64_t>(bytes, 0) > tensor.offset + room) {
      return false;
    }
    TensorShift& shift = shifts[index];
    shift.varies |= shift.bytes.value_or(bytes) != bytes;
    shift.is_written |= region.access != Access::kRead;
    shift.bytes = bytes;
    if (shift.varies && shift.is_written) return false;
  }
  return true;
}

bool AreTwins(const Trace& trace, const ProgramTrace& first, const ProgramTrace& second) {
  return first.core == second.core && first.is_coupled == second.is_coupled &&
         first.local_regions.identity() == second.local_regions.identity() &&
         first.sequences == second.sequences && !trace.allocations.empty() &&
         LiesAlike(trace, first, second);
}

}  // namespace

std::vector<int> FindTwins(const Trace& trace) {
  const std::vector<ProgramTrace>& programs = trace.programs;
  std::vector<int> twins(programs.size());
  std::unordered_map<const void*, int> firsts;
  for (int i = 0; i < std::ssize(programs); ++i) {
    twins[i] = firsts.try_emplace(programs[i].events.identity(), i).first->second;
  }
  ParallelFor(std::ssize(programs), [&](int64_t i) {
    if (twins[i] != i && !AreTwins(trace, programs[twins[i]], programs[i])) twins[i] = i;
  });
  return twins;
}

}  // namespace tilebench
