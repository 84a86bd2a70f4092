#include <fmt/core.h>

#include <vector>

#include "kernels/common/checks.h"
#include "kernels/common/expected.h"
#include "kernels/matmul_cast/detail/kernels.h"
#include "kernels/matmul_cast/detail/params.h"
#include "reference/reference.h"
#include "tilebench/ops/launch_param.h"
#include "tilebench/ops/registry.h"
#include "tilebench/values/precision/hypothesis.h"

namespace tilebench::matmul_cast {
namespace {

Formula ProductOf(const std::vector<Tensor>& inputs, bool a_transposed, bool b_transposed) {
  const int64_t m = inputs[0].shape()[0];
  const int64_t k = inputs[0].shape()[1];
  const int64_t n = inputs[1].shape()[1];
  return {.operands = inputs, .axes = {"k"}, .walk = [=](int64_t element) {
            const int64_t row = element / n;
            const int64_t column = element % n;
            TermWalk walk(1, std::vector<TermOffset>(k));
            for (int64_t i = 0; i < k; ++i) {
              walk[0][i] = {a_transposed ? i * m + row : row * k + i,
                            b_transposed ? column * k + i : i * n + column};
            }
            return walk;
          }};
}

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

  // c as a sum over k.
  [[nodiscard]] std::vector<Expected> Reference(const LaunchParam& param,
                                                const std::vector<Tensor>& inputs) const override {
    Expected c = ExpectedFrom(param, reference::Matmul(inputs[0], inputs[1]),
                              ProductOf(inputs, false, false));
    c.rounding = RoundingOf(param);
    return {c};
  }

  // Operands that are read as if they were stored transposed.
  [[nodiscard]] std::vector<Hypothesis> Hypotheses(const LaunchParam& /*param*/,
                                                   const std::vector<Tensor>& inputs,
                                                   size_t /*output*/) const override {
    const std::string advice =
        "Check the transpose flags of the loads into L0A and L0B: a is [m,k] and b is [k,n].";
    return {{Cause::kLayout, "a is read as [k,m]", advice,
             [=] { return ProductOf(inputs, true, false); }},
            {Cause::kLayout, "b is read as [n,k]", advice,
             [=] { return ProductOf(inputs, false, true); }},
            {Cause::kLayout, "a is read as [k,m] and b as [n,k]", advice,
             [=] { return ProductOf(inputs, true, true); }}};
  }
};

TILEBENCH_REGISTER_OPERATION(MatmulCastOperation);

}  // namespace
}  // namespace tilebench::matmul_cast
