#include "tilebench/chip/emulator/program.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "tilebench/chip/emulator/running_program.h"

namespace tilebench {
namespace {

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

const ProgramTrace* RunningProgram() {
  return current_program == nullptr ? nullptr : &current_program->trace();
}

Address GlobalAddress(const void* pointer) {
  const std::byte* base = Program::Current().arena().base();
  return {.offset = reinterpret_cast<intptr_t>(pointer) - reinterpret_cast<intptr_t>(base)};
}

Site CallSite(const char* call) { return {.call = call}; }

Program::Program(const LaunchContext& launch, ProgramTrace& trace)
    : launch_(launch), trace_(trace), modes_{.saturates = launch.device.saturates} {}

bool Program::Runs(CoreKind kind, const Site& site) {
  if (kind == core()) return true;
  if (config().kind == LaunchKind::kMix) return false;
  Fail(FindingKind::kIllegalInstruction, site,
       fmt::format("this needs a {0} core; launch the kernel with core \"{0}\" or \"mix\"",
                   Name(kind)));
}

bool Program::Issue(Event event, std::initializer_list<Operand> operands) {
  return Issue(event, std::span(operands.begin(), operands.size()));
}

bool Program::Issue(Event event, std::span<const Operand> operands) {
  if (!operands.empty() && operands.front().extent.empty()) return false;
  event.first_region = trace_.regions.size();
  for (const Operand& operand : operands) {
    if (!operand.extent.empty()) trace_.regions.push_back(CheckedRegion(operand, event));
  }
  event.region_count = trace_.regions.size() - event.first_region;
  if (trace_.events.size() == kMaxEvents) {
    Fail(FindingKind::kTimeout, event.site,
         fmt::format("still running after {} instructions; does a loop never end?", kMaxEvents));
  }
  trace_.events.push_back(event);
  return computes();
}

void Program::Prepare(const Site& site, const Operand& operand) {
  if (!operand.extent.empty()) CheckedRegion(operand, {.opcode = Opcode::kVector, .site = site});
}

void Program::IssueScalar(const Site& site, const Operand& element) {
  const Event access{
      .element_bytes = static_cast<uint8_t>(element.extent.row_bytes), .m = 1, .site = site};
  const Region region = CheckedRegion(element, access);
  if (!ContinueScalarRun(region)) Issue(access, {element});
}

// A loop of scalar accesses walks a few arrays in step. Each gets one region of the run's event.
bool Program::ContinueScalarRun(const Region& element) {
  constexpr uint32_t kMaxArrays = 8;
  if (trace_.events.empty()) return false;
  Event& run = trace_.events.back();
  if (run.opcode != Opcode::kScalar || run.region_count == 0 || run.m == UINT32_MAX) return false;
  const std::span regions(trace_.regions.data() + run.first_region, run.region_count);
  // The run's regions have no order, so a read of what the run has written adds to none.
  const auto covers = [&](const Region& region) {
    return region.space == element.space && region.offset <= element.offset &&
           element.end() <= region.end() &&
           (region.access == element.access || region.access == Access::kWrite);
  };
  const auto leads_up = [&](const Region& region) {
    return region.space == element.space && region.access == element.access &&
           region.end() == element.offset && region.row_bytes < INT32_MAX;
  };
  if (!std::ranges::any_of(regions, covers)) {
    if (const auto array = std::ranges::find_if(regions, leads_up); array != regions.end()) {
      array->row_bytes += element.row_bytes;
    } else if (run.region_count < kMaxArrays) {
      trace_.regions.push_back(element);
      ++run.region_count;
    } else {
      return false;
    }
  }
  ++run.m;
  return true;
}

std::byte* Program::Bytes(const Address& address) const {
  if (IsGlobal(address.space)) return arena().base() + address.offset;
  const Program& owner = address.peer == 0 ? *this : Peer(address.peer);
  return owner.memories_[static_cast<int>(address.space)].data() + address.offset;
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
}

void Program::Fail(FindingKind kind, const Site& site, std::string_view problem) {
  Report(kind, Severity::kError, site, problem);
  faulted_ = true;
  throw ProgramStop{};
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
