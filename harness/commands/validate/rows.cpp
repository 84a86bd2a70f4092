#include "tilebench/commands/validate/rows.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/error.h"
#include "tilebench/base/installation.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

namespace fs = std::filesystem;

constexpr int kRowsFormat = 1;

const Json& ObjectIn(const JsonField& field) {
  if (!field.json().is_object()) field.Fail("expected an object");
  return field.json();
}

// The file, the ladder and the row each add to a case and to its kernel's tiling.
struct Layer {
  Json spec = Json::object();
  Json tiling = Json::object();

  [[nodiscard]] Layer With(const JsonField& level) const {
    Layer merged = *this;
    if (level.Has("case")) merged.spec.merge_patch(ObjectIn(level["case"]));
    if (level.Has("tiling")) merged.tiling.update(ObjectIn(level["tiling"]));
    return merged;
  }
};

double PositiveNumber(const JsonField& field) {
  const double number = field.AsNumber();
  if (number < 1e-6 || number > 1e12) field.Fail("expected a number from 1e-6 to 1e12");
  return number;
}

std::vector<MeasuredTime> ParseTimes(const JsonField& field) {
  std::vector<MeasuredTime> times;
  std::vector<std::string> names;
  for (const std::optional<Pipe> pipe : TaskAndPipes()) {
    MeasuredTime time{pipe};
    if (!field.Has(names.emplace_back(time.name()))) continue;
    time.us = PositiveNumber(field[time.name()]);
    times.push_back(time);
  }
  field.AllowOnly(names);
  if (times.empty()) field.Fail("is empty; give the time of the task or of a pipe");
  return times;
}

Case CaseOf(Layer layer, const JsonField& row, const fs::path& path) {
  layer.spec["name"] = row["id"].AsString();
  if (!layer.tiling.empty()) {
    if (!layer.spec["kernel"].is_object()) row.Fail("has a tiling, but no kernel with a source");
    Json& fields = layer.spec["kernel"]["tiling"] = Json::array();
    for (const auto& [name, value] : layer.tiling.items()) {
      fields.push_back({{"name", name}, {"type", "uint32"}, {"value", value}});
    }
  }
  return {std::move(layer.spec), Printable(path.string()), path.parent_path()};
}

void ReadRows(const fs::path& path, std::vector<MeasuredRow>& rows) {
  const Json document = ReadJsonFile(path);
  const JsonField file(document, Printable(path.string()));
  file.RequireFormat(kRowsFormat);
  file.AllowOnly({"format", "case", "tiling", "ladders"});
  for (const JsonField& ladder : file["ladders"].Items()) {
    ladder.AllowOnly({"name", "sources", "case", "tiling", "rows"});
    const Layer shared = Layer().With(file).With(ladder);
    for (const JsonField& row : ladder["rows"].Items()) {
      row.AllowOnly(
          {"id", "set", "about", "case", "tiling", "kernel", "cache", "scale", "measured_us"});
      rows.push_back(
          {.ladder = ladder["name"].AsString(),
           .set = row.Has("set") ? kRowSets[row["set"].AsChoice("set", RowSetNames())]
                                 : RowSet::kValidation,
           .about = row.Has("about") ? row["about"].AsString() : "",
           .spec = CaseOf(shared.With(row), row, path),
           .kernel = (row.Has("kernel") ? row["kernel"] : ladder["name"]).AsString(),
           .is_cold = row.Has("cache") && row["cache"].AsChoice("state", {"warm", "cold"}) == 1,
           .scale = row.Has("scale") ? PositiveNumber(row["scale"]) : 1,
           .measured = ParseTimes(row["measured_us"])});
    }
  }
}

std::set<fs::path> FilesOf(const fs::path& source) {
  std::error_code error;
  if (!fs::is_directory(source, error)) return {source};
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(source, error)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (entry.path().extension() == ".json" && !is_hidden) files.insert(entry.path());
  }
  return files;
}

}  // namespace

std::string_view Name(RowSet set) {
  constexpr std::string_view kNames[] = {"calibration", "validation", "library", "fitted",
                                         "held_out"};
  return kNames[static_cast<int>(set)];
}

std::vector<std::string> RowSetNames() {
  std::vector<std::string> names;
  names.reserve(std::size(kRowSets));
  for (const RowSet set : kRowSets) names.emplace_back(Name(set));
  return names;
}

std::vector<std::optional<Pipe>> TaskAndPipes() {
  std::vector<std::optional<Pipe>> all(1 + kPipeCount);
  for (int pipe = 0; pipe < kPipeCount; ++pipe) all[1 + pipe] = static_cast<Pipe>(pipe);
  return all;
}

std::vector<MeasuredRow> LoadMeasuredRows(const std::vector<fs::path>& sources) {
  std::vector<MeasuredRow> rows;
  for (const fs::path& source : sources) {
    const size_t before = rows.size();
    for (const fs::path& file : FilesOf(source)) ReadRows(file, rows);
    if (rows.size() == before) {
      throw InputError(fmt::format("{}: holds no measured row", Printable(source.string())));
    }
  }
  std::set<std::string> ids;
  for (const MeasuredRow& row : rows) {
    if (ids.insert(row.spec.name()).second) continue;
    throw InputError(fmt::format("{}: the id '{}' is used twice; rename one row", row.spec.origin(),
                                 Printable(row.spec.name())));
  }
  return rows;
}

fs::path ShippedRowsFolder() { return ProfilesFolder() / "validation" / "rows"; }

}  // namespace tilebench
