#include "tilebench/base/parallel.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <memory>
#include <vector>

#include "tilebench/base/arithmetic.h"

namespace tilebench {
namespace {

struct ThreadPool {
  explicit ThreadPool(int count)
      : threads(count), limit(tbb::global_control::max_allowed_parallelism, count), arena(count) {}

  int threads;
  tbb::global_control limit;
  tbb::task_arena arena;
};

std::unique_ptr<ThreadPool>& Pool() {
  static auto pool = std::make_unique<ThreadPool>(tbb::info::default_concurrency());
  return pool;
}

#ifdef TILEBENCH_THREAD_SANITIZER
// The sanitizer cannot see how a prebuilt oneTBB synchronises, so it is given plain threads.
void RunLanes(int64_t lanes, const std::function<void(int64_t)>& run) {
  std::vector<std::future<void>> others;
  for (int64_t lane = 1; lane < lanes; ++lane) {
    others.push_back(std::async(std::launch::async, run, lane));
  }
  run(0);
  for (std::future<void>& other : others) other.get();
}
#else
void RunLanes(int64_t lanes, const std::function<void(int64_t)>& run) {
  Pool()->arena.execute([&] {
    // Isolation keeps a thread that waits here from taking up an item of an enclosing loop.
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(int64_t{0}, lanes, run); });
  });
}
#endif

}  // namespace

void SetHostThreads(int count) {
  if (count <= 0) count = tbb::info::default_concurrency();
  if (count == HostThreads()) return;
  Pool().reset();
  Pool() = std::make_unique<ThreadPool>(count);
}

int HostThreads() { return Pool()->threads; }

void ParallelFor(int64_t count, const std::function<void(int64_t)>& body) {
  // Items are handed out one at a time and in order, which balances uneven ones.
  std::atomic<int64_t> next = 0;
  const auto drain = [&](int64_t /*lane*/) {
    for (int64_t item = next++; item < count; item = next++) body(item);
  };
  const int64_t lanes = std::min<int64_t>(count, HostThreads());
  if (lanes <= 1) return drain(0);
  RunLanes(lanes, drain);
}

void ParallelChunks(int64_t count, int64_t grain,
                    const std::function<void(int64_t, int64_t)>& body) {
  ParallelFor(CeilDiv(count, grain),
              [&](int64_t chunk) { body(chunk * grain, std::min(count, (chunk + 1) * grain)); });
}

}  // namespace tilebench
