#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/ops/params.h"

namespace tilebench {

// Every key that a case may have. profiles/schemas/case.schema.json describes each.
const std::vector<std::string>& CaseKeys();

// How a command line named a file of cases.
struct CaseSource {
  std::filesystem::path file;  // absolute; empty for a shipped suite
  std::string word;            // for a shell: the file as it was given, or the suite's name
  std::string options;         // for a shell: " --set KEY=VALUE", and so on
};

// One problem to run (docs/reference/cases.md). It stands alone: defaults are merged in, a sweep is
// expanded, and its paths are absolute. PreparedCase checks whether it can run.
class Case {
 public:
  // `origin` starts every message about the case: the file that it came from, say. Paths in
  // `definition` are relative to `folder`. Throws InputError for a key that no case has.
  Case(Json definition, std::string origin, const std::filesystem::path& folder = ".");

  // Its identity across runs.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& origin() const { return origin_; }
  // As a case file would hold it, with its name.
  [[nodiscard]] const Json& definition() const { return *definition_; }
  [[nodiscard]] JsonField field() const { return {*definition_, Label()}; }
  // "cases.json: cases[3] 'name'", to start a message.
  [[nodiscard]] std::string Label() const;

  // Copies under the same name. Settings are KEY=VALUE, as for --set; knobs add to its `tuning`.
  [[nodiscard]] Case With(const std::vector<std::string>& settings) const;
  [[nodiscard]] Case WithTuning(const Tuning& knobs) const;

  // "--set op=... --set params.shape=...": words for a POSIX shell that describe this case to any
  // command.
  [[nodiscard]] std::string ShellArguments() const;
  // "cases.json --filter '^name$'", which picks it from the same working directory. Empty if no
  // file gives just this case.
  [[nodiscard]] std::string ShortArguments() const;

  // `keeps_name` says that no further setting could rename it, as one could in a sweep.
  void SetSource(std::shared_ptr<const CaseSource> source, bool keeps_name);
  // The case file that it came from, or an empty path.
  [[nodiscard]] std::filesystem::path file() const { return source_ ? source_->file : ""; }
  // The files and folders that its definition names.
  [[nodiscard]] std::vector<std::filesystem::path> Paths() const;
  // A copy with each of those replaced, and from no file.
  [[nodiscard]] Case WithPaths(const std::function<std::string(const std::string&)>& map,
                               std::string origin) const;
  // A hash of its definition, apart from its name and from the folders that its files lie in.
  [[nodiscard]] std::string Identity() const;

 private:
  std::shared_ptr<const Json> definition_;
  std::string origin_;
  std::string name_;
  std::shared_ptr<const CaseSource> source_;
  bool keeps_name_ = false;
};

// The earlier names of renamed cases, by their present ones. `before` has Case::Identity by name.
// A case counts as renamed if it is the only one of its identity that came, and only one went.
std::map<std::string, std::string> RenamedCases(const std::map<std::string, std::string>& before,
                                                const std::vector<Case>& now);

}  // namespace tilebench
