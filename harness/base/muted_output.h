#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "tilebench/base/descriptor.h"

namespace tilebench {

// While one lives, standard output goes nowhere. A kernel that runs in this process may print past
// the emulator, which would spoil a JSON document.
class MutedOutput {
 public:
  MutedOutput() { Redirect(Descriptor(open("/dev/null", O_WRONLY | O_CLOEXEC))); }
  MutedOutput(const MutedOutput&) = delete;
  MutedOutput& operator=(const MutedOutput&) = delete;
  ~MutedOutput() { Redirect(saved_); }

 private:
  static void Redirect(const Descriptor& to) {
    std::fflush(stdout);
    dup2(to.number(), STDOUT_FILENO);
  }

  Descriptor saved_{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
};

}  // namespace tilebench
