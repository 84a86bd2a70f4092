#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "tilebench/commands/common/repository.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/runner/prepared_suite.h"

namespace tilebench {

// What one of tonight's cases reads. Names are as Repository::TrackedNameOf gives them.
struct FilesRead {
  std::string identity;  // Case::Identity
  std::string case_file;
  std::set<std::string> names;             // sources, headers, scripts, data and its device
  std::set<std::filesystem::path> kernel;  // the first three, wherever they lie
};

// Puts the changes of a night down to commits and lines, by the nights before it.
class Blame {
 public:
  // Make it before the cases run, as it asks git which files are edited. `threshold` is the least
  // change of a modelled time that counts.
  Blame(const History& history, std::optional<Repository> repository, double threshold);

  // Notes the files that the cases read. The baseline lends those of one that does not compile.
  void AddCases(const PreparedSuite& suite, const Snapshot& baseline);
  [[nodiscard]] const FilesRead& FilesOf(const std::string& name) const { return files_.at(name); }
  // Those that differ from the commit, with the case's own file.
  [[nodiscard]] std::vector<std::string> UncommittedOf(const std::string& name) const;

  // Fills in the case's `uncommitted`, `changes` and `moved_lines`, and says in its message if it
  // has lost a gain. `before` is its entry in the baseline, and `now` its listing; either may be
  // null.
  void Explain(const Night& night, const CaseTimes* before, const Listing* now, NightCase& gated);

 private:
  // An earlier night, of which each part is read when it is first needed.
  struct PastNight {
    std::filesystem::path folder;
    bool is_read = false;
    Night night = {};  // without its cases, which are by name
    std::map<std::string, NightCase> cases = {};
    std::optional<Snapshot> times = {};
    std::optional<Sources> sources = {};
  };
  // A case as it was then.
  struct PastCase {
    PastNight* night = nullptr;
    const NightCase* gated = nullptr;

    [[nodiscard]] Revision revision() const;
  };

  std::optional<PastCase> Earlier(const NightCase& gated, const PastNight* than);
  std::optional<PastCase> LastTimed(const NightCase& gated);
  static const CaseTimes* TimesThen(const PastCase& past);
  static bool SharesBaseline(const PastCase& past, const Night& night, const NightCase& gated);
  std::vector<CaseChange> ChangesOf(const Night& night, const NightCase& gated,
                                    const CaseTimes* before);
  bool NoteLostGain(const Night& night, const Listing* now, NightCase& gated);
  CaseChange ChangeBetween(Revision good, Revision bad, const CaseTimes* then,
                           const std::string& name);
  void MarkEditedLines(NightCase& gated);

  std::optional<Repository> repository_;
  double threshold_;
  std::set<std::string> uncommitted_;
  std::vector<PastNight> past_;  // the latest first
  std::map<std::string, FilesRead> files_;
  // Answers of git, since many cases share their files.
  std::map<std::tuple<std::string, std::string, std::set<std::string>>, CaseChange> ranges_;
  std::map<std::string, std::map<int, std::string>> blamed_;
};

}  // namespace tilebench
