#include <cstdio>

#include "aclrtlaunch_on_both.h"
#include "aclrtlaunch_on_vectors.h"
#include "shared.hpp"

void LaunchOnCubes();

const int kAnnounced = std::puts("initialised");

int main() {
  void* to = nullptr;
  void* workspace = nullptr;
  aclrtMalloc(&to, 128, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMalloc(&workspace, 17 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
  const auto show = [&] {
    int values[32];
    aclrtSynchronizeDevice();
    aclrtMemcpy(values, sizeof values, to, sizeof values, ACL_MEMCPY_DEVICE_TO_HOST);
    std::printf("%d %d\n", values[0], values[16]);
  };
  Wide wide;
  wide.values[9] = 100;
  ACLRT_LAUNCH_KERNEL(on_vectors)(2, nullptr, to, &wide, -3, 10.5);
  show();
  LaunchOnCubes();
  ACLRT_LAUNCH_KERNEL(on_both)(1, nullptr, workspace, to);
  show();
}
