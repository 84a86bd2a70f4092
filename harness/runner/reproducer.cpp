#include "tilebench/runner/reproducer.h"

#include <nlohmann/json.hpp>

#include "tilebench/runner/case.h"
#include "tilebench/times/records/run_file.h"

namespace tilebench {

std::string ReproducerOf(const CaseResult& result, const std::string& command) {
  return "tilebench " + command + ' ' + Case(*result.definition, kRunFile).ShellArguments();
}

}  // namespace tilebench
