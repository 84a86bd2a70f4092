#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/document.h"
#include "tilebench/runner/result_folder.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench::cli {

constexpr size_t kTimelinesInReport = 2;

// A table with a row for each case, every case's details, and a count of each status.
Document RunDocument(const Run& run);
// Stores the run and prints it. Neither a full disk nor a closed pipe loses both.
Exit PublishRun(const Run& run, ResultFolder& folder, Console& console);
void AddResultTable(std::span<const CaseResult> results, Document& document);
// Whatever a row of a table has no room for: findings, notices, what the kernel printed and, for a
// case that failed, the commands that repeat and diagnose it. Adds nothing if there is none of
// that.
void AddResultDetails(const CaseResult& result, Document& document);
// Device times, pipe use and timelines. They read files, so only a page asks for them.
void AddRunFigures(const Run& run, const std::filesystem::path& folder, Document& document);

// Its first line as a note, and any others, such as a compiler's, as they were printed.
std::vector<Block::Content> LinesOfMessage(const std::string& message);

// With spaces between its lines.
std::string JoinedLines(const std::string& message);
// For a table: the start of that, up to a semicolon.
std::string FirstClause(const std::string& message);

Tone ToneOfStatus(CaseStatus status);
// "error: missing_sync: ..."
Note NoteOfFinding(const Finding& finding);
// As a profile's columns name it, "aic_mac"; on a DSP, "dma in".
std::string PipeLabel(CoreKind core, Pipe pipe);
// For Conclusion::facts.
std::vector<std::pair<std::string, std::string>> FactsOf(const Provenance& provenance);

}  // namespace tilebench::cli
