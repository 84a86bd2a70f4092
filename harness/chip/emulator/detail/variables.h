#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/chip/trace/trace.h"

// A kernel's mutable globals and statics. Each program works on its own copies, so no result
// depends on the host's threads or on an earlier launch. That is how a chip treats a
// __BLOCK_LOCAL__ variable. Any other exists once for all cores there, so sharing it is a race.
namespace tilebench {

class ProgramVariables {
 public:
  struct Copy {
    const VariableUse* first_use;
    std::vector<std::byte> bytes;

    [[nodiscard]] bool changed() const;
  };

  // Made at the first use, with the variable's initial value.
  void* CopyOf(const VariableUse& use);
  [[nodiscard]] const std::vector<Copy>& copies() const { return copies_; }

 private:
  std::vector<Copy> copies_;
};

// Finds the variables that one program of a launch changes and another uses.
class SharedVariables {
 public:
  // `program` must outlive this.
  void Add(const ProgramTrace& program, const ProgramVariables& variables);
  void ReportRaces(std::vector<Finding>& findings) const;

 private:
  struct User {
    const ProgramTrace* program;
    Site site;
  };
  struct Users {
    const void* variable;
    std::optional<User> writer = {};  // the first
    std::optional<User> other = {};
  };

  std::vector<Users> users_;
};

}  // namespace tilebench
