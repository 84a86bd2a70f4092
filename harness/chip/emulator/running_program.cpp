#include "tilebench/chip/emulator/running_program.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <tuple>

#include "tilebench/chip/emulator/program.h"

namespace tilebench {
namespace {

int print_log = -1;
std::atomic<size_t> print_log_bytes = 0;

}  // namespace

std::string_view DescribeProgramOfThisThread(PlaceText& text) {
  Program* program = Program::CurrentOrNull();
  if (program == nullptr) return {};
  const ProgramTrace& trace = program->trace();
  const Site* site = program->LastSite();
  char* end =
      fmt::format_to(text.data(), "in the {} core of block {}, ", Name(trace.core), trace.block);
  if (site == nullptr) return {text.data(), fmt::format_to(end, "before its first instruction")};
  const std::string_view path = site->file;
  const char* call = *site->call != '\0' ? site->call : "a call";
  return {text.data(), fmt::format_to(end, "after {:.64s} at {:.64s}:{}", call,
                                      path.substr(path.rfind('/') + 1), site->line)};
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
