#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/sync.h"

namespace tilebench::ascendc::detail {

// The pipe that takes sums out of L0C on the running chip.
pipe_t DrainPipe();

// The pipes that fill and that empty a buffer whose data goes from one position to another.
inline Handover HandoverOf(AscendC::TPosition from, AscendC::TPosition to) {
  using enum AscendC::TPosition;
  if (from != GM && to == TSCM) return {PIPE_MTE3, PIPE_MTE1};
  if (from == VECIN && to == VECOUT) return {PIPE_MTE2, PIPE_MTE3};
  if (from == VECOUT && to == VECIN) return {PIPE_MTE3, PIPE_MTE2};
  if (from == VECOUT || from == CO2) return {PIPE_V, PIPE_MTE3};
  if (from == CO1) return {PIPE_M, DrainPipe()};
  if (to == A2 || to == B2 || to == C2) return {PIPE_MTE1, PIPE_M};
  if (to == A1 || to == B1 || to == C1 || to == TSCM) return {PIPE_MTE2, PIPE_MTE1};
  return {from == GM && to != VECCALC ? PIPE_MTE2 : PIPE_V, PIPE_V};
}

// That a TPipe can give out, to queues and to TBufs.
constexpr int kMaxBuffers = 64;

// Whether a plain TQue at this position holds results on their way to GM.
constexpr bool LeadsOut(AscendC::TPosition position) {
  using enum AscendC::TPosition;
  return position == VECOUT || position == CO1 || position == CO2;
}

// A queue's operations, which are flags between the pipe that fills a buffer and the pipe that
// empties it.
class Queue {
 public:
  [[nodiscard]] int32_t GetTensorCountInQue() const;
  [[nodiscard]] bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }
  [[nodiscard]] bool VacantInQue() const { return GetTensorCountInQue() < depth_; }
  [[nodiscard]] bool HasIdleBuffer() const;
  [[nodiscard]] AscendC::TBuffAddr GetBufferAddr(AscendC::TBufHandle buffer) const;
  void FreeAllEvent() const { AwaitFreed(CallSite("FreeAllEvent")); }

  // `memory` is cut into `count` equal buffers. Without a supplier, the queue is a library call's
  // own, and no rule for kernels applies to it.
  void Attach(const Site& site, const LocalView& memory, int count, const void* supplier = nullptr);
  // For a pool that a kernel writes itself, with EXTERN_IMPL_BUFPOOL.
  void InitStartBufHandle(AscendC::TBufHandle /*first*/, uint8_t count, uint32_t /*bytes*/) {
    announced_ = count;
  }
  template <typename Pool>
  void InitBufHandle(Pool* pool, uint32_t index, AscendC::TBufHandle /*first*/, uint32_t address,
                     uint32_t bytes) {
    const Site site = CallSite("InitBufHandle");
    if (const auto memory = pool->own_pool_.Place(site, index, announced_, address, bytes)) {
      Attach(site, *memory, announced_, pool);
    }
  }
  [[nodiscard]] AscendC::TPosition position() const { return position_; }

 protected:
  Queue(AscendC::TPosition position, Handover pipes, int depth)
      : position_(position), pipes_(pipes), depth_(depth) {}

  [[nodiscard]] LocalView Allocate(const Site& site) const;
  void Push(const Site& site, const LocalView& tensor, Handover pipes) const;
  [[nodiscard]] LocalView Pop(const Site& site) const;
  void Free(const Site& site, const LocalView& tensor) const;
  void AwaitFreed(const Site& site) const;

  AscendC::TPosition position_;
  Handover pipes_;

 private:
  int depth_;
  int announced_ = 0;
  int index_ = -1;  // among the program's queues
};

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// A queue's last template argument may point to one. It lets the vendor's code save scalar work,
// and changes no result.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

}  // namespace AscendC

namespace tilebench::ascendc::detail {

// Whether a queue's last template argument gives a block's vector cores the same TSCM buffers.
template <typename Config>
constexpr bool SharesTscm(Config config) {
  if constexpr (std::is_pointer_v<Config>) {
    return config != nullptr && config->scmBlockGroup;
  } else if constexpr (std::is_integral_v<Config>) {
    return (config & 4) != 0;
  } else {
    return false;
  }
}
void RefuseSharedTscm();

}  // namespace tilebench::ascendc::detail

namespace AscendC {

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig = 0>
class TQueBind : public lowering::Queue {
 public:
  TQueBind()
      : Queue(kFrom == TPosition::GM || kTo == TPosition::A2 || kTo == TPosition::B2 ||
                      kTo == TPosition::C2 || kTo == TPosition::TSCM
                  ? kTo
                  : kFrom,
              lowering::HandoverOf(kFrom, kTo), kDepth) {}

  template <typename T>
  LocalTensor<T> AllocTensor() {
    if constexpr (kTo == TPosition::TSCM) {
      if (lowering::SharesTscm(kConfig)) lowering::RefuseSharedTscm();
    }
    return LocalTensor<T>(Allocate(tilebench::CallSite("AllocTensor")));
  }
  template <typename T>
  void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }
  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    Push(tilebench::CallSite("EnQue"), tensor.view(), pipes_);
    return true;
  }
  template <TPosition kUserFrom, TPosition kUserTo, typename T>
  bool EnQue(const LocalTensor<T>& tensor) {
    Push(tilebench::CallSite("EnQue"), tensor.view(), lowering::HandoverOf(kUserFrom, kUserTo));
    return true;
  }
  template <typename T>
  LocalTensor<T> DeQue() {
    return LocalTensor<T>(Pop(tilebench::CallSite("DeQue")));
  }
  template <TPosition, TPosition, typename T>
  LocalTensor<T> DeQue() {
    return DeQue<T>();
  }
  template <typename T>
  void DeQue(LocalTensor<T>& tensor) {
    tensor = DeQue<T>();
  }
  template <typename T>
  void FreeTensor(const LocalTensor<T>& tensor) {
    Free(tilebench::CallSite("FreeTensor"), tensor.view());
  }

  // The same, by a buffer's handle.
  bool EnQue(TBufHandle buffer) {
    Push(tilebench::CallSite("EnQue"), {.buffer = lowering::BufferOf(buffer)}, pipes_);
    return true;
  }
  TBufHandle DeQue() { return DeQue<uint8_t>().GetBufferHandle(); }
  void FreeBuffer(TBufHandle buffer) {
    Free(tilebench::CallSite("FreeBuffer"), {.buffer = lowering::BufferOf(buffer)});
  }
};

template <TPosition kAt, int32_t kDepth, auto kConfig = 0>
class TQue : public TQueBind<lowering::LeadsOut(kAt) ? kAt : TPosition::GM,
                             lowering::LeadsOut(kAt) ? TPosition::GM : kAt, kDepth, kConfig> {};

// Buffers in L1 for a Matmul's A or B, which are filled from `kFrom`.
template <TPosition kFrom, int32_t kDepth = 1, auto kConfig = 0>
using TSCM = TQueBind<kFrom, TPosition::TSCM, kDepth, kConfig>;

}  // namespace AscendC
