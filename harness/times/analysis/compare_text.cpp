#include "tilebench/times/analysis/compare_text.h"

#include <fmt/core.h>

#include "tilebench/base/text.h"
#include "tilebench/times/records/csv.h"

namespace tilebench {

// A factor reads better than a percentage from ten on.
std::string FormatChange(std::optional<double> ratio) {
  if (!ratio) return "";
  return ratio < 10 ? fmt::format("{:+.1f}%", 100 * (*ratio - 1)) : fmt::format("{:.3g}x", *ratio);
}

std::string FormatRatio(const std::optional<TimeRatio>& ratio) {
  if (!ratio) return "";
  if (ratio->low == ratio->high) return FormatChange(ratio->value);
  return fmt::format("{} ({} to {})", FormatChange(ratio->value), FormatChange(ratio->low),
                     FormatChange(ratio->high));
}

std::string FormatTotals(const ProfileComparison& comparison) {
  std::string text =
      fmt::format("A {} us, B {} us", FormatUs(comparison.a.compared_us.value_or(comparison.a.us)),
                  FormatUs(comparison.b.compared_us.value_or(comparison.b.us)));
  if (comparison.ratio) {
    text += ": " + FormatRatio(comparison.ratio);
    if (comparison.lengths_differ) text += " at equal length";
  }
  text += fmt::format("; {} {} time", Name(comparison.source),
                      comparison.source == TimeSource::kHost ? "host" : "device");
  if (comparison.cache != CacheState::kUnknown) text += fmt::format(", {}", Name(comparison.cache));
  if (comparison.source != TimeSource::kModel) text += ", 95% intervals";
  return text + fmt::format("; threshold {:g}%", 100 * comparison.threshold);
}

std::string OnRank(const std::string& name, int32_t rank) {
  return rank == kNoRank ? name : fmt::format("{} on rank {}", name, rank);
}

std::string FormatCsv(const ProfileComparison& comparison) {
  std::string text =
      "name,type,shapes,dtypes,cache,source,a_count,b_count,a_us,b_us,ratio,ratio_low,ratio_high,"
      "verdict,explanation\n";
  for (const ComparedRow& row : comparison.rows) {
    const std::string ratio = row.ratio ? fmt::format("{:.6g},{:.6g},{:.6g}", row.ratio->value,
                                                      row.ratio->low, row.ratio->high)
                                        : ",,";
    const auto cell = [](const std::string& words) { return CsvCell(Printable(words)); };
    text += fmt::format("{},{},{},{},{},{},{:.10g},{:.10g},{:.12g},{:.12g},{},{},{}\n",
                        cell(OnRank(row.name, row.rank)), cell(row.type), cell(row.shapes),
                        cell(row.dtypes), Name(row.cache), Name(comparison.source), row.a.count,
                        row.b.count, row.a.total_us, row.b.total_us, ratio, Name(row.verdict),
                        cell(row.explanation));
  }
  return text;
}

}  // namespace tilebench
