#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "register/tilingdata_base.h"
#include "tilebench/base/arithmetic.h"

namespace optiling {
namespace {

template <typename T = std::byte>
T* Shifted(const void* address, ptrdiff_t bytes) {
  return reinterpret_cast<T*>(static_cast<std::byte*>(const_cast<void*>(address)) + bytes);
}

size_t BytesOf(const TilingDef::Field& field) {
  return field.bytes * std::max<size_t>(field.count, 1);
}

}  // namespace

size_t TilingDef::GetDataSize() const {
  WriteThrough();
  return Size();
}

void TilingDef::SaveToBuffer(void* data, size_t capacity) const {
  RequireCapacity(capacity);
  std::fill_n(Shifted(data, 0), Size(), std::byte{0});
  for (const Field& field : fields_) {
    if (field.kind == 's') {
      StructAt(field).SaveToBuffer(Shifted(data, field.in_buffer), field.bytes);
    } else {
      std::memcpy(Shifted(data, field.in_buffer), Shifted(this, field.in_object), BytesOf(field));
    }
  }
}

void TilingDef::LoadFromBuffer(const void* data, size_t capacity) {
  RequireCapacity(capacity);
  for (const Field& field : fields_) {
    const std::byte* stored = Shifted(data, field.in_buffer);
    if (field.kind == 's') {
      Shifted<TilingDef>(this, field.in_object)->LoadFromBuffer(stored, field.bytes);
    } else {
      std::memcpy(Shifted(this, field.in_object), stored, BytesOf(field));
    }
  }
}

void TilingDef::SetDataPtr(void* data) {
  attached_ = data;
  for (const Field& field : fields_) {
    if (field.kind != 's') continue;
    Shifted<TilingDef>(this, field.in_object)->SetDataPtr(Shifted(data, field.in_buffer));
  }
}

const TilingDef& TilingDef::StructAt(const Field& field) const {
  return *Shifted<TilingDef>(this, field.in_object);
}

bool TilingDef::DeclareClass(const char* name) {
  class_name_ = name;
  return true;
}

bool TilingDef::DeclareStruct(const char* name, const TilingDef& member) {
  return Append({name, 's', member.Size(), 0}, &member);
}

void TilingDef::WriteThrough() const {
  if (attached_ != nullptr) SaveToBuffer(attached_, Size());
}

bool TilingDef::Append(Field field, const void* member) {
  field.in_object = Shifted(member, 0) - Shifted(this, 0);
  field.in_buffer = tilebench::RoundUp(end_, field.kind == 's' ? kAlignment : field.bytes);
  end_ = field.in_buffer + BytesOf(field);
  fields_.push_back(field);
  return true;
}

void TilingDef::RequireCapacity(size_t capacity) const {
  if (capacity < Size()) {
    throw std::length_error(
        fmt::format("the tiling takes {} bytes, and the buffer holds {}", Size(), capacity));
  }
}

std::map<std::string, std::shared_ptr<TilingDef> (*)()>& TilingClasses() {
  static std::map<std::string, std::shared_ptr<TilingDef> (*)()> all;
  return all;
}

}  // namespace optiling
