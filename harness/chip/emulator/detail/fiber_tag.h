#pragma once

#ifdef TILEBENCH_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace tilebench {

// Tells the thread sanitizer that a thread runs a fiber for a while. In other builds it is empty.
class FiberTag {
#ifdef TILEBENCH_THREAD_SANITIZER
 public:
  FiberTag() = default;
  FiberTag(const FiberTag&) = delete;
  FiberTag& operator=(const FiberTag&) = delete;
  ~FiberTag() { __tsan_destroy_fiber(fiber_); }

  // Inlined, since the sanitizer's record of calls changes over inside them.
  [[gnu::always_inline]] void Enter() {
    thread_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fiber_, 0);
  }
  [[gnu::always_inline]] void Leave() { __tsan_switch_to_fiber(thread_, 0); }

 private:
  void* fiber_ = __tsan_create_fiber(0);
  void* thread_ = nullptr;
#else
 public:
  void Enter() {}
  void Leave() {}
#endif
};

}  // namespace tilebench
