#pragma once

namespace tilebench {

// A run folder's main document, which harness/runner writes and a profile is read from.
constexpr const char* kRunFile = "run.json";
constexpr int kRunFormat = 1;

}  // namespace tilebench
