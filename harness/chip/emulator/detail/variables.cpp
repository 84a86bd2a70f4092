#include "tilebench/chip/emulator/detail/variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace tilebench {

bool ProgramVariables::Copy::changed() const {
  return std::memcmp(bytes.data(), first_use->variable, bytes.size()) != 0;
}

void* ProgramVariables::CopyOf(const VariableUse& use) {
  for (Copy& copy : copies_) {
    if (copy.first_use->variable == use.variable) return copy.bytes.data();
  }
  const auto* initial = static_cast<const std::byte*>(use.variable);
  copies_.push_back({&use, {initial, initial + use.bytes}});
  return copies_.back().bytes.data();
}

void SharedVariables::Add(const ProgramTrace& program, const ProgramVariables& variables) {
  for (const ProgramVariables::Copy& copy : variables.copies()) {
    const VariableUse& use = *copy.first_use;
    if (use.block_local) continue;
    auto users = std::ranges::find(users_, use.variable, &Users::variable);
    if (users == users_.end()) users = users_.insert(users, {use.variable});
    if (!users->writer && copy.changed()) {
      users->writer = {&program, use.site};
    } else if (!users->other) {
      users->other = {&program, use.site};
    }
  }
}

void SharedVariables::ReportRaces(std::vector<Finding>& findings) const {
  for (const auto& [variable, writer, other] : users_) {
    if (!writer || !other) continue;
    findings.push_back(
        {FindingKind::kCoreRace, Severity::kError,
         fmt::format(
             "the {} changes the static or global variable {}, and the {} uses it too; on a "
             "chip all cores share it, in no fixed order, so declare it __BLOCK_LOCAL__ or "
             "make it local",
             Describe(*writer->program), Describe(writer->site), Describe(*other->program))});
  }
}

}  // namespace tilebench
