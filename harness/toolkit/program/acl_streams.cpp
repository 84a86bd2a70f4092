// acl's streams and events. All work is done when its call returns, so a query finds it complete.
#include <optional>
#include <vector>

#include "tilebench/chip/timing/timing.h"
#include "tilebench/toolkit/program/detail/session.h"

namespace tilebench::program {
namespace {

struct StreamEvent {
  bool is_destroyed = false;
  Streams::Progress progress = {};
  std::optional<size_t> launches = {};  // of the program, when it was last recorded
};

std::vector<StreamEvent>& AllEvents() {
  static auto& events = *new std::vector<StreamEvent>;  // NOLINT(cppcoreguidelines-owning-memory)
  return events;
}

// Null, and a finding, unless aclrtCreateEvent has made it and it still exists.
StreamEvent* EventOf(const ApiCall& call, aclrtEvent handle) {
  const uint64_t number = reinterpret_cast<uint64_t>(handle) - kFirstEventHandle;
  if (number >= AllEvents().size()) {
    call.runtime.Report(FindingKind::kIllegalInstruction, call.site,
                        "its event is none that aclrtCreateEvent has made");
  } else if (AllEvents()[number].is_destroyed) {
    call.runtime.Report(FindingKind::kUseAfterFree, call.site, "its event has been destroyed");
  } else {
    return &AllEvents()[number];
  }
  return nullptr;
}

// Modelled: the first so many launches back to back, from an empty L2. Copies take no time.
double MicrosecondsAfter(Session& session, size_t launches) {
  static LaunchClock clock(session.device, session.runtime.arena().memory()->size());
  static std::vector<double> ends = {0};
  while (ends.size() <= launches) {
    ends.push_back(ends.back() + clock.DurationOf(session.runtime.traces()[ends.size() - 1]));
  }
  return ends[launches];
}

void* HandleAt(uint64_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

aclError AwaitStream(const char* name, aclrtStream handle, bool destroys = false) {
  const ApiCall call(name);
  const std::optional<int> stream = call.StreamOf(handle);
  if (!stream) return call.Code(false);
  call.runtime.streams().Synchronize(*stream);
  if (destroys && handle == nullptr) return ACL_ERROR_INVALID_PARAM;
  if (destroys) call.session.is_destroyed[*stream] = true;
  return ACL_SUCCESS;
}

}  // namespace
}  // namespace tilebench::program

using tilebench::program::ApiCall;
using tilebench::program::AwaitStream;
using tilebench::program::EventOf;
using tilebench::program::MicrosecondsAfter;
using tilebench::program::StreamEvent;

aclError aclrtCreateStream(aclrtStream* stream) {
  if (stream == nullptr) return ACL_ERROR_INVALID_PARAM;
  const ApiCall call("aclrtCreateStream");
  call.session.is_destroyed.push_back(false);
  *stream = tilebench::program::HandleAt(tilebench::program::kFirstStreamHandle +
                                         call.runtime.streams().Create());
  return ACL_SUCCESS;
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/,
                                     uint32_t /*flags*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return AwaitStream("aclrtDestroyStream", stream, /*destroys=*/true);
}
aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return AwaitStream("aclrtSynchronizeStream", stream);
}
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*timeout*/) {
  return aclrtSynchronizeStream(stream);
}
aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  *status = ACL_STREAM_STATUS_COMPLETE;
  return aclrtSynchronizeStream(stream);
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  const ApiCall call("aclrtStreamWaitEvent");
  const std::optional<int> waiter = call.StreamOf(stream);
  const StreamEvent* awaited = EventOf(call, event);
  if (waiter && awaited != nullptr) call.runtime.streams().Await(*waiter, awaited->progress);
  return call.Code(waiter && awaited != nullptr);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  if (event == nullptr) return ACL_ERROR_INVALID_PARAM;
  const ApiCall call("aclrtCreateEvent");
  std::vector<StreamEvent>& events = tilebench::program::AllEvents();
  *event = tilebench::program::HandleAt(tilebench::program::kFirstEventHandle + events.size());
  events.emplace_back();
  return ACL_SUCCESS;
}
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  const ApiCall call("aclrtDestroyEvent");
  StreamEvent* found = EventOf(call, event);
  if (found != nullptr) *found = {.is_destroyed = true};
  return call.Code(found != nullptr);
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  const ApiCall call("aclrtRecordEvent");
  const std::optional<int> recorder = call.StreamOf(stream);
  StreamEvent* found = EventOf(call, event);
  if (!recorder || found == nullptr) return call.Code(false);
  found->progress = call.runtime.streams().Record(*recorder);
  found->launches = call.runtime.traces().size();
  return ACL_SUCCESS;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  const ApiCall call("aclrtResetEvent");
  return call.Code(call.StreamOf(stream) && EventOf(call, event) != nullptr);
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  const ApiCall call("aclrtSynchronizeEvent");
  const StreamEvent* found = EventOf(call, event);
  if (found != nullptr) call.runtime.streams().Await(tilebench::Streams::kHost, found->progress);
  return call.Code(found != nullptr);
}
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*timeout*/) {
  return aclrtSynchronizeEvent(event);
}
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  *status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
  return aclrtSynchronizeEvent(event);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  const ApiCall call("aclrtEventElapsedTime");
  const StreamEvent* first = EventOf(call, start);
  const StreamEvent* last = EventOf(call, end);
  if (first == nullptr || last == nullptr) return call.Code(false);
  if (!first->launches || !last->launches) {
    return call.Refuse(tilebench::FindingKind::kIllegalInstruction,
                       "one of its events has not been recorded");
  }
  *milliseconds = static_cast<float>((MicrosecondsAfter(call.session, *last->launches) -
                                      MicrosecondsAfter(call.session, *first->launches)) /
                                     1000);
  return ACL_SUCCESS;
}
