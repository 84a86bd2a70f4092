#pragma once

#include <string>
#include <vector>

#include "reference/gemm/eigen_gemm.h"

namespace tilebench::reference {

// Those of "avx512", "avx2" and "portable" that this host can run, fastest first.
std::vector<std::string> GemmInstructionSets();

// Throws std::runtime_error if the installation lacks the module.
using GemmFunction = decltype(&TilebenchEigenGemm);
GemmFunction LoadGemm(const std::string& instruction_set);

// On this thread, with the fastest module.
void MultiplyAdd(const Gemm& gemm);

}  // namespace tilebench::reference
