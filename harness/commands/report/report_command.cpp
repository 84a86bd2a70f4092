#include "tilebench/commands/report/report.h"

#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/commands/nightly/history.h"
#include "tilebench/commands/nightly/night_view.h"
#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/summary.h"
#include "tilebench/times/records/read_profile.h"

namespace tilebench::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kReportAnswerFormat = 1;

ReportSubject SubjectOfDocument(Json document, const fs::path& origin) {
  return {
      .documents = {ReportDocument::Of(std::move(document), Printable(origin.string())).value()}};
}

ReportSubject SubjectOfProfile(const fs::path& path, const std::string& encoding) {
  return SubjectOfDocument(ToJson(SummarizeProfile(ReadProfile(path, encoding))), path);
}

ReportSubject SubjectOfHistory(const fs::path& folder, Console& console) {
  for (std::vector<fs::path> nights = History(folder).Nights(); !nights.empty();
       nights.pop_back()) {
    try {
      if (ReportSubject subject = ReadReportFolder(nights.back()); !subject.empty()) return subject;
    } catch (const InputError& error) {
      console.Warn(std::string("skipped a night: ") + error.what());
    }
  }
  throw InputError(Printable(folder.string()) +
                   ": has no night to report; run `tilebench nightly`");
}

// A folder of nightly profiles, or else one profiler's folder.
ReportSubject SubjectOfProfiles(const fs::path& folder, const std::string& encoding) {
  try {
    return SubjectOfProfile(folder, encoding);
  } catch (const InputError&) {
    const Trend trend = TrendOfProfiles(folder, {.encoding = encoding});
    if (trend.nights.empty()) throw;
    return SubjectOfDocument(ToJson(trend), folder);
  }
}

ReportSubject SubjectOfFile(const fs::path& file, const std::string& encoding) {
  if (LooksLikeProfile(file, encoding) && file.extension() != ".json") {
    return SubjectOfProfile(file, encoding);
  }
  Json json = ReadResultFile(file);
  const bool is_run = KindOfDocument(json) == DocumentKind::kRun;
  if (auto document = ReportDocument::Of(std::move(json), Printable(file.string()))) {
    return {.documents = {*std::move(document)}};
  }
  return is_run ? ReportSubject{.run = ReadRun(file), .run_folder = file.parent_path()}
                : SubjectOfProfile(file, encoding);
}

ReportSubject SubjectOfPath(const fs::path& path, const std::string& encoding, Console& console) {
  if (!is_directory(path)) return SubjectOfFile(path, encoding);
  if (History::IsAt(path)) return SubjectOfHistory(path, console);
  ReportSubject subject = ReadReportFolder(path);
  return subject.empty() ? SubjectOfProfiles(path, encoding) : subject;
}

ReportSubject SubjectOfPair(const fs::path& a, const fs::path& b, const std::string& encoding) {
  ReportSubject subject = SubjectOfDocument(
      ToJson(CompareProfiles(ReadProfile(a, encoding), ReadProfile(b, encoding))), b);
  if (exists(b / kRunFile)) {
    subject.run = ReadRun(b);
    subject.run_folder = b;
  }
  return subject;
}

// Not even --overwrite replaces anything else, such as a case file.
void RequireReportOrNothing(const fs::path& file) {
  if (exists(file) && !(is_regular_file(file) && IsReport(ReadFile(file, kMaxResultBytes)))) {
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
    DeclareEncoding(options, encoding_);
    DeclareNoFigures(options, figures_);
  }

  Exit Run(Console& console) override {
    if (paths_.size() > 2) throw InputError("report takes one path, or two profiles to compare");
    const OutputFile page = Destination();
    RequireReportOrNothing(page.path);
    page.RequireRoom();
    const Report report =
        MakeReport(paths_.size() == 2 ? SubjectOfPair(paths_[0], paths_[1], encoding_)
                                      : SubjectOfPath(paths_[0], encoding_, console),
                   figures_);
    page.Write(report.html);
    for (const std::string& warning : report.warnings) console.Warn(warning);
    console.Line("report: " + page.path);
    console.Document({{"format", kReportAnswerFormat},
                      {"report", page.path},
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
  std::string encoding_;
  OutputFile out_;
  bool figures_ = true;
};

TILEBENCH_REGISTER_COMMAND(ReportCommand);

}  // namespace
}  // namespace tilebench::cli
