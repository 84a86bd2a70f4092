#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace optiling {

// The base of every class that the macros below declare. Serialised, a class has the layout of the
// C struct with the same fields in which every struct is aligned to 8 bytes, padded with zeros. So
// a kernel can read the bytes in place.
class TilingDef {
 public:
  static constexpr size_t kAlignment = 8;

  struct Field {
    const char* name;
    char kind;                // 'i', 'u', 'f' or 'b' for a number, as in NumPy; 's' for a struct
    size_t bytes;             // of one element
    size_t count;             // 0 unless it is an array
    ptrdiff_t in_object = 0;  // relative to `this`, so that it holds for copies too
    size_t in_buffer = 0;
  };

  [[nodiscard]] const char* GetTilingClassName() const { return class_name_; }
  [[nodiscard]] size_t GetDataSize() const;
  // Both throw std::length_error if `capacity` is less than GetDataSize().
  void SaveToBuffer(void* data, size_t capacity) const;
  void LoadFromBuffer(const void* data, size_t capacity);
  // From now on, every setter and GetDataSize save the object there.
  void SetDataPtr(void* data);

  [[nodiscard]] const std::vector<Field>& fields() const { return fields_; }
  [[nodiscard]] const TilingDef& StructAt(const Field& field) const;

 protected:
  // Each member calls one of these while it is initialised, and so in order of declaration.
  bool DeclareClass(const char* name);
  bool DeclareStruct(const char* name, const TilingDef& member);
  template <typename T>
  bool DeclareField(const char* name, const T* member, size_t count) {
    const char integer = std::is_same_v<T, bool> ? 'b' : std::is_signed_v<T> ? 'i' : 'u';
    return Append({name, std::is_floating_point_v<T> ? 'f' : integer, sizeof(T), count}, member);
  }
  void WriteThrough() const;

 private:
  bool Append(Field field, const void* member);
  [[nodiscard]] size_t Size() const { return (end_ + kAlignment - 1) / kAlignment * kAlignment; }
  void RequireCapacity(size_t capacity) const;

  const char* class_name_ = "";
  std::vector<Field> fields_;
  size_t end_ = 0;
  void* attached_ = nullptr;
};

// The registered classes, by "Operator" or "Operator_<tiling key>".
std::map<std::string, std::shared_ptr<TilingDef> (*)()>& TilingClasses();

}  // namespace optiling

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define BEGIN_TILING_DATA_DEF(class_name)                        \
  class class_name : public ::optiling::TilingDef {              \
    [[maybe_unused]] bool declared_ = DeclareClass(#class_name); \
                                                                 \
   public:
#define END_TILING_DATA_DEF \
  }                         \
  ;

#define TILING_DATA_FIELD_DEF(data_type, field_name)                                      \
 public:                                                                                  \
  void set_##field_name(data_type value) { field_name##_value_ = value, WriteThrough(); } \
  data_type get_##field_name() const { return field_name##_value_; }                      \
                                                                                          \
 private:                                                                                 \
  data_type field_name##_value_ = {};                                                     \
  [[maybe_unused]] bool field_name##_declared_ = DeclareField(#field_name, &field_name##_value_, 0);

#define TILING_DATA_FIELD_DEF_ARR(arr_type, arr_size, field_name)          \
 public:                                                                   \
  void set_##field_name(const arr_type* values) {                          \
    std::copy_n(values, arr_size, field_name##_value_);                    \
    WriteThrough();                                                        \
  }                                                                        \
  arr_type* get_##field_name() { return field_name##_value_; }             \
  const arr_type* get_##field_name() const { return field_name##_value_; } \
                                                                           \
 private:                                                                  \
  arr_type field_name##_value_[arr_size] = {};                             \
  [[maybe_unused]] bool field_name##_declared_ =                           \
      DeclareField(#field_name, field_name##_value_, arr_size);

#define TILING_DATA_FIELD_DEF_STRUCT(struct_type, field_name) \
 public:                                                      \
  struct_type field_name;                                     \
                                                              \
 private:                                                     \
  [[maybe_unused]] bool field_name##_declared_ = DeclareStruct(#field_name, field_name);

#define REGISTER_TILING_DATA_CLASS(op_type, class_name)                                        \
  [[maybe_unused]] static const auto tilebench_tiling_##op_type##class_name =                  \
      ::optiling::TilingClasses()[#op_type] = []() -> std::shared_ptr<::optiling::TilingDef> { \
    return std::make_shared<class_name>();                                                     \
  };
// NOLINTEND(bugprone-macro-parentheses)
