#include "tilebench/chip/emulator/detail/buffer_pool.h"

#include <mutex>
#include <thread>
#include <vector>

namespace tilebench {
namespace {

constexpr int64_t kMaxPooledBytes = int64_t{256} << 20;

struct BufferPool {
  struct Spare {
    Buffer buffer;
    std::thread::id last_user;
  };
  std::mutex mutex;
  std::vector<Spare> spares;
  int64_t bytes = 0;
};

BufferPool& SharedPool() {
  static BufferPool pool;
  return pool;
}

}  // namespace

Buffer BorrowBuffer(int64_t bytes) {
  BufferPool& pool = SharedPool();
  std::unique_lock lock(pool.mutex);
  // This thread's own spare is still in its cache; anyone's is better than a new one.
  auto chosen = pool.spares.rend();
  for (auto spare = pool.spares.rbegin(); spare != pool.spares.rend(); ++spare) {
    if (spare->buffer.size() != bytes) continue;
    chosen = spare;
    if (spare->last_user == std::this_thread::get_id()) break;
  }
  if (chosen == pool.spares.rend()) {
    lock.unlock();
    return Buffer(bytes);
  }
  Buffer buffer = std::move(chosen->buffer);
  pool.spares.erase(std::next(chosen).base());
  pool.bytes -= bytes;
  return buffer;
}

void ReturnBuffer(Buffer buffer) {
  BufferPool& pool = SharedPool();
  const std::scoped_lock lock(pool.mutex);
  if (buffer.size() == 0 || pool.bytes + buffer.size() > kMaxPooledBytes) return;
  pool.bytes += buffer.size();
  pool.spares.push_back({std::move(buffer), std::this_thread::get_id()});
}

}  // namespace tilebench
