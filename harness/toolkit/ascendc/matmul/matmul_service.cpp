#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"

#include <utility>

#include "tilebench/base/arithmetic.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/system.h"
#include "tilebench/toolkit/ascendc/matmul/matmul.h"
#include "tilebench/toolkit/ascendc/matmul/staging.h"

namespace tilebench::ascendc::detail {
namespace {

void Run(const ProductRequest& request) {
  CubeEngine& engine = MatmulClientOf().engine;
  const CubeProduct& product = request.product;
  if (request.tile) return engine.Take(product, *request.tile, request.output);
  for (int64_t index = 0; index < product.TileCount(); ++index) {
    const Tile tile = product.TileAt(index);
    engine.Take(product, index,
                {request.output.c.From(tile.row, tile.column), request.output.atomic});
  }
}

// The request follows the program's earlier stores to GM, which the product may read.
void SignalRequest(const Site& site) {
  MatmulClientOf().awaits_reply = true;
  Program::Current().SetCrossFlag(Scope::kMailbox, Pipe::kMte3,
                                  MailboxId(site, AscendC::GetBlockIdx(), kProductRequestEvent),
                                  site);
}

void AskCube(const ProductRequest& request, bool waits = true) {
  const Site& site = request.product.site;
  AwaitProduct(site);
  MatmulClientOf().request = request;
  SignalRequest(site);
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
  const Site& site = request.product.site;
  const Tile tile = request.product.TileAt(*request.tile);
  const StoredMatrix& c = request.output.c;
  const bool is_nz = c.nz_width != 0;
  // In NZ, the "rows" that are copied are whole columns.
  const int64_t length = is_nz ? tile.rows : tile.columns;
  const int64_t unit = (is_nz ? c.nz_width : 1) * SizeOf(c.dtype);
  Transfer transfer{c.origin,       TileScratch(site),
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

// The rest runs on the cube program, for its block's vector programs.
MatmulClient& ClientAt(int sub_block) {
  return MatmulClientOf(Program::Current().Peer(1 + sub_block));
}

int MailboxOfClient(const Site& site, int sub_block, int event) {
  const Program& program = Program::Current();
  return MailboxId(site, program.block() * program.config().vectors_per_cube + sub_block, event);
}

// Also keeps the product's buffers out of the client's TSCM.
void HearClient(const Site& site, int sub_block) {
  Program& program = Program::Current();
  program.WaitCrossFlag(Scope::kMailbox, Pipe::kScalar,
                        MailboxOfClient(site, sub_block, kProductRequestEvent), site);
  Registers& own = RegistersOf(program);
  const int64_t reserved = RegistersOf(program.Peer(1 + sub_block)).reserved_for_tscm;
  if (reserved <= own.reserved_for_tscm) return;
  MatmulClientOf(program).engine.Close();
  own.reserved_for_tscm = reserved;
}

void ReplyToClient(const Site& site, int sub_block, Pipe after) {
  Program::Current().SetCrossFlag(Scope::kMailbox, after,
                                  MailboxOfClient(site, sub_block, kProductReplyEvent), site);
}

// False if that client has asked for nothing that can be done yet.
bool AnswerClient(int sub_block, const std::vector<CopyFunctions>& copies) {
  MatmulClient& client = ClientAt(sub_block);
  if (client.copy) {
    const Site site = client.copy->site;
    HearClient(site, sub_block);
    client.copy->run();
    client.copy.reset();
    ReplyToClient(site, sub_block, Pipe::kMte2);
    return true;
  }
  if (!client.request || (client.request->is_shared && sub_block > 0)) return false;
  const int end =
      client.request->is_shared ? Program::Current().config().vectors_per_cube : sub_block + 1;
  for (int asker = sub_block; asker < end; ++asker) {
    if (!ClientAt(asker).request) return false;
  }
  CubeProduct& product = client.request->product;
  const Site site = product.site;
  for (int asker = sub_block; asker < end; ++asker) HearClient(site, asker);
  // The client's functions were compiled for a vector core.
  if (product.object >= 0 && product.object < std::ssize(copies)) {
    const bool copies_out = product.callbacks.copy.c != nullptr;
    product.callbacks.copy = copies[product.object];
    if (!copies_out) product.callbacks.copy.c = nullptr;
  }
  Run(*client.request);
  for (int asker = sub_block; asker < end; ++asker) {
    ClientAt(asker).request.reset();
    ReplyToClient(site, asker, Pipe::kFixpipe);
  }
  return true;
}

}  // namespace

MatmulClient& MatmulClientOf(Program& program) {
  std::unique_ptr<MatmulHooks>& client = RegistersOf(program).matmul;
  if (client == nullptr) client = std::make_unique<MatmulClient>();
  return static_cast<MatmulClient&>(*client);
}

void AwaitProduct(const Site& site) {
  Program& program = Program::Current();
  if (!std::exchange(MatmulClientOf(program).awaits_reply, false)) return;
  program.WaitCrossFlag(Scope::kMailbox, Pipe::kScalar,
                        MailboxId(site, AscendC::GetBlockIdx(), kProductReplyEvent), site);
}

void RequestCopy(const Site& site, const std::function<void()>& run) {
  AwaitProduct(site);
  MatmulClientOf().copy = {site, run};
  SignalRequest(site);
  AwaitProduct(site);
}

void AnnounceProduct(const Site& site, bool waits) {
  Program& program = Program::Current();
  if (program.core() == CoreKind::kCube) {
    for (int sub_block = 0; sub_block < program.config().vectors_per_cube; ++sub_block) {
      ReplyToClient(site, sub_block, Pipe::kFixpipe);
    }
    return;
  }
  AwaitProduct(site);
  MatmulClientOf(program).awaits_reply = true;
  if (waits) AwaitProduct(site);
}

int64_t NewWalk() {
  Program& program = Program::Current();
  return ++MatmulClientOf(program).walks * kVectorsPerCube + program.sub_block();
}

void StartTile(const CubeProduct& product, int64_t tile, bool accumulates) {
  Program& program = Program::Current();
  MatmulClient& client = MatmulClientOf(program);
  if (product.sums) program.RequireSpace(product.site, "the tensor", *product.sums, {Space::kL0C});
  if (client.has_server) {
    if (product.sums) Unsupported("Iterate into L0C from a vector core");
    if (accumulates) Unsupported("enPartialSum from a vector core; add the parts with enAtomic");
  } else if (program.Runs(CoreKind::kCube, product.site)) {
    client.engine.Compute(product, tile, accumulates);
  }
}

void RequestProduct(const ProductRequest& request, bool waits) {
  Program& program = Program::Current();
  const CubeProduct& product = request.product;
  const bool to_ub = !IsGlobal(request.output.c.origin.space);
  if (to_ub && product.LeavesOut(*request.tile)) return;
  if (to_ub) CheckRowsInUb(request);
  if (MatmulClientOf(program).has_server) {
    return to_ub ? AskCubeForUb(request) : AskCube(request, waits);
  }
  if (!program.Runs(CoreKind::kCube, product.site)) return;
  if (to_ub && !program.HasMemory(Space::kUb)) {
    program.Fail(FindingKind::kIllegalInstruction, product.site,
                 "a C in UB needs core \"mix\", and a source without ASCENDC_CUBE_ONLY");
  }
  Run(request);
}

void SetMatmulScratch(const void* scratch) { MatmulClientOf().scratch = GlobalAddress(scratch); }

MatmulSession::MatmulSession(const void* workspace, bool is_cube_only)
    : is_mixed_(!is_cube_only && Program::Current().config().kind == LaunchKind::kMix) {
  MatmulClient& client = MatmulClientOf();
  client.has_server = is_mixed_;
  if (!client.scratch && workspace != nullptr) SetMatmulScratch(workspace);
}

MatmulSession::~MatmulSession() {
  MatmulClient& client = MatmulClientOf();
  client.has_server = false;
  client.is_dual_master = false;
  client.staged.clear();
  ++client.sessions_ended;
}

void MatmulSession::Enrol(MatmulState& object) {
  MatmulClient& client = MatmulClientOf();
  const bool is_dual_master = is_mixed_ && object.fixed_.cfg.enableMixDualMaster;
  if (!copies_.empty() && is_dual_master != client.is_dual_master) {
    Program::Current().Fail(FindingKind::kIllegalInstruction, CallSite("REGIST_MATMUL_OBJ"),
                            "enableMixDualMaster must be the same for all Matmul objects");
  }
  client.is_dual_master = is_dual_master;
  client.has_server = is_mixed_ && !is_dual_master;
  object.number_ = static_cast<int>(copies_.size());
  copies_.push_back(object.callbacks_.copy);
}

bool MatmulSession::Serve() const {
  const Site site = CallSite("REGIST_MATMUL_OBJ");
  // A program can block on one flag only, and either client may ask next, so this one polls. A tile
  // takes a few rounds, so no sound kernel keeps a cube idle for this many.
  constexpr int kMaxIdleRounds = 1 << 17;
  Program& program = Program::Current();
  if (!MatmulClientOf(program).has_server || program.core() != CoreKind::kCube) return false;
  const int session = MatmulClientOf(program).sessions_ended;
  for (int idle_rounds = 0; idle_rounds < kMaxIdleRounds; ++idle_rounds) {
    bool is_needed = false;
    for (int sub_block = 0; sub_block < Program::Current().config().vectors_per_cube; ++sub_block) {
      if (AnswerClient(sub_block, copies_)) idle_rounds = 0;
      is_needed |= ClientAt(sub_block).sessions_ended <= session;
    }
    if (!is_needed) {
      MatmulClientOf(program).engine.Close();
      return true;
    }
    program.Yield();
  }
  program.Fail(FindingKind::kDeadlock, site,
               "waits for a vector core of its block, which returned before this line, is stuck "
               "in a wait of its own, or left out a product that IBSHARE has both ask for");
}

}  // namespace tilebench::ascendc::detail
