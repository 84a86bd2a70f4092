#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/tensor/tensor.h"

// What msprobe, the vendor's precision tool, dumps of a model: the tensors of every call, in a
// folder <dump_path>/step<N>/rank<R> for each step and process. Errors are InputErrors.
namespace tilebench {

struct DumpStatistics {
  double max = 0;
  double min = 0;
  double mean = 0;
  double norm = 0;
};

struct DumpedTensor {
  std::string name;  // within its call: "output.0", "input.1", "parameters.weight"
  bool is_output = false;
  std::filesystem::path file = {};  // empty if it was not saved
  // What dump.json says, if it lists the call and knows the type.
  std::optional<Shape> shape = {};
  std::optional<DType> dtype = {};
  std::optional<DumpStatistics> statistics = {};
};

struct DumpedCall {
  std::string name;  // "Functional.relu.0.forward"
  std::vector<DumpedTensor> tensors = {};
  bool listed = true;  // false if only its files are there, as after a crash
};

struct DumpFolder {
  std::filesystem::path path;
  std::string step;  // "step3"; empty if the path given lies inside a step
  std::string rank;  // "rank0"; "proc0" for a step's first process that has no rank; or empty
};

// Whether the path can only mean such a dump: it is a folder, or a dump.json.
bool IsModelDump(const std::filesystem::path& path);

// Those at or under `path`, by step and then by rank. There is at least one.
std::vector<DumpFolder> FindDumpFolders(const std::filesystem::path& path);

// In the order in which they returned. Those that are not listed come last, oldest first.
std::vector<DumpedCall> ReadDumpedCalls(const std::filesystem::path& folder);

// The innermost line outside PyTorch that made the call, by stack.json; empty if that does not say.
std::string CallSiteOf(const std::filesystem::path& folder, const std::string& call);

}  // namespace tilebench
