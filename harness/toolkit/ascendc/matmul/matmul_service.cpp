#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"

#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/system.h"
#include "tilebench/toolkit/ascendc/matmul/matmul.h"

namespace tilebench::ascendc::detail {
namespace {

void Run(const ProductRequest& request) {
  CubeEngine& engine = RegistersOf().matmul.engine;
  const CubeProduct& product = request.product;
  if (request.tile) return engine.Take(product, *request.tile, request.output);
  for (int64_t index = 0; index < product.TileCount(); ++index) {
    const Tile tile = product.TileAt(index);
    engine.Take(product, index,
                {request.output.c.From(tile.row, tile.column), request.output.atomic});
  }
}

// The request follows the program's earlier stores to GM, which the product may read.
void AskCube(const ProductRequest& request, bool waits = true) {
  Program& program = Program::Current();
  const Site& site = request.product.site;
  AwaitProduct(site);
  MatmulClient& client = RegistersOf(program).matmul;
  client.request = request;
  client.awaits_reply = true;
  program.SetCrossFlag(Scope::kMailbox, Pipe::kMte3,
                       MailboxId(site, AscendC::GetBlockIdx(), kProductRequestEvent), site);
  if (waits) AwaitProduct(site);
}

void CheckRowsInUb(const ProductRequest& request) {
  const StoredMatrix& c = request.output.c;
  const Tile tile = request.product.TileAt(*request.tile);
  if (c.nz_width != 0 || c.pitch == tile.columns || tile.rows == 1 ||
      c.pitch * SizeOf(c.dtype) % kBlockBytes == 0) {
    return;
  }
  Program::Current().Fail(
      FindingKind::kMisaligned, request.product.site,
      "C's rows in UB are not whole blocks of 32 bytes; use CubeFormat::ND_ALIGN");
}

// The tile comes through this program's part of the scratch memory.
void AskCubeForUb(const ProductRequest& request) {
  Program& program = Program::Current();
  const Site& site = request.product.site;
  const Tile tile = request.product.TileAt(*request.tile);
  const std::optional<Address> scratch = RegistersOf(program).matmul.scratch;
  if (!scratch) {
    program.Fail(FindingKind::kOutOfBounds, site, "REGIST_MATMUL_OBJ was given no workspace");
  }
  const StoredMatrix& c = request.output.c;
  const bool is_nz = c.nz_width != 0;
  // In NZ, the "rows" that are copied are whole columns.
  const int64_t length = is_nz ? tile.rows : tile.columns;
  const int64_t unit = (is_nz ? c.nz_width : 1) * SizeOf(c.dtype);
  Transfer transfer{
      c.origin,       *scratch + AscendC::GetBlockIdx() * program.Capacity(Space::kL0C),
      length * unit,  is_nz ? CeilDiv(tile.columns, c.nz_width) : tile.rows,
      c.pitch * unit, length * unit};
  if (c.pitch == length || transfer.rows == 1) {
    transfer = {transfer.to, transfer.from, transfer.rows * transfer.row_bytes};
  }
  ProductRequest staged = request;
  staged.output = {{transfer.from, c.dtype, length, c.nz_width}};

  OrderPipes(site, {PIPE_MTE2, PIPE_MTE3});  // the last tile has left the scratch memory
  AskCube(staged);
  OrderPipes(site, {PIPE_V, PIPE_MTE2});
  CopyPadded(site, transfer, {.element_bytes = SizeOf(c.dtype), .bits = 0});
  OrderPipes(site, {PIPE_MTE2, PIPE_V});
}

// On the cube program, for one of its block's vector programs. False if that has asked for nothing.
bool AnswerClient(Program& program, int sub_block) {
  std::optional<ProductRequest>& request = RegistersOf(program.Peer(1 + sub_block)).matmul.request;
  if (!request) return false;
  const Site site = request->product.site;
  const int64_t client = program.block() * kVectorsPerCube + sub_block;
  program.WaitCrossFlag(Scope::kMailbox, Pipe::kScalar,
                        MailboxId(site, client, kProductRequestEvent), site);
  Run(*request);
  request.reset();
  program.SetCrossFlag(Scope::kMailbox, Pipe::kFixpipe, MailboxId(site, client, kProductReplyEvent),
                       site);
  return true;
}

}  // namespace

void AwaitProduct(const Site& site) {
  Program& program = Program::Current();
  if (!std::exchange(RegistersOf(program).matmul.awaits_reply, false)) return;
  program.WaitCrossFlag(Scope::kMailbox, Pipe::kScalar,
                        MailboxId(site, AscendC::GetBlockIdx(), kProductReplyEvent), site);
}

int64_t NewWalk() {
  Program& program = Program::Current();
  return ++RegistersOf(program).matmul.walks * kVectorsPerCube + program.sub_block();
}

void StartTile(const CubeProduct& product, int64_t tile, bool accumulates) {
  Program& program = Program::Current();
  MatmulClient& client = RegistersOf(program).matmul;
  if (client.has_server) {
    if (accumulates) Unsupported("enPartialSum from a vector core; add the parts with enAtomic");
  } else if (program.Runs(CoreKind::kCube, product.site)) {
    client.engine.Compute(product, tile, accumulates);
  }
}

void RequestProduct(const ProductRequest& request, bool waits) {
  Program& program = Program::Current();
  const CubeProduct& product = request.product;
  const bool to_ub = !IsGlobal(request.output.c.origin.space);
  if (to_ub) CheckRowsInUb(request);
  if (RegistersOf(program).matmul.has_server) {
    return to_ub ? AskCubeForUb(request) : AskCube(request, waits);
  }
  if (!program.Runs(CoreKind::kCube, product.site)) return;
  if (to_ub && !program.HasMemory(Space::kUb)) {
    program.Fail(FindingKind::kIllegalInstruction, product.site,
                 "a C in UB needs core \"mix\", and a source without ASCENDC_CUBE_ONLY");
  }
  Run(request);
}

void SetMatmulScratch(const void* scratch) {
  RegistersOf().matmul.scratch = GlobalAddress(scratch);
}

MatmulSession::MatmulSession(const void* workspace, bool is_cube_only)
    : has_server_(!is_cube_only && Program::Current().config().kind == LaunchKind::kMix) {
  MatmulClient& client = RegistersOf().matmul;
  client.has_server = has_server_;
  if (!client.scratch && workspace != nullptr) SetMatmulScratch(workspace);
}

MatmulSession::~MatmulSession() {
  MatmulClient& client = RegistersOf().matmul;
  client.has_server = false;
  ++client.sessions_ended;
}

bool MatmulSession::Serve() const {
  const Site site = CallSite("REGIST_MATMUL_OBJ");
  // A program can block on one flag only, and either client may ask next, so this one polls. A tile
  // takes a few rounds, so no sound kernel keeps a cube idle for this many.
  constexpr int kMaxIdleRounds = 1 << 17;
  Program& program = Program::Current();
  if (!has_server_ || program.core() != CoreKind::kCube) return false;
  const int session = RegistersOf(program).matmul.sessions_ended;
  for (int idle_rounds = 0; idle_rounds < kMaxIdleRounds; ++idle_rounds) {
    bool is_needed = false;
    for (int sub_block = 0; sub_block < Program::Current().config().vectors_per_cube; ++sub_block) {
      if (AnswerClient(program, sub_block)) idle_rounds = 0;
      is_needed |= RegistersOf(program.Peer(1 + sub_block)).matmul.sessions_ended <= session;
    }
    if (!is_needed) {
      RegistersOf(program).matmul.engine.Close();
      return true;
    }
    program.Yield();
  }
  program.Fail(FindingKind::kDeadlock, site,
               "waits for a vector core of its block, which returned before this line or is stuck "
               "in a wait of its own");
}

}  // namespace tilebench::ascendc::detail
