#include "reference/detail/gemm.h"

#include "tilebench/base/installation.h"

namespace tilebench::reference {

std::vector<std::string> GemmInstructionSets() {
  std::vector<std::string> sets;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    sets.emplace_back("avx512");
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.emplace_back("avx2");
#endif
  sets.emplace_back("portable");
  return sets;
}

GemmFunction LoadGemm(const std::string& instruction_set) {
  return reinterpret_cast<GemmFunction>(
      LoadFromModule("gemm_" + instruction_set, "TilebenchEigenGemm", "install tilebench again"));
}

void MultiplyAdd(const Gemm& gemm) {
  static const GemmFunction fastest = LoadGemm(GemmInstructionSets().front());
  fastest(&gemm);
}

}  // namespace tilebench::reference
