#include <algorithm>
#include <utility>

#include "tilebench/times/records/detail/counters.h"
#include "tilebench/times/records/detail/csv_table.h"
#include "tilebench/times/records/detail/readers.h"

namespace tilebench {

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
