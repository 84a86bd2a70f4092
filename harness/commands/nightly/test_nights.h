#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tilebench/commands/common/test_program.h"

namespace tilebench {

// A fixture that plays nights of small additions into the history "h".
class Nights : public testing::Test {
 protected:
  // One case. `more` is further JSON keys, each after a comma.
  static std::string Add(const std::string& name, const std::string& more = "") {
    return fmt::format(R"({{"name": {}, "op": "addcustom", "params": {{"shape": [200000]}}{}}})",
                       Json(name).dump(), more);
  }
  // The fewer the cores, the slower.
  static std::string AddOnCores(const std::string& name, int cores) {
    return Add(name, fmt::format(R"(, "tuning": {{"block_dim": {}}})", cores));
  }

  void WriteCases(const std::vector<std::string>& cases) const {
    program_.Write("cases.json", fmt::format(R"({{"cases": [{}]}})", fmt::join(cases, ",")));
  }

  // The exit status. It keeps the document in `night_`.
  int Gate(std::vector<std::string> words) {
    words.insert(words.begin(), {"nightly", "--history", "h", "--no-figures", "--json"});
    const ProcessResult result = program_.Run(words);
    night_ = ParseJson(result.out, "standard output");
    return result.exit_code;
  }
  int Play(const std::vector<std::string>& cases) {
    WriteCases(cases);
    return Gate({"cases.json"});
  }
  // Writes chip.json: a 910B2 with these constants, given as the members of a JSON object.
  void WriteChip(const std::string& constants) const {
    program_.Write("chip.json", fmt::format(R"({{"format": 1, "extends": "ascend910b2",
      "constants": {{{}}}}})",
                                            constants));
  }
  [[nodiscard]] int Accept(const std::string& filter = ".") const {
    return program_.Run({"accept", "--history", "h", "--filter", filter}).exit_code;
  }

  [[nodiscard]] std::string VerdictOf(const std::string& name) const {
    for (const Json& gated : night_.at("cases")) {
      if (gated["name"] == name) return gated["verdict"];
    }
    return "absent";
  }

  TestProgram program_;
  Json night_;
};

}  // namespace tilebench
