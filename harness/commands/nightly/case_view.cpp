#include "tilebench/commands/nightly/case_view.h"

#include <fmt/format.h>

#include <algorithm>

#include "tilebench/base/text.h"
#include "tilebench/commands/ab/ab_view.h"
#include "tilebench/commands/run/run_view.h"

namespace tilebench::cli {
namespace {

constexpr int kCaseIndent = 2;

// "1a2b3c4d5e with uncommitted edits of add.cpp (night 00004-2026-01-31)"
std::string DescribeRevision(const Revision& revision) {
  if (revision.commit.empty()) return "night " + revision.night;
  const std::string edits = revision.uncommitted.empty()
                                ? ""
                                : " with uncommitted edits of " + FewOf(revision.uncommitted);
  return fmt::format("{}{} (night {})", ShortHash(revision.commit), edits, revision.night);
}

std::string DescribeRange(const CaseChange& change) {
  if (!change.commits_between) {
    return "git does not have both commits, so those between are not listed; fetch more history";
  }
  if (change.commits_between == 0) return "both nights ran the same commit";
  const std::string between = fmt::format("{} commit{} between them", *change.commits_between,
                                          change.commits_between == 1 ? "" : "s");
  if (!change.narrowed) return between + ':';
  if (change.commits.empty()) return between + ", and none touched a file that the case reads";
  return fmt::format("{}, of which {} touched the case's files:", between, change.commits.size());
}

Note NoteOfSuspect(const CaseChange::Suspect& suspect) {
  const Commit& commit = suspect.commit;
  std::string text = fmt::format("{} {} ({}, {})", ShortHash(commit.hash), commit.subject,
                                 commit.author, commit.date);
  if (!suspect.lines.empty()) return {text + ": wrote " + FewOf(suspect.lines), Tone::kDoubtful};
  return {commit.files.empty() ? text : text + ": " + FewOf(commit.files)};
}

void AddCaseChange(const CaseChange& change, bool is_gain, bool is_first, Document& document) {
  constexpr size_t kMostCommits = 10;
  const bool is_plain = is_first && !is_gain;
  document.Add(Note{fmt::format("{} {}", is_plain ? "last good:" : "before:   ",
                                DescribeRevision(change.last_good))},
               kCaseIndent);
  const char* label = is_first ? "first bad:" : "slower:   ";
  document.Add(Note{fmt::format("{} {}", is_gain ? "faster:   " : label,
                                DescribeRevision(change.first_bad))},
               kCaseIndent);
  if (change.last_good.commit.empty() || change.first_bad.commit.empty()) return;
  document.Add(Note{DescribeRange(change)}, kCaseIndent);
  std::vector<CaseChange::Suspect> commits = change.commits;
  std::ranges::stable_sort(commits, {}, [](const auto& suspect) { return suspect.lines.empty(); });
  for (size_t i = 0; i < std::min(commits.size(), kMostCommits); ++i) {
    document.Add(NoteOfSuspect(commits[i]), 2 * kCaseIndent);
  }
  if (commits.size() > kMostCommits) {
    document.Add(
        Note{fmt::format("and {} more, which --json lists", commits.size() - kMostCommits)},
        2 * kCaseIndent);
  }
}

}  // namespace

bool HaveSameChanges(const NightCase& a, const NightCase& b) {
  const auto text = [](const CaseChange& change) {
    std::string all = DescribeRevision(change.last_good) + DescribeRevision(change.first_bad);
    for (const CaseChange::Suspect& suspect : change.commits) all += NoteOfSuspect(suspect).text;
    return all;
  };
  return a.verdict == b.verdict && std::ranges::equal(a.changes, b.changes, {}, text, text);
}

void AddCaseExplanation(const NightCase& gated, const NightCase* shown, Document& document) {
  for (Block::Content& line : LinesOfMessage(gated.message)) {
    document.Add(std::move(line), kCaseIndent);
  }
  if (shown != nullptr && !gated.changes.empty() && HaveSameChanges(gated, *shown)) {
    document.Add(Note{"commits: as for " + shown->name}, kCaseIndent);
  } else {
    const bool is_gain = gated.verdict == NightVerdict::kImprovement && !gated.lost_gain;
    for (const CaseChange& change : gated.changes) {
      AddCaseChange(change, is_gain, &change == gated.changes.data(), document);
    }
  }
  if (!gated.moved_lines.empty()) {
    document.Add(MovedLinesTable(gated.moved_lines, "before", "tonight"), kCaseIndent);
  }
  if (!gated.reproduce.empty()) document.Add(Code{"reproduce:", gated.reproduce}, kCaseIndent);
}

std::vector<Note> WarningsOf(const NightCase& gated) {
  std::vector<Note> notes;
  for (const auto& [finding, waived] : gated.findings) {
    if (finding.severity == Severity::kError &&
        gated.message.find(finding.message) != std::string::npos) {
      continue;
    }
    notes.push_back(NoteOfFinding(finding));
    if (waived) notes.back().text.insert(0, "waived ");
  }
  for (const std::string& notice : gated.notices) notes.push_back({"notice: " + notice});
  return notes;
}

}  // namespace tilebench::cli
