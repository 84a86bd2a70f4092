#include "tilebench/toolkit/ascendc/basic/queue.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

using State = QueueBuffer::State;

QueueState& StateOf(int index, const Site& site) {
  Program& program = Program::Current();
  std::vector<QueueState>& queues = RegistersOf(program).queues;
  if (index < 0 || index >= queues.size()) {
    program.Fail(FindingKind::kQueueMisuse, site,
                 "this queue has no buffers; call InitBuffer first");
  }
  return queues[index];
}

// The buffer behind a tensor that the kernel holds from this queue.
QueueBuffer& HeldBuffer(int queue, const LocalView& tensor, const Site& site) {
  Program& program = Program::Current();
  std::vector<QueueBuffer>& buffers = RegistersOf(program).buffers;
  if (tensor.buffer < 0 || tensor.buffer >= buffers.size() ||
      buffers[tensor.buffer].queue != queue) {
    program.Fail(FindingKind::kQueueMisuse, site, "the tensor did not come from this queue");
  }
  QueueBuffer& buffer = buffers[tensor.buffer];
  if (buffer.state != State::kHeld) {
    program.Fail(FindingKind::kQueueMisuse, site,
                 buffer.state == State::kFree ? "the tensor was freed already"
                                              : "the tensor is still in the queue; DeQue it first");
  }
  return buffer;
}

void Release(QueueBuffer& buffer, State state, Handover pipes, const Site& site) {
  buffer.state = state;
  if (pipes.from == pipes.to) return IssueBarrier(site, pipes.from);
  buffer.raised = pipes;
  RaiseFlag(site, pipes, kFirstQueueFlag + buffer.view.buffer);
}

}  // namespace

void AwaitBuffer(QueueBuffer& buffer, const Site& site) {
  if (buffer.raised) AwaitFlag(site, *buffer.raised, kFirstQueueFlag + buffer.view.buffer);
  buffer.raised.reset();
}

void Queue::Attach(const Site& site, const LocalView& memory, int count) {
  constexpr int kMaxBuffers = 64;
  constexpr int kMaxFlagId = UINT16_MAX;
  Program& program = Program::Current();
  Registers& registers = RegistersOf(program);
  const auto first = static_cast<int>(registers.buffers.size());
  program.RequireRange(site, "the number of buffers", count, 1, kMaxBuffers);
  program.RequireRange(site, "the kernel's total of buffers", first + count, 1,
                       kMaxFlagId - kFirstQueueFlag);
  index_ = static_cast<int>(registers.queues.size());
  registers.queues.push_back({first, count});
  for (int i = 0; i < count; ++i) {
    LocalView view{memory.address + memory.bytes / count * i, memory.bytes / count, position_,
                   first + i};
    view.address.limit = view.address.offset + view.bytes;
    registers.buffers.push_back({view, index_});
  }
}

LocalView Queue::Allocate(const Site& site) const {
  QueueState& queue = StateOf(index_, site);
  for (int tried = 0; tried < queue.buffers; ++tried) {
    QueueBuffer& buffer = RegistersOf().buffers[queue.first_buffer + queue.next];
    queue.next = (queue.next + 1) % queue.buffers;
    if (buffer.state != State::kFree) continue;
    AwaitBuffer(buffer, site);
    buffer.state = State::kHeld;
    return buffer.view;
  }
  Program::Current().Fail(
      FindingKind::kQueueMisuse, site,
      fmt::format("all {} of the queue's buffers are in use; FreeTensor one first", queue.buffers));
}

void Queue::Push(const Site& site, const LocalView& tensor, Handover pipes) const {
  QueueState& queue = StateOf(index_, site);
  QueueBuffer& buffer = HeldBuffer(index_, tensor, site);
  if (depth_ > 0 && queue.queued.size() >= depth_) {
    Program::Current().Report(
        FindingKind::kQueueMisuse, Severity::kError, site,
        fmt::format("the queue is full at its depth of {}; DeQue first, or deepen it", depth_));
  }
  queue.queued.push_back(tensor.buffer);
  Release(buffer, State::kQueued, pipes, site);
}

LocalView Queue::Pop(const Site& site) const {
  QueueState& queue = StateOf(index_, site);
  if (queue.queued.empty()) {
    Program::Current().Fail(FindingKind::kQueueMisuse, site, "the queue is empty; EnQue first");
  }
  QueueBuffer& buffer = RegistersOf().buffers[queue.queued.front()];
  queue.queued.pop_front();
  AwaitBuffer(buffer, site);
  buffer.state = State::kHeld;
  return buffer.view;
}

void Queue::Free(const Site& site, const LocalView& tensor) const {
  Release(HeldBuffer(index_, tensor, site), State::kFree, {pipes_.to, pipes_.from}, site);
}

int32_t Queue::GetTensorCountInQue() const {
  return StateOf(index_, CallSite("GetTensorCountInQue")).queued.size();
}

AscendC::TBuffAddr Queue::GetBufferAddr(AscendC::TBufHandle buffer) const {
  return BuffAddrOf(
      HeldBuffer(index_, {.buffer = BufferOf(buffer)}, CallSite("GetBufferAddr")).view);
}

bool Queue::HasIdleBuffer() const {
  return std::ranges::any_of(RegistersOf().buffers, [&](const QueueBuffer& buffer) {
    return buffer.queue == index_ && buffer.state == State::kFree;
  });
}

void Queue::AwaitFreed(const Site& site) const {
  for (QueueBuffer& buffer : RegistersOf().buffers) {
    if (buffer.queue == index_ && buffer.state == State::kFree) AwaitBuffer(buffer, site);
  }
}

}  // namespace tilebench::ascendc::detail
