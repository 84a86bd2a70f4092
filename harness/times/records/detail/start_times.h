#pragma once

#include <cstddef>

#include "tilebench/times/records/detail/csv_table.h"
#include "tilebench/times/records/detail/profile_builder.h"

namespace tilebench {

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

}  // namespace tilebench
