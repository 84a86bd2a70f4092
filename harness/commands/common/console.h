#pragma once

#include <cstdint>
#include <string_view>

#include "tilebench/base/json.h"
#include "tilebench/commands/common/document.h"

namespace tilebench::cli {

// All that a command prints. With --json, standard output carries the JSON and nothing else;
// without it, everything but the JSON. So a command may simply print both. Control characters
// other than newlines never reach the terminal.
class Console {
 public:
  explicit Console(bool json);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  [[nodiscard]] bool json() const { return json_; }

  // The command's one JSON document. It has a `format` key.
  void PrintJson(const Json& json);
  // For a person. A command that is long at work may print a document for each case.
  void Print(const Document& document);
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
  bool printed_json_ = false;
  bool shows_progress_ = false;
};

}  // namespace tilebench::cli
