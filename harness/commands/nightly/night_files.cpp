#include "tilebench/commands/nightly/night_files.h"

#include <fmt/core.h>

#include "tilebench/base/files.h"
#include "tilebench/commands/common/printers.h"
#include "tilebench/commands/nightly/folder_page.h"
#include "tilebench/commands/nightly/night_view.h"

namespace tilebench {

void WriteNightReports(Night& night, const std::filesystem::path& folder, bool figures) {
  constexpr int64_t kRowsInMarkdown = 50;
  WriteDocument(folder / kNightFile, night);
  const cli::HtmlPage report = FormatHtml(cli::PageOfFolder(folder), figures);
  WriteFileAtomically(folder / kReportFile, report.html);
  if (!report.warnings.empty()) {
    night.notes.insert(night.notes.end(), report.warnings.begin(), report.warnings.end());
    WriteDocument(folder / kNightFile, night);
  }
  WriteFileAtomically(folder / "junit.xml", cli::FormatJunit(night));
  WriteFileAtomically(folder / "summary.md",
                      FormatMarkdown(cli::NightDocument(night, kRowsInMarkdown)));
  WriteFileAtomically(folder / "cases.csv", cli::FormatCsv(night));
}

void MarkUnfinished(const LockedHistory& history, const std::string& refusal) {
  history.MarkUnfinished([&](const std::filesystem::path& folder) {
    Night night = {
        .name = folder.filename(), .folder = folder, .provenance = Provenance::Current()};
    const std::string why = refusal.empty() ? "has not ended: it is still running, or was killed"
                                            : "was refused: " + refusal;
    night.cases = {{"(whole night)", NightVerdict::kError,
                    fmt::format("the night of {} {}", night.provenance.started, why)}};
    WriteNightReports(night, folder, /*figures=*/false);
  });
}

}  // namespace tilebench
