#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "tilebench/base/letter_case.h"
#include "tilebench/times/records/csv_table.h"
#include "tilebench/times/records/detail/readers.h"
#include "tilebench/times/records/kernel_details.h"

namespace tilebench {
namespace {

struct FrameworkRow {
  std::string type;
  int32_t block_dim = 0;
  TensorColumns inputs;
  TensorColumns outputs;
};

// Some versions do head the column of names with "time".
CsvColumn FullNameColumn(const CsvHeader& header) {
  return header.Find({"full_op_name", "full_kernel_name", "full_op_time", "full_kernel_time"});
}

CsvColumn ExecutionTimeColumn(const CsvHeader& header) {
  return FullNameColumn(header) ? header.Find({"execution_time", "task_duration"}) : CsvColumn();
}

// "2,8" in most versions, and [2, 8] in some.
std::string ShapeText(const JsonField& shape) {
  return shape.json().is_array() ? fmt::to_string(fmt::join(shape.AsInts(), ","))
                                 : shape.AsString();
}

// From the keys input_0, input_1...; or, in later versions, Input_0, Input_1...
TensorColumns TensorsOf(const JsonField& op_info, std::string prefix) {
  if (!op_info.Has(prefix + '0')) prefix[0] = static_cast<char>(std::toupper(prefix[0]));
  TensorColumns tensors;
  for (int i = 0; op_info.Has(prefix + std::to_string(i)); ++i) {
    const JsonField tensor = op_info[prefix + std::to_string(i)];
    std::string dtype = tensor["data_type"].AsString();  // NUMBER_TYPE_FLOAT32
    dtype = Lowercase(dtype.substr(dtype.rfind('_') + 1));
    const std::string separator = i > 0 ? ";" : "";
    tensors.shapes += separator + ShapeText(tensor["shape"]);
    tensors.dtypes += separator + ProfilerDtypeName(dtype);
    tensors.formats += separator + tensor["format"].AsString();
  }
  return tensors;
}

TensorCells CellsOf(const TensorColumns& tensors) {
  return {tensors.shapes, tensors.dtypes, tensors.formats};
}

std::map<std::string, FrameworkRow> ReadFrameworkRows(TextReader text) {
  const std::string origin = text.origin();
  CsvTable table = CsvTable::Open(std::move(text), FullNameColumn, "the column full_op_name");
  const CsvColumn name = FullNameColumn(table.header());
  const CsvColumn type = table.header().Find({"op_type", "kernel_type"});
  const CsvColumn block_dim = table.header().Find({"block_dim"});
  const CsvColumn op_info = table.header().Find({"op_info"});
  std::map<std::string, FrameworkRow> rows;
  while (table.Next()) {
    FrameworkRow& row = rows[std::string(table.Cell(name))];
    row = {.type = std::string(table.Cell(type)), .block_dim = table.IndexOr(block_dim, 0)};
    if (table.Cell(op_info).empty()) continue;
    const std::string where = origin + ": line " + std::to_string(table.line());
    const Json info = ParseJson(table.Cell(op_info), where);
    row.inputs = TensorsOf(JsonField(info, where), "input_");
    row.outputs = TensorsOf(JsonField(info, where), "output_");
  }
  return rows;
}

// aicore_intermediate_3_detail.csv goes with framework_raw_3.csv.
std::filesystem::path FrameworkFileOf(const std::filesystem::path& detail) {
  std::string rank = detail.filename().string();
  std::erase_if(rank, [](unsigned char c) { return !std::isdigit(c); });
  return detail.parent_path() / ("framework_raw_" + rank + ".csv");
}

}  // namespace

void ReadLegacyMindSpore(const std::filesystem::path& path, ProfileBuilder& builder) {
  std::map<std::string, FrameworkRow> framework;
  if (std::error_code ignored; exists(FrameworkFileOf(path), ignored)) {
    framework = ReadFrameworkRows(TextReader::OfFile(FrameworkFileOf(path), builder.decoding()));
  }
  CsvTable table = CsvTable::Open(TextReader::OfFile(path, builder.decoding()), ExecutionTimeColumn,
                                  "the columns full_op_name and execution_time");
  const CsvColumn name = FullNameColumn(table.header());
  const CsvColumn core = table.header().Find({"task_type"});
  const CsvColumn milliseconds = ExecutionTimeColumn(table.header());
  while (table.Next()) {
    const FrameworkRow& row = framework[std::string(table.Cell(name))];
    LaunchRecord& launch = builder.Add({.name = table.Cell(name),
                                        .type = row.type,
                                        .core = table.Cell(core),
                                        .inputs = CellsOf(row.inputs),
                                        .outputs = CellsOf(row.outputs)});
    launch.block_dim = row.block_dim;
    if (const std::optional<double> time = table.Number(milliseconds)) {
      launch.duration_us = *time * 1e3;
      if (!IsPlausibleDuration(launch.duration_us)) {
        table.Fail(milliseconds, "which is not between zero and a day");
      }
    }
  }
  builder.Note("old MindSpore keeps one mean per kernel, which counts here as one launch");
}

}  // namespace tilebench
