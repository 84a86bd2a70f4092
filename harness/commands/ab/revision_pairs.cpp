#include "tilebench/commands/ab/revision_pairs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "tilebench/base/regex.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;

PreparedSuite PrepareArm(const Case& spec) {
  return PrepareSuite({spec}, {.contains = IsA<InputError>, .check_memory = true});
}

PreparedSuite BothArms(PreparedSuite a, const PreparedSuite& b) {
  a.specs.push_back(b.specs[0]);
  a.cases.insert(a.cases.end(), b.cases.begin(), b.cases.end());
  if (!b.errors.empty()) a.errors[1] = b.errors.at(0);
  return a;
}

// Loads and prepares arm A.
class BaseCases {
 public:
  // `compiled` are the files that the working tree's kernels are built from.
  BaseCases(const BaseTree& tree, std::set<fs::path> compiled, std::vector<std::string> settings)
      : tree_(tree), compiled_(std::move(compiled)), settings_(std::move(settings)) {}

  // Adds the revision's cases. Those of a file that it lacks, or cannot read, are the working
  // tree's own cases on the revision's kernels.
  void Load(const std::vector<Case>& working, const Selection& selection,
            std::vector<std::string>& notes) {
    std::set<fs::path> loaded;
    for (const std::string& source : selection.sources) {
      std::error_code ignored;
      const fs::path file =
          canonical(fs::absolute(source).parent_path(), ignored) / fs::path(source).filename();
      if (!is_regular_file(file, ignored) || !tree_.Tracks(file)) continue;
      try {
        const Regex wanted(selection.filter, "--filter");
        const Selection then = {{tree_.PathHere(file)}, selection.settings, "", selection.decoding};
        for (const Case& spec : LoadCases(then)) {
          if (wanted.FoundIn(spec.name())) Add(spec, source);
        }
        loaded.insert(file);
      } catch (const InputError& error) {
        notes.push_back("A takes the working tree's cases, as its own cannot be read: " +
                        tree_.WithRevisionNames(error.what()));
      }
    }
    for (const Case& spec : working) {
      const bool has_kernel = std::ranges::none_of(spec.Paths(), [&](const fs::path& path) {
        return compiled_.contains(path) && tree_.PathHere(path) != path && !tree_.Tracks(path);
      });
      if (!loaded.contains(spec.file()) && has_kernel) Add(spec, spec.origin());
    }
  }

  // The partner of a case of the working tree, under its name; none if the case is new.
  std::optional<PreparedSuite> TakePartner(const Case& spec, const std::string& name) {
    const auto entry = cases_.extract(name);
    if (entry.empty()) return std::nullopt;
    return Prepare(entry.mapped().With({"name=" + Json(spec.name()).dump()}));
  }

  [[nodiscard]] std::map<std::string, std::string> Identities() const {
    std::map<std::string, std::string> identities;
    for (const auto& [name, spec] : cases_) identities[name] = spec.Identity();
    return identities;
  }

  [[nodiscard]] std::vector<PreparedSuite> PrepareTheRest() {
    std::vector<PreparedSuite> rest;
    rest.reserve(cases_.size());
    for (const auto& [name, spec] : cases_) rest.push_back(Prepare(spec));
    return rest;
  }

  // The working tree's files that A's kernels were built from.
  [[nodiscard]] std::vector<std::string> borrowed() const {
    return {borrowed_.begin(), borrowed_.end()};
  }

 private:
  void Add(const Case& spec, const std::string& origin) {
    cases_.emplace(spec.name(), Moved(spec, origin + " at " + tree_.revision().name));
  }

  // A setting or an absolute path may name a file of the working tree.
  [[nodiscard]] Case Moved(const Case& spec, const std::string& origin) const {
    return spec.WithPaths([&](const std::string& path) { return tree_.PathHere(path).string(); },
                          origin);
  }

  PreparedSuite Prepare(const Case& plain) {
    const Case spec = Moved(plain.With(settings_), plain.origin());
    // Data and references may have been committed since, but a kernel must be the revision's.
    for (const fs::path& path : spec.Paths()) {
      const auto is_it = [&](const fs::path& file) { return tree_.PathHere(file) == path; };
      if (std::error_code ignored;
          !exists(path, ignored) && std::ranges::none_of(compiled_, is_it)) {
        tree_.Borrow(path);
      }
    }
    PreparedSuite arm = PrepareArm(spec);
    for (auto& [place, error] : arm.errors) error.message = tree_.WithRevisionNames(error.message);
    for (const PreparedCase& prepared : arm.cases) {
      for (const fs::path& file : prepared.KernelFiles()) {
        borrowed_.insert(tree_.BorrowedName(file));
      }
    }
    borrowed_.erase("");
    return arm;
  }

  const BaseTree& tree_;
  std::set<fs::path> compiled_;
  std::vector<std::string> settings_;
  std::map<std::string, Case> cases_;
  std::set<std::string> borrowed_;
};

ArmPair PairOfVersions(const PreparedSuite& a, const PreparedSuite& b) {
  ArmPair pair = {BothArms(a, b)};
  if (a.cases.empty() || b.cases.empty()) return pair;
  const std::string before = a.cases[0].Tensors();
  const std::string after = b.cases[0].Tensors();
  if (before != after) {
    return {pair.arms,
            Pairing::kShapesChanged,
            /*same_inputs=*/false,
            {fmt::format("its tensors were {} and are {}", before, after)}};
  }
  try {
    const std::string how = HowInputsDiffer(a.cases[0], b.cases[0]);
    pair.same_inputs = how.empty();
    if (!how.empty()) pair.notes.push_back("the arms' inputs differ " + how);
  } catch (const InputError&) {
    pair.same_inputs = false;  // the arm that cannot read them fails when it runs
  }
  return pair;
}

}  // namespace

RevisionPairs PairWithRevision(const std::vector<Case>& cases, const Selection& selection,
                               const std::string& revision,
                               const std::vector<std::string>& a_settings,
                               const std::vector<std::string>& b_settings) {
  const std::optional<Repository> repository = Repository::Of(cases);
  if (!repository) {
    throw InputError("--base: neither the cases nor the working directory are in a git repository");
  }
  BaseTree::Resolve(*repository, revision);  // before any compiling
  std::vector<PreparedSuite> working;
  std::set<fs::path> compiled;
  std::set<fs::path> used;
  std::vector<std::string> built_in;
  for (const Case& spec : cases) {
    const PreparedSuite& arm = working.emplace_back(PrepareArm(spec.With(b_settings)));
    for (const fs::path& path : spec.Paths()) used.insert(path);
    for (const PreparedCase& prepared : arm.cases) {
      if (prepared.KernelFiles().empty()) built_in.push_back(spec.name());
      compiled.merge(prepared.KernelFiles());
    }
  }
  used.insert(compiled.begin(), compiled.end());

  RevisionPairs result = {std::make_unique<BaseTree>(*repository, revision, used)};
  BaseCases base(*result.tree, std::move(compiled), a_settings);
  base.Load(cases, selection, result.notes);
  const std::map<std::string, std::string> renamed = RenamedCases(base.Identities(), cases);
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::string& name = cases[i].name();
    const std::string& earlier = renamed.contains(name) ? renamed.at(name) : name;
    const std::optional<PreparedSuite> a = base.TakePartner(cases[i], earlier);
    result.pairs.push_back(a ? PairOfVersions(*a, working[i])
                             : ArmPair{working[i], Pairing::kAdded});
    if (earlier != name) result.pairs.back().notes.push_back("renamed from " + earlier);
  }
  for (PreparedSuite& a : base.PrepareTheRest()) {
    result.pairs.push_back({std::move(a), Pairing::kRemoved});
  }

  const auto note = [&](std::string_view what, const std::vector<std::string>& names) {
    if (!names.empty()) result.notes.push_back(fmt::format("{}: {}", what, FewOf(names)));
  };
  note("A was built with these files of the working tree", base.borrowed());
  note("A lacks the submodules whose commits are not here", result.tree->missing_submodules());
  note("built-in and plugin kernels are not built again, so both arms ran the same code", built_in);
  return result;
}

}  // namespace tilebench
