#include "tilebench/commands/common/source_listing.h"

namespace tilebench::cli {

std::string SourceListing::Heading(size_t version, const std::string& what) const {
  return versions[version].empty() ? what : versions[version] + ' ' + what;
}

Table SourceListing::AsTable() const {
  std::vector<std::string> headings;
  headings.reserve(versions.size() + 3);
  for (size_t i = 0; i < versions.size(); ++i) headings.push_back('>' + Heading(i, "busy us"));
  headings.insert(headings.end(), {">line", "", "source"});
  Table table(headings);
  table.columns.back().heading = file;
  const auto add = [&](std::vector<Cell> times, int number, const char* mark, Cell text) {
    times.resize(versions.size(), "");
    times.insert(times.end(), {number == 0 ? "" : std::to_string(number), mark, std::move(text)});
    table.Add(std::move(times));
  };
  bool skipped = false;
  for (const Row& row : rows) {
    if (row.open && skipped && !table.empty()) add({}, 0, "", "...");
    skipped = !row.open;
    if (skipped) continue;
    const Line& before = row.lines.front();
    const Line& after = row.lines.back();
    std::vector<Cell> times(versions.size(), "");
    if (!row.edited()) {
      times.front() = before.busy;
    } else if (before.number > 0) {
      add({before.busy}, before.number, "-", before.text);
    }
    times.back() = {after.busy, row.tone};
    if (after.number > 0) add(times, after.number, row.edited() ? "+" : "", after.text);
    for (const Cell& remark : row.remarks) add({}, 0, "^", remark);
  }
  return table;
}

}  // namespace tilebench::cli
