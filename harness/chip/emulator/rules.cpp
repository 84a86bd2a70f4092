#include "tilebench/chip/emulator/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench {
namespace {

// "Fixpipe.to_L1" reads as "Fixpipe (to L1)".
std::string CallTitle(const CallName& call) {
  std::string name = call.text;
  const size_t dot = name.find('.');
  if (dot == std::string::npos) return name;
  // A form all in capitals is one of the vendor's names.
  if (std::any_of(name.begin() + dot, name.end(), [](char c) { return c >= 'a'; })) {
    std::ranges::replace(name, '_', ' ');
  }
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

[[gnu::noinline]] void RefuseTypes(Program& program, const Site& site, const CallName& call,
                                   ElementType from, ElementType to) {
  const Signatures* signatures = SignaturesOf(program, site, call);
  if (signatures == nullptr || DeviceAddsBfloat16(program, *signatures, from, to)) return;
  const std::string types = from == to ? fmt::format("for {}", Name(to))
                                       : fmt::format("from {} to {}", Name(from), Name(to));
  program.Fault(FindingKind::kIllegalInstruction, site,
                fmt::format("{} has no {} {}, so the vendor's compiler refuses it; it takes {}",
                            program.device().name, CallTitle(call), types, signatures->Describe()));
}

// "GM to UB, UB to GM"
std::string ListPaths(const Architecture& table, Mover mover) {
  std::string list;
  for (int index = 0; index < kSpaceCount * kSpaceCount; ++index) {
    const auto from = static_cast<Space>(index / kSpaceCount);
    const auto to = static_cast<Space>(index % kSpaceCount);
    if (!table.PathOf(mover, from, to)) continue;
    list += list.empty() ? "" : ", ";
    list += mover == Mover::kFill ? Name(to) : fmt::format("{} to {}", Name(from), Name(to));
  }
  return list;
}

[[noreturn, gnu::noinline]] void RefusePath(Program& program, const Site& site, Mover mover,
                                            Space from, Space to) {
  const std::string way = mover == Mover::kFill
                              ? fmt::format("into {}", Name(to))
                              : fmt::format("from {} to {}", Name(from), Name(to));
  program.Fail(FindingKind::kIllegalInstruction, site,
               program.architecture().PathOf(mover, from, to)
                   ? fmt::format("tilebench does not emulate the way {} on {}; go through GM", way,
                                 program.device().name)
                   : fmt::format("{} has no path {} for this call, only {}", program.device().name,
                                 way, ListPaths(program.architecture(), mover)));
}

}  // namespace

void RequireMultiple(const Site& site, const char* name, int64_t value, int64_t unit) {
  if (value % unit == 0) return;
  Program::Current().Fail(FindingKind::kMisaligned, site,
                          fmt::format("{} is {}, and must be a multiple of {}", name, value, unit));
}

std::optional<Pipe> PipeOfPath(const Site& site, Mover mover, Space from, Space to) {
  Program& program = Program::Current();
  const std::optional<Path>& path = program.architecture().PathOf(mover, from, to);
  if (!path || !path->is_emulated) RefusePath(program, site, mover, from, to);
  return program.Runs(path->core, site) ? std::optional(path->pipe) : std::nullopt;
}

void RequireCall(const Site& site, const CallName& call) {
  SignaturesOf(Program::Current(), site, call);
}

void RequireCall(const Site& site, const CallName& call, ElementType from, ElementType to) {
  Program& program = Program::Current();
  const Signatures* signatures = program.architecture().Find(call);
  if (signatures == nullptr || !signatures->Has(from, to)) {
    RefuseTypes(program, site, call, from, to);
  }
}

bool ShareBytes(const NamedBytes& a, const NamedBytes& b) {
  return a.address.space == b.address.space &&
         std::max(a.address.offset, b.address.offset) <
             std::min(a.address.offset + a.bytes, b.address.offset + b.bytes);
}

bool CheckOverlap(const Site& site, const NamedBytes& a, const NamedBytes& b, Overlap allowed) {
  const bool may_coincide = allowed == Overlap::kExact;
  if (!ShareBytes(a, b) || (may_coincide && a.address.offset == b.address.offset)) return true;
  const int64_t begin = std::max(a.address.offset, b.address.offset);
  const int64_t end = std::min(a.address.offset + a.bytes, b.address.offset + b.bytes);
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
  const auto describe = [](Event& event) {
    event.opcode = Opcode::kGarbage;
    event.pipe = Pipe::kVector;
    event.traits = Event::kUntimed;
  };
  if (Event* traced = bytes == 0 ? nullptr
                                 : program.IssueRows(site, {{address, Access::kWrite, bytes}},
                                                     /*is_timed=*/false)) {
    describe(*traced);
  } else {
    Event event{.site = site};
    describe(event);
    if (!program.Issue(event, {{address, Access::kWrite, {bytes}}})) return;
    Note<effect::Spoiled>(program);
  }
  if (program.computes()) std::memset(program.Bytes(address), kPoisonByte, bytes);
}

}  // namespace tilebench
