#pragma once

#include <cstdint>
#include <functional>

#include "tilebench/chip/emulator/address.h"

namespace tilebench::ascendc::detail {

// What the basic calls need of a program's Matmul state, which is built on top of them.
class MatmulHooks {
 public:
  using CopyFunction = std::function<void(const Address& to, const Address& from)>;

  virtual ~MatmulHooks() = default;

  // The TPipe has forgotten its buffers, and with them those of a product.
  virtual void OnPipeReset() = 0;
  // Has the cube program call `copy`, and waits for it. The source spans `bytes`, in GM or UB.
  virtual void CopyThroughCube(const Site& site, Address to, Address from, int64_t bytes,
                               const CopyFunction& copy) = 0;

  // In the scope of a REGIST_MATMUL_OBJ, where the cube program computes for the vector programs.
  bool has_server = false;
};

}  // namespace tilebench::ascendc::detail
