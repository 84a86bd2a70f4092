#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace tilebench {

// Zeroed host memory, aligned to 512 bytes. A large buffer is mapped on huge pages and costs
// nothing until it is touched, since page faults are much of an emulation's time.
class Buffer {
 public:
  Buffer() = default;
  // Throws InputError if the machine cannot supply that much.
  explicit Buffer(int64_t bytes);

  [[nodiscard]] std::byte* data() const { return memory_.get(); }
  [[nodiscard]] int64_t size() const { return memory_ ? memory_.get_deleter().bytes : 0; }

  // Says that these bytes will not be read again, so that the system may have their pages back.
  void Discard(int64_t offset, int64_t bytes);

 private:
  struct Release {
    int64_t bytes;
    void operator()(std::byte* memory) const;
  };
  std::unique_ptr<std::byte, Release> memory_;
};

}  // namespace tilebench
