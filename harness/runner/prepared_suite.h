#pragma once

#include <functional>
#include <map>
#include <type_traits>
#include <vector>

#include "tilebench/base/error.h"
#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/shard.h"

namespace tilebench {

// A list of cases, of which some could not be prepared:
//
//   const PreparedSuite suite = PrepareSuite(cases, {.contains = IsA<InputError>});
//   const std::vector<CaseResult> results = RunSuite(suite, options);  // one for each of `cases`
struct PreparedSuite {
  std::vector<PreparedCase> cases;           // those that can run, in order
  std::map<size_t, CaseResult> errors = {};  // the others', by their place in the whole list
  std::vector<Case> specs = {};              // the whole list; a shard leaves it empty

  [[nodiscard]] int64_t size() const { return std::ssize(cases) + std::ssize(errors); }
  // Takes a result for each of `cases`, and puts the errors in their places among them.
  [[nodiscard]] std::vector<CaseResult> WithErrors(std::vector<CaseResult> results) const;
};

template <typename Error>
bool IsA(const InputError& error) {
  if constexpr (std::is_same_v<Error, InputError>) {
    return true;
  } else {
    return dynamic_cast<const Error*>(&error) != nullptr;
  }
}

struct PrepareOptions {
  // Whether an error is its case's alone. Any other is thrown, as all are if this is empty.
  std::function<bool(const InputError&)> contains = {};
  // Counts a case that is too large for this machine as one that cannot be prepared. Otherwise
  // RunSuite refuses it.
  bool check_memory = false;
};

PreparedSuite PrepareSuite(const std::vector<Case>& cases, const PrepareOptions& options);

// The result of a case that could not be prepared. It has no device fingerprint.
CaseResult UnpreparedResult(const Case& spec, std::string message);

// A result for every case of the list, in order.
std::vector<CaseResult> RunSuite(const PreparedSuite& suite, const SuiteOptions& options = {});

// As for a list of prepared cases. The first shard takes all the errors.
PreparedSuite TakeShard(const PreparedSuite& suite, Shard& shard, const RunOptions& options = {});

}  // namespace tilebench
