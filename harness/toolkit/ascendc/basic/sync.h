#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/tensors.h"

enum pipe_t : uint8_t {
  PIPE_S,
  PIPE_V,
  PIPE_M,
  PIPE_MTE1,
  PIPE_MTE2,
  PIPE_MTE3,
  PIPE_FIX,
  PIPE_ALL
};
enum event_t : int {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7,
};

// The compiler's built-in spellings. In a mixed kernel, each core skips those for the other's
// pipes.
void set_flag(pipe_t from, pipe_t to, int32_t id);
void wait_flag(pipe_t from, pipe_t to, int32_t id);
void pipe_barrier(pipe_t pipe);

namespace tilebench::ascendc::detail {

// Work passes from one pipe to another.
struct Handover {
  pipe_t from;
  pipe_t to;
};

constexpr uint8_t Pack(pipe_t from, pipe_t to) { return from * kPipeCount + to; }

void IssueBarrier(const Site& site, pipe_t pipe);
// A barrier on the vector pipe, unless the chip keeps that in order by itself.
void OrderVectors(const Site& site);
// With ids past the hardware's too.
void RaiseFlag(const Site& site, Handover pipes, int id);
void AwaitFlag(const Site& site, Handover pipes, int id);
// Both at once, with an id that the vendor reserves for its own calls.
void OrderPipes(const Site& site, Handover pipes);

void SignalCores(const Site& site, int mode, pipe_t pipe, int id);
void AwaitCores(const Site& site, int mode, pipe_t pipe, int id);
void SynchronizeCores(const Site& site, bool vectors_only);
// Among the first `cores` vector cores, or with 0 among all, by a block of counters for each.
void SynchronizeInSoftware(const Site& site, const Address& counters, const Address& scratch,
                           int cores);

// A mailbox is a cross-core flag with one sender and one receiver. It is named by a vector program
// and an event, of which the last few are ours.
constexpr int kLastUserEvent = 250;
constexpr int kArrivalEvent = 251;
constexpr int kReleaseEvent = 252;
constexpr int kProductRequestEvent = 253;
constexpr int kProductReplyEvent = 254;
constexpr int kTurnEvent = 255;
constexpr int kMailboxBlocks = 256;
int MailboxId(const Site& site, int64_t block, int event);

// A signal from one vector core to another, after all the sender's work and before the receiver's.
enum class Mail : uint8_t { kSend, kReceive };
void UseMailbox(const Site& site, Mail direction, int64_t block, int64_t event,
                const Address& counters, const Address& scratch, bool vectors_only);
// The same, along the chain of blocks.
void PassTurn(const Site& site, Mail direction);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

using TEventID = int8_t;

#define TILEBENCH_HARD_EVENT(from, to) from##_##to = lowering::Pack(PIPE_##from, PIPE_##to)
#define TILEBENCH_BOTH_WAYS(a, b) TILEBENCH_HARD_EVENT(a, b), TILEBENCH_HARD_EVENT(b, a)
enum class HardEvent : uint8_t {
  TILEBENCH_BOTH_WAYS(S, V),
  TILEBENCH_BOTH_WAYS(S, MTE2),
  TILEBENCH_BOTH_WAYS(S, MTE3),
  TILEBENCH_BOTH_WAYS(S, M),
  TILEBENCH_BOTH_WAYS(S, FIX),
  TILEBENCH_BOTH_WAYS(V, M),
  TILEBENCH_BOTH_WAYS(V, MTE1),
  TILEBENCH_BOTH_WAYS(V, MTE2),
  TILEBENCH_BOTH_WAYS(V, MTE3),
  TILEBENCH_BOTH_WAYS(M, MTE1),
  TILEBENCH_BOTH_WAYS(M, MTE2),
  TILEBENCH_BOTH_WAYS(M, FIX),
  TILEBENCH_BOTH_WAYS(MTE1, MTE2),
  TILEBENCH_BOTH_WAYS(MTE1, MTE3),
  TILEBENCH_BOTH_WAYS(MTE1, FIX),
  TILEBENCH_BOTH_WAYS(MTE2, MTE3),
  TILEBENCH_BOTH_WAYS(MTE2, FIX),
  TILEBENCH_BOTH_WAYS(MTE3, FIX),
  TILEBENCH_HARD_EVENT(V, V),
  TILEBENCH_HARD_EVENT(FIX, FIX),
};
#undef TILEBENCH_BOTH_WAYS
#undef TILEBENCH_HARD_EVENT

template <HardEvent kEvent>
void SetFlag(int32_t id) {
  constexpr int kPacked = static_cast<int>(kEvent);
  set_flag(pipe_t{kPacked / tilebench::kPipeCount}, pipe_t{kPacked % tilebench::kPipeCount}, id);
}

template <HardEvent kEvent>
void WaitFlag(int32_t id) {
  constexpr int kPacked = static_cast<int>(kEvent);
  wait_flag(pipe_t{kPacked / tilebench::kPipeCount}, pipe_t{kPacked % tilebench::kPipeCount}, id);
}

template <pipe_t kPipe>
void PipeBarrier() {
  pipe_barrier(kPipe);
}

template <pipe_t kFrom, pipe_t kTo>
class TQueSync {
 public:
  void SetFlag(TEventID id) { set_flag(kFrom, kTo, id); }
  void WaitFlag(TEventID id) { wait_flag(kFrom, kTo, id); }
};

template <uint8_t kMode, pipe_t kPipe>
void CrossCoreSetFlag(uint16_t id) {
  lowering::SignalCores(tilebench::CallSite("CrossCoreSetFlag"), kMode, kPipe, id);
}

template <uint8_t kMode = 0, pipe_t kPipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  lowering::AwaitCores(tilebench::CallSite("CrossCoreWaitFlag"), kMode, kPipe, id);
}

// The earlier names, for a signal between a cube core and its vector cores.
template <pipe_t kPipe>
void NotifyEvent(uint16_t id) {
  CrossCoreSetFlag<2, kPipe>(id);
}
template <pipe_t kPipe = PIPE_S>
void WaitEvent(uint16_t id) {
  CrossCoreWaitFlag<0, kPipe>(id);
}

// On a chip, the flags between cores are at this address. Here they need no memory.
inline void SetSyncBaseAddr(uint64_t /*address*/) {}

template <bool kVectorsOnly = true>
void SyncAll() {
  lowering::SynchronizeCores(tilebench::CallSite("SyncAll"), kVectorsOnly);
}

// These poll counters in GM on a chip. Here they meet through flags, and then check that the
// counters were as a chip needs them.
template <bool = true>
void SyncAll(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t cores = 0) {
  lowering::SynchronizeInSoftware(tilebench::CallSite("SyncAll"), gm.address(), ub.address(),
                                  cores);
}
template <bool kVectorsOnly = true>
void IBSet(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block,
           int32_t event) {
  UseMailbox(tilebench::CallSite("IBSet"), lowering::Mail::kSend, block, event, gm.address(),
             ub.address(), kVectorsOnly);
}
template <bool kVectorsOnly = true>
void IBWait(const GlobalTensor<int32_t>& gm, const LocalTensor<int32_t>& ub, int32_t block,
            int32_t event) {
  UseMailbox(tilebench::CallSite("IBWait"), lowering::Mail::kReceive, block, event, gm.address(),
             ub.address(), kVectorsOnly);
}
inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& /*gm*/,
                                          const LocalTensor<int32_t>& /*ub*/) {}
inline void NotifyNextBlock(const GlobalTensor<int32_t>& /*gm*/,
                            const LocalTensor<int32_t>& /*ub*/) {
  PassTurn(tilebench::CallSite("NotifyNextBlock"), lowering::Mail::kSend);
}
inline void WaitPreBlock(const GlobalTensor<int32_t>& /*gm*/, const LocalTensor<int32_t>& /*ub*/) {
  PassTurn(tilebench::CallSite("WaitPreBlock"), lowering::Mail::kReceive);
}

}  // namespace AscendC
