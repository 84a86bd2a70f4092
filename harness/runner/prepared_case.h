#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tilebench/ops/execute.h"
#include "tilebench/runner/case.h"
#include "tilebench/values/precision/verdict.h"

namespace tilebench {

struct CaseData;

// What the user's own code has answered while a case was prepared. Given these, a worker prepares
// the same case without running that code again.
struct CaseAnswers {
  std::vector<Shape> output_shapes = {};                 // which a `reference` may have given
  std::map<std::string, std::string> host_replies = {};  // HostReplies::texts
};

// A case that is known to be runnable: it is tiled, its kernel is compiled, and its files are of
// the right size. It holds no tensor, so copies are cheap.
class PreparedCase {
 public:
  // Throws InputError, naming the case. It runs a project's host code or a tiling command, and the
  // case's `reference` for any output's shape that the case leaves out, unless `known` has their
  // answers. `for_debugger` compiles a user's kernel unoptimised, with debug information.
  explicit PreparedCase(Case spec, CaseAnswers known = {}, bool for_debugger = false);

  [[nodiscard]] const Case& spec() const { return spec_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const CaseAnswers& answers() const { return *answers_; }
  // Whether preparing it compiled a kernel.
  [[nodiscard]] bool compiled() const { return compiled_; }
  [[nodiscard]] const std::vector<std::string>& notices() const { return notices_; }
  [[nodiscard]] bool has_reference_function() const;
  // Whether it states its `seed` or names a file for every input, rather than rely on a default.
  [[nodiscard]] bool names_its_inputs() const;

  // Throws InputError if running it with its values would take more memory than this machine has.
  void RequireMemory() const;

  // In the plan's order, read from their files or generated. Adds a notice for each one that
  // rounding to the case's type changed.
  [[nodiscard]] std::vector<Tensor> Inputs(std::vector<std::string>* notices = nullptr) const;
  // With the initial outputs that the case gives.
  [[nodiscard]] ExecuteOptions ExecutionOptions(bool timing_only = false) const;
  // One per output. Its values are not defined() where a custom case gives no `expected` and no
  // `reference`. Throws InputError for a fault of that function.
  [[nodiscard]] std::vector<Expected> Reference(const std::vector<Tensor>& inputs) const;
  // How output number `output` is judged.
  [[nodiscard]] Criteria CriteriaFor(size_t output) const;
  // Whether the case lists this kind in `allow_findings`.
  [[nodiscard]] bool Allows(FindingKind kind) const;
  // Every tensor file that it reads, and its reference's source.
  [[nodiscard]] std::vector<std::filesystem::path> Files() const;
  // The user's sources, headers and scripts that its kernel was built from.
  [[nodiscard]] std::set<std::filesystem::path> KernelFiles() const;
  // "8x512:float16, 512:float16 -> 8x512:float16"; empty if its plan lists no tensor.
  [[nodiscard]] std::string Tensors() const;

 private:
  void Prepare(CaseAnswers known, bool for_debugger);

  Case spec_;
  Plan plan_;
  bool compiled_ = false;
  std::vector<std::string> notices_;
  std::shared_ptr<const CaseData> data_;
  std::shared_ptr<const CaseAnswers> answers_;
};

// Checks every case before any of them runs.
std::vector<PreparedCase> PrepareAll(const std::vector<Case>& cases);

}  // namespace tilebench
