#include "tilebench/chip/hazards/detail/pipe_order.h"

#include <fmt/core.h>

namespace tilebench::hazards {
namespace {

std::string DescribeFlag(const Event& set) {
  return fmt::format("flag {} from {} to {}", set.id, Name(set.pipe), Name(set.peer));
}

}  // namespace

PipeOrder::Flag& PipeOrder::FlagOf(Pipe from, Pipe to, int id) {
  std::vector<Flag>& flags = flags_[static_cast<int>(from) * kPipeCount + static_cast<int>(to)];
  if (id >= std::ssize(flags)) flags.resize(id + 1);
  return flags[id];
}

// The scalar pipe finishes each instruction before it issues the next.
Clock PipeOrder::Drained(Pipe pipe, Time time) const {
  Clock clock = Before(pipe);
  clock[pipe] = clock[Pipe::kScalar] = time - 1;
  return clock;
}

// The scalar pipe issues every instruction, so whatever it waits for, every pipe waits for.
void PipeOrder::Learn(Pipe pipe, const Clock& clock) {
  if (pipe != Pipe::kScalar) return clocks_[static_cast<int>(pipe)].Join(clock);
  for (Clock& known : clocks_) known.Join(clock);
}

void PipeOrder::SetFlag(Time time) {
  const Event& event = EventAt(program_, time);
  Flag& flag = FlagOf(event.pipe, event.peer, event.id);
  if (flag.set_at != 0 && event.id < kFirstQueueFlag) {
    const Site& first = EventAt(program_, flag.set_at).site;
    report_.Add({FindingKind::kQueueMisuse, Severity::kError, &program_, &event, first}, [&] {
      return fmt::format(
          "{} sets {}, which {} has set and nothing has waited for, on the {}; a flag is one bit, "
          "and setting it twice can hang the core",
          Describe(event.site), DescribeFlag(event), Describe(first), Describe(program_));
    });
  }
  flag = {time, Drained(event.pipe, time)};
}

void PipeOrder::Apply(Time time) {
  const Event& event = EventAt(program_, time);
  switch (event.opcode) {
    case Opcode::kSetFlag:
      SetFlag(time);
      break;
    case Opcode::kWaitFlag: {
      // A wait for a clear flag is a deadlock, which the emulator has reported.
      Flag& flag = FlagOf(event.peer, event.pipe, event.id);
      Learn(event.pipe, flag.clock);
      flag.set_at = 0;
      break;
    }
    case Opcode::kBarrier:
      Await(event.pipe, event.pipe, time);
      break;
    case Opcode::kBarrierAll: {
      Clock everything{.cross_waits = static_cast<uint32_t>(summary_.waits.size())};
      everything.done.fill(time);
      clocks_.fill(everything);
      break;
    }
    case Opcode::kSetCrossFlag:
      summary_.signals.push_back({time, Drained(event.pipe, time)});
      break;
    case Opcode::kWaitCrossFlag:
      if (summary_.waits.size() < echoes_.size()) Learn(event.pipe, echoes_[summary_.waits.size()]);
      summary_.waits.push_back(time);
      Learn(event.pipe, {.cross_waits = static_cast<uint32_t>(summary_.waits.size())});
      break;
    default:
      break;
  }
}

void PipeOrder::ReportFlagsLeftSet() {
  for (const std::vector<Flag>& flags : flags_) {
    // A queue ends with its buffers marked free, and clears those flags itself.
    for (int id = 0; id < std::min<int>(std::ssize(flags), kFirstQueueFlag); ++id) {
      if (flags[id].set_at == 0) continue;
      const Event& set = EventAt(program_, flags[id].set_at);
      report_.Add({FindingKind::kQueueMisuse, Severity::kWarning, &program_, &set}, [&] {
        return fmt::format(
            "{} leaves {} set when the {} ends; wait for it, or the next kernel on that core "
            "finds it set",
            Describe(set.site), DescribeFlag(set), Describe(program_));
      });
    }
  }
}

}  // namespace tilebench::hazards
