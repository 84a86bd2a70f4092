#include <fmt/core.h>

#include "kernels/common/checks.h"
#include "kernels/common/expected.h"
#include "kernels/matmul_cast/detail/kernels.h"
#include "kernels/matmul_cast/detail/params.h"
#include "kernels/matmul_cast/hypotheses.h"
#include "reference/matmul.h"
#include "tilebench/ops/registry.h"

namespace tilebench::matmul_cast {
namespace {

// So that the bytes between two rows fit the 32 bits that a copy has for them.
constexpr int64_t kMaxExtent = int64_t{1} << 29;

class MatmulCastOperation final : public Operation {
 public:
  MatmulCastOperation() : Operation(MakeKernels()) {}

  [[nodiscard]] std::string Name() const override { return "matmul_cast"; }
  [[nodiscard]] std::string Summary() const override {
    return "c = cast(a b): summed in float32 on the cube, rounded on the vector cores";
  }
  [[nodiscard]] std::vector<ParamSpec> ParamSpecs() const override { return Specs(); }

  Status InferShape(LaunchParam& param) const override {
    if (const Status status = CheckAscendFloat(param.dtype); !status.Ok()) {
      return Status::Invalid(status.message() + "; params.out_dtype gives the type of c");
    }
    for (const char* key : {"m", "n", "k"}) {
      if (const int64_t extent = param.params.Int(key); extent < 1 || extent > kMaxExtent) {
        return Status::Invalid(
            fmt::format("params.{}: expected 1 to {}, not {}", key, kMaxExtent, extent));
      }
    }
    const int64_t m = param.params.Int("m");
    const int64_t n = param.params.Int("n");
    const int64_t k = param.params.Int("k");
    param.inputs = {{"a", param.dtype, {m, k}, {"m", "k"}}, {"b", param.dtype, {k, n}, {"k", "n"}}};
    param.outputs = {{"c", OutputTypeOf(param), {m, n}, {"m", "n"}}};
    return Status::OkStatus();
  }

  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam& param,
                                                const std::vector<Tensor>& inputs) const override {
    Expected c =
        ExpectedFrom(param, reference::Matmul(inputs[0], inputs[1]), FormulaOf(param, inputs));
    c.rounding = RoundingOf(param);
    return {c};
  }

  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& param,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    return HypothesesOf(param, inputs);
  }
};

TILEBENCH_REGISTER_OPERATION(MatmulCastOperation);

}  // namespace
}  // namespace tilebench::matmul_cast
