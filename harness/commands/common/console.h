#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/commands/common/table.h"

namespace tilebench::cli {

// All that a command prints. With --json, standard output carries the document and nothing else;
// without it, everything but the document. So a command may simply print both. Control characters
// other than newlines never reach the terminal.
class Console {
 public:
  explicit Console(bool json);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  [[nodiscard]] bool json() const { return json_; }

  // The command's one document. It has a `format` key.
  void Document(const Json& document);

  // Text, and a newline after it.
  void Line(std::string_view text = "", Tone tone = Tone::kPlain);
  void Print(const Table& table);
  // Bytes for another program (CSV, Markdown), exactly as given.
  void Raw(std::string_view text);

  // On standard error, with or without --json.
  void Warn(std::string_view text);
  // "[3/20] what", redrawn in place on standard error if that is a terminal. Any other printing
  // clears it.
  void Progress(int64_t done, int64_t total, std::string_view what);

 private:
  void ClearProgress();

  bool json_;
  bool colour_;
  bool printed_document_ = false;
  bool shows_progress_ = false;
};

// An empty line and then a line for each, if there are any.
void PrintNotes(const std::vector<std::string>& notes, Console& console);

}  // namespace tilebench::cli
