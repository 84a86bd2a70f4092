#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "tilebench/toolkit/host/mki/containers.h"

// How a case's `attrs` reach an OpParam struct, of which tilebench knows only the members' names.
namespace tilebench::host {

// One of these is in use, as the member's type says.
struct MemberValue {
  int64_t integer = 0;  // or a bool
  double real = 0;
  std::string text;
  std::vector<MemberValue> items;
};

struct ParamMember {
  std::string name;
  std::string type;  // as an attribute's; empty if none can set it
  MemberValue initial;
  // False if the member cannot hold that value.
  std::function<bool(Mki::Any&, const MemberValue&)> set;
};

struct OpParamType {
  Mki::Any initial;
  std::vector<ParamMember> members;
};
// That of the process's operation.
OpParamType& RegisteredOpParam();

template <typename T, typename = void>
struct MemberCodec {
  static std::string Type() { return ""; }
  static MemberValue Get(const T& /*member*/) { return {}; }
  static bool Set(T& /*member*/, const MemberValue& /*value*/) { return false; }
};

template <typename T>
struct MemberCodec<T, std::enable_if_t<std::is_integral_v<T> || std::is_enum_v<T>>> {
  static std::string Type() { return std::is_same_v<T, bool> ? "bool" : "int"; }
  static MemberValue Get(T member) { return {static_cast<int64_t>(member), 0, {}, {}}; }
  static bool Set(T& member, const MemberValue& value) {
    member = static_cast<T>(value.integer);
    return static_cast<int64_t>(member) == value.integer;
  }
};

template <typename T>
struct MemberCodec<T, std::enable_if_t<std::is_floating_point_v<T>>> {
  static std::string Type() { return "float"; }
  static MemberValue Get(T member) { return {0, static_cast<double>(member), {}, {}}; }
  static bool Set(T& member, const MemberValue& value) {
    member = static_cast<T>(value.real);
    return true;
  }
};

template <>
struct MemberCodec<std::string> {
  static std::string Type() { return "string"; }
  static MemberValue Get(const std::string& member) { return {0, 0, member, {}}; }
  static bool Set(std::string& member, const MemberValue& value) {
    member = value.text;
    return true;
  }
};

// A std::vector or an SVector.
template <typename T>
struct MemberCodec<T, std::enable_if_t<std::is_base_of_v<std::vector<typename T::value_type>, T>>> {
  using Item = typename T::value_type;
  static std::string Type() {
    const std::string item = MemberCodec<Item>::Type();
    return item.empty() ? item : "list of " + item;
  }
  static MemberValue Get(const T& member) {
    MemberValue value;
    for (const Item& item : member) value.items.push_back(MemberCodec<Item>::Get(item));
    return value;
  }
  static bool Set(T& member, const MemberValue& value) {
    member.clear();
    for (const MemberValue& given : value.items) {
      Item item{};
      if (!MemberCodec<Item>::Set(item, given)) return false;
      member.push_back(item);
    }
    return true;
  }
};

template <typename Param, typename T>
ParamMember DescribeMember(const char* name, T Param::*member) {
  return {name, MemberCodec<T>::Type(), MemberCodec<T>::Get(Param().*member),
          [member](Mki::Any& param, const MemberValue& value) {
            return MemberCodec<T>::Set(Mki::AnyCast<Param>(param).*member, value);
          }};
}

}  // namespace tilebench::host

// One source is compiled with the struct's name, and with TILEBENCH_MEMBER(name) for each member.
#ifdef TILEBENCH_OP_PARAM
#define TILEBENCH_MEMBER(name) ::tilebench::host::DescribeMember(#name, &TILEBENCH_OP_PARAM::name),
#define TILEBENCH_REGISTER_OP_PARAM \
  (::tilebench::host::RegisteredOpParam() = {TILEBENCH_OP_PARAM(), {TILEBENCH_OP_MEMBERS}})
#else
#define TILEBENCH_REGISTER_OP_PARAM static_cast<void>(0)
#endif
