#pragma once

#include <filesystem>

#include "tilebench/base/json.h"
#include "tilebench/base/text_reader.h"
#include "tilebench/times/records/csv_table.h"
#include "tilebench/times/records/detail/profile_builder.h"

namespace tilebench {

// Each adds one file's launches to the builder, and throws InputError.

// kernel_details.csv, op_summary or OpBasicInfo, of any level and age; or op_statistic.
void ReadLaunchTable(TextReader text, CacheState cache, ProfileBuilder& builder);

// op_statistic.csv, whose header has TotalTimeOfTypes.
void ReadOpStatistic(CsvTable& table, ProfileBuilder& builder);
CsvColumn TotalTimeOfTypes(const CsvHeader& header);

// torch_npu's ascend_pytorch_profiler*.db, or msprof*.db.
void ReadProfileDatabase(const std::filesystem::path& file, ProfileBuilder& builder);
// kNoRank unless it names just one.
int32_t RankInDatabase(const std::filesystem::path& file);

// Gives the launch just read from an OpBasicInfo the counters in msprof op's PipeUtilization.
void ReadPipeUtilization(TextReader text, ProfileBuilder& builder);

// Old MindSpore's aicore_intermediate_*_detail.csv, with the framework_raw_*.csv beside it.
void ReadLegacyMindSpore(const std::filesystem::path& path, ProfileBuilder& builder);

// A profiler's trace_view.json.
void ReadTraceEvents(TextReader text, ProfileBuilder& builder);

void ReadGoogleBenchmark(const JsonField& document, ProfileBuilder& builder);

// What a run.json says about its cases; and their times, if the builder holds no launch yet.
void ReadRunDocument(const JsonField& document, ProfileBuilder& builder);

}  // namespace tilebench
