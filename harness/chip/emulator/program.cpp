#include "tilebench/chip/emulator/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/device/timing_constants.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/chip/emulator/running_program.h"

namespace tilebench {
namespace {

// A step of a high-level call that leaves every byte as it is.
bool OnlyOrders(const Event& event, std::span<const Operand> operands) {
  return (event.traits & Event::kUntimed) != 0 &&
         std::ranges::count(operands, Access::kWrite, &Operand::access) == 0;
}

thread_local Program* current_program = nullptr;

size_t FlagIndex(Pipe from, Pipe to, int id) {
  return (id * kPipeCount + static_cast<int>(from)) * kPipeCount + static_cast<int>(to);
}

}  // namespace

// A program may resume on another thread, so no caller may keep the variable's address.
[[gnu::noinline]] Program* Program::CurrentOrNull() {
  asm volatile("");
  return current_program;
}

[[gnu::noinline]] void Program::MakeCurrent(Program* program) { current_program = program; }

Program& Program::Current() {
  Program* program = CurrentOrNull();
  if (program == nullptr) throw std::logic_error("a device instruction ran outside a launch");
  return *program;
}

Address GlobalAddress(const void* pointer) {
  const std::byte* base = Program::Current().arena().base();
  return {.offset = reinterpret_cast<intptr_t>(pointer) - reinterpret_cast<intptr_t>(base)};
}

Program::Program(LaunchContext& launch, ProgramTrace& trace)
    : launch_(launch),
      trace_(trace),
      scalar_runs_(trace),
      state_{.program = this, .recorder = launch.config.recorder},
      modes_{.saturates = launch.device.saturates} {}

bool Program::HasPipe(Pipe pipe) const {
  return architecture().cores.of(core()).pipes[static_cast<int>(pipe)];
}

bool Program::HasMemory(Space space) const {
  return architecture().cores.of(core()).memories[static_cast<int>(space)];
}

bool Program::Runs(CoreKind kind, const Site& site) {
  if (kind == core() || trace_.is_coupled) return true;
  if (config().kind == LaunchKind::kMix) return false;
  Fail(FindingKind::kIllegalInstruction, site,
       fmt::format("this needs a {0} core; launch the kernel with core \"{0}\" or \"mix\"",
                   Name(kind)));
}

bool Program::Issue(Event event, std::initializer_list<Operand> operands) {
  return Issue(event, std::span(operands.begin(), operands.size()));
}

void Program::ChargeNextAs(const CallSequence& sequence) {
  const auto [entry, is_new] = sequence_numbers_.try_emplace(sequence, trace_.sequences.size() + 1);
  if (is_new) trace_.sequences.push_back(sequence);
  next_sequence_ = entry->second;
}

bool Program::Issue(Event event, std::span<const Operand> operands) {
  if (next_sequence_ != 0) {
    event.k = std::exchange(next_sequence_, 0);
    event.m = event.n = 0;
    for (const InstructionRun& run : trace_.sequences[event.k - 1].runs) {
      event.m += run.calls * run.repeats;
      event.n += run.calls;
    }
  }
  if (!operands.empty() && operands.front().extent.empty()) return false;
  StopIfOvertaken();
  if (++instructions_ > kMaxInstructions && !stopping_) {
    Fail(FindingKind::kTimeout, event.site,
         fmt::format("still running after {} instructions; does a loop never end?",
                     kMaxInstructions));
  }
  scalar_runs_.CloseAll();

  // Long work gets an event of its own, and so shows at its own line.
  constexpr double kLongWorkCycles = 20;
  double cycles = TakeScalarCycles();
  if (cycles >= kLongWorkCycles && state_.work != nullptr) {
    IssueScalarWork(std::exchange(cycles, 0), event.site);
  }
  state_.work = nullptr;
  // A buffer's address is a run-time value, which the call must fetch. A fixed one is a constant.
  for (const Operand& operand : operands) {
    if (operand.address.limit == INT64_MAX || (event.traits & Event::kUntimed) != 0) continue;
    cycles += device().timing->scalar.operand_cycles;
  }
  event.scalar_cycles = static_cast<float>(cycles + std::exchange(spent_cycles_, 0));

  event.first_region = trace_.regions.size();
  for (const Operand& operand : operands) {
    if (!operand.extent.empty()) trace_.regions.push_back(CheckedRegion(operand, event));
  }
  event.region_count = trace_.regions.size() - event.first_region;
  Record(event);
  if (recorder() != nullptr && !OnlyOrders(event, operands)) {
    recorder()->OnInstruction(*this, event.site, operands);
  }
  return computes();
}

bool Program::Record(const Event& event) {
  constexpr size_t kEventsPerCheck = 1024;
  trace_.events.push_back(event);
  if (config().debugger != nullptr) config().debugger->OnEvent(*this);
  if (trace_.events.size() % kEventsPerCheck != 0) return true;

  const int64_t bytes =
      trace_.events.size() * sizeof(Event) + trace_.regions.size() * sizeof(Region);
  if (!launch_.over_budget()) launch_.trace_bytes += bytes - std::exchange(budgeted_bytes_, bytes);
  if (!launch_.over_budget()) return true;
  scalar_runs_.CloseAll();
  trace_.events.clear();
  trace_.regions.clear();
  return false;
}

void Program::EndTrace() {
  const double cycles = TakeScalarCycles() + spent_cycles_;
  if (cycles > 0) IssueScalarWork(cycles, CallSite(""));
  if (recorder() != nullptr) recorder()->OnProgramEnd(*this);
  if (extension_) extension_->OnEnd();
}

void Program::Prepare(const Site& site, const Operand& operand) {
  if (!operand.extent.empty()) CheckedRegion(operand, {.opcode = Opcode::kVector, .site = site});
}

std::byte* Program::Bytes(const Address& address) const {
  if (IsGlobal(address.space)) return arena().base() + address.offset;
  const Program& owner = address.peer == 0 ? *this : Peer(address.peer);
  return owner.memories_[static_cast<int>(address.space)].data() + address.offset;
}

std::byte* Program::WholeMemory(Space space) {
  LocalMemory& memory = memories_[static_cast<int>(space)];
  memory.Extend(device().capacity(space), device().capacity(space));
  return memory.data();
}

std::byte* Program::DeferAtomic(const Address& to, const Extent& extent) {
  constexpr int64_t kMaxLogBytes = int64_t{8} << 20;  // bounds the host's memory
  if (atomics_.bytes() > kMaxLogBytes) Yield();
  return atomics_.Append(modes_.atomic, modes_.saturates, to.offset, extent);
}

void Program::Report(FindingKind kind, Severity severity, const Site& site,
                     std::string_view problem) {
  const bool is_repeat = std::ranges::any_of(findings_, [&](const SiteFinding& earlier) {
    return earlier.finding.kind == kind && earlier.finding.severity == severity &&
           SameLine(earlier.site, site);
  });
  if (is_repeat) return;
  std::string message = fmt::format("{}, on the {}: {}", Describe(site), Describe(trace_), problem);
  findings_.push_back({{kind, severity, std::move(message)}, site});
  if (config().debugger != nullptr) config().debugger->OnFinding(findings_.back().finding);
}

void Program::Fail(FindingKind kind, const Site& site, std::string_view problem) {
  Report(kind, Severity::kError, site, problem);
  MarkFaulty();
  Stop();
}

void Program::Fault(FindingKind kind, const Site& site, std::string_view problem) {
  if (!config().waived[static_cast<int>(kind)]) Fail(kind, site, problem);
  Report(kind, Severity::kError, site, problem);
}

void Program::MarkFaulty() {
  faulted_ = true;
  std::atomic<int>& first = launch_.first_faulty_block;
  int known = first;
  while (block() < known) {
    if (first.compare_exchange_weak(known, block())) break;
  }
}

void Program::Stop() {
  stopping_ = true;
  throw ProgramStop{};
}

void Program::Print(std::string_view text) {
  if (printed_.size() >= kMaxPrintedBytes) return;
  printed_ += text;
  AppendToPrintLog(text);
}

void Program::FailRange(const Site& site, const char* name, int64_t value, int64_t min,
                        int64_t max) {
  Fail(FindingKind::kIllegalInstruction, site,
       fmt::format("{} is {}, and the hardware takes {} to {}", name, value, min, max));
}

void Program::SetFlag(Pipe from, Pipe to, int id, const Site& site) {
  const size_t index = FlagIndex(from, to, id);
  if (index >= raised_flags_.size()) raised_flags_.resize(2 * index + 1);
  ++raised_flags_[index];
  Issue({.opcode = Opcode::kSetFlag,
         .pipe = from,
         .peer = to,
         .id = static_cast<uint16_t>(id),
         .site = site});
}

void Program::WaitFlag(Pipe from, Pipe to, int id, const Site& site) {
  const size_t index = FlagIndex(from, to, id);
  if (index >= raised_flags_.size() || raised_flags_[index] == 0) {
    Fail(FindingKind::kDeadlock, site,
         fmt::format("the {} pipe waits for flag {} from the {} pipe, and no SetFlag has raised it",
                     Name(to), id, Name(from)));
  }
  --raised_flags_[index];
  Issue({.opcode = Opcode::kWaitFlag,
         .pipe = to,
         .peer = from,
         .id = static_cast<uint16_t>(id),
         .site = site});
}

}  // namespace tilebench
