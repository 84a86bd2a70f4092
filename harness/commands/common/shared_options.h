#pragma once

// Options that mean the same in every command that has them. Those of commands that take cases or
// read profiles are in case_options.h and profile_options.h.

#include <memory>
#include <string>
#include <string_view>

#include "tilebench/commands/common/options.h"
#include "tilebench/runner/result_folder.h"

namespace tilebench::cli {

void DeclareFilter(Options& options, std::string& regex);
void DeclareEncoding(Options& options, std::string& encoding);
void DeclareTimingOnly(Options& options, bool& timing_only);
void DeclareNoVerify(Options& options, bool& verify);    // the flag clears `verify`
void DeclareNoFigures(Options& options, bool& figures);  // the flag clears `figures`
void DeclareOverwrite(Options& options, bool& overwrite);

// --out DIR --overwrite
struct OutputFolder {
  std::string path;
  bool overwrite = false;

  void Declare(Options& options, const std::string& help);
  // Call it before the work, since it refuses a folder that is taken. Null without --out. `marker`
  // is the file by which ResultFolder knows an earlier result.
  [[nodiscard]] std::unique_ptr<ResultFolder> Claim(const std::string& marker) const;
};

// --out FILE --overwrite
struct OutputFile {
  std::string path;
  bool overwrite = false;

  void Declare(Options& options, const std::string& help);
  // Call it before the work: it refuses a file that is taken or cannot be written.
  void RequireRoom() const;
  // Checks again, then writes atomically. Without --out, neither function does anything.
  void Write(std::string_view content) const;
};

}  // namespace tilebench::cli
