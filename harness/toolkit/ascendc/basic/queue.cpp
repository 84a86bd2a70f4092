#include "tilebench/toolkit/ascendc/basic/queue.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"

namespace tilebench::ascendc::detail {
namespace {

using State = QueueBuffer::State;

[[gnu::always_inline]] inline QueueState& StateOf(int index, const Site& site) {
  Program& program = Program::Current();
  std::vector<QueueState>& queues = RegistersOf(program).queues;
  if (index < 0 || index >= queues.size()) {
    program.Fail(FindingKind::kQueueMisuse, site,
                 "this queue has no buffers; call InitBuffer first");
  }
  return queues[index];
}

// The buffer behind a tensor that the kernel holds from this queue.
[[gnu::always_inline]] inline QueueBuffer& HeldBuffer(int queue, const LocalView& tensor,
                                                      const Site& site) {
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

std::span<QueueBuffer> BuffersOf(const QueueState& queue) {
  return std::span(RegistersOf().buffers).subspan(queue.first_buffer, queue.buffers);
}

void SpendOnCall() {
  Program& program = Program::Current();
  program.Spend(program.device().timing->scalar.queue_call_cycles);
}

[[gnu::always_inline]] inline void Release(QueueBuffer& buffer, State state, Handover pipes,
                                           const Site& site) {
  SpendOnCall();
  buffer.state = state;
  buffer.since = site;
  if (pipes.from == pipes.to) return IssueBarrier(site, pipes.from);
  Registers& registers = RegistersOf();
  if (registers.queues[buffer.queue].supplier != nullptr) {
    buffer.event_id = registers.event_ids.TakeForQueue(site, pipes, state == State::kQueued);
  }
  buffer.raised = pipes;
  RaiseFlag(site, pipes, kFirstQueueFlag + buffer.view.buffer);
}

[[gnu::always_inline]] inline LocalView Hold(QueueBuffer& buffer, const Site& site) {
  SpendOnCall();
  AwaitBuffer(buffer, site);
  buffer.state = State::kHeld;
  buffer.since = site;
  return buffer.view;
}

void ReportLeak(const QueueBuffer& buffer) {
  Program::Current().Report(
      FindingKind::kQueueMisuse, Severity::kWarning, buffer.since,
      buffer.state == State::kHeld
          ? "the tensor is never freed. A chip minds only once the queue runs out of buffers; "
            "call FreeTensor"
          : "the tensor is never taken out of the queue, so on a chip its flag stays raised for "
            "the next kernel; call DeQue and FreeTensor");
}

}  // namespace

pipe_t DrainPipe() { return static_cast<pipe_t>(Program::Current().architecture().DrainPipe()); }

void RefuseSharedTscm() {
  if (RegistersOf().has_matmul_server()) {
    Unsupported("a TSCM that vector cores share (scmBlockGroup)");
  }
}

void AwaitBuffer(QueueBuffer& buffer, const Site& site) {
  if (!buffer.raised) return;
  AwaitFlag(site, *buffer.raised, kFirstQueueFlag + buffer.view.buffer);
  if (buffer.event_id >= 0) {
    RegistersOf().event_ids.ReturnFromQueue(*buffer.raised, buffer.event_id);
  }
  buffer.event_id = -1;
  buffer.raised.reset();
}

void RetireQueues(const Site& site, const void* supplier) {
  for (QueueState& queue : RegistersOf().queues) {
    if (supplier != nullptr && queue.supplier != supplier) continue;
    for (QueueBuffer& buffer : BuffersOf(queue)) {
      if (buffer.state != State::kFree && queue.supplier != nullptr) ReportLeak(buffer);
      AwaitBuffer(buffer, site);
    }
    queue.is_retired = true;
  }
}

void CheckHeld(int buffer, Access access, const Site& site) {
  Program& program = Program::Current();
  const Registers& registers = RegistersOf(program);
  if (buffer >= std::ssize(registers.buffers)) return;
  const QueueBuffer& used = registers.buffers[buffer];
  if (used.state == State::kHeld) return;
  const bool is_free = used.state == State::kFree;
  program.Report(FindingKind::kQueueMisuse, Severity::kWarning, site,
                 fmt::format("{} a tensor after its {} at line {}. A chip does not mind until {}",
                             access == Access::kRead ? "reads" : "writes",
                             is_free ? "FreeTensor" : "EnQue", used.since.line,
                             is_free ? "the buffer is given out again; free it after its last use"
                                     : "the two pipes overlap; DeQue it first"));
}

void Queue::Attach(const Site& site, const LocalView& memory, int count, const void* supplier) {
  Program& program = Program::Current();
  Registers& registers = RegistersOf(program);
  program.RequireRange(site, "the number of buffers", count, 1, kMaxBuffers);
  const auto place = std::ranges::find_if(registers.queues, [&](const QueueState& queue) {
    return queue.is_retired && queue.buffers == count;
  });
  index_ = static_cast<int>(place - registers.queues.begin());
  if (place == registers.queues.end()) {
    const auto first = static_cast<int>(registers.buffers.size());
    program.RequireRange(site, "the kernel's total of buffers", first + count, 1, INT16_MAX);
    registers.queues.push_back({first, count, supplier});
    registers.buffers.resize(first + count);
  }
  QueueState& queue = registers.queues[index_];
  queue = {queue.first_buffer, count, supplier};
  for (int i = 0; i < count; ++i) {
    LocalView view{memory.address + memory.bytes / count * i, memory.bytes / count, position_,
                   queue.first_buffer + i};
    view.address.limit = view.address.offset + view.bytes;
    AwaitBuffer(registers.buffers[view.buffer], site);
    registers.buffers[view.buffer] = {view, index_};
  }
}

LocalView Queue::Allocate(const Site& site) const {
  QueueState& queue = StateOf(index_, site);
  for (int tried = 0; tried < queue.buffers; ++tried) {
    QueueBuffer& buffer = RegistersOf().buffers[queue.first_buffer + queue.next];
    if (++queue.next == queue.buffers) queue.next = 0;
    if (buffer.state == State::kFree) return Hold(buffer, site);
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
  return Hold(buffer, site);
}

void Queue::Free(const Site& site, const LocalView& tensor) const {
  Program& program = Program::Current();
  const std::vector<QueueBuffer>& buffers = RegistersOf(program).buffers;
  const bool has_queue = tensor.buffer >= 0 && tensor.buffer < std::ssize(buffers);
  const int owner = has_queue ? buffers[tensor.buffer].queue : index_;
  if (owner != index_) {
    program.Report(FindingKind::kQueueMisuse, Severity::kWarning, site,
                   "the tensor did not come from this queue. A chip frees it all the same, but "
                   "orders its next use by this queue's pipes");
  }
  Release(HeldBuffer(owner, tensor, site), State::kFree, {pipes_.to, pipes_.from}, site);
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
