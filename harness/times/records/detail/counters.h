#pragma once

#include <optional>
#include <span>

#include "tilebench/times/records/csv_table.h"
#include "tilebench/times/records/profile.h"

namespace tilebench {

// One row's hardware counters.
struct CounterReading {
  std::optional<PipeTimes> pipes;
  bool impossible = false;
  // On the chip, where this row's figures imply the counts.
  int cube_cores = 0;
  int vector_cores = 0;
};

// The counter columns of a table, in the spelling of any chip.
class CounterColumns {
 public:
  explicit CounterColumns(const CsvHeader& header);

  // Of the table's current row. Counters that cannot fit in `launch` are impossible.
  [[nodiscard]] CounterReading Read(const CsvTable& table, const LaunchRecord& launch) const;
  // The same for a value for each of the header's columns.
  [[nodiscard]] CounterReading Read(std::span<const std::optional<double>> values,
                                    const LaunchRecord& launch) const;

 private:
  struct Core {
    CsvColumn time;
    CsvColumn cycles;
  };

  // `counter` gives a column's value, or 0 if it has none.
  template <typename Counter>
  [[nodiscard]] CounterReading ReadWith(Counter counter, const LaunchRecord& launch) const;

  Core cube_;
  Core vector_;
  CsvColumn utilization_;
  PerProfiledPipe<CsvColumn> times_;
  PerProfiledPipe<CsvColumn> ratios_;
  bool one_core_ = false;  // a 910A or a 310, whose one kind of core has both units
};

}  // namespace tilebench
