#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/base/text_reader.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/printers.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/compare/compare_view.h"
#include "tilebench/commands/nightly/folder_page.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kReportAnswerFormat = 1;

Document PageOfProfile(const fs::path& path, const LaunchFilter& filter) {
  return SummaryDocument(SummarizeProfile(ReadProfiles({path}, filter)[0]), kAllRows);
}

Document PageOfHistory(const fs::path& folder, Console& console) {
  for (std::vector<fs::path> nights = History(folder).Nights(); !nights.empty();
       nights.pop_back()) {
    try {
      Document page = PageOfFolder(nights.back());
      if (!page.conclusion()) continue;
      if (exists(folder / kUnfinishedFolder)) {
        const std::string warning = "a later night was refused, or has not ended; see `latest`";
        console.Warn(warning);
        page.BeginOpening();
        page.Add(Warning{warning});
      }
      return page;
    } catch (const InputError& error) {
      console.Warn(std::string("skipped a night: ") + error.what());
    }
  }
  throw InputError(Printable(folder.string()) +
                   ": has no night to report; run `tilebench nightly`");
}

// A folder of nightly profiles, or else one profiler's folder.
Document PageOfProfiles(const fs::path& folder, const LaunchFilter& filter) {
  try {
    return PageOfProfile(folder, filter);
  } catch (const InputError&) {
    const Trend trend = TrendOfProfiles(folder, filter);
    if (trend.nights.empty()) throw;
    return TrendDocument(trend, kAllRows);
  }
}

// Only a JSON object is parsed as a whole. A table or a trace may run to gigabytes, and is
// streamed.
Document PageOfFile(const fs::path& file, const LaunchFilter& filter) {
  if (IsDatabase(file)) return PageOfProfile(file, filter);
  const std::string start = TextReader::OfFile(file, {filter.encoding}).Peek();
  const size_t first = start.find_first_not_of(" \t\r\n");
  const bool is_object = first != std::string::npos && (start[first] == '{' || start[first] == '/');
  if (!is_object) return PageOfProfile(file, filter);
  // What tilebench writes begins with its format, and has a higher limit than other JSON.
  const bool is_result = start.find(R"("format")") != std::string::npos;
  Document page =
      PageOfJson(is_result ? ReadResultFile(file) : ReadJsonFile(file, {filter.encoding}), file);
  if (page.conclusion()) return page;
  return PageOfProfile(file, filter);
}

Document PageOfPath(const fs::path& path, const LaunchFilter& filter, Console& console) {
  if (!is_directory(path)) return PageOfFile(path, filter);
  if (History::IsAt(path)) return PageOfHistory(path, console);
  if (Document page = PageOfFolder(path); page.conclusion()) return page;
  return PageOfProfiles(path, filter);
}

Document PageOfPair(const fs::path& a, const fs::path& b, const LaunchFilter& filter) {
  const std::vector<Profile> pair = ReadProfiles({a, b}, filter);
  return PageOfComparison(CompareProfiles(pair[0], pair[1]), a, b);
}

// Not even --overwrite replaces anything else, such as a case file.
void RequireReportOrNothing(const fs::path& file) {
  if (exists(file) && !(is_regular_file(file) && IsHtmlPage(ReadFile(file, kMaxResultBytes)))) {
    throw InputError(Printable(file.string()) +
                     ": is there already, and is no report; choose another --out");
  }
}

class ReportCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"report",
            "Write a run, a comparison, a triage or a history as one HTML file",
            {"tilebench report results/mine", "tilebench report history --out tonight.html",
             "tilebench report results/before results/after --out change.html",
             "tilebench report triage.json"}};
  }

  void Declare(Options& options) override {
    options
        .Texts(
            "PATH", paths_,
            "A folder of results, a profile or a saved --json document; or two profiles to compare")
        .Required();
    out_.Declare(options, "The page (default: report.html in the folder, or beside the file)");
    DeclareEncoding(options, filter_.encoding);
    DeclareRank(options, filter_.rank);
    DeclareNoFigures(options, figures_);
  }

  Exit Run(Console& console) override {
    if (paths_.size() > 2) throw InputError("report takes one path, or two profiles to compare");
    const OutputFile file = Destination();
    RequireReportOrNothing(file.path);
    file.RequireRoom();
    const Document page = paths_.size() == 2 ? PageOfPair(paths_[0], paths_[1], filter_)
                                             : PageOfPath(paths_[0], filter_, console);
    const HtmlPage report = FormatHtml(page, figures_);
    file.Write(report.html);
    Document document;
    for (const std::string& warning : report.warnings) document.Add(Warning{warning});
    document.Add(Paragraph{"report: " + file.path});
    console.Print(document);
    console.PrintJson({{"format", kReportAnswerFormat},
                       {"kind", "report"},
                       {"report", file.path},
                       {"figures", report.figures},
                       {"warnings", report.warnings}});
    return Exit::kOk;
  }

 private:
  [[nodiscard]] OutputFile Destination() const {
    if (fs::is_directory(out_.path)) return {fs::path(out_.path) / kReportFile, out_.overwrite};
    if (!out_.path.empty()) return out_;
    if (paths_.size() == 2) return {kReportFile, out_.overwrite};
    // A result's own page is made from it alone, so nothing is lost by making it again.
    fs::path path = paths_[0];
    return {is_directory(path) ? path / kReportFile : path.replace_extension(".html"),
            /*overwrite=*/true};
  }

  std::vector<std::string> paths_;
  LaunchFilter filter_;
  OutputFile out_;
  bool figures_ = true;
};

TILEBENCH_REGISTER_COMMAND(ReportCommand);

}  // namespace
}  // namespace tilebench::cli
