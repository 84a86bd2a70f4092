#include "tilebench/commands/run/source_view.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <set>

#include "tilebench/commands/run/run_view.h"
#include "tilebench/runner/line_diff.h"

namespace tilebench::cli {
namespace {

constexpr double kLeastShownUs = 0.0005;
// Of the busiest line's time: a line that takes this much, or moves by it, is worth a look.
constexpr double kTellingLineShare = 0.05;

// How much a row has to say. Only the rows that say most are open, so a failure is not lost among
// busy lines.
enum class RowInterest : uint8_t { kNone, kBusy, kChanged, kFailed };

std::string BaseNameOf(const std::string& file) { return std::filesystem::path(file).filename(); }

// One version of one file. It is empty if that version has no such file.
struct FileVersion {
  FileVersion(const Listing& listing, const std::string& file, const std::vector<LineRemark>& all) {
    if (!listing.texts.contains(file)) return;
    text = *listing.texts.at(file).lines;
    if (!text.empty() && text.back().empty()) text = text.first(text.size() - 1);
    for (const SourceLine& line : listing.lines) {
      if (line.file == file) times[line.line] = line;
    }
    for (const LineRemark& remark : all) {
      for (const int number : LinesNamedIn(remark.naming_text, file)) {
        std::vector<Cell>& said = remarks[number];
        if (std::ranges::count(said, remark.words.text, &Cell::text) == 0) {
          said.push_back(remark.words);
        }
      }
    }
  }

  [[nodiscard]] double BusyUs(int number) const {
    return times.contains(number) ? times.at(number).busy_us : 0;
  }

  [[nodiscard]] SourceListing::Line LineAt(int number, double busiest_us) const {
    if (number == 0) return {};
    if (!times.contains(number)) return {number, text[number - 1]};
    const SourceLine& line = times.at(number);
    const auto shown = [](double us) {
      return us < kLeastShownUs ? "" : fmt::format("{:.3f}", us);
    };
    const bool takes_time = std::max(line.busy_us, line.stall_us) >= kLeastShownUs;
    return {number,
            text[number - 1],
            shown(line.busy_us),
            shown(line.stall_us),
            takes_time ? PipeLabel(line.core, line.pipe) : "",
            line.busy_us / busiest_us};
  }

  std::span<const std::string> text;
  std::map<int, SourceLine> times;
  std::map<int, std::vector<Cell>> remarks;
};

// The lines' numbers in A and in B, row by row; 0 where one lacks the line.
std::vector<std::pair<int, int>> AlignedLines(const FileVersion& a, const FileVersion& b) {
  std::vector<std::pair<int, int>> rows;
  const std::vector<int> became = MatchLines(a.text, b.text);
  int done = 0;  // lines of B
  for (int i = 0; i < std::ssize(became); ++i) {
    const bool is_kept = became[i] >= done;
    while (done < became[i]) rows.emplace_back(0, ++done);
    rows.emplace_back(i + 1, is_kept ? ++done : 0);
  }
  while (done < std::ssize(b.text)) rows.emplace_back(0, ++done);
  return rows;
}

// Pairs of files of A and of B; a name is empty where that version lacks the file.
std::vector<std::pair<std::string, std::string>> PairedFiles(const Listing& a, const Listing& b) {
  std::vector<std::pair<std::string, std::string>> pairs;
  std::set<std::string> unpaired;
  for (const auto& [file, text] : a.texts) {
    if (!b.texts.contains(file)) unpaired.insert(file);
  }
  const bool one_went = unpaired.size() == 1 && a.texts.size() == b.texts.size();
  for (const auto& [file, text] : b.texts) {
    auto& pair = pairs.emplace_back(a.texts.contains(file) ? file : "", file);
    if (!pair.first.empty()) continue;
    const auto earlier =
        one_went ? unpaired.begin() : std::ranges::find(unpaired, BaseNameOf(file), BaseNameOf);
    if (earlier != unpaired.end()) pair.first = unpaired.extract(earlier).value();
  }
  for (const std::string& file : unpaired) pairs.emplace_back(file, "");
  return pairs;
}

struct RatedListing {
  SourceListing listing;
  std::vector<RowInterest> interests = {};  // of each row
  RowInterest most = RowInterest::kNone;
};

// `timed` says that both versions have times, so that they can be compared.
void FillRows(const FileVersion& a, const FileVersion& b, double busiest_us, bool timed,
              RatedListing& rated) {
  const bool has_a = rated.listing.versions.size() > 1;
  for (const auto& [in_a, in_b] : AlignedLines(a, b)) {
    SourceListing::Row& row = rated.listing.rows.emplace_back();
    if (has_a) row.lines.push_back(a.LineAt(in_a, busiest_us));
    row.lines.push_back(b.LineAt(in_b, busiest_us));
    const double change = (b.BusyUs(in_b) - a.BusyUs(in_a)) / busiest_us;
    if (timed && std::abs(change) >= kTellingLineShare) {
      row.tone = change > 0 ? Tone::kBad : Tone::kGood;
    }
    if (in_b > 0 && b.remarks.contains(in_b)) row.remarks = b.remarks.at(in_b);
    if (in_a > 0 && a.remarks.contains(in_a)) {
      for (const Cell& remark : a.remarks.at(in_a)) {
        row.remarks.emplace_back(remark.text + ", in " + rated.listing.versions[0], remark.tone);
      }
    }
    RowInterest interest = RowInterest::kNone;
    if (row.lines.back().share >= kTellingLineShare) interest = RowInterest::kBusy;
    if (row.tone != Tone::kPlain || row.edited()) interest = RowInterest::kChanged;
    if (std::ranges::count(row.remarks, Tone::kBad, &Cell::tone) > 0) {
      interest = RowInterest::kFailed;
    }
    rated.interests.push_back(interest);
    rated.most = std::max(rated.most, interest);
  }
}

// Returns whether any is open. An edit or a remark always is.
bool OpenRows(RowInterest least, RatedListing& rated) {
  constexpr size_t kContextRows = 2;
  std::vector<SourceListing::Row>& rows = rated.listing.rows;
  bool any = false;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rated.interests[i] < least && rows[i].remarks.empty() && !rows[i].edited()) continue;
    const size_t end = std::min(i + kContextRows + 1, rows.size());
    for (size_t near = i - std::min(i, kContextRows); near < end; ++near) rows[near].open = true;
    any = true;
  }
  return any;
}

void AddCaseSource(const CaseSource& shown, const Listing& a, const Listing& b,
                   const ArmNames& arms, Document& document) {
  double busiest_us = kLeastShownUs;
  for (const Listing* listing : {&a, &b}) {
    for (const SourceLine& line : listing->lines) {
      if (line.line > 0) busiest_us = std::max(busiest_us, line.busy_us);
    }
  }
  std::vector<RatedListing> files;
  for (const auto& [in_a, in_b] : PairedFiles(a, b)) {
    RatedListing& rated = files.emplace_back();
    rated.listing.file = BaseNameOf(in_b.empty() ? in_a : in_b);
    if (!in_a.empty() && BaseNameOf(in_a) != rated.listing.file) {
      rated.listing.file = fmt::format("{} and {}", BaseNameOf(in_a), rated.listing.file);
    }
    // A version that did not run to its end lists only the files that its failure names.
    if (in_b.empty() && b.lines.empty()) continue;
    if (!in_a.empty() || (!a.lines.empty() && !a.texts.empty())) rated.listing.versions = {arms.a};
    rated.listing.versions.push_back(arms.b);
    FillRows({a, in_a, shown.remarks_in_a}, {b, in_b, shown.remarks}, busiest_us,
             !a.lines.empty() && !b.lines.empty(), rated);
  }
  std::ranges::stable_sort(files, std::greater(), &RatedListing::most);
  document.Add(Heading{shown.name});
  const RowInterest least = std::max(files.front().most, RowInterest::kBusy);
  for (RatedListing& rated : files) {
    if (OpenRows(least, rated)) document.Add(std::move(rated.listing));
  }
}

}  // namespace

std::set<int> LinesNamedIn(const std::string& text, const std::string& file) {
  const std::string name = BaseNameOf(file) + ':';
  std::set<int> numbers;
  for (size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    const unsigned char before = at == 0 ? ' ' : text[at - 1];
    if (std::isalnum(before) != 0 || before == '_') continue;  // the end of another file's name
    numbers.insert(static_cast<int>(std::strtol(&text[at + name.size()], nullptr, 10)));
  }
  return numbers;
}

std::vector<LineRemark> RemarksOn(const CaseResult& result) {
  std::vector<LineRemark> remarks;
  for (const Finding& finding : result.findings) {
    const std::string_view weight = IsWaived(finding, result) ? "waived" : Name(finding.severity);
    remarks.push_back(
        {finding.message,
         {fmt::format("{} ({})", Name(finding.kind), weight), NoteOfFinding(finding).tone}});
  }
  if (result.status == CaseStatus::kError) {
    remarks.push_back({result.message, {"the error names this line", Tone::kBad}});
  }
  return remarks;
}

void AddSources(const Sources& sources, const std::vector<CaseSource>& cases, const ArmNames& arms,
                Document& document) {
  constexpr size_t kMostCases = 8;
  const Listing none;
  size_t count = 0;
  document.BeginSection("Source");
  for (const CaseSource& shown : cases) {
    const auto found = sources.cases.find(shown.name);
    if (found == sources.cases.end()) continue;
    const auto& [a, b] = found->second;
    if (!b || b->texts.empty() || ++count > kMostCases) continue;
    AddCaseSource(shown, a ? *a : none, *b, arms, document);
  }
  if (count == 0) return;
  document.Add(Paragraph{
      "Times are modelled and warm, on an average core: how long a line keeps its pipe busy, and "
      "how long the pipe stalls there. Pipes overlap, and no line has the launch's overhead, so "
      "they do not add up to the case's time."});
  if (count > kMostCases) {
    document.Add(Paragraph{fmt::format("{} more cases are in {}; `explain --lines` shows any.",
                                       count - kMostCases, kSourcesFile)});
  }
}

}  // namespace tilebench::cli
