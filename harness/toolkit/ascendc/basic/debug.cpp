#include "tilebench/toolkit/ascendc/basic/debug.h"

#include <fmt/core.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "tilebench/chip/emulator/program.h"

namespace tilebench::ascendc::detail {

void Print(const char* format, ...) {
  char text[4096];
  va_list values;
  va_start(values, format);
  // The host code of a program gets this printf too.
  if (Program::CurrentOrNull() == nullptr) {
    std::vprintf(format, values);
    return va_end(values);
  }
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  Program::Current().Print(text);
}

// It is no instruction: it takes no time, and raises no hazard.
void Dump(const Site& site, const Address& address, DType dtype, uint32_t tag, uint32_t count) {
  Program& program = Program::Current();
  if (!program.computes()) return;
  program.Prepare(site, {address, Access::kRead, {count * SizeOf(dtype)}});
  program.Print(fmt::format("{} (block {}, desc {}): [", Describe(site), program.block(), tag));
  for (int64_t i = 0; i < count; ++i) {
    const double value = Load(dtype, program.Bytes(address + i * SizeOf(dtype)));
    program.Print(fmt::format("{}{:.9g}", i == 0 ? "" : ", ", value));
  }
  program.Print("]\n");
}

void Unsupported(const char* what) {
  Program::Current().Fail(FindingKind::kIllegalInstruction, CallSite("this call"),
                          fmt::format("tilebench does not emulate {}", what));
}

void Abort(const Site& site, const char* why) {
  if (Program::CurrentOrNull() == nullptr) {
    fmt::print(stderr, "{}: {}\n", Describe(site), why);
    std::abort();
  }
  Program::Current().Fail(FindingKind::kCrash, site, why);
}

}  // namespace tilebench::ascendc::detail
