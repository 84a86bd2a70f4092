#include "tilebench/times/records/detail/start_times.h"

#include <algorithm>
#include <optional>

#include "tilebench/times/records/detail/numbers.h"

namespace tilebench {
namespace {

constexpr int kNsPerUs = 1000;
// A later start counts from 1970 rather than from the run's own beginning: this is in 1973.
constexpr double kEarliestDateNs = 1e17;

// A short number in scientific notation may be exact; a date cannot be.
bool IsTruncatedDate(const Timestamp& start) {
  return start.ns >= kEarliestDateNs && start.resolution_ns > kNsPerUs;
}

// A date in whole microseconds has 16 digits, and a spreadsheet makes the last one 0.
bool LooksRounded(const Timestamp& start) {
  return start.ns >= kEarliestDateNs && start.resolution_ns == kNsPerUs &&
         start.ns % (int64_t{10} * kNsPerUs) == 0;
}

}  // namespace

StartTimeColumn::StartTimeColumn(const CsvHeader& header)
    : start_(header.Find({"Start Time", "Task Start Time"})),
      wait_(header.Find({"Wait Time", "Task Wait Time"})) {}

void StartTimeColumn::Read(const CsvTable& table, LaunchRecord& launch) {
  const std::string_view cell = table.Cell(start_);
  if (IsMissingCell(cell)) return;
  const char mark = table.decimal_mark();
  std::optional<Timestamp> start = ParseTimestamp(cell, mark, start_.unit_exponent);
  if (!start && !start_.has_unit) start = ParseTimestamp(cell, mark, kNanosecondExponent);
  if (!start || IsTruncatedDate(*start)) {
    any_damaged_ = true;
    return;
  }
  launch.start_ns = start->ns;
  all_rounded_ &= LooksRounded(*start);
  if (!start_.has_unit && launch.timed()) {
    elapsed_us_ += launch.duration_us + ParseCellNumber(table.Cell(wait_), mark).value_or(0);
  }
}

void StartTimeColumn::Settle(size_t first_launch, ProfileBuilder& builder) const {
  std::deque<LaunchRecord>& all = builder.profile().launches;
  const auto first = all.begin() + first_launch;
  if (any_damaged_) {
    for (auto at = first; at != all.end(); ++at) at->start_ns = LaunchRecord::kUnknownStart;
    builder.Note(
        "start times are damaged, as when a spreadsheet saves them, so busy time is unknown");
    return;
  }
  if (all.end() - first < 2 || !std::ranges::all_of(first, all.end(), &LaunchRecord::has_start)) {
    return;
  }
  if (all_rounded_) {
    builder.Note("start times are rounded to 10 us, as by a spreadsheet, so busy time is rough");
  }
  // Waits and durations add up to the true span. Nanoseconds read as microseconds give 1000 times
  // that, and overlapping streams only ever give less.
  constexpr double kTooLongASpan = 100;
  const double span_us = (1.0 * all.back().start_ns - first->start_ns) / kNsPerUs;
  if (!start_.has_unit && wait_ && span_us > kTooLongASpan * elapsed_us_) {
    for (auto at = first; at != all.end(); ++at) at->start_ns /= kNsPerUs;
  }
}

}  // namespace tilebench
