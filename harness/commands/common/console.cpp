#include "tilebench/commands/common/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "tilebench/base/text.h"
#include "tilebench/commands/common/printers.h"

namespace tilebench::cli {
namespace {

bool IsTerminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

int TerminalColumns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::string PrintableLines(std::string_view text) {
  std::string lines;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos;) {
    lines += Printable(text.substr(0, end)) + '\n';
    text.remove_prefix(end + 1);
  }
  return lines + Printable(text);
}

// Flushes, so that the two streams keep their order in a log.
void Emit(std::FILE* stream, std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

Console::Console(bool json)
    : json_(json), colour_(IsTerminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr) {}

Console::~Console() { ClearProgress(); }

void Console::PrintJson(const Json& json) {
  if (!json_ || std::exchange(printed_json_, true)) return;
  ClearProgress();
  Emit(stdout, FormatJson(json));
}

void Console::Print(const Document& document) {
  for (const Block& block : document.blocks()) {
    if (const auto* warning = std::get_if<Warning>(&block.content)) Warn(warning->text);
  }
  if (!json_) Raw(FormatTerminal(document, colour_));
}

void Console::Raw(std::string_view text) {
  if (json_) return;
  ClearProgress();
  Emit(stdout, text);
}

void Console::Warn(std::string_view text) {
  ClearProgress();
  Emit(stderr, "tilebench: " + PrintableLines(text) + '\n');
}

void Console::Progress(int64_t done, int64_t total, std::string_view what) {
  if (!IsTerminal(STDERR_FILENO)) return;
  const std::string line = fmt::format("[{}/{}] {}", done, total, Printable(what));
  // A line that wrapped could not be drawn over.
  Emit(stderr, fmt::format("\r\x1b[K{:.{}}", line, TerminalColumns() - 1));
  shows_progress_ = true;
}

void Console::ClearProgress() {
  if (std::exchange(shows_progress_, false)) Emit(stderr, "\r\x1b[K");
}

}  // namespace tilebench::cli
