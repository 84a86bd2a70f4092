#pragma once

#include <optional>

#include "tilebench/toolkit/ascendc/matmul/cube_product.h"

// How a Matmul's products reach a cube core. A cube program runs its own. A vector program leaves
// each in its MatmulClient, where its block's cube program looks: the programs of a block take
// turns on one thread, so that needs no lock. Mailbox flags put the request and the reply in the
// trace.
namespace tilebench::ascendc::detail {

struct MatmulClient {
  bool has_server = false;
  int sessions_ended = 0;  // on a cube program, those that it has served
  std::optional<CubeProduct> request;
  bool awaits_reply = false;
  const void* unended = nullptr;   // the Matmul object that must call End before another computes
  std::optional<Address> scratch;  // of the whole launch
};

// On a vector program, C may be one tile in UB. It is written when this returns; unless `waits`,
// only after AwaitProduct or the next request.
void RequestProduct(const CubeProduct& product, bool waits = true);
void AwaitProduct(const Site& site);

}  // namespace tilebench::ascendc::detail
