#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/base/json.h"

namespace tilebench {

// Calls `parse`, and puts the field's file and key in front of any InputError from it.
template <typename Parse>
auto AtField(const JsonField& field, Parse parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    field.Fail(error.what());
  }
}

// For a string that names something: ParseName(field["dtype"], ParseDType).
template <typename Parse>
auto ParseName(const JsonField& field, Parse parse) {
  const std::string name = field.AsString();
  return AtField(field, [&] { return parse(name); });
}

// Writes a JSON object from a struct, or reads a struct from one, by one list of its fields:
//
//   void ListFields(JsonFields& f, Launch& launch) {
//     f("type", launch.type);
//     f.AtLeast("cores", launch.cores, 1);
//     f.Optional("hf32", launch.hf32);  // older files lack it
//     f("waves", launch.Waves());       // what cannot be assigned is written, and not read
//   }
//
// A field is a bool, number, string, path or shared JSON; a struct with a ListFields in its own
// namespace; or an optional, list, set or map by name of those. None is written as null, as are NaN
// and the infinities. Keys are written in the order of the list, and other keys are ignored in
// reading. Reading throws InputError with the file and the path, as JsonField does.
//
// A list runs in both directions: it may change its struct only if reading(), and must then not
// rely on members that it has yet to read.
class JsonFields {
 public:
  using Lister = std::function<void(JsonFields&)>;

  explicit JsonFields(Json& written) : out_(&written) {}
  explicit JsonFields(JsonField read) : in_(std::move(read)) {}

  [[nodiscard]] bool reading() const { return in_.has_value(); }

  // A document's first keys. Reading refuses a newer format, and any kind but these two.
  void Header(std::string_view kind, int format, std::string_view other_kind = {});

  template <typename T>
  void operator()(std::string_view key, T&& member) {
    if (!reading()) {
      if (auto field = Enter(key)) field->Write(member);
    } else if constexpr (std::is_lvalue_reference_v<T> &&
                         !std::is_const_v<std::remove_reference_t<T>>) {
      if (auto field = Enter(key)) field->Read(member);
    }
  }

  // Writes shown(member), such as its rounded value, in the member's place.
  template <typename T, typename Show>
  void operator()(std::string_view key, T& member, Show shown) {
    reading() ? (*this)(key, member) : (*this)(key, shown(member));
  }

  // Where the key is missing, the member keeps its value.
  template <typename T>
  void Optional(std::string_view key, T& member) {
    if (Has(key, true)) (*this)(key, member);
  }

  // The same, and the key is left out for a zero or an empty string.
  template <typename T>
  void OmitEmpty(std::string_view key, T& member) {
    if (Has(key, member != T())) (*this)(key, member);
  }

  // For a member in which one value stands for none.
  template <typename T>
  void NullIf(std::string_view key, T& member, const std::type_identity_t<T>& none) {
    if (NotNull(key, member != none)) return (*this)(key, member);
    if (reading()) member = none;
  }

  template <typename T>
  void AtLeast(std::string_view key, T& member, int64_t least) {
    if (!reading()) return (*this)(key, member);
    if (const auto field = Enter(key)) member = field->in_->AsInt(least, kMost<T>);
  }

  // By its Name(). `known` is the last enumerator, or a parser of names that throws InputError.
  template <typename E, typename Known>
  void Enum(std::string_view key, E& member, Known known) {
    if (!reading()) return (*this)(key, Name(member));
    const std::optional<JsonFields> field = Enter(key);
    if (!field) return;
    if constexpr (std::is_same_v<Known, E>) {
      std::vector<std::string> names;
      for (int e = 0; e <= static_cast<int>(known); ++e) {
        names.emplace_back(Name(static_cast<E>(e)));
      }
      member = static_cast<E>(field->in_->AsChoice(key, names));
    } else {
      member = ParseName(*field->in_, known);
    }
  }

  // A value that is no struct of its own: an object, unless `list` makes it something else.
  void Object(std::string_view key, const Lister& list);

  // One that is left out for none, with its fields listed by list(f, part).
  template <typename T, typename ListPart>
  void Object(std::string_view key, std::optional<T>& part, ListPart list) {
    if (!Has(key, part.has_value())) return;
    if (reading()) part = T();
    Object(key, [&](JsonFields& f) { list(f, *part); });
  }

  // A list whose items have their fields listed by list(f, item). Two lists under one key
  // share their items' objects.
  template <typename Items, typename ListItem>
  void List(std::string_view key, Items& items, ListItem list) {
    if (reading()) {
      if constexpr (requires { items.resize(0); }) {
        if (const auto field = Enter(key)) items.resize(field->ItemCount());
      } else {
        return;
      }
    }
    Parallel(key, items, list);
  }

  // The same, where the items are there already: reading refuses a list of another length.
  template <typename Items, typename ListItem>
  void Parallel(std::string_view key, Items& items, ListItem list) {
    auto item = items.begin();
    if (auto field = Enter(key)) {
      field->EachItem(items.size(), [&](JsonFields& f) { list(f, *item++); });
    }
  }

  // A map that is stored as a list, whose items are listed by list(f, name, value).
  template <typename Map, typename ListItem>
  void Keyed(std::string_view key, Map& map, ListItem list) {
    using Item = std::pair<typename Map::key_type, typename Map::mapped_type>;
    std::vector<Item> items(map.begin(), map.end());
    List(key, items, [&](JsonFields& f, auto& item) {
      list(f, item.first, item.second);
      if (reading() && !map.insert(item).second) f.in_->Fail("is there twice; keep one of the two");
    });
  }

  // The fields of an optional part, among its owner's. All are null for none; the first decides.
  template <typename T, typename ListPart>
  void Inline(std::optional<T>& part, ListPart list) {
    T value = part.value_or(T());
    const bool present = NullableRun(part.has_value(), [&](JsonFields& f) { list(f, value); });
    if (reading() && present) part = std::move(value);
  }

  // For a key that is left out, or null, unless `wanted`: whether there is a value to list.
  bool Has(std::string_view key, bool wanted);
  bool NotNull(std::string_view key, bool wanted);

  // Refuses what was read under this key, unless it `holds`.
  void Check(std::string_view key, bool holds, std::string_view problem) const;

  // The value itself, for a type that is stored as something other than an object.
  template <typename T>
  void Value(T& value) {
    reading() ? Read(value) : Write(value);
  }
  template <typename T>
  void Write(const T& value);
  template <typename T>
  void Read(T& value);
  // The value as a list of `count` items, for each of which `list` is called in order.
  void EachItem(size_t count, const Lister& list);

 private:
  enum class Nulls : uint8_t { kNone, kAll, kIfNextIs };

  template <typename T>
  static constexpr int64_t kMost = std::min<uint64_t>(std::numeric_limits<T>::max(), INT64_MAX);

  // None within a run of nulls.
  std::optional<JsonFields> Enter(std::string_view key);
  bool NullableRun(bool present, const Lister& list);
  [[nodiscard]] size_t ItemCount() const;
  [[nodiscard]] bool IsNull() const;
  void MakeObject();

  void Put(bool value);
  void Put(int64_t value);
  void Put(double value);
  void Put(std::string_view value);
  void Put(const Json* value);
  [[nodiscard]] std::shared_ptr<const Json> Copy() const;

  Json* out_ = nullptr;
  std::optional<JsonField> in_;
  Nulls nulls_ = Nulls::kNone;
};

template <typename T>
concept HasJsonFields = requires(JsonFields& f, T& value) {
  ListFields(f, value);
};

template <typename T>
void JsonFields::Write(const T& value) {
  if constexpr (HasJsonFields<T>) {
    ListFields(*this, const_cast<T&>(value));  // which changes nothing in writing
  } else if constexpr (std::is_same_v<T, bool>) {
    Put(value);
  } else if constexpr (std::is_arithmetic_v<T>) {
    Put(static_cast<std::conditional_t<std::is_integral_v<T>, int64_t, double>>(value));
  } else if constexpr (std::is_enum_v<T>) {
    Put(std::string_view(Name(value)));
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    Put(std::string_view(value));
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    Write(value.native());
  } else if constexpr (std::is_same_v<T, std::shared_ptr<const Json>>) {
    Put(value.get());
  } else if constexpr (requires { value.has_value(); }) {
    if (value) Write(*value);
  } else if constexpr (requires { value.begin()->second; }) {
    MakeObject();
    for (const auto& [key, item] : value) (*this)(key, item);
  } else {
    auto item = value.begin();
    EachItem(value.size(), [&](JsonFields& f) { f.Write(*item++); });
  }
}

template <typename T>
void JsonFields::Read(T& value) {
  if constexpr (HasJsonFields<T>) {
    ListFields(*this, value);
  } else if constexpr (std::is_same_v<T, bool>) {
    value = in_->AsBool();
  } else if constexpr (std::is_integral_v<T>) {
    value = in_->AsInt(std::numeric_limits<T>::min(), kMost<T>);
  } else if constexpr (std::is_floating_point_v<T>) {
    value = in_->AsNumber();
  } else if constexpr (std::is_same_v<T, std::string> || std::is_same_v<T, std::filesystem::path>) {
    value = in_->AsString();
  } else if constexpr (std::is_same_v<T, std::shared_ptr<const Json>>) {
    value = Copy();
  } else if constexpr (requires { value.has_value(); }) {
    if (!IsNull()) Read(value.emplace(typename T::value_type()));
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const std::string& key : in_->Keys()) (*this)(key, value[key]);
  } else {
    EachItem(ItemCount(), [&](JsonFields& f) {
      typename T::value_type item{};
      f.Read(item);
      value.insert(value.end(), std::move(item));
    });
  }
}

// Any options go to its ListFields. `Result` puts off the need for <nlohmann/json.hpp> to the call.
template <HasJsonFields T, typename Result = Json, typename... Options>
Result ToJson(const T& value, const Options&... options) {
  Result json;
  JsonFields fields(json);
  ListFields(fields, const_cast<T&>(value), options...);
  return json;
}

template <typename T>
T FromJson(const JsonField& field) {
  T value{};
  JsonFields(field).Read(value);
  return value;
}

// These spare their callers <nlohmann/json.hpp>. Writing is atomic, and reading is ReadResultFile.
void WriteFields(const std::filesystem::path& file, const JsonFields::Lister& list);
void ReadFields(const std::filesystem::path& file, const JsonFields::Lister& list);

template <HasJsonFields T>
void WriteDocument(const std::filesystem::path& file, const T& value) {
  WriteFields(file, [&](JsonFields& f) { f.Write(value); });
}

template <HasJsonFields T>
T ReadDocument(const std::filesystem::path& file) {
  T value{};
  ReadFields(file, [&](JsonFields& f) { f.Read(value); });
  return value;
}

}  // namespace tilebench
