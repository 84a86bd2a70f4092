#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/vector.h"
#include "tilebench/toolkit/ascendc/basic/event_ids.h"
#include "tilebench/toolkit/ascendc/basic/matmul_hooks.h"
#include "tilebench/toolkit/ascendc/basic/mover_registers.h"
#include "tilebench/toolkit/ascendc/basic/pipe.h"

namespace tilebench::ascendc::detail {

struct QueueBuffer {
  enum class State : uint8_t { kFree, kHeld, kQueued };

  LocalView view;
  int queue = -1;
  State state = State::kFree;
  // The flag that its last EnQue or FreeTensor raised, until a DeQue or AllocTensor waits for it.
  std::optional<Handover> raised = {};
  int event_id = -1;  // the hardware's, for that flag
  int32_t user_tag = 0;
  Site since = {};  // the call that put it in its state
};

// Waits for the flag that the buffer has raised, if any.
void AwaitBuffer(QueueBuffer& buffer, const Site& site);

struct QueueState {
  int first_buffer;
  int buffers;
  const void* supplier;     // its TPipe or TBufPool; null for a queue inside a library call
  bool is_retired = false;  // its pool was reset, so another queue may take its place
  int next = 0;             // buffers are handed out in turn
  std::deque<int> queued = {};
};

// Ends the life of a pool's queues, or with null of all queues.
void RetireQueues(const Site& site, const void* supplier);
// Warns of a tensor that the kernel touches, though it has passed it on.
void CheckHeld(int buffer, Access access, const Site& site);

struct MaskRegister {
  std::array<uint64_t, 2> bits = {~0ULL, ~0ULL};
  const char* spoiled_by = "an earlier kernel";  // null while the bits are the kernel's own
  bool counts = false;
  Site counts_since = {};
};

// What Ascend C keeps for each program between calls.
struct Registers final : LanguageState {
  void OnBufferUse(int buffer, Access access, const Site& site) override {
    CheckHeld(buffer, access, site);
  }
  void OnEnd() override;

  [[nodiscard]] bool has_matmul_server() const { return matmul != nullptr && matmul->has_server; }

  AscendC::TPipe* pipe = nullptr;
  int pipe_buffers = 0;  // that it has given out
  int preset_flags = 0;  // that it has raised from the cube to MTE1
  std::vector<QueueBuffer> buffers;
  std::vector<QueueState> queues;
  std::array<int64_t, kSpaceCount> reserved{};
  int64_t reserved_for_scales = 0;  // in C2PIPE2GM
  int64_t reserved_for_tscm = 0;    // at the end of L1, in a mixed kernel
  EventIds event_ids;

  // Of the vector unit.
  MaskRegister mask;
  std::optional<double> dequantization_scale;
  std::array<int64_t, 4> merged_counts{};
  int64_t kept_count = 0;  // by the last GatherMask
  DType reduced_dtype = DType::kFloat32;

  CallSequence counted;  // of the last high-level call, whose memory the next one takes over

  CopyRegisters copies;
  CubeRegisters cube;

  std::set<AscendC::ShapeInfo> shapes;  // tensors point to these, and so stay small
  uint8_t* system_workspace = nullptr;
  int64_t clock_reads = 0;
  std::unique_ptr<MatmulHooks> matmul;  // null until the program uses a Matmul
};

inline Registers& RegistersOf(Program& program = Program::Current()) {
  return program.Extension<Registers>();
}

// Whether this is a TSCM buffer of a vector program, which only its cube program can write.
inline bool IsServedL1(const Address& address) {
  return address.space == Space::kL1 && RegistersOf().has_matmul_server() &&
         Program::Current().core() == CoreKind::kVector;
}

}  // namespace tilebench::ascendc::detail
