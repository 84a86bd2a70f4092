#include "tilebench/base/host_memory.h"

#include <gmock/gmock.h>

#include <csignal>
#include <cstdio>
#include <stdexcept>
#include <thread>

namespace tilebench {
namespace {

template <typename Error>
void ThrowWhereNothingCatches(const Error& error) {
  ExitWhenMemoryRunsOut([] { std::fputs(kOutOfMemory, stderr); });
  std::thread([&] { throw error; }).join();
}

TEST(HostMemory, RunningOutIsAMessageAndOtherFaultsStillAbort) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(ThrowWhereNothingCatches(std::bad_alloc()), testing::ExitedWithCode(2), kOutOfMemory);
  EXPECT_EXIT(ThrowWhereNothingCatches(std::logic_error("a bug")), testing::KilledBySignal(SIGABRT),
              "a bug");
}

}  // namespace
}  // namespace tilebench
