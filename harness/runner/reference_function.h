#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/values/precision/expected.h"

namespace tilebench {

struct ReferenceSource;

// A key that only a bound project has: {"inputs": [{"count", "is_list"}], "defaults": {attrs}}. It
// says how many tensors each of the function's parameters takes, none being None. The function gets
// those defaults that it has keywords for.
constexpr const char* kReferenceArguments = "reference arguments";

// A case's `reference`: a function of the user's, in Python or C++, which runs in another process.
// Any fault of it is thrown as an InputError that names it, and its line.
class ReferenceFunction {
 public:
  // None if the case has no `reference`. It starts nothing.
  static std::optional<ReferenceFunction> Parse(const JsonField& definition);

  [[nodiscard]] const std::filesystem::path& file() const;

  [[nodiscard]] std::vector<Shape> OutputShapes(const std::vector<Tensor>& inputs,
                                                const std::vector<std::string>& names) const;
  // For each output, a black box with all its runs; or no values, where the function gives None.
  [[nodiscard]] std::vector<Expected> Evaluate(const std::vector<Tensor>& inputs,
                                               const std::vector<TensorSpec>& outputs) const;

 private:
  std::shared_ptr<const ReferenceSource> source_;
  std::shared_ptr<const Json> arguments_;  // as in ReferenceCall
};

// For each call of a reference function by this process from now on; 0 is no limit.
void SetReferenceTimeout(double seconds);

}  // namespace tilebench
