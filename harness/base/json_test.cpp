#include "tilebench/base/json.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/test_refusals.h"

namespace tilebench {
namespace {

// What goes wrong in reading a.b[0] as an integer from 0 to 9.
std::string ComplaintAbout(const std::string& text) {
  try {
    const Json document = ParseJson(text, "f.json");
    return std::to_string(JsonField(document, "f.json")["a"]["b"].Items().at(0).AsInt(0, 9));
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(Json, ErrorsNameTheFileAndThePlace) {
  using testing::HasSubstr;
  EXPECT_EQ(ComplaintAbout(R"({"a": {"b": [8.0]}} // fine)"), "8");
  EXPECT_EQ(ComplaintAbout(R"({"a": {"b": [10]}})"),
            "f.json: a.b[0]: expected an integer from 0 to 9, not 10");
  EXPECT_THAT(ComplaintAbout(R"({"a": {"b": [1e30]}})"), HasSubstr("a smaller integer"));
  EXPECT_THAT(ComplaintAbout(R"({"a": {}})"), HasSubstr("a: the key 'b' is missing"));
  EXPECT_THAT(ComplaintAbout("{\n\"a\": ,}"), HasSubstr("line 2"));
  EXPECT_THAT(ComplaintAbout(R"({"a": 1, "a": 2})"), HasSubstr("given twice"));
  EXPECT_THAT(ComplaintAbout(std::string(100000, '[')), HasSubstr("deeper than 64"));
}

TEST(Json, AStoredDocumentMustBeOfAKnownFormat) {
  const auto format_of = [](const char* text) {
    return JsonField(ParseJson(text, "f"), "f").RequireFormat(2);
  };
  EXPECT_EQ(format_of(R"({"format": 1})"), 1);
  EXPECT_THAT([&] { format_of(R"({"format": 3})"); }, IsRefusedWith("f: format: is 3, and this"));
  EXPECT_THAT([&] { format_of(R"({"format": 0})"); }, IsRefusedWith("at least 1"));
  EXPECT_THAT([&] { format_of("{}"); }, IsRefusedWith(R"(add "format": 2)"));
}

}  // namespace
}  // namespace tilebench
