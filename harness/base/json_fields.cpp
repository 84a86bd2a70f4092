#include "tilebench/base/json_fields.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/files.h"
#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// An ordered object is a vector with constant keys, which in growing would copy every value whole.
void MakeRoomForKey(Json::object_t& object) {
  if (object.size() < object.capacity()) return;
  Json::object_t grown;
  grown.reserve(2 * object.size() + 4);
  for (auto& [key, value] : object) grown.emplace_back(key, std::move(value));
  object.swap(grown);
}

}  // namespace

void JsonFields::Header(std::string_view kind, int format, std::string_view other_kind) {
  std::string stated(kind);
  if (reading()) {
    Optional("kind", stated);
    if (stated != kind && stated != other_kind) {
      in_->Fail(fmt::format("is a document of the kind '{}', not '{}'", Printable(stated), kind));
    }
    in_->RequireFormat(format);
  } else {
    (*this)("format", format);
    (*this)("kind", stated);
  }
}

void JsonFields::Object(std::string_view key, const Lister& list) {
  std::optional<JsonFields> field = Enter(key);
  if (!field) return;
  if (!reading()) field->MakeObject();
  list(*field);
}

bool JsonFields::Has(std::string_view key, bool wanted) {
  if (!reading()) MakeObject();
  return reading() ? in_->Has(key) : wanted;
}

bool JsonFields::NotNull(std::string_view key, bool wanted) {
  const std::optional<JsonFields> field = Enter(key);
  return field && (reading() ? !field->IsNull() : wanted);
}

void JsonFields::Check(std::string_view key, bool holds, std::string_view problem) const {
  if (reading() && !holds) (*in_)[key].Fail(problem);
}

std::optional<JsonFields> JsonFields::Enter(std::string_view key) {
  if (reading()) {
    if (nulls_ == Nulls::kAll) return std::nullopt;
    JsonFields field((*in_)[key]);
    if (nulls_ == Nulls::kIfNextIs) nulls_ = field.IsNull() ? Nulls::kAll : Nulls::kNone;
    return nulls_ == Nulls::kAll ? std::nullopt : std::optional(std::move(field));
  }
  MakeObject();
  MakeRoomForKey(out_->get_ref<Json::object_t&>());
  Json& value = (*out_)[std::string(key)];
  return nulls_ == Nulls::kAll ? std::nullopt : std::optional(JsonFields(value));
}

bool JsonFields::NullableRun(bool present, const Lister& list) {
  JsonFields run = *this;
  if (reading() || !present) run.nulls_ = reading() ? Nulls::kIfNextIs : Nulls::kAll;
  list(run);
  return run.nulls_ != Nulls::kAll;
}

size_t JsonFields::ItemCount() const {
  // Items() refuses what is no list.
  return in_->json().is_array() ? in_->json().size() : in_->Items().size();
}

void JsonFields::EachItem(size_t count, const Lister& list) {
  if (reading()) {
    if (ItemCount() != count) in_->Fail(fmt::format("has {} items, not {}", ItemCount(), count));
    for (JsonField& item : in_->Items()) {
      JsonFields fields(std::move(item));
      list(fields);
    }
    return;
  }
  if (!out_->is_array() || out_->size() != count) *out_ = Json::array_t(count);
  for (size_t index = 0; index < count; ++index) {
    JsonFields fields((*out_)[index]);
    list(fields);
  }
}

bool JsonFields::IsNull() const { return in_->json().is_null(); }

void JsonFields::MakeObject() {
  if (!out_->is_object()) *out_ = Json::object();
}

void JsonFields::Put(bool value) { *out_ = value; }
void JsonFields::Put(int64_t value) { *out_ = value; }
void JsonFields::Put(double value) { *out_ = value; }
void JsonFields::Put(std::string_view value) { *out_ = value; }
void JsonFields::Put(const Json* value) { *out_ = value != nullptr ? *value : Json::object(); }

std::shared_ptr<const Json> JsonFields::Copy() const { return std::make_shared<Json>(in_->json()); }

void WriteFields(const std::filesystem::path& file, const JsonFields::Lister& list) {
  Json json;
  JsonFields fields(json);
  list(fields);
  WriteFileAtomically(file, FormatJson(json));
}

void ReadFields(const std::filesystem::path& file, const JsonFields::Lister& list) {
  const Json json = ReadResultFile(file);
  JsonFields fields(JsonField(json, Printable(file.string())));
  list(fields);
}

}  // namespace tilebench
