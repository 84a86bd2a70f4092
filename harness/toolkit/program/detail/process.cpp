#include "tilebench/toolkit/program/detail/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tilebench/base/process.h"
#include "tilebench/chip/emulator/launch.h"
#include "tilebench/chip/emulator/running_program.h"
#include "tilebench/toolkit/compiler/source_places.h"
#include "tilebench/toolkit/program/detail/log.h"

namespace tilebench::program {
namespace {

// The innermost line of the user's own files, which are compiled under relative paths.
std::string UsersLine(const std::string& executable, std::span<const uint64_t> stack) {
  std::vector<int64_t> addresses;
  // All but the first are where a call returns to, which may be on the next line.
  for (const uint64_t address : stack) addresses.push_back(address - (addresses.empty() ? 0 : 1));
  for (const std::string& place : SourcePlacesOf(executable, addresses)) {
    if (!place.starts_with('/')) return place.substr(place.rfind('/') + 1);
  }
  return "";
}

// Of a long output the start and the end are kept, since a verdict comes last.
std::string ReadOutput(Descriptor& output) {
  constexpr size_t kHalf = kMaxPrintedBytes / 2;
  std::string text;
  bool is_cut = false;
  for (std::string more; ReadSome(output, more); more.clear()) {
    AppendToPrintLog(more);
    text += more;
    if (text.size() <= kMaxPrintedBytes) continue;
    text.erase(kHalf, text.size() - kMaxPrintedBytes);
    is_cut = true;
  }
  if (is_cut) text.insert(kHalf, "\n...\n");
  return text;
}

}  // namespace

Execution RunProgramProcess(const std::vector<std::string>& arguments,
                            const std::filesystem::path& folder, Settings settings) {
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  Descriptor log_file(memfd_create("launches", MFD_CLOEXEC));
  Channel output = Channel::FromChild();
  Json json = Json::object();
  JsonFields fields(json);
  ListFields(fields, settings);
  static_assert(kLogDescriptor == 3);
  ChildProcess child(
      arguments,
      {nothing.number(), output.theirs.number(), output.theirs.number(), log_file.number()},
      {.folder = folder, .environment = {fmt::format("{}={}", kSettingsVariable, json.dump())}});
  output.theirs = {};
  std::string printed = ReadOutput(output.ours);
  ProcessResult ending;
  child.Finish(Deadline(0), ending);

  std::string bytes;
  bytes.reserve(lseek(log_file.number(), 0, SEEK_END));
  lseek(log_file.number(), 0, SEEK_SET);
  while (ReadSome(log_file, bytes)) continue;
  Log log = ReadLog(bytes, [&](auto stack) { return UsersLine(arguments[0], stack); });
  log.execution.printed = std::move(printed);
  ProgramOutcome& outcome = *log.execution.program;
  if (ending.signal != 0) {
    const char* hint = ending.signal == SIGKILL ? ", as happens when memory runs out" : "";
    outcome.findings.push_back({FindingKind::kCrash, Severity::kError,
                                fmt::format("the program {}{}", ending.Ending(), hint)});
  }
  outcome.was_stopped = log.stopped || ending.signal != 0;
  if (!outcome.was_stopped) outcome.exit_code = ending.exit_code;
  return std::move(log.execution);
}

}  // namespace tilebench::program
