#pragma once

#include <set>
#include <string>
#include <vector>

#include "tilebench/commands/common/document.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/runner/listing.h"

namespace tilebench::cli {

// The lines of this file that a text names, as "add.cpp:42".
std::set<int> LinesNamedIn(const std::string& text, const std::string& file);

// A few words for each line that a text names.
struct LineRemark {
  std::string naming_text;
  Cell words;
};
// Of its findings, and of a message that says why it could not run.
std::vector<LineRemark> RemarksOn(const CaseResult& result);

struct CaseSource {
  std::string name;
  std::vector<LineRemark> remarks;
  std::vector<LineRemark> remarks_in_a = {};
};

// The source of the first few cases that have any, with A beside B where `sources` has both.
void AddSources(const Sources& sources, const std::vector<CaseSource>& cases, const ArmNames& arms,
                Document& document);

}  // namespace tilebench::cli
