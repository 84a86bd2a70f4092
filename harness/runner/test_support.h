#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"
#include "tilebench/runner/suite.h"

namespace tilebench {

// A small addcustom case, with any further settings.
inline Case AddCase(std::vector<std::string> settings = {}) {
  settings.insert(settings.begin(), {"op=addcustom", "params.shape=[4,1000]"});
  return LoadCases({.settings = settings}).front();
}

// A fixture with a folder for case files and their tensors.
class CaseFolder : public testing::Test {
 protected:
  [[nodiscard]] std::string Path(const std::string& name) const {
    return canonical(folder_.path()) / name;
  }
  std::vector<Case> Load(const std::string& text, const std::vector<std::string>& settings = {}) {
    WriteFileAtomically(Path("cases.json"), text);
    return LoadCases({{Path("cases.json")}, settings});
  }

 private:
  TemporaryFolder folder_;
};

}  // namespace tilebench
