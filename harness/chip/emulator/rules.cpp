#include "tilebench/chip/emulator/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench {
namespace {

// "Copy.by_count" reads as "Copy (by count)".
std::string CallTitle(const CallName& call) {
  std::string name = call.text;
  const size_t dot = name.find('.');
  if (dot == std::string_view::npos) return name;
  // A form in capitals is one of the vendor's names.
  if (name.back() >= 'a') std::ranges::replace(name, '_', ' ');
  return fmt::format("{} ({})", name.substr(0, dot), name.substr(dot + 1));
}

const Signatures* SignaturesOf(Program& program, const Site& site, const CallName& call) {
  const Signatures* signatures = program.architecture().Find(call);
  if (signatures == nullptr) {
    program.Fault(FindingKind::kIllegalInstruction, site,
                  fmt::format("{} has no {}, so the vendor's compiler refuses it",
                              program.device().name, CallTitle(call)));
  }
  return signatures;
}

// A device file may give bfloat16 arithmetic to an architecture that has none. It then stands
// wherever float16 does.
bool DeviceAddsBfloat16(const Program& program, const Signatures& signatures, ElementType from,
                        ElementType to) {
  return from == DType::kBfloat16 && to == from && program.device().has_vector_bfloat16 &&
         signatures.Has(DType::kFloat16, DType::kFloat16) &&
         !program.architecture().Find("Add")->Has(from, to);
}

}  // namespace

void RequireCall(const Site& site, const CallName& call) {
  SignaturesOf(Program::Current(), site, call);
}

void RequireCall(const Site& site, const CallName& call, ElementType from, ElementType to) {
  Program& program = Program::Current();
  const Signatures* signatures = SignaturesOf(program, site, call);
  if (signatures == nullptr || signatures->Has(from, to) ||
      DeviceAddsBfloat16(program, *signatures, from, to)) {
    return;
  }
  const std::string types = from == to ? fmt::format("for {}", Name(to))
                                       : fmt::format("from {} to {}", Name(from), Name(to));
  program.Fault(FindingKind::kIllegalInstruction, site,
                fmt::format("{} has no {} {}, so the vendor's compiler refuses it; it takes {}",
                            program.device().name, CallTitle(call), types, signatures->Describe()));
}

bool CheckOverlap(const Site& site, const NamedBytes& a, const NamedBytes& b, Overlap allowed) {
  const int64_t begin = std::max(a.address.offset, b.address.offset);
  const int64_t end = std::min(a.address.offset + a.bytes, b.address.offset + b.bytes);
  const bool may_coincide = allowed == Overlap::kExact;
  if (a.address.space != b.address.space || end <= begin ||
      (may_coincide && a.address.offset == b.address.offset)) {
    return true;
  }
  Program::Current().Report(
      FindingKind::kOverlap, Severity::kError, site,
      fmt::format("{} and {} overlap in {} bytes [{}, {}), and {}; a chip overwrites data that "
                  "the call still needs",
                  a.name, b.name, Name(a.address.space), begin, end,
                  may_coincide ? "must coincide exactly or not at all" : "may not"));
  return false;
}

void LeaveGarbage(const Site& site, const Address& address, int64_t bytes) {
  Program& program = Program::Current();
  if (!program.Runs(CoreKind::kVector, site)) return;
  if (program.Issue({.opcode = Opcode::kGarbage, .pipe = Pipe::kVector, .site = site},
                    {{address, Access::kWrite, {bytes}}})) {
    std::memset(program.Bytes(address), kPoisonByte, bytes);
  }
}

}  // namespace tilebench
