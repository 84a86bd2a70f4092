#include "tilebench/commands/nightly/blame.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/nightly/folder_page.h"
#include "tilebench/commands/run/source_view.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostNightsBack = 90;

bool IsAboutSpeed(NightVerdict verdict) {
  return IsSlower(verdict) || verdict == NightVerdict::kImprovement;
}

// Whether a time rose past the threshold, warm or cold.
bool RoseBetween(const NightCase& from, const NightCase& to, double threshold) {
  return GatedUs{from.time.tonight, to.time.tonight}.ratio() > 1 + threshold ||
         GatedUs{from.cold.tonight, to.cold.tonight}.ratio() > 1 + threshold;
}

// What was stored may be damaged. The trend's notes say so, and here it only tells nothing.
template <typename Read>
auto ReadOrEmpty(Read read) -> decltype(read()) {
  try {
    return read();
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

Blame::Blame(const History& history, std::optional<Repository> repository, double threshold)
    : repository_(std::move(repository)), threshold_(threshold) {
  if (repository_) uncommitted_ = repository_->Uncommitted();
  const std::vector<fs::path> nights = history.Nights();
  for (auto night = nights.rbegin(); night != nights.rend() && past_.size() < kMostNightsBack;
       ++night) {
    past_.push_back({*night});
  }
}

void Blame::AddCases(const PreparedSuite& suite, const Snapshot& baseline) {
  std::map<fs::path, std::string> tracked;
  const auto name_of = [&](const fs::path& path) {
    const auto [entry, is_new] = tracked.try_emplace(path);
    if (is_new && repository_ && !path.empty()) entry->second = repository_->TrackedNameOf(path);
    return entry->second;
  };
  for (const Case& spec : suite.specs) {
    FilesRead& files = files_[spec.name()] = {spec.Identity(), name_of(spec.file())};
    for (const fs::path& path : spec.Paths()) {
      if (std::error_code ignored; !is_directory(path, ignored)) files.names.insert(name_of(path));
    }
  }
  for (const PreparedCase& prepared : suite.cases) {
    FilesRead& files = files_[prepared.spec().name()];
    files.kernel = prepared.KernelFiles();
    for (const fs::path& path : files.kernel) files.names.insert(name_of(path));
  }
  for (const auto& [place, error] : suite.errors) {
    FilesRead& files = files_[error.name];
    const std::optional<PastCase> last = LastTimed({error.name});
    const CaseTimes* then = last ? TimesThen(*last) : baseline.Find(error.name);
    if (then) files.names.insert(then->files.begin(), then->files.end());
    for (const fs::path& path : suite.specs[place].Paths()) files.kernel.insert(path);
    for (const std::string& name : files.names) {
      if (repository_ && !name.empty()) files.kernel.insert(repository_->root() / name);
    }
  }
  for (auto& [name, files] : files_) files.names.erase("");
}

std::vector<std::string> Blame::UncommittedOf(const std::string& name) const {
  const auto files = files_.find(name);
  if (files == files_.end()) return {};
  std::set<std::string> names = files->second.names;
  names.insert(files->second.case_file);
  std::vector<std::string> edited;
  std::ranges::copy_if(names, std::back_inserter(edited), [&](const std::string& file) {
    for (fs::path folder = file; !folder.empty(); folder = folder.parent_path()) {
      if (uncommitted_.contains(folder.string() + '/')) return true;
    }
    return uncommitted_.contains(file);
  });
  return edited;
}

Revision Blame::PastCase::revision() const {
  return {night->night.name, night->night.provenance.commit, gated->uncommitted};
}

// The case on the last night before `than` that ran it; before tonight if that is null.
std::optional<Blame::PastCase> Blame::Earlier(const NightCase& gated, const PastNight* than) {
  const std::string& name = gated.renamed_from.empty() ? gated.name : gated.renamed_from;
  for (size_t back = than != nullptr ? than - past_.data() + 1 : 0; back < past_.size(); ++back) {
    PastNight& past = past_[back];
    if (!std::exchange(past.is_read, true)) {
      past.night = ReadOrEmpty([&] { return ReadDocument<Night>(past.folder / kNightFile); });
      for (NightCase& one : std::exchange(past.night.cases, {})) past.cases[one.name] = one;
    }
    if (past.cases.contains(name)) return PastCase{&past, &past.cases[name]};
  }
  return std::nullopt;
}

std::optional<Blame::PastCase> Blame::LastTimed(const NightCase& gated) {
  std::optional<PastCase> past = Earlier(gated, nullptr);
  while (past && !past->gated->time.tonight) past = Earlier(*past->gated, past->night);
  return past;
}

const CaseTimes* Blame::TimesThen(const PastCase& past) {
  PastNight& night = *past.night;
  if (night.night.source != TimeSource::kModel) return nullptr;
  if (!night.times) {
    night.times = ReadOrEmpty([&] { return ReadSnapshot(night.folder / kTimesFile); });
  }
  return night.times->Find(past.gated->name);
}

bool Blame::SharesBaseline(const PastCase& past, const Night& night, const NightCase& gated) {
  if (night.source != TimeSource::kModel) return past.night->night.baseline == night.baseline;
  return past.gated->time.baseline == gated.time.baseline;
}

// `then` is the case on the good night, if that is known.
CaseChange Blame::ChangeBetween(Revision good, Revision bad, const CaseTimes* then,
                                const std::string& name) {
  std::set<std::string> names = then ? then->files : std::set<std::string>();
  if (const auto now = files_.find(name); now == files_.end()) {
    for (const auto& [other, files] : files_) names.insert(files.case_file);  // it vanished
  } else {
    // Edits of other cases in its file are none of its concern.
    const FilesRead& files = now->second;
    if (!then || then->identity != files.identity || then->files != files.names) {
      names.insert(files.case_file);
    }
    names.insert(files.names.begin(), files.names.end());
  }
  names.erase("");

  const auto [range, is_new] = ranges_.try_emplace({good.commit, bad.commit, names});
  CaseChange& known = range->second;
  if (is_new && repository_) {
    const std::string from = repository_->Resolve(good.commit);
    const std::string to = repository_->Resolve(bad.commit);
    if (!from.empty() && !to.empty()) {
      known.commits_between = std::ssize(repository_->CommitsBetween(from, to, {}));
      known.narrowed = !names.empty();
      for (Commit& commit : repository_->CommitsBetween(from, to, names)) {
        known.commits.push_back({std::move(commit)});
      }
    }
  }
  return {std::move(good), std::move(bad), known.commits_between, known.narrowed, known.commits};
}

// Goes back to the last night on which the case was timed and not yet as it is. A night on the way
// that had the same verdict has the answer already, unless an earlier release stored it.
std::vector<CaseChange> Blame::ChangesOf(const Night& night, const NightCase& gated,
                                         const CaseTimes* before) {
  const Revision tonight = {night.name, night.provenance.commit, gated.uncommitted};
  Revision first_bad = tonight;
  for (auto past = Earlier(gated, nullptr); past; past = Earlier(*past->gated, past->night)) {
    const NightCase& then = *past->gated;
    const bool same_verdict =
        then.verdict == gated.verdict || (IsSlower(then.verdict) && IsSlower(gated.verdict));
    if (!same_verdict || (IsAboutSpeed(gated.verdict) && !SharesBaseline(*past, night, gated))) {
      if (!then.time.tonight) continue;
      return {ChangeBetween(past->revision(), first_bad, TimesThen(*past), gated.name)};
    }
    if (then.changes.empty() || then.lost_gain) {
      first_bad = past->revision();
      continue;
    }
    std::vector<CaseChange> changes = then.changes;
    const bool grew = IsSlower(gated.verdict) ? RoseBetween(then, gated, threshold_)
                                              : RoseBetween(gated, then, threshold_);
    if (grew && night.source == TimeSource::kModel) {
      changes.push_back(ChangeBetween(past->revision(), tonight, TimesThen(*past), gated.name));
    }
    return changes;
  }
  if (!before || !before->revision) return {};
  return {ChangeBetween(*before->revision, first_bad, before, gated.name)};
}

// Only a verdict against the baseline fails a night, so such a loss would go unseen.
bool Blame::NoteLostGain(const Night& night, const Listing* now, NightCase& gated) {
  const bool is_modelled = night.source == TimeSource::kModel;
  const bool is_judged = gated.verdict == NightVerdict::kUnchanged || IsSlower(gated.verdict) ||
                         (is_modelled && gated.verdict <= NightVerdict::kImprovement);
  if (!is_judged || !gated.time.ratio()) return false;
  const std::optional<PastCase> past = LastTimed(gated);
  if (!past || past->gated->verdict != NightVerdict::kImprovement ||
      !SharesBaseline(*past, night, gated) || !RoseBetween(*past->gated, gated, threshold_)) {
    return false;
  }
  const double gained_us = *past->gated->time.tonight;
  gated.message +=
      (gated.message.empty() ? "" : "; ") +
      fmt::format("it lost {}a gain that was never accepted: {} us on night {}, and {} us tonight",
                  gated.verdict == NightVerdict::kImprovement ? "part of " : "",
                  FormatUs(gained_us), past->night->night.name, FormatUs(*gated.time.tonight));
  if (IsSlower(gated.verdict)) return false;  // which is explained against the baseline

  gated.lost_gain = true;
  gated.changes = {ChangeBetween(past->revision(),
                                 {night.name, night.provenance.commit, gated.uncommitted},
                                 TimesThen(*past), gated.name)};
  std::optional<Sources>& sources = past->night->sources;
  if (!sources) sources = ReadOrEmpty([&] { return ReadSources(past->night->folder); });
  if (const std::optional<Listing>& then = sources->cases[past->gated->name].b; then && now) {
    gated.moved_lines = LinesBehindChange(*then, *now, *gated.time.tonight - gained_us);
  }
  return true;
}

// Of several commits to one file, the one that wrote a line in question is the likeliest cause.
void Blame::MarkEditedLines(NightCase& gated) {
  std::map<std::string, std::vector<std::string>> by_commit;
  const auto files = files_.find(gated.name);
  std::string said = gated.message;
  for (const NightFinding& found : gated.findings) {
    if (found.finding.severity == Severity::kError) said += ' ' + found.finding.message;
  }
  for (const MovedLine& moved : gated.moved_lines) {
    if (!moved.removed) said += ' ' + moved.Place();
  }
  if (repository_ && files != files_.end()) {
    for (const fs::path& file : files->second.kernel) {
      for (const int line : cli::LinesNamedIn(said, file)) {
        const auto [blamed, is_new] = blamed_.try_emplace(file);
        if (is_new) blamed->second = repository_->Blame(repository_->TrackedNameOf(file));
        by_commit[blamed->second[line]].push_back(
            fmt::format("{}:{}", file.filename().string(), line));
      }
    }
  }
  for (CaseChange& change : gated.changes) {
    for (auto& [commit, lines] : change.commits) lines = by_commit[commit.hash];
  }
}

void Blame::Explain(const Night& night, const CaseTimes* before, const Listing* now,
                    NightCase& gated) {
  gated.uncommitted = UncommittedOf(gated.name);
  if (!NoteLostGain(night, now, gated)) {
    const bool has_changed =
        IsAboutSpeed(gated.verdict) || gated.verdict >= NightVerdict::kVanished;
    if (!has_changed) return;
    gated.changes = ChangesOf(night, gated, before);
    if (before && before->listing && now && IsAboutSpeed(gated.verdict)) {
      gated.moved_lines = LinesBehindChange(*before->listing, *now,
                                            gated.time.tonight.value_or(0) - before->warm_us);
    }
  }
  MarkEditedLines(gated);
}

}  // namespace tilebench
