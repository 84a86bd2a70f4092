#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <vector>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/vector.h"
#include "tilebench/toolkit/ascendc/basic/cube/fixpipe.h"
#include "tilebench/toolkit/ascendc/basic/cube/load_data.h"
#include "tilebench/toolkit/ascendc/basic/pipe.h"
#include "tilebench/toolkit/ascendc/matmul/matmul_service.h"

namespace tilebench::ascendc::detail {

struct QueueBuffer {
  enum class State : uint8_t { kFree, kHeld, kQueued };

  LocalView view;
  int queue;
  State state = State::kFree;
  // The flag that its last EnQue or FreeTensor raised, until a DeQue or AllocTensor waits for it.
  std::optional<Handover> raised = {};
  int32_t user_tag = 0;
};

// Waits for the flag that the buffer has raised, if any.
void AwaitBuffer(QueueBuffer& buffer, const Site& site);

struct QueueState {
  int first_buffer;
  int buffers;
  int next = 0;  // buffers are handed out in turn
  std::deque<int> queued = {};
};

// What Ascend C keeps for each program between calls.
struct Registers final : LanguageState {
  void OnBufferUse(int /*buffer*/, Access /*access*/, const Site& /*site*/) override {}
  void OnEnd() override {}

  AscendC::TPipe* pipe = nullptr;
  std::vector<QueueBuffer> buffers;
  std::vector<QueueState> queues;
  std::array<int64_t, kSpaceCount> reserved{};
  int64_t reserved_for_scales = 0;                                 // in C2PIPE2GM
  std::array<uint8_t, kPipeCount * kPipeCount> taken_event_ids{};  // a bit each

  // Of the vector unit.
  uint64_t mask[2] = {~0ULL, ~0ULL};
  bool mask_counts = false;
  double dequantization_scale = 1;
  std::array<int64_t, 4> merged_counts{};
  int64_t kept_count = 0;  // by the last GatherMask
  DType reduced_dtype = DType::kFloat32;

  // Of the copies and the cube.
  std::optional<uint64_t> copy_padding;
  FeatureMap feature_map;
  uint64_t feature_map_padding = 0;
  int64_t unfold_stride = 0;
  AscendC::Nz2NdParams drained_matrices;
  uint64_t quantization_scalar = 0;
  // Two small memories that only one pipe touches, and that therefore need no place in the trace.
  std::vector<std::byte> column_scales;   // C2PIPE2GM
  int64_t column_scales_offset = -1;      // from SetFixPipeConfig
  std::vector<std::byte> sparse_indices;  // a byte for every four of L0B

  std::set<AscendC::ShapeInfo> shapes;  // tensors point to these, and so stay small
  uint8_t* system_workspace = nullptr;
  int64_t clock_reads = 0;
  MatmulClient matmul;
};

inline Registers& RegistersOf(Program& program = Program::Current()) {
  return program.Extension<Registers>();
}

}  // namespace tilebench::ascendc::detail
