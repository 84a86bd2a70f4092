#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tilebench/commands/ab/base_tree.h"
#include "tilebench/runner/suite.h"

namespace tilebench {

// The working tree's cases as arm B, beside the same files' cases at a revision as arm A.
struct RevisionPairs {
  std::unique_ptr<BaseTree> tree;  // A runs from it
  std::vector<ArmPair> pairs;      // in the working tree's order, and then the removed cases
  std::vector<std::string> notes;
};

// `cases` are what `selection` gives in the working tree, and the settings are those of --a and
// --b. An arm that cannot be prepared is that arm's error. Throws InputError if there is no such
// revision.
RevisionPairs PairWithRevision(const std::vector<Case>& cases, const Selection& selection,
                               const std::string& revision,
                               const std::vector<std::string>& a_settings,
                               const std::vector<std::string>& b_settings);

}  // namespace tilebench
