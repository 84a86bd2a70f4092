#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace optiling {

// The base of every class that the macros below declare. Serialised, a class has the layout of the
// C struct with the same fields, padded with zeros, so a kernel can read the bytes in place.
class TilingDef {
 public:
  [[nodiscard]] size_t GetDataSize() const { return (end_ + align_ - 1) / align_ * align_; }
  // Both throw std::length_error if `capacity` is less than GetDataSize().
  void SaveToBuffer(void* data, size_t capacity) const;
  void LoadFromBuffer(const void* data, size_t capacity);

 protected:
  // Each member calls one of these while it is initialised, and so in order of declaration.
  bool DeclareField(const void* member, size_t bytes, size_t align);
  bool DeclareStruct(const TilingDef& member);

 private:
  struct Field {
    ptrdiff_t in_object;  // relative to `this`, so that it holds for copies too
    size_t in_buffer;
    size_t bytes;
  };

  size_t Append(size_t bytes, size_t align);
  void RequireCapacity(size_t capacity) const;

  std::vector<Field> fields_;
  size_t end_ = 0;
  size_t align_ = 1;
};

}  // namespace optiling

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names
#define BEGIN_TILING_DATA_DEF(class_name) class class_name : public ::optiling::TilingDef {
#define END_TILING_DATA_DEF }

#define TILING_DATA_FIELD_DEF(data_type, field_name)                      \
 public:                                                                  \
  void set_##field_name(data_type value) { field_name##_value_ = value; } \
  data_type get_##field_name() const { return field_name##_value_; }      \
                                                                          \
 private:                                                                 \
  data_type field_name##_value_ = {};                                     \
  [[maybe_unused]] bool field_name##_declared_ =                          \
      DeclareField(&field_name##_value_, sizeof(data_type), alignof(data_type));

#define TILING_DATA_FIELD_DEF_ARR(arr_type, arr_size, field_name)          \
 public:                                                                   \
  void set_##field_name(const arr_type* values) {                          \
    std::copy_n(values, arr_size, field_name##_value_);                    \
  }                                                                        \
  arr_type* get_##field_name() { return field_name##_value_; }             \
  const arr_type* get_##field_name() const { return field_name##_value_; } \
                                                                           \
 private:                                                                  \
  arr_type field_name##_value_[arr_size] = {};                             \
  [[maybe_unused]] bool field_name##_declared_ =                           \
      DeclareField(field_name##_value_, sizeof(arr_type) * (arr_size), alignof(arr_type));

#define TILING_DATA_FIELD_DEF_STRUCT(struct_type, field_name) \
 public:                                                      \
  struct_type field_name;                                     \
                                                              \
 private:                                                     \
  [[maybe_unused]] bool field_name##_declared_ = DeclareStruct(field_name);

// No framework looks a tiling class up by its operator's name here, so this only checks the class.
#define REGISTER_TILING_DATA_CLASS(op_type, class_name)               \
  static_assert(std::is_base_of_v<::optiling::TilingDef, class_name>, \
                "declare the tiling of " #op_type " with BEGIN_TILING_DATA_DEF");
// NOLINTEND(bugprone-macro-parentheses)
