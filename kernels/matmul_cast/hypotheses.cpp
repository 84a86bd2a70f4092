#include "kernels/matmul_cast/hypotheses.h"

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

}  // namespace

Formula FormulaOf(const LaunchParam& /*param*/, const std::vector<Tensor>& inputs) {
  return ProductOf(inputs, false, false);
}

std::vector<Hypothesis> HypothesesOf(const LaunchParam& /*param*/,
                                     const std::vector<Tensor>& inputs) {
  const std::string advice =
      "Check the transpose flags of the loads into L0A and L0B: a is [m,k] and b is [k,n].";
  return {{Cause::kLayout, "a is read as [k,m]", advice,
           [=] { return ProductOf(inputs, true, false); }},
          {Cause::kLayout, "b is read as [n,k]", advice,
           [=] { return ProductOf(inputs, false, true); }},
          {Cause::kLayout, "a is read as [k,m] and b as [n,k]", advice,
           [=] { return ProductOf(inputs, true, true); }}};
}

}  // namespace tilebench::matmul_cast
