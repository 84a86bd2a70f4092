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

// Every call of a kernel reads it, and this model spares that a call of the dynamic linker.
[[gnu::tls_model("initial-exec")]] thread_local Program* current_program = nullptr;

[[noreturn, gnu::noinline]] void FailOutsideLaunch() {
  throw std::logic_error("a device instruction ran outside a launch");
}

bool StaysInCore(const Address& address) { return !IsGlobal(address.space) && address.peer == 0; }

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

[[gnu::noinline]] Program& Program::Current() {
  asm volatile("");
  if (current_program == nullptr) FailOutsideLaunch();
  return *current_program;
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
      pipes_(device().is_dsp() ? 0 : architecture().cores.of(core()).pipes),
      modes_{.saturates = launch.device.saturates} {}

bool Program::HasMemory(Space space) const {
  return architecture().cores.of(core()).memories[static_cast<int>(space)];
}

void Program::FailCore(CoreKind kind, const Site& site) {
  Fail(FindingKind::kIllegalInstruction, site,
       fmt::format("this needs a {0} core; launch the kernel with core \"{0}\" or \"mix\"",
                   Name(kind)));
}

void Program::ChargeNextAs(const CallSequence& sequence) {
  const auto [entry, is_new] = sequence_numbers_.try_emplace(sequence, trace_.sequences.size() + 1);
  if (is_new) trace_.sequences.push_back(sequence);
  next_sequence_ = entry->second;
}

[[gnu::always_inline]] inline double Program::BeginInstruction(const Site& site) {
  StopIfOvertaken();
  if (++instructions_ > kMaxInstructions && !stopping_) {
    Fail(FindingKind::kTimeout, site,
         fmt::format("still running after {} instructions; does a loop never end?",
                     kMaxInstructions));
  }
  scalar_runs_.CloseAll();

  // Long work gets an event of its own, and so shows at its own line.
  constexpr double kLongWorkCycles = 20;
  double cycles = TakeScalarCycles();
  if (cycles >= kLongWorkCycles && state_.work != nullptr) {
    IssueScalarWork(std::exchange(cycles, 0), site);
  }
  state_.work = nullptr;
  return cycles;
}

bool Program::Issue(const Event& event, std::span<const Operand> operands) {
  const uint32_t sequence = std::exchange(next_sequence_, 0);
  if (!operands.empty() && operands.front().extent.empty()) return false;
  double cycles = BeginInstruction(event.site);
  RegionList list = RegionList::kLocal;
  for (const Operand& operand : operands) {
    if (!StaysInCore(operand.address)) list = RegionList::kOuter;
    // A buffer's address is a run-time value, which the call must fetch. A fixed one is a constant.
    if (operand.address.limit == INT64_MAX || (event.traits & Event::kUntimed) != 0) continue;
    cycles += device().timing->scalar.operand_cycles;
  }
  cycles += std::exchange(spent_cycles_, 0);

  LargeVector<Region>& regions = RegionsIn(list);
  const size_t first_region = regions.size();
  for (const Operand& operand : operands) {
    if (operand.extent.empty()) continue;
    const Space space = Check(operand, event);
    (regions.emplace_back() = RegionOf(operand)).space = space;
  }
  Event& traced = events_->emplace_back(event);
  traced.first_region = first_region;
  traced.region_count = regions.size() - first_region;
  traced.region_list = list;
  traced.scalar_cycles = static_cast<float>(cycles);
  if (sequence != 0) {
    traced.k = sequence;
    traced.m = traced.n = 0;
    for (const InstructionRun& run : trace_.sequences[sequence - 1].runs) {
      traced.m += run.calls * run.repeats;
      traced.n += run.calls;
    }
  }
  AfterEvent();
  if (recorder() != nullptr && !OnlyOrders(event, operands)) {
    recorder()->OnInstruction(*this, event.site, operands);
  }
  return computes();
}

// Issue, for the commonest event of all.
void Program::IssueFlag(Opcode opcode, Pipe pipe, Pipe peer, int id, const Site& site) {
  const double cycles = BeginInstruction(site);
  Event& event = events_->emplace_back();
  event.opcode = opcode;
  event.pipe = pipe;
  event.peer = peer;
  event.id = id;
  event.scalar_cycles = static_cast<float>(cycles + std::exchange(spent_cycles_, 0));
  event.site = site;
  AfterEvent();
  if (recorder() != nullptr) recorder()->OnInstruction(*this, site, {});
}

[[gnu::noinline]] bool Program::KeepWithinBudget() {
  unbudgeted_events_ = 0;
  const int64_t bytes =
      trace_.events.size() * sizeof(Event) +
      (trace_.local_regions.size() + trace_.outer_regions.size()) * sizeof(Region);
  launch_.trace_bytes += bytes - std::exchange(budgeted_bytes_, bytes);
  if (launch_.trace_bytes > config().trace_budget) launch_.over_budget = true;
  if (!launch_.over_budget) return true;
  scalar_runs_.CloseAll();
  events_->clear();
  local_regions_->clear();
  trace_.outer_regions.clear();
  return false;
}

void Program::OpenTrace() {
  launch_.event_pool.Prepare(trace_);
  events_ = &trace_.events.Edit();
  local_regions_ = &trace_.local_regions.Edit();
}

void Program::ShareTrace() {
  launch_.trace_bytes -= std::min(launch_.event_pool.Add(trace_), budgeted_bytes_);
}

void Program::EndTrace() {
  const double cycles = TakeScalarCycles() + spent_cycles_;
  if (cycles > 0) IssueScalarWork(cycles, CallSite(""));
  if (recorder() != nullptr) recorder()->OnProgramEnd(*this);
  if (extension_) extension_->OnEnd();
}

void Program::Prepare(const Site& site, const Operand& operand) {
  if (!operand.extent.empty()) Check(operand, {.opcode = Opcode::kVector, .site = site});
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
  if (stopping_) Stop();  // in a destructor, which only meets the first fault's effects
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
  IssueFlag(Opcode::kSetFlag, from, to, id, site);
}

void Program::WaitFlag(Pipe from, Pipe to, int id, const Site& site) {
  const size_t index = FlagIndex(from, to, id);
  if (index >= raised_flags_.size() || raised_flags_[index] == 0) {
    Fail(FindingKind::kDeadlock, site,
         fmt::format("the {} pipe waits for flag {} from the {} pipe, and no SetFlag has raised it",
                     Name(to), id, Name(from)));
  }
  --raised_flags_[index];
  IssueFlag(Opcode::kWaitFlag, to, from, id, site);
}

}  // namespace tilebench
