#include "tilebench/chip/emulator/running_program.h"

#include <unistd.h>

#include <atomic>
#include <tuple>

#include "tilebench/chip/emulator/program.h"

namespace tilebench {
namespace {

int print_log = -1;
std::atomic<size_t> print_log_bytes = 0;

}  // namespace

RunningProgram ProgramOfThisThread() {
  Program* program = Program::CurrentOrNull();
  if (program == nullptr) return {};
  const ProgramTrace& trace = program->trace();
  const Site* site = program->state().site;
  if (site == nullptr && !trace.events.empty()) site = &trace.events.back().site;
  return {&trace, site};
}

void KeepPrintLog(int descriptor) { print_log = descriptor; }

void AppendToPrintLog(std::string_view text) {
  if (print_log < 0) return;
  const size_t at = print_log_bytes.fetch_add(text.size());
  if (at < kMaxPrintedBytes) std::ignore = pwrite(print_log, text.data(), text.size(), at);
}

void ClearPrintLog() {
  if (print_log_bytes.exchange(0) > 0) std::ignore = ftruncate(print_log, 0);
}

}  // namespace tilebench
