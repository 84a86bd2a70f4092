#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "tilebench/base/buffer.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// A chip's global memory: every tensor of a case, at fixed offsets, with a guard gap after each.
class Arena {
 public:
  static constexpr int64_t kAlignment = 512;

  // Gives each allocation its offset. The memory starts as zeros.
  explicit Arena(std::vector<Allocation> allocations);

  [[nodiscard]] std::byte* base() const { return memory_->data(); }
  [[nodiscard]] const std::shared_ptr<Buffer>& memory() const { return memory_; }
  [[nodiscard]] const std::vector<Allocation>& allocations() const { return allocations_; }

  // The allocation that holds `offset` or lies nearest to it. Null if there is none.
  [[nodiscard]] const Allocation* Nearest(int64_t offset) const;

  // Makes an allocation's pages fault, so that a timing-only launch notices a kernel that follows a
  // raw pointer into data that is not there. Lasts as long as the arena.
  void Conceal(const Allocation& allocation);
  [[nodiscard]] bool IsConcealed(int64_t offset) const;

  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

 private:
  std::vector<Allocation> allocations_;
  std::shared_ptr<Buffer> memory_;
  std::vector<Allocation> concealed_;  // widened to whole pages
};

}  // namespace tilebench
