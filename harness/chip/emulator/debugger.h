#pragma once

#include "tilebench/chip/trace/finding.h"

namespace tilebench {

class Program;

// Watches a launch from inside its programs, with the kernel's frames on the stack. It is called on
// whichever host thread runs the program.
class Debugger {
 public:
  virtual ~Debugger() = default;

  // It runs before the other blocks of its wave, so that their faults cannot end the launch first.
  [[nodiscard]] virtual int FirstBlock() const = 0;
  // The program starts, or goes on after a wait.
  virtual void OnResume(Program& program) = 0;
  // It has added an event to its trace.
  virtual void OnEvent(const Program& program) = 0;
  virtual void OnFinding(const Finding& finding) = 0;
};

}  // namespace tilebench
