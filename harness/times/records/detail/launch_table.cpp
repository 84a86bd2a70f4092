#include <fmt/core.h>

#include <utility>

#include "tilebench/times/records/detail/counters.h"
#include "tilebench/times/records/detail/csv_table.h"
#include "tilebench/times/records/detail/numbers.h"
#include "tilebench/times/records/detail/readers.h"
#include "tilebench/times/records/detail/spelling.h"
#include "tilebench/times/records/detail/start_times.h"

namespace tilebench {
namespace {

CsvColumn NameColumn(const CsvHeader& header) {
  return header.Find({"Name", "Op Name", "Kernel Name"});
}

CsvColumn DurationColumn(const CsvHeader& header) {
  return NameColumn(header) ? header.Find({"Duration", "Task Duration"}) : CsvColumn();
}

struct TensorColumnPlaces {
  CsvColumn shapes;
  CsvColumn dtypes;
  CsvColumn formats;
};

class LaunchTableReader {
 public:
  LaunchTableReader(TextReader text, CacheState cache, ProfileBuilder& builder)
      : table_(CsvTable::Open(std::move(text), DurationColumn,
                              "the columns Name and Duration(us), as in kernel_details.csv, or Op "
                              "Name and Task Duration(us), as in op_summary and OpBasicInfo")),
        cache_(cache),
        builder_(builder),
        first_launch_(builder.profile().launches.size()) {}

  void ReadAll() {
    while (table_.Next()) ReadRow();
    starts_.Settle(first_launch_, builder_);
    if (!table_.remarks().empty()) {
      builder_.Note(fmt::format("passed over {} rows of remarks or totals, the first on line {}",
                                table_.remarks().size(), table_.remarks().front()));
    }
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

  CsvTable table_;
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
  LaunchTableReader(std::move(text), cache, builder).ReadAll();
}

}  // namespace tilebench
