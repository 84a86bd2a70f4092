#pragma once

#include <string>
#include <vector>

#include "tilebench/commands/common/table.h"

namespace tilebench::cli {

// A file of source with the time of each line: one version, or two side by side.
struct SourceListing {
  struct Line {
    int number = 0;  // 0 where this version lacks the row's line
    std::string text = {};
    std::string busy = {};  // in us, as is `stall`; empty for a line that takes none
    std::string stall = {};
    std::string pipe = {};
    double share = 0;  // its busy time over that of the case's busiest line
  };
  struct Row {
    std::vector<Line> lines;         // one for each version
    Tone tone = Tone::kPlain;        // of the change in its time
    std::vector<Cell> remarks = {};  // such as the findings that name it
    bool open = false;               // the others are context, which a printer may leave out

    [[nodiscard]] bool edited() const {
      return lines.front().text != lines.back().text ||
             (lines.front().number == 0) != (lines.back().number == 0);
    }
  };

  std::string file;
  std::vector<std::string> versions;  // their names, the earlier first; a lone one may have none
  std::vector<Row> rows = {};

  // "A busy us"
  [[nodiscard]] std::string Heading(size_t version, const std::string& what) const;
  // The open rows, for a printer without room for two texts: an edited line takes two rows.
  [[nodiscard]] Table AsTable() const;
};

}  // namespace tilebench::cli
