#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/queue.h"

namespace tilebench::ascendc::detail {

// The next `bytes` of a core's memory, of which `used` are taken.
LocalView TakeMemory(const Site& site, AscendC::TPosition position, int64_t bytes, int64_t& used);
// The same within a pool.
LocalView TakeFromPool(const Site& site, const LocalView& pool, int64_t bytes, int64_t& used);

// Waits for the freed buffers of a pool's queues.
void ResetPool(const Site& site, const void* pool);
// The scalar work of setting them up.
void SpendOnBuffers(int buffers);
// Warns of more buffers than the pool's type has room for.
void CheckPoolBuffers(const Site& site, int buffers, int capacity);

// What TPipe and TBufPool have in common. Source::Take(site, position, bytes) finds the memory, and
// Source::Count(site, buffers) books the buffers.
template <typename Source>
class BufferSupplier {
 public:
  bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
    const tilebench::Site site = tilebench::CallSite("InitBuffer");
    queue.Attach(site, Supply(site, queue.position(), bytes, count), count, this);
    return true;
  }
  template <typename Buffer>
  bool InitBuffer(Buffer& buffer, uint32_t bytes) {
    buffer.Attach(Supply(tilebench::CallSite("InitBuffer"), Buffer::kPosition, bytes, 1));
    return true;
  }
  // A TBuf may be given several buffers too, of which Get gives the first.
  template <typename Buffer>
  requires requires { Buffer::kPosition; }
  bool InitBuffer(Buffer& buffer, uint8_t count, uint32_t bytes) {
    LocalView view = Supply(CallSite("InitBuffer"), Buffer::kPosition, bytes, count);
    if (count > 0) view.bytes /= count;
    buffer.Attach(view);
    return true;
  }
  template <typename Pool>
  bool InitBufPool(Pool& pool, uint32_t bytes) {
    pool.Attach(Supply(tilebench::CallSite("InitBufPool"), Pool::kPosition, bytes, 1, false));
    return true;
  }
  template <typename Pool, typename Shared>
  requires requires(Shared shared) { shared.memory(); }
  bool InitBufPool(Pool& pool, uint32_t bytes, Shared& shared) {
    int64_t used = 0;
    pool.Attach(TakeFromPool(tilebench::CallSite("InitBufPool"), shared.memory(), bytes, used));
    return true;
  }

 private:
  LocalView Supply(const Site& site, AscendC::TPosition position, int64_t bytes, int count,
                   bool are_buffers = true) {
    SpendOnBuffers(count);
    if (are_buffers) static_cast<Source*>(this)->Count(site, count);
    const int64_t blocks = (bytes + kBlockBytes - 1) / kBlockBytes;
    return static_cast<Source*>(this)->Take(site, position, blocks * kBlockBytes * count);
  }
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

class TPipe : public lowering::BufferSupplier<TPipe> {
 public:
  TPipe();
  // The state is the program's, so a copy is another name for the same pipe.
  TPipe(const TPipe&) = default;
  TPipe& operator=(const TPipe&) = default;
  ~TPipe();

  void Init();
  // Each waits for the freed buffers, and forgets every buffer. Destroy waits for all earlier work.
  void Reset();
  void Destroy();

  // The lowest id that is not allocated.
  TEventID FetchEventID(HardEvent event);
  template <HardEvent kEvent>
  TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }
  template <HardEvent kEvent>
  TEventID AllocEventID() {
    const TEventID id = FetchEventID(kEvent);
    MarkEventId(kEvent, id, true);
    return id;
  }
  template <HardEvent kEvent>
  void ReleaseEventID(TEventID id) {
    MarkEventId(kEvent, id, false);
  }

  static lowering::LocalView Take(const tilebench::Site& site, TPosition position, int64_t bytes);
  static void Count(const tilebench::Site& site, int buffers);
  // All that no buffer has taken yet, which stays available.
  static lowering::LocalView Spare(TPosition position);

 private:
  static void MarkEventId(HardEvent event, TEventID id, bool taken);
};

template <TPosition kAt = TPosition::VECCALC>
class TBuf {
 public:
  static constexpr TPosition kPosition = kAt;

  template <typename T>
  LocalTensor<T> Get() const {
    return LocalTensor<T>(view_);
  }
  template <typename T>
  LocalTensor<T> Get(uint32_t size) const {
    return GetWithOffset<T>(size, 0);
  }
  template <typename T>
  LocalTensor<T> GetWithOffset(uint32_t size, uint32_t byte_offset) const {
    LocalTensor<T> part = Get<uint8_t>()[byte_offset].template ReinterpretCast<T>();
    part.SetSize(size);
    return part;
  }
  // A queue's calls, which here order nothing.
  template <typename T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <typename T>
  void EnQue(const LocalTensor<T>& /*tensor*/) const {}
  template <typename T>
  LocalTensor<T> DeQue() const {
    return Get<T>();
  }
  TBufHandle DeQue() { return nullptr; }
  template <typename T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

  void Attach(const lowering::LocalView& view) { view_ = view; }
  // For a pool that a kernel writes itself, with EXTERN_IMPL_BUFPOOL.
  void InitStartBufHandle(TBufHandle /*first*/, uint8_t /*count*/, uint32_t /*bytes*/) {}
  template <typename Pool>
  void InitBufHandle(Pool* pool, uint32_t /*index*/, TBufHandle /*first*/, uint32_t address,
                     uint32_t bytes) {
    view_ = *pool->own_pool_.Place(tilebench::CallSite("InitBufHandle"), 0, 1, address, bytes);
  }

 private:
  lowering::LocalView view_;
};

template <TPosition kAt, uint32_t kBuffers = 4>
class TBufPool : public lowering::BufferSupplier<TBufPool<kAt, kBuffers>> {
 public:
  static constexpr TPosition kPosition = kAt;

  void Reset() {
    lowering::ResetPool(tilebench::CallSite("Reset"), this);
    Attach(memory_);
  }

  void Attach(const lowering::LocalView& memory) {
    memory_ = memory;
    used_ = 0;
    buffers_ = 0;
  }
  void Count(const tilebench::Site& site, int buffers) {
    lowering::CheckPoolBuffers(site, buffers_ += buffers, kBuffers);
  }
  [[nodiscard]] const lowering::LocalView& memory() const { return memory_; }
  lowering::LocalView Take(const tilebench::Site& site, TPosition /*position*/, int64_t bytes) {
    return lowering::TakeFromPool(site, memory_, bytes, used_);
  }

 private:
  lowering::LocalView memory_;
  int64_t used_ = 0;
  int buffers_ = 0;
};

template <Hardware kMemory = Hardware::UB>
class LocalMemAllocator {
 public:
  [[nodiscard]] uint32_t GetCurAddr() const { return used_; }

  template <TPosition kAt, typename T>
  LocalTensor<T> Alloc(uint32_t size) {
    return LocalTensor<T>(
        lowering::TakeMemory(tilebench::CallSite("Alloc"), kAt, lowering::BytesOf<T>(size), used_));
  }
  template <TPosition kAt, typename T, uint32_t kSize>
  LocalTensor<T> Alloc() {
    return Alloc<kAt, T>(kSize);
  }
  template <typename T>
  LocalTensor<T> Alloc(uint32_t size) {
    using enum TPosition;
    constexpr TPosition kPositions[] = {GM, VECCALC, A1, A2, B2, CO1, C2, C2PIPE2GM};
    return Alloc<kPositions[static_cast<int>(kMemory)], T>(size);
  }
  template <typename T, uint32_t kSize>
  LocalTensor<T> Alloc() {
    return Alloc<T>(kSize);
  }

 private:
  int64_t used_ = 0;
};

template <typename T, TPosition kAt>
bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = LocalTensor<T>(TPipe::Spare(kAt));
  return true;
}

}  // namespace AscendC

// The program's TPipe, or null.
AscendC::TPipe* GetTPipePtr();

namespace AscendC {
using ::GetTPipePtr;
}  // namespace AscendC
