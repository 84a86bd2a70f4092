#include <fmt/core.h>

#include "tilebench/times/records/detail/numbers.h"
#include "tilebench/times/records/detail/readers.h"

namespace tilebench {

// communication_statistic.csv has the same columns but for the core.
CsvColumn TotalTimeOfTypes(const CsvHeader& header) {
  const bool of_kernels =
      header.Find({"OP Type"}) && header.Find({"Core Type"}) && header.Find({"Count"});
  return of_kernels ? header.Find({"Total Time"}) : CsvColumn();
}

void ReadOpStatistic(CsvTable& table, ProfileBuilder& builder) {
  // A count becomes as many records, so a few bytes could ask for any amount of memory.
  constexpr size_t kMostLaunches = 20'000'000;
  const CsvHeader& header = table.header();
  const CsvColumn type = header.Find({"OP Type"});
  const CsvColumn core = header.Find({"Core Type"});
  const CsvColumn count = header.Find({"Count"});
  const CsvColumn device = header.Find({"Device_id"});
  const CsvColumn total = TotalTimeOfTypes(header);
  Profile& profile = builder.profile();
  while (table.Next()) {
    if (table.Cell(type).empty()) {
      table.Fail(type, "so the row is no kernel; if it is a sum, delete it");
    }
    const double launches = table.Number(count).value_or(0);
    if (launches < 1 || launches != std::trunc(launches)) {
      table.Fail(count, "which is no count of launches");
    }
    if (launches + profile.launches.size() > kMostLaunches) {
      table.Fail(count, fmt::format("which makes more than {} launches in all", kMostLaunches));
    }
    LaunchRecord& launch =
        builder.Add({.name = table.Cell(type), .type = table.Cell(type), .core = table.Cell(core)});
    if (const std::optional<double> total_us = table.Microseconds(total)) {
      launch.duration_us = *total_us / launches;
      if (!IsPlausibleDuration(launch.duration_us)) {
        table.Fail(total, "which is not between zero and a day a launch");
      }
    }
    launch.device = table.IndexOr(device, LaunchRecord::kUnknown);
    profile.launches.insert(profile.launches.end(), static_cast<size_t>(launches) - 1,
                            LaunchRecord(launch));
  }
  profile.only_means = true;
  builder.Note("op_statistic gives each type's count and total, but no names, shapes or scatter");
}

}  // namespace tilebench
