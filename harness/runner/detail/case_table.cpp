#include "tilebench/runner/detail/case_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/letter_case.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/detail/project_attrs.h"
#include "tilebench/runner/detail/project_case.h"
#include "tilebench/tensor/generate.h"
#include "tilebench/times/records/csv_table.h"
#include "tilebench/toolkit/project/signatures.h"

namespace tilebench {
namespace {

using project::Parameter;

// A row that cannot be a case, and why.
struct UnfitRow {
  std::string reason;
};

// Reads a cell that holds tuples, lists, dicts, strings and numbers as Python writes them. A word
// that JSON lacks, such as inf or float16, becomes a string.
Json ParsePython(std::string_view text) {
  static const std::map<std::string_view, std::string_view> words = {
      {"None", "null"}, {"True", "true"}, {"False", "false"}};
  std::string json;
  while (!text.empty()) {
    const char first = text[0];
    size_t length = 1;
    if (first == '\'' || first == '"') {
      length = std::min(text.find(first, 1), text.size()) + 1;
      json += Json(text.substr(1, length - 2)).dump(-1, ' ', false, Json::error_handler_t::replace);
    } else if (first == ')' || first == ']' || first == '}') {
      if (json.ends_with(',')) json.pop_back();
      json += first == '}' ? '}' : ']';
    } else if (std::string_view("([{,:").find(first) != std::string_view::npos) {
      json += first == '(' ? '[' : first;
    } else if (std::isspace(static_cast<unsigned char>(first)) == 0) {
      length = text.find_first_of("()[]{},: ");
      const std::string word(text.substr(0, length));
      const auto known = words.find(word);
      if (known != words.end()) {
        json += known->second;
      } else {
        json += Json::accept(word)
                    ? word
                    : Json(word).dump(-1, ' ', false, Json::error_handler_t::replace);
      }
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  if (json.empty()) return {};
  try {
    return ParseJson(json, "a cell");
  } catch (const InputError&) {
    throw UnfitRow{"a cell is no literal"};
  }
}

// A list that is too short repeats its last item, and what is no list stands for every item.
Json ItemOf(const Json& list, size_t index) {
  if (!list.is_array() || list.empty()) return list;
  return list[std::min(index, list.size() - 1)];
}

std::string TypeOf(const Json& given) {
  static const std::map<std::string, std::string> spellings = {
      {"fp16", "float16"},  {"half", "float16"}, {"bf16", "bfloat16"},  {"fp32", "float32"},
      {"float", "float32"}, {"fp64", "float64"}, {"double", "float64"}, {"int", "int64"}};
  std::string name = given.is_string() ? given.get<std::string>() : given.dump();
  if (const auto found = spellings.find(name); found != spellings.end()) name = found->second;
  if (!project::IsKnownType(name)) throw UnfitRow{"tilebench has no " + Printable(name)};
  return name;
}

// A range of infinities or NaNs is left to the generator's own.
Json TensorOf(const Json& shape, const Json& dtype, const Json& range) {
  if (!IsOfType(shape, "list of int")) throw UnfitRow{"a shape is no list of integers"};
  Json tensor = {{"shape", shape}, {"dtype", TypeOf(dtype)}};
  if (!IsOfType(range, "list of float") || range.empty()) return tensor;
  const DType type = ParseDType(tensor["dtype"].get<std::string>());
  const auto [low, high] = std::minmax_element(range.begin(), range.end());
  const auto inside = [&](const Json& end) {
    return std::clamp(end.get<double>(), Lowest(type), Highest(type));
  };
  try {
    ValuesInside({inside(*low), inside(*high)}, type, Distribution::kUniform);
    tensor["range"] = {inside(*low), inside(*high)};
  } catch (const InputError&) {  // it holds one value of the type, or none
    tensor["values"] = inside(*low);
  }
  return tensor;
}

// Gathers a table's cases, and what was left out of them.
class TableCases {
 public:
  explicit TableCases(const CaseTableReader& reader)
      : reader_(reader), project_(ProjectOf(reader.base)) {}

  [[nodiscard]] const project::Definition& op() const { return project_->definition(); }

  // `fill` completes the case, or throws UnfitRow.
  void Add(std::string name, const std::function<void(Json&)>& fill) {
    if (!names_.insert(name).second) name += fmt::format("_{}", rows_);
    ++rows_;
    Json each = {{"name", name}, {"inputs", Json::object()}};
    try {
      fill(each);
      RequireSignature(each);
      cases_.push_back(std::move(each));
    } catch (const UnfitRow& row) {
      ++left_out_[row.reason];
    }
  }

  // A value that the table gives by name: an attribute, or the elements of an input.
  void SetValue(Json& each, const std::string& name, const Json& value) {
    const auto is_called = [&](const auto& named) { return project::IsSameName(named.name, name); };
    const auto attribute = std::ranges::find_if(op().attrs, is_called);
    const auto input = std::ranges::find_if(op().inputs, is_called);
    if (attribute != op().attrs.end() && IsOfType(value, attribute->type)) {
      each["attrs"][attribute->name] = value;
    } else if (attribute != op().attrs.end() && value.is_array() && value.size() == 2 &&
               IsOfType(value[1], attribute->type)) {
      each["attrs"][attribute->name] = value[1];  // a range to draw from, of which this is the top
    } else if (input != op().inputs.end() &&
               (value.is_number() || IsOfType(value, "list of float"))) {
      Json& entry = each["inputs"][input->name];
      if (entry.is_object()) entry.erase("range");
      if (!entry.is_array()) entry["values"] = value;
    } else if (!value.is_null()) {
      ignored_.insert(name);
    }
  }

  Json Finish() {
    const auto warn = [&](const std::string& text) {
      if (reader_.warn) reader_.warn(text);
    };
    for (const auto& [reason, count] : left_out_) {
      warn(fmt::format("{} of {} rows are left out, as {}", count, rows_, reason));
    }
    if (!ignored_.empty()) {
      warn(fmt::format("{} has no place for the table's {}, so its defaults apply", op().op,
                       Printable(FewOf({ignored_.begin(), ignored_.end()}))));
    }
    if (cases_.empty()) reader_.base.Fail("the table has no row that can be run");
    return std::move(cases_);
  }

 private:
  void RequireSignature(const Json& each) const {
    const JsonField field(each, "the row");
    try {
      CompleteAttrs(field, op());
      if (!project::MatchingSignatures(op(), {StatedInputs(field, op())}).empty()) return;
    } catch (const InputError&) {
      throw UnfitRow{"they lack an input or attribute that " + op().op + " needs"};
    }
    throw UnfitRow{fmt::format("{} does not take their types on {}", op().op, project_->chip())};
  }

  const CaseTableReader& reader_;
  std::shared_ptr<const project::Project> project_;
  Json cases_ = Json::array();
  int64_t rows_ = 0;
  std::set<std::string> names_;
  std::map<std::string, int64_t> left_out_;
  std::set<std::string> ignored_;
};

// One side of a row of a kernel table. Its lists follow the definition's parameters.
Json TensorsOfRow(const std::vector<Parameter>& parameters, const Json& shapes, const Json& dtypes,
                  const Json& ranges) {
  Json tensors = Json::object();
  for (size_t at = 0; shapes.is_array() && at < std::min(shapes.size(), parameters.size()); ++at) {
    const Json dtype = ItemOf(dtypes, at);
    const Json range = ItemOf(ranges, at);
    if (shapes[at].is_null()) continue;
    Json& entry = tensors[parameters[at].name];
    if (!IsOfType(shapes[at], "list of list of int") || shapes[at].empty()) {
      entry = TensorOf(shapes[at], dtype, range);
      continue;
    }
    for (const Json& shape : shapes[at]) {
      const bool has_own_range = ItemOf(range, 0).is_array();
      entry.push_back(TensorOf(shape, ItemOf(dtype, entry.size()),
                               has_own_range ? ItemOf(range, entry.size()) : range));
    }
  }
  return tensors;
}

// An API names its tensors in its own way, so one that the definition lacks goes by its place.
void AddApiTensors(const project::Definition& op, const std::vector<Json>& arguments, Json& each) {
  const auto tensor_of = [](const Json& given) {
    return TensorOf(given.value("shape", Json()), given.value("dtype", Json()),
                    given.value("range_values", Json()));
  };
  for (size_t place = 0; place < arguments.size(); ++place) {
    const Json& argument = arguments[place];
    const std::string name = ItemOf(argument, 0).value("name", "");
    auto input = std::ranges::find_if(
        op.inputs, [&](const Parameter& one) { return project::IsSameName(one.name, name); });
    if (input == op.inputs.end() && place < op.inputs.size()) input = op.inputs.begin() + place;
    if (input == op.inputs.end() || ItemOf(argument, 0).value("shape", Json()).is_null()) continue;
    Json& entry = each["inputs"][input->name] =
        argument.is_array() ? Json::array() : tensor_of(argument);
    for (size_t index = 0; argument.is_array() && index < argument.size(); ++index) {
      entry.push_back(tensor_of(argument[index]));
    }
  }
}

}  // namespace

bool IsApiTable(const Json& document) {
  return document.is_array() && !document.empty() && document[0].contains("inputs") &&
         document[0]["inputs"].is_array();
}

Json CaseTableReader::ReadKernelTable(const std::filesystem::path& csv,
                                      const Decoding& decoding) const {
  CsvTable table = CsvTable::Open(
      TextReader::OfFile(csv, decoding, kMaxJsonBytes),
      [](const CsvHeader& header) { return header.Find({"inputshapes"}); }, "a column input_shapes",
      "cases");
  const auto cell = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (const std::string_view text = table.Cell(table.header().Find({name})); !text.empty()) {
        return text;
      }
    }
    return std::string_view();
  };
  TableCases cases(*this);
  while (table.Next()) {
    const std::string enabled = Lowercase(std::string(cell({"isenabled"})));
    if (enabled == "false" || enabled == "0") continue;
    const std::string name(cell({"testcasename"}));
    cases.Add(name.empty() ? fmt::format("line{}", table.line()) : name, [&](Json& each) {
      each["inputs"] =
          TensorsOfRow(cases.op().inputs, ParsePython(cell({"inputorishapes", "inputshapes"})),
                       ParsePython(cell({"inputdtypes"})), ParsePython(cell({"inputdataranges"})));
      each["outputs"] =
          TensorsOfRow(cases.op().outputs, ParsePython(cell({"outputorishapes", "outputshapes"})),
                       ParsePython(cell({"outputdtypes"})), {});
      const Json attributes = ParsePython(cell({"attributes"}));
      for (const auto& item : attributes.items()) cases.SetValue(each, item.key(), item.value());
    });
  }
  return cases.Finish();
}

Json CaseTableReader::ReadApiTable(const JsonField& rows) const {
  TableCases cases(*this);
  for (const JsonField& row : rows.Items()) {
    std::vector<Json> tensors;
    std::vector<std::pair<std::string, Json>> values;
    for (const JsonField& argument : row["inputs"].Items()) {
      const bool is_list = argument.json().is_array();
      const std::vector<JsonField> items = is_list ? argument.Items() : std::vector{argument};
      if (items.empty()) continue;
      Json list = Json::array();
      for (const JsonField& item : items) {
        static_cast<void>(item["name"].AsString());
        list.push_back(item.json().value("range_values", Json()));
      }
      if (items[0]["type"].AsString().starts_with("tensor")) {
        tensors.push_back(argument.json());
      } else {
        values.emplace_back(items[0]["name"].AsString(), is_list ? list : list[0]);
      }
    }
    cases.Add(fmt::format("{}_{}", cases.op().op, row["id"].AsInt()), [&](Json& each) {
      AddApiTensors(cases.op(), tensors, each);
      for (const auto& [name, value] : values) cases.SetValue(each, name, value);
    });
  }
  return cases.Finish();
}

}  // namespace tilebench
