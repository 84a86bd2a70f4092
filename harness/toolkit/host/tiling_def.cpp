#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "register/tilingdata_base.h"
#include "tilebench/base/arithmetic.h"

namespace optiling {
namespace {

ptrdiff_t BytesBetween(const void* from, const void* to) {
  return static_cast<const std::byte*>(to) - static_cast<const std::byte*>(from);
}

}  // namespace

void TilingDef::SaveToBuffer(void* data, size_t capacity) const {
  RequireCapacity(capacity);
  auto* const buffer = static_cast<std::byte*>(data);
  std::fill_n(buffer, GetDataSize(), std::byte{0});
  for (const Field& field : fields_) {
    std::memcpy(buffer + field.in_buffer,
                reinterpret_cast<const std::byte*>(this) + field.in_object, field.bytes);
  }
}

void TilingDef::LoadFromBuffer(const void* data, size_t capacity) {
  RequireCapacity(capacity);
  for (const Field& field : fields_) {
    std::memcpy(reinterpret_cast<std::byte*>(this) + field.in_object,
                static_cast<const std::byte*>(data) + field.in_buffer, field.bytes);
  }
}

bool TilingDef::DeclareField(const void* member, size_t bytes, size_t align) {
  fields_.push_back({BytesBetween(this, member), Append(bytes, align), bytes});
  return true;
}

bool TilingDef::DeclareStruct(const TilingDef& member) {
  const size_t start = Append(member.GetDataSize(), member.align_);
  for (const Field& field : member.fields_) {
    fields_.push_back(
        {BytesBetween(this, &member) + field.in_object, start + field.in_buffer, field.bytes});
  }
  return true;
}

size_t TilingDef::Append(size_t bytes, size_t align) {
  const size_t start = tilebench::RoundUp(end_, align);
  end_ = start + bytes;
  align_ = std::max(align_, align);
  return start;
}

void TilingDef::RequireCapacity(size_t capacity) const {
  if (capacity < GetDataSize()) {
    throw std::length_error(
        fmt::format("the tiling takes {} bytes, and the buffer holds {}", GetDataSize(), capacity));
  }
}

}  // namespace optiling
