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

// Every call of a kernel reads it, and this model spares that a call of the dynamic linker.
[[gnu::tls_model("initial-exec")]] thread_local Program* current_program = nullptr;

[[noreturn, gnu::noinline]] void FailOutsideLaunch() {
  throw std::logic_error("a device instruction ran outside a launch");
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

[[gnu::noinline]] Site CallSite(const char* call) {
  asm volatile("");
  const Site* site = (current_program ? &current_program->state() : tilebench_core())->site;
  if (site == nullptr) return {.call = call};
  return {*site->call != '\0' ? site->call : call, site->file, site->line};
}

Address GlobalAddress(const void* pointer) {
  const std::byte* base = Program::Current().arena().base();
  return {.offset = reinterpret_cast<intptr_t>(pointer) - reinterpret_cast<intptr_t>(base)};
}

Program::Program(LaunchContext& launch, ProgramTrace& trace)
    : launch_(launch),
      trace_(trace),
      writer_(trace, launch.event_pool, launch.trace_budget),
      scalar_runs_(writer_),
      state_{.program = this, .recorder = launch.config.recorder},
      architecture_(launch.device.table),
      pipes_(device().is_dsp() ? 0 : architecture().cores.of(core()).pipes),
      operand_cycles_(device().timing->scalar.operand_cycles),
      computes_(!config().timing_only),
      is_observed_(config().debugger != nullptr || config().recorder != nullptr),
      modes_{.saturates = launch.device.saturates} {}

bool Program::HasMemory(Space space) const {
  return architecture().cores.of(core()).memories[static_cast<int>(space)];
}

void Program::FailCore(CoreKind kind, const Site& site) {
  Fail(FindingKind::kIllegalInstruction, site,
       fmt::format("this needs a {0} core; launch the kernel with core \"{0}\" or \"mix\"",
                   Name(kind)));
}

void Program::EndTrace() {
  const double cycles = WeighScalarWork() + spent_cycles_;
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

}  // namespace tilebench
