#include "tilebench/commands/triage/model_dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/files.h"
#include "tilebench/base/json.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/stored_tensor.h"
#include "tilebench/times/analysis/trend.h"

namespace tilebench {
namespace {

constexpr const char* kCallsFile = "dump.json";
constexpr const char* kSavedTensors = "dump_tensor_data";

// Two things are rewritten first. Python's bare NaN and Infinity, which are no JSON, become
// strings. And objects at the depth of the calls (1 is the root) become lists of each key and then
// its value, since a model makes more calls than an object may have keys.
Json ReadPythonJson(const std::filesystem::path& file, int depth_of_calls) {
  const std::string origin = Printable(file.string());
  const std::string text = DecodeText(ReadFile(file, kMaxResultBytes), origin);
  std::string json;
  int depth = 0;
  for (std::string_view rest = text; !rest.empty();) {
    size_t length = 1;
    const char first = rest[0];
    depth += first == '{' || first == '[';
    if (first == '"') {
      while (length < rest.size() && rest[length++] != '"') length += rest[length - 1] == '\\';
      json += rest.substr(0, length);
    } else if (rest.starts_with("NaN") || rest.starts_with("Infinity") ||
               rest.starts_with("-Infinity")) {
      length = rest.find(first == 'N' ? 'N' : 'y', 1) + 1;
      json += fmt::format("\"{}\"", rest.substr(0, length));
    } else {
      const size_t which = std::string_view("{:}").find(first);
      json += depth == depth_of_calls && which != std::string_view::npos ? "[,]"[which] : first;
    }
    depth -= first == '}' || first == ']';
    rest.remove_prefix(std::min(length, rest.size()));
  }
  return ParseJson(json, origin);
}

std::optional<double> StatisticOf(const Json& tensor, const char* key) {
  const Json value = tensor.value(key, Json());
  if (value.is_number()) return value.get<double>();
  if (value.is_boolean()) return value.get<bool>() ? 1 : 0;
  if (!value.is_string()) return {};
  const auto& text = value.get_ref<const std::string&>();
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  return *end == 0 && !text.empty() ? std::optional(number) : std::nullopt;
}

// "torch.float16", or MindSpore's "Float16". None for a type that tilebench lacks.
std::optional<DType> DumpedType(std::string name) {
  name = Lowercase(name.substr(name.rfind('.') + 1));
  for (int code = 0; code < kDTypeCount; ++code) {
    if (Name(static_cast<DType>(code)) == name) return static_cast<DType>(code);
  }
  return {};
}

DumpedTensor ParseDumpedTensor(const JsonField& field, const std::filesystem::path& files) {
  DumpedTensor tensor = {.shape = field["shape"].AsInts(),
                         .dtype = DumpedType(field["dtype"].AsString())};
  const Json& json = field.json();
  if (json.value("data_name", Json()).is_string()) {
    // The folder has been moved since `dump_data_dir` was written, as often as not.
    const std::filesystem::path file =
        files / std::filesystem::path(field["data_name"].AsString()).filename();
    if (std::error_code ignored; is_regular_file(file, ignored)) tensor.file = file;
  }
  const std::optional<double> max = StatisticOf(json, "Max");
  const std::optional<double> min = StatisticOf(json, "Min");
  if (max && min) {
    tensor.statistics = {*max, *min, StatisticOf(json, "Mean").value_or(NAN),
                         StatisticOf(json, "Norm").value_or(NAN)};
  }
  return tensor;
}

// Every tensor in an argument or a result, which may be a list or a dictionary of others.
void CollectTensors(const JsonField& field, const DumpedTensor& place,
                    const std::filesystem::path& files, DumpedCall& call) {
  const auto visit = [&](const JsonField& inner, const std::string& key) {
    CollectTensors(inner, {place.name + '.' + key, place.is_output}, files, call);
  };
  const Json& json = field.json();
  if (json.is_array()) {
    int index = 0;
    for (const JsonField& item : field.Items()) visit(item, std::to_string(index++));
  } else if (json.contains("shape") && json.contains("dtype") && json["dtype"].is_string()) {
    DumpedTensor& tensor = call.tensors.emplace_back(ParseDumpedTensor(field, files));
    tensor.name = place.name;
    tensor.is_output = place.is_output;
  } else if (json.is_object()) {
    for (const std::string& key : field.Keys()) visit(field[key], key);
  }
}

std::vector<DumpedCall> ListedCalls(const std::filesystem::path& folder) {
  const std::filesystem::path file = folder / kCallsFile;
  const Json json = ReadPythonJson(file, 2);
  const std::string origin = Printable(file.string());
  const JsonField data = JsonField(json, origin)["data"];
  const Json& items = data.AsList();
  std::vector<DumpedCall> calls;
  for (size_t at = 0; at < items.size(); at += 2) {
    if (!items[at].is_string() || at + 1 == items.size()) {
      data.Fail("expected each call by its name");
    }
    DumpedCall& call = calls.emplace_back(DumpedCall{items[at].get<std::string>()});
    const JsonField entry(items[at + 1], origin, "data." + Printable(call.name));
    // A module's gradients are listed by their parameters' names.
    const bool are_gradients = call.name.find(".parameters_grad") != std::string::npos;
    for (const std::string& key : entry.Keys()) {
      const std::string name = key == "input_args"     ? "input"
                               : key == "input_kwargs" ? "kwargs"
                                                       : key;
      CollectTensors(entry[key], {name, are_gradients || key == "output"}, folder / kSavedTensors,
                     call);
    }
  }
  return calls;
}

// Where a file's name, such as Module.a.output.Linear.forward.0.output.0, passes from the call to
// the tensor. A module may have any name, so the last pass and role count.
size_t EndOfCallName(const std::string& stem) {
  size_t pass = 0;
  for (const char* word : {".forward.", ".backward."}) {
    if (const size_t at = stem.rfind(word); at != std::string::npos) pass = std::max(pass, at);
  }
  size_t end = std::string::npos;
  for (const char* role : {".input.", ".kwargs.", ".parameters.", ".output."}) {
    if (pass > 0) end = std::min(end, stem.find(role, pass));
  }
  return end;
}

void AddUnlistedCalls(const std::filesystem::path& files, std::vector<DumpedCall>& calls) {
  std::set<std::string> listed;
  for (const DumpedCall& call : calls) listed.insert(call.name);
  std::map<std::string, std::pair<std::filesystem::file_time_type, DumpedCall>> found;
  for (const std::filesystem::path& file : EntriesInNameOrder(files)) {
    const std::string stem = file.stem();
    const size_t end = EndOfCallName(stem);
    if (end == std::string::npos || listed.contains(stem.substr(0, end))) continue;
    std::error_code unreadable;
    const auto written = last_write_time(file, unreadable);
    if (unreadable || !StatesItsShape(file)) continue;
    auto& [time, call] =
        found.try_emplace(stem.substr(0, end), written, DumpedCall{stem.substr(0, end), {}, false})
            .first->second;
    time = std::max(time, written);
    const std::string name = stem.substr(end + 1);
    call.tensors.push_back({name, name.starts_with("output."), file});
  }
  std::multimap<std::filesystem::file_time_type, DumpedCall> by_time;
  for (auto& entry : found) by_time.insert(std::move(entry.second));
  for (auto& entry : by_time) calls.push_back(std::move(entry.second));
}

bool HoldsCalls(const std::filesystem::path& folder) {
  return exists(folder / kCallsFile) || is_directory(folder / kSavedTensors);
}

// The folders whose names are `prefix` and perhaps a number, in the order of those.
std::vector<std::filesystem::path> Numbered(const std::filesystem::path& folder,
                                            const std::string& prefix) {
  std::vector<std::filesystem::path> found = EntriesInNameOrder(folder);
  std::erase_if(found, [&](const std::filesystem::path& path) {
    const std::string name = path.filename();
    return !name.starts_with(prefix) || !is_directory(path) ||
           name.find_first_not_of("0123456789", prefix.size()) != std::string::npos;
  });
  return found;
}

void AddRanks(const std::filesystem::path& folder, const std::string& step,
              std::vector<DumpFolder>& found) {
  if (HoldsCalls(folder)) found.push_back({folder, step, ""});
  for (const std::filesystem::path& rank : Numbered(folder, "rank")) {
    if (HoldsCalls(rank)) found.push_back({rank, step, rank.filename()});
  }
  int index = 0;  // a process's id differs from run to run
  for (const std::filesystem::path& process : Numbered(folder, "proc")) {
    if (HoldsCalls(process)) found.push_back({process, step, fmt::format("proc{}", index++)});
  }
}

}  // namespace

bool IsModelDump(const std::filesystem::path& path) {
  std::error_code ignored;
  return is_directory(path, ignored) || path.filename() == kCallsFile;
}

std::vector<DumpFolder> FindDumpFolders(const std::filesystem::path& path) {
  if (!exists(path)) throw SystemFailure("read", path, ENOENT);
  if (path.filename() == kCallsFile) return {{path.has_parent_path() ? path.parent_path() : "."}};
  std::vector<DumpFolder> found;
  AddRanks(path, "", found);
  for (const std::filesystem::path& step : Numbered(path, "step")) {
    AddRanks(step, step.filename(), found);
  }
  if (!found.empty()) return found;
  throw InputError(fmt::format(
      "{}: is a folder, but no msprobe dump: there is no {} in it, or under step*/rank*",
      Printable(path.string()), kCallsFile));
}

std::vector<DumpedCall> ReadDumpedCalls(const std::filesystem::path& folder) {
  std::vector<DumpedCall> calls;
  if (exists(folder / kCallsFile)) calls = ListedCalls(folder);
  if (is_directory(folder / kSavedTensors)) AddUnlistedCalls(folder / kSavedTensors, calls);
  return calls;
}

// stack.json maps either a call to its frames, or a number to some calls and their frames. A frame
// reads "File a.py, line 7, in f, \n code".
std::string CallSiteOf(const std::filesystem::path& folder, const std::string& call) {
  Json stacks;
  try {
    stacks = ReadPythonJson(folder / "stack.json", 1);
  } catch (const InputError&) {
    return "";  // the verdict does not need it
  }
  Json frames;
  for (size_t at = 1; stacks.is_array() && at < stacks.size(); at += 2) {
    const Json& entry = stacks[at];
    if (stacks[at - 1] == call) frames = entry;
    const bool is_shared = entry.is_array() && entry.size() == 2 && entry[0].is_array();
    if (is_shared && std::count(entry[0].begin(), entry[0].end(), call) > 0) frames = entry[1];
  }
  for (const Json& frame : frames) {
    const std::string text = frame.is_string() ? frame.get<std::string>() : "";
    const auto is_in = [&](const char* package) { return text.find(package) != std::string::npos; };
    if (!text.starts_with("File ") || is_in("/torch/") || is_in("/torch_npu/") ||
        is_in("/msprobe/")) {
      continue;
    }
    constexpr size_t kShownBytes = 300;
    const size_t start = text.find(' ') + 1;
    return Excerpt(text.substr(start, text.find(", \n") - start), kShownBytes);
  }
  return "";
}

}  // namespace tilebench
