#include "tilebench/chip/emulator/hooks.h"

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench {
namespace {

// A pointer into a local memory is its offset, with the memory named in bits that no host address
// has. So it is the same on every host, and narrows to the offset as it does on a chip.
constexpr int kSpaceShift = 48;
constexpr uint64_t kLocalTag = uint64_t{0x80} << kSpaceShift;
constexpr uint64_t kOffsetBias = uint64_t{1} << 40;  // so that a negative offset keeps its memory

// No host maps anything this low, so the pointer was null, or a bare offset.
constexpr uint64_t kLowestHostAddress = 1 << 16;

bool IsLocalPointer(uint64_t bits) { return (bits - kLocalTag) >> kSpaceShift < kSpaceCount; }

// Where `pointer` points, if `base` is a local pointer: an index may have changed any of its bits.
Address LocalAddress(const void* pointer, const void* base) {
  const uint64_t start = reinterpret_cast<uint64_t>(base) >> kSpaceShift << kSpaceShift;
  return {
      .space = static_cast<Space>(start >> kSpaceShift & 0xF),
      .offset = static_cast<int64_t>(reinterpret_cast<uint64_t>(pointer) - start - kOffsetBias)};
}

bool IsInArena(const Program& program, const void* pointer) {
  const Buffer& memory = *program.arena().memory();
  return reinterpret_cast<uint64_t>(pointer) - reinterpret_cast<uint64_t>(memory.data()) <
         static_cast<uint64_t>(memory.size());
}

// Code in our headers has no line of its own, and takes that of the kernel's call.
Site OwnOrCall(const Site& site) { return *site.file != '\0' ? site : CallSite(site.call); }

}  // namespace

uint64_t LocalPointer(const Address& address) {
  Program::Current().pointer_bounds().Add(address);
  const uint64_t tag = kLocalTag | static_cast<uint64_t>(address.space) << kSpaceShift;
  return tag + kOffsetBias + address.offset;
}

}  // namespace tilebench

tilebench::CoreState* tilebench_core() {
  static thread_local tilebench::CoreState outside_a_launch;
  tilebench::Program* program = tilebench::Program::CurrentOrNull();
  return program != nullptr ? &program->state() : &outside_a_launch;
}

void* tilebench_access(tilebench::CoreState* core, void* pointer, const void* base, uint64_t bytes,
                       const tilebench::RawAccess* access) {
  using namespace tilebench;  // NOLINT(google-build-using-namespace)
  Program* program = core->program;
  if (program == nullptr || bytes == 0) return pointer;
  const auto base_bits = reinterpret_cast<uint64_t>(base);
  const bool is_local = IsLocalPointer(base_bits);
  const bool is_null = base_bits < kLowestHostAddress;
  if (!is_local && !is_null && !IsInArena(*program, base) && !IsInArena(*program, pointer)) {
    return pointer;
  }

  const bool has_line = *access->site.file != '\0';
  const Site site = OwnOrCall(access->site);
  if (is_null) {
    program->Fail(FindingKind::kOutOfBounds, site,
                  "the pointer is null, or an offset that did not come from GetPhyAddr");
  }
  Address address = is_local ? LocalAddress(pointer, base) : GlobalAddress(pointer);
  if (is_local) address.limit = program->pointer_bounds().LimitAt(LocalAddress(base, base));
  const void* origin = has_line ? static_cast<const void*>(access) : core->site;
  return program->AccessScalar({site, origin, access->alignment, Event::kRawPointer},
                               {address, access->access, {static_cast<int64_t>(bytes)}});
}

void* tilebench_arithmetic(tilebench::CoreState* core,
                           const tilebench::ScalarArithmetic* arithmetic, double a, uint32_t a_born,
                           double b, uint32_t b_born) {
  core->recorder->OnArithmetic(*core->program, *arithmetic, {a, a_born}, {b, b_born});
  return nullptr;
}

void* tilebench_refuse(tilebench::CoreState* core, const tilebench::Site* site) {
  using namespace tilebench;  // NOLINT(google-build-using-namespace)
  if (core->program == nullptr || core->program->core() == CoreKind::kDsp) return nullptr;
  core->program->Fault(FindingKind::kIllegalInstruction, *site,
                       "device code may not allocate, as new, malloc and the standard containers "
                       "do, nor open files or use virtual functions or typeid; the vendor's "
                       "compiler refuses it");
  return nullptr;
}

void* tilebench_trap_division(tilebench::CoreState* core, const tilebench::Site* site) {
  if (core->program == nullptr) return nullptr;
  core->program->Fail(tilebench::FindingKind::kCrash, tilebench::OwnOrCall(*site),
                      "divides an integer by zero");
}

void* tilebench_warn_of_division(tilebench::CoreState* core, const tilebench::Site* site) {
  using namespace tilebench;  // NOLINT(google-build-using-namespace)
  if (core->program == nullptr) return nullptr;
  core->program->Report(FindingKind::kIllegalInstruction, Severity::kWarning, OwnOrCall(*site),
                        "divides an integer by zero; a chip goes on with a result that is not "
                        "documented, and tilebench divides by 1");
  return nullptr;
}

void* tilebench_variable(tilebench::CoreState* core, const tilebench::VariableUse* use) {
  return core->program != nullptr ? core->program->variables().CopyOf(*use) : use->variable;
}
