#include "tilebench/base/json_fields.h"

#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tilebench/base/document_kind.h"
#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"

namespace tilebench::fields_test {

enum class Colour : uint8_t { kRed, kGreen };
std::string_view Name(Colour colour) { return colour == Colour::kRed ? "red" : "green"; }

struct Range {
  double low = 0;
  double high = 0;
};

struct Part {
  Colour colour = Colour::kRed;
  int16_t count = 1;
  std::optional<Range> range;
  int axis = -1;
  std::string remark;
};

struct Machine {
  std::vector<Part> parts;
  std::vector<double> weights;  // parallel to `parts`
  std::map<std::string, std::set<int64_t>> sizes;
  std::optional<double> us;
  bool tested = true;
};

void ListFields(JsonFields& f, Part& part) {
  f.Enum("colour", part.colour, Colour::kGreen);
  f.AtLeast("count", part.count, 1);
  f("twice", 2 * part.count);
  f.Inline(part.range, [](JsonFields& f, Range& range) {
    f("low", range.low);
    f("high", range.high, [](double high) { return std::round(high); });
  });
  f.NullIf("axis", part.axis, -1);
  f.OmitEmpty("remark", part.remark);
}

void ListFields(JsonFields& f, Machine& machine) {
  f.Header("machine", 1);
  f("parts", machine.parts);
  f.List("parts", machine.weights, [](JsonFields& f, double& weight) { f("weight", weight); });
  f.Object("more", [&](JsonFields& f) {
    f("sizes", machine.sizes);
    f("us", machine.us);
    f.Check("us", machine.us != 0, "is zero");
  });
  f.Optional("tested", machine.tested);
}

namespace {

constexpr const char* kMachine =
    R"({"format":1,"kind":"machine","parts":[)"
    R"({"colour":"red","count":1,"twice":2,"low":null,"high":null,"axis":null,"weight":0.5},)"
    R"({"colour":"green","count":3,"twice":6,"low":1.5,"high":3.0,"axis":0,"remark":"x",)"
    R"("weight":2.0}],"more":{"sizes":{"a":[1,2],"b":[]},"us":null},"tested":false})";

Machine MachineWith(const std::string& before, const std::string& after) {
  std::string text = kMachine;
  text.replace(text.find(before), before.size(), after);
  return FromJson<Machine>({ParseJson(text, "m.json"), "m.json"});
}

TEST(JsonFields, OneListWritesAndReads) {
  const Machine machine = {{{}, {Colour::kGreen, 3, Range{1.5, 2.75}, 0, "x"}},
                           {0.5, 2},
                           {{"a", {1, 2}}, {"b", {}}},
                           std::nullopt,
                           false};
  EXPECT_EQ(ToJson(machine).dump(), kMachine);
  const TemporaryFolder folder;
  WriteDocument(folder.path() / "m.json", machine);
  EXPECT_EQ(ToJson(ReadDocument<Machine>(folder.path() / "m.json")).dump(), kMachine);
}

TEST(JsonFields, OlderAndNewerKeysAreTolerated) {
  EXPECT_TRUE(MachineWith(R"("tested")", R"("unheard_of")").tested);
  EXPECT_EQ(MachineWith(R"("kind":"machine",)", "").parts.size(), 2);
  EXPECT_EQ(MachineWith(R"("twice":6)", R"("twice":"no number")").parts[1].count, 3);
}

TEST(JsonFields, RefusalsNameTheFileAndThePath) {
  const std::string refusals[][3] = {
      {"green", "grean", "m.json: parts[1].colour: unknown colour 'grean'; did you mean 'green'?"},
      {R"("count":3)", R"("count":0)", "parts[1].count: expected an integer from 1 to 32767"},
      {R"("high":3.0)", R"("high":null)", "parts[1].high: expected a number, not null"},
      {R"("weight":0.5)", R"("mass":0.5)", "parts[0]: the key 'weight' is missing"},
      {"[1,2]", "7", "more.sizes.a: expected a list, not 7"},
      {R"("us":null)", R"("us":0)", "more.us: is zero"},
      {R"("format":1)", R"("format":2)", "use a newer tilebench"},
      {"machine", "night", "m.json: is a document of the kind 'night', not 'machine'"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { MachineWith(refusal[0], refusal[1]); }, IsRefusedWith(refusal[2]));
  }
}

TEST(DocumentKind, IsStatedOrElseToldFromTheKeys) {
  const auto kind_of = [](const char* text) { return KindOfDocument(ParseJson(text, "d")); };
  EXPECT_EQ(kind_of(R"({"format": 1, "kind": "trend", "rows": []})"), DocumentKind::kTrend);
  EXPECT_EQ(kind_of(R"({"format": 1, "kind": "ab"})"), DocumentKind::kComparison);
  EXPECT_EQ(kind_of(R"({"format": 1, "kind": "validation", "rows": []})"), std::nullopt);
  EXPECT_EQ(kind_of(R"({"format": 1, "threshold": 0, "rows": []})"), DocumentKind::kComparison);
  EXPECT_EQ(kind_of(R"({"format": 1, "passed": true, "rows": []})"), std::nullopt);
  EXPECT_EQ(kind_of(R"({"format": 1, "cases": [{"status": "pass"}]})"), DocumentKind::kRun);
  EXPECT_EQ(kind_of(R"({"format": 1, "cases": [{"op": "add"}]})"), std::nullopt);
  EXPECT_EQ(kind_of("[1]"), std::nullopt);
}

}  // namespace
}  // namespace tilebench::fields_test
