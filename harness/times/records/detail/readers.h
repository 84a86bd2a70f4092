#pragma once

#include <filesystem>

#include "tilebench/base/json.h"
#include "tilebench/base/text_reader.h"
#include "tilebench/times/records/detail/profile_builder.h"

namespace tilebench {

// Each adds one file's launches to the builder, and throws InputError.

// kernel_details.csv, op_summary or OpBasicInfo, of any level and age.
void ReadLaunchTable(TextReader text, CacheState cache, ProfileBuilder& builder);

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
