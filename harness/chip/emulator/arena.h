#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "tilebench/base/buffer.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench {

// A chip's global memory: every tensor of a case, at fixed offsets, with a guard gap after each.
class Arena {
 public:
  static constexpr int64_t kAlignment = 512;

  // Reserves that many addresses. The memory starts as zeros, and costs nothing until it is used.
  explicit Arena(int64_t bytes) : memory_(std::make_shared<Buffer>(bytes)) {}
  // One that holds just these.
  explicit Arena(const std::vector<Allocation>& allocations);
  static int64_t BytesFor(const std::vector<Allocation>& allocations);

  // Gives the allocation an offset past all others, freed ones included. Null if there is no room.
  const Allocation* Add(Allocation allocation);
  // It keeps its addresses, so that a later use can be told from any other.
  void Free(const Allocation& allocation, std::string freed_by);
  // The bytes lie in one allocation.
  void NoteHostWrite(const Intervals& bytes);

  [[nodiscard]] std::byte* base() const { return memory_->data(); }
  [[nodiscard]] const std::shared_ptr<Buffer>& memory() const { return memory_; }
  [[nodiscard]] const std::vector<Allocation>& allocations() const { return allocations_; }
  [[nodiscard]] std::vector<Allocation> LiveAllocations() const;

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
