#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/document.h"
#include "tilebench/runner/listing.h"
#include "tilebench/runner/result_folder.h"
#include "tilebench/runner/run_folder.h"

namespace tilebench::cli {

constexpr size_t kTimelinesInReport = 2;
constexpr int64_t kFindingsOnTerminal = 10;  // of a case

// A table with a row for each case, every case's details, and a count of each status.
Document RunDocument(const Run& run, int64_t top_findings = kFindingsOnTerminal);
// Stores the run and prints it. Neither a full disk nor a closed pipe loses both.
Exit PublishRun(const Run& run, ResultFolder& folder, Console& console,
                const Sources& sources = {});
void AddResultTable(std::span<const CaseResult> results, Document& document,
                    std::string title = "All cases");
// Whatever a row of a table has no room for: findings, notices, what the kernel printed and, for a
// case that failed, the commands that repeat and diagnose it. Adds nothing if there is none of
// that.
void AddResultDetails(const CaseResult& result, Document& document,
                      int64_t top_findings = kFindingsOnTerminal);
// That for each; but what several passing cases have in common is said once, with their names.
void AddDetailsOfAll(std::span<const CaseResult> results, Document& document, int64_t top_findings);
// A finding's text without its "(64 times)", which varies with a case's shapes.
std::string WithoutCount(const std::string& finding);
// Just what the kernel printed.
void AddPrintedOutput(const CaseResult& result, Document& document);

// A run folder, and what a page calls it. A lone run has no name, and a missing one no folder.
struct ArmFolder {
  std::string name;
  std::filesystem::path folder;
};
// Pipe use, timelines and device times. They read files, so only a page asks for them.
void AddRunFigures(const Run& run, const ArmFolder& own, const ArmFolder& earlier,
                   Document& document);
// Of B's launches that differ most from A's, with A's above them; and then of its longest.
void AddTimelines(const ArmFolder& a, const ArmFolder& b, Document& document);

// Its first line as a note, and any others, such as a compiler's, as they were printed.
std::vector<Block::Content> LinesOfMessage(const std::string& message);

// With spaces between its lines.
std::string JoinedLines(const std::string& message);
// For a table: the start of that, up to a semicolon.
std::string FirstClause(const std::string& message);

Tone ToneOfStatus(CaseStatus status);
// By the case's `allow_findings`.
bool IsWaived(const Finding& finding, const CaseResult& result);
// "error: missing_sync: ..."
Note NoteOfFinding(const Finding& finding);
// As a profile's columns name it, "aic_mac"; on a DSP, "dma in".
std::string PipeLabel(CoreKind core, Pipe pipe);
// For Conclusion::facts.
std::vector<std::pair<std::string, std::string>> FactsOf(const Provenance& provenance);

}  // namespace tilebench::cli
