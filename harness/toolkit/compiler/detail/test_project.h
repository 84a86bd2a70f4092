#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"

namespace tilebench::loader {

// For tests: a user's folder with an awkward name, and an empty cache beside it.
class ProjectTest : public testing::Test {
 protected:
  ProjectTest() {
    std::filesystem::create_directories(folder_);
    setenv("TILEBENCH_CACHE", (root_.path() / "the \"cache\", here").c_str(), 1);
  }
  ~ProjectTest() override {
    unsetenv("TILEBENCH_CACHE");
    unsetenv("TILEBENCH_CXX");
  }

  void Write(const std::string& name, std::string_view content) const {
    WriteFileAtomically(folder_ / name, content);
  }

  TemporaryFolder root_;
  std::filesystem::path folder_ = root_.path() / "it's a \"kernel\" $(false) 算子";
};

}  // namespace tilebench::loader
