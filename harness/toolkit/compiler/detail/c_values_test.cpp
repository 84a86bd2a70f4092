#include "tilebench/toolkit/compiler/c_values.h"

#include <gmock/gmock.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "tilebench/base/test_refusals.h"

namespace tilebench::loader {
namespace {

TilingStruct TilingOf(const std::string& fields) {
  return ParseTiling(JsonField(ParseJson(fields, "case.json"), "case.json", "tiling"));
}

TEST(Tiling, IsLaidOutAsTheCompilerLaysOutItsStruct) {
  const TilingStruct tiling = TilingOf(R"([
    {"name": "flag", "type": "bool", "value": true},
    {"name": "parts", "value": [
      [{"name": "size", "type": "uint64", "value": 18446744073709551615}, {"name": "tag", "type": "int8", "value": -3}],
      [{"name": "size", "type": "uint64", "value": 5}, {"name": "tag", "type": "int8", "value": 4}]]},
    {"name": "grid", "type": "uint16_t", "value": [[1, 2, 3], [4, 5, 6]]},
    {"name": "scale", "type": "float32", "value": 0.5},
    {"name": "one", "type": "float16", "value": 1}])");
  struct {
    bool flag;
    struct {
      uint64_t size;
      int8_t tag;
    } parts[2];
    uint16_t grid[2][3];
    float scale;
    uint16_t one;
  } native{};
  ASSERT_EQ(tiling.bytes.size(), sizeof native);
  std::memcpy(&native, tiling.bytes.data(), sizeof native);
  EXPECT_TRUE(native.flag);
  EXPECT_EQ(native.parts[0].size, UINT64_MAX);
  EXPECT_EQ(native.parts[0].tag, -3);
  EXPECT_EQ(native.parts[1].size, 5);
  EXPECT_EQ(native.grid[1][2], 6);
  EXPECT_EQ(native.scale, 0.5F);
  EXPECT_EQ(native.one, 0x3C00);
  EXPECT_EQ(tiling.members,
            "bool flag; struct { uint64_t size; int8_t tag; } parts[2]; uint16_t grid[2][3]; "
            "float scale; half one; ");
}

TEST(Tiling, RefusesWhatAStructCannotHold) {
  const std::pair<const char*, const char*> faults[] = {
      {R"({"name": "a", "type": "uint8", "value": 256})",
       "tiling[0].value: expected an integer from 0 to 255"},
      {R"({"name": "a", "type": "uint32", "value": -1})", "from 0 to 4294967295"},
      {R"({"name": "a", "type": "int32", "value": 1.5})", "expected an integer"},
      {R"({"name": "a", "type": "float16", "value": 1e6})", "too large for float16"},
      {R"({"name": "a", "type": "unit32", "value": 1})", "did you mean"},
      {R"({"name": "a", "value": 1})", "'type' is missing"},
      {R"({"name": "a; int b", "type": "int8", "value": 1})", "C identifier"},
      {R"({"name": "a", "type": "int8", "value": []})", "no empty arrays"},
      {R"({"name": "a", "type": "int8", "value": [[1], [1, 2]]})", "value[1]: every element"},
      {R"({"name": "a", "type": "int8", "value": 1}, {"name": "a", "type": "int8", "value": 1})",
       "given twice"}};
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { TilingOf(std::string("[") + fault.first + "]"); },
                IsRefusedWith(fault.second));
  }
}

}  // namespace
}  // namespace tilebench::loader
