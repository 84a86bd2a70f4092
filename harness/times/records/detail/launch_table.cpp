#include <fmt/core.h>

#include <utility>

#include <algorithm>
#include <cstddef>
#include <optional>
#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/times/records/csv_table.h"
#include "tilebench/times/records/detail/counters.h"
#include "tilebench/times/records/detail/numbers.h"
#include "tilebench/times/records/detail/profile_builder.h"
#include "tilebench/times/records/detail/readers.h"
#include "tilebench/times/records/kernel_details.h"

namespace tilebench {
namespace {

CsvColumn NameColumn(const CsvHeader& header) {
  return header.Find({"Name", "Op Name", "Kernel Name"});
}

CsvColumn DurationColumn(const CsvHeader& header) {
  return NameColumn(header) ? header.Find({"Duration", "Task Duration"}) : CsvColumn();
}

CsvColumn TimeColumn(const CsvHeader& header) {
  const CsvColumn duration = DurationColumn(header);
  return duration ? duration : TotalTimeOfTypes(header);
}

// The profilers' other tables have names and durations too.
void RequireKernelList(const CsvHeader& header, const std::string& origin) {
  if (header.Find({"Accelerator Core", "Task Type", "Core Type", "Block Dim", "Block Num"})) return;
  for (const auto& [column, subject] :
       {std::pair{header.Find({"Allocation Time", "Release Time", "Active Duration",
                               "Allocation Total Allocated"}),
                  "allocations of memory"},
        {header.Find({"Host Self Duration", "Host Total Duration", "Call Stack", "API Name"}),
         "the host's calls"}}) {
    if (!column) continue;
    throw InputError(fmt::format(
        "{}: is no kernel list: its column '{}' shows that it times {}; name the profiler's folder "
        "or its kernel_details.csv",
        origin, Printable(header.heading(column)), subject));
  }
}

struct TensorColumnPlaces {
  CsvColumn shapes;
  CsvColumn dtypes;
  CsvColumn formats;
};

// A table's start times. Whether they can be trusted, and in which unit an old heading without one
// counts, shows only once every row is read.
class StartTimeColumn {
 public:
  explicit StartTimeColumn(const CsvHeader& header);

  // From the table's current row. The launch already has its duration.
  void Read(const CsvTable& table, LaunchRecord& launch);
  // Corrects or removes the starts of the table's launches, which are the builder's from
  // `first_launch` on.
  void Settle(size_t first_launch, ProfileBuilder& builder) const;

 private:
  CsvColumn start_;
  CsvColumn wait_;
  bool any_damaged_ = false;
  bool all_rounded_ = true;  // to the 15 digits that a spreadsheet keeps
  double elapsed_us_ = 0;    // durations and waits, summed if the heading has no unit
};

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

class LaunchTableReader {
 public:
  LaunchTableReader(CsvTable& table, CacheState cache, ProfileBuilder& builder)
      : table_(table),
        cache_(cache),
        builder_(builder),
        first_launch_(builder.profile().launches.size()) {}

  void ReadAll() {
    while (table_.Next()) ReadRow();
    starts_.Settle(first_launch_, builder_);
    builder_.profile().impossible_counters += impossible_;
    if (impossible_ > 0) {
      builder_.Note(fmt::format(
          "impossible counters in {} rows, the first on line {}: only their durations are used",
          impossible_, first_impossible_line_));
    }
  }

 private:
  [[nodiscard]] CsvColumn Find(std::initializer_list<std::string_view> names) const {
    return table_.header().Find(names);
  }

  void ReadRow() {
    SettleSource();
    if (IsMissingCell(table_.Cell(name_)) && IsMissingCell(table_.Cell(type_))) {
      table_.Fail(name_, "so the row is no kernel; if it is a sum, delete it");
    }
    LaunchRecord& launch = builder_.Add(Signature());
    if (const std::optional<double> duration = table_.Microseconds(duration_)) {
      if (!IsPlausibleDuration(*duration)) {
        table_.Fail(duration_, "which is not between zero and a day; write N/A if it is missing");
      }
      launch.duration_us = *duration;
    }
    launch.step = table_.IndexOr(step_, LaunchRecord::kUnknown);
    launch.device = table_.IndexOr(device_, LaunchRecord::kUnknown);
    launch.stream = table_.IndexOr(stream_, LaunchRecord::kUnknown);
    launch.block_dim = table_.IndexOr(block_dim_, 0);
    launch.cache = cache_;
    starts_.Read(table_, launch);
    ReadCounters(launch);
    NoteThrottling();
  }

  [[nodiscard]] SignatureCells Signature() const {
    const auto tensors = [&](const TensorColumnPlaces& at) -> TensorCells {
      return {table_.Cell(at.shapes), table_.Cell(at.dtypes), table_.Cell(at.formats)};
    };
    return {.name = table_.Cell(IsMissingCell(table_.Cell(name_)) ? type_ : name_),
            .type = table_.Cell(type_),
            .core = table_.Cell(core_),
            .inputs = tensors(inputs_),
            .outputs = tensors(outputs_)};
  }

  void SettleSource() {
    Profile& profile = builder_.profile();
    const TimeSource source =
        table_.Cell(state_) == kModelledState ? TimeSource::kModel : TimeSource::kChip;
    if (profile.launches.empty()) profile.source = source;
    if (profile.source != source) {
      table_.Fail(state_ ? state_ : name_,
                  "which mixes modelled and measured rows; keep them apart");
    }
  }

  void ReadCounters(LaunchRecord& launch) {
    const CounterReading reading = counters_.Read(table_, launch);
    launch.pipes = reading.pipes;
    if (reading.impossible && impossible_++ == 0) first_impossible_line_ = table_.line();
    if (reading.cube_cores > 0) {
      builder_.VoteForCores({reading.cube_cores, reading.vector_cores});
    }
  }

  void NoteThrottling() {
    const int32_t current = table_.IndexOr(current_mhz_, 0);
    const int32_t rated = table_.IndexOr(rated_mhz_, 0);
    if (current > 0 && current < rated) {
      builder_.Note(fmt::format("the chip ran at {} MHz, below its rated {} MHz", current, rated));
    }
  }

  CsvTable& table_;
  CacheState cache_;
  ProfileBuilder& builder_;
  size_t first_launch_;

  CsvColumn name_ = NameColumn(table_.header());
  CsvColumn duration_ = DurationColumn(table_.header());
  CsvColumn type_ = Find({"Type", "OP Type"});
  CsvColumn state_ = Find({"OP State"});
  CsvColumn core_ = Find({"Accelerator Core", "Task Type"});
  CsvColumn step_ = Find({"Step Id", "Infer ID"});
  CsvColumn device_ = Find({"Device_id"});
  CsvColumn stream_ = Find({"Stream ID"});
  CsvColumn block_dim_ = Find({"Block Num", "Block Dim"});
  TensorColumnPlaces inputs_{Find({"Input Shapes"}), Find({"Input Data Types"}),
                             Find({"Input Formats"})};
  TensorColumnPlaces outputs_{Find({"Output Shapes"}), Find({"Output Data Types"}),
                              Find({"Output Formats"})};
  CsvColumn current_mhz_ = Find({"Current Freq"});
  CsvColumn rated_mhz_ = Find({"Rated Freq"});
  StartTimeColumn starts_{table_.header()};
  CounterColumns counters_{table_.header()};

  int64_t impossible_ = 0;
  int64_t first_impossible_line_ = 0;
};

}  // namespace

void ReadLaunchTable(TextReader text, CacheState cache, ProfileBuilder& builder) {
  const std::string origin = text.origin();
  CsvTable table = CsvTable::Open(
      std::move(text), TimeColumn,
      "the columns Name and Duration(us), as in kernel_details.csv, or Op Name and Task "
      "Duration(us), as in op_summary and OpBasicInfo, or OP Type, Core Type, Count and Total "
      "Time(us), as in op_statistic");
  RequireKernelList(table.header(), origin);
  if (DurationColumn(table.header())) {
    LaunchTableReader(table, cache, builder).ReadAll();
  } else {
    ReadOpStatistic(table, builder);
  }
  if (!table.remarks().empty()) {
    builder.Note(fmt::format("passed over {} rows of remarks or totals, the first on line {}",
                             table.remarks().size(), table.remarks().front()));
  }
}

void ReadPipeUtilization(TextReader text, ProfileBuilder& builder) {
  CsvTable table = CsvTable::Open(
      std::move(text),
      [](const CsvHeader& header) {
        return header.Find({"aiv_time", "aic_time"});
      },
      "the column aiv_time(us) or aic_time(us)");
  const CounterColumns columns(table.header());
  LaunchRecord& launch = builder.profile().launches.back();

  // A row is one program on one core. The launch gets the means over each kind of core.
  PipeTimes sums;
  int cube_rows = 0;
  int vector_rows = 0;
  while (table.Next()) {
    const CounterReading reading = columns.Read(table, launch);
    if (reading.impossible) {
      ++builder.profile().impossible_counters;
      builder.Note("impossible counters in a PipeUtilization file: it is not used");
      return;
    }
    if (!reading.pipes) continue;
    cube_rows += reading.pipes->cube_us > 0;
    vector_rows += reading.pipes->vector_us > 0;
    sums.cube_us += reading.pipes->cube_us;
    sums.vector_us += reading.pipes->vector_us;
    for (const ProfiledPipe pipe : kProfiledPipes) {
      sums.busy_us[pipe] += reading.pipes->busy_us[pipe];
    }
  }
  if (cube_rows + vector_rows == 0) return;
  const auto average = [&](float& sum, bool cube) {
    sum /= static_cast<float>(std::max(1, cube ? cube_rows : vector_rows));
  };
  average(sums.cube_us, true);
  average(sums.vector_us, false);
  for (const ProfiledPipe pipe : kProfiledPipes) average(sums.busy_us[pipe], OnCubeCore(pipe));
  launch.pipes = sums;
}

}  // namespace tilebench
