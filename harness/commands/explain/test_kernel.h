#pragma once

#include <fmt/core.h>

#include <string>
#include <vector>

#include "tilebench/base/files.h"
#include "tilebench/runner/prepared_case.h"
#include "tilebench/runner/test_support.h"

namespace tilebench {

// A fixture that turns the body of a vector kernel into a user's case.
class UserKernelTest : public CaseFolder {
 protected:
  // `body` sees the float16 tensors x, y and z, and a TPipe. `kernel_keys` is JSON.
  PreparedCase Prepare(const std::string& body, int64_t elements, const std::string& kernel_keys,
                       const std::vector<std::string>& settings = {}) {
    WriteFileAtomically(Path("k.cpp"), R"(#include "kernel_operator.h"
using namespace AscendC;
extern "C" __global__ __aicore__ void k(GM_ADDR xs, GM_ADDR ys, GM_ADDR zs, int length, int flaw) {
  GlobalTensor<half> x, y, z; TPipe pipe;
  x.SetGlobalBuffer((half*)xs); y.SetGlobalBuffer((half*)ys); z.SetGlobalBuffer((half*)zs);)" +
                                           body + "}");
    constexpr const char* kCase =
        R"({{"op": "addcustom", "params": {{"shape": [{}]}}, "kernel": {{"source": "k.cpp", {}}}}})";
    return PreparedCase(Load(fmt::format(kCase, elements, kernel_keys), settings).front());
  }

  // The `args` key. Scalars do not recompile the kernel.
  static std::string Args(int64_t length, int flaw = 0) {
    return fmt::format(R"("args": ["x", "y", "z", {{"type": "int32", "value": {}}},
                                   {{"type": "int32", "value": {}}}])",
                       length, flaw);
  }
};

}  // namespace tilebench
