#pragma once

#include <algorithm>
#include <vector>

#include "tilebench/chip/emulator/address.h"

namespace tilebench {

// The local buffers that a program has taken pointers into. A pointer carries no bounds, so this
// lets an access through one be held to its buffer's end, as a tensor's is.
class PointerBounds {
 public:
  void Add(const Address& address) {
    if (LimitAt(address) == address.limit) return;
    // What overlaps it is left from an earlier layout of the memory, or lies inside it.
    std::erase_if(buffers_, [&](const Address& old) {
      return old.space == address.space && old.offset < address.limit && address.offset < old.limit;
    });
    if (address.limit != INT64_MAX) buffers_.push_back(address);
  }

  [[nodiscard]] int64_t LimitAt(const Address& address) const {
    const auto buffer = std::ranges::find_if(buffers_, [&](const Address& known) {
      return known.space == address.space && known.offset <= address.offset &&
             address.offset < known.limit;
    });
    return buffer == buffers_.end() ? INT64_MAX : buffer->limit;
  }

 private:
  std::vector<Address> buffers_;  // disjoint
};

}  // namespace tilebench
