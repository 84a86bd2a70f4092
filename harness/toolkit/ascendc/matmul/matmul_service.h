#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/basic/matmul_hooks.h"
#include "tilebench/toolkit/ascendc/matmul/cube_product.h"

// How a Matmul's products reach a cube core. A cube program runs its own. A vector program leaves
// each in its MatmulClient, where its block's cube program looks: the programs of a block take
// turns on one thread, so that needs no lock. Mailbox flags put the request and the reply in the
// trace.
namespace tilebench::ascendc::detail {

// One tile, which goes to the origin of C, or else every tile, each to its place.
struct ProductRequest {
  CubeProduct product;
  std::optional<int64_t> tile;
  ProductOutput output;
  bool is_shared = false;  // every vector program of the block asks, and the first one's is run
};

// Into L1.
struct CopyRequest {
  Site site;
  std::function<void()> run;
};

// A piece of a program's scratch memory for operands.
struct StagedOperand {
  const void* owner;
  int64_t offset;
  int64_t end;
};

struct MatmulClient final : MatmulHooks {
  void OnPipeReset() override { engine = {}; }
  void CopyThroughCube(const Site& site, Address to, Address from, int64_t bytes,
                       const CopyFunction& copy) override;

  bool is_dual_master = false;
  int sessions_ended = 0;  // on a cube program, those that it has served
  int64_t walks = 0;       // that this program has begun
  std::optional<ProductRequest> request;
  std::optional<CopyRequest> copy;
  bool awaits_reply = false;
  const void* unended = nullptr;   // the Matmul object that must call End before another computes
  std::optional<Address> scratch;  // of the whole launch
  std::vector<StagedOperand> staged;  // by offset
  CubeEngine engine;
};

MatmulClient& MatmulClientOf(Program& program = Program::Current());

// A name for a walk that no other of this block has.
int64_t NewWalk();
// Starts a tile, if this program has the cube. A server, which has two clients and one L0C,
// computes a tile only when it is asked for.
void StartTile(const CubeProduct& product, int64_t tile, bool accumulates);
// On a vector program, C may be one tile in UB. It is written when this returns; unless `waits`,
// only after AwaitProduct or the next request.
void RequestProduct(const ProductRequest& request, bool waits = true);
void AwaitProduct(const Site& site);
// Has the cube program call `run`, and waits until its copies into L1 are done.
void RequestCopy(const Site& site, const std::function<void()>& run);
// With enableMixDualMaster, the cube program tells its vector programs that C is written.
void AnnounceProduct(const Site& site, bool waits);

}  // namespace tilebench::ascendc::detail
