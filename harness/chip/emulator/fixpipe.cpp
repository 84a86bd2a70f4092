#include <algorithm>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/elementwise.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench {
namespace {

constexpr int64_t kColumnWidth = 16;
constexpr int64_t kColumnRowBytes = kColumnWidth * 4;

Extent WrittenBy(const Drain& drain) {
  const int64_t size = SizeOf(drain.to_dtype);
  if (drain.column_width == 0) {
    return {drain.n * size, drain.m, drain.to_pitch, drain.matrices, drain.to_matrix_pitch};
  }
  return {drain.m * drain.column_width * size, CeilDiv(drain.n, drain.column_width), drain.to_pitch,
          drain.matrices, drain.to_matrix_pitch};
}

// Lays out the accumulators of one of the destination's rows (or columns) as it will hold them.
void CollectRow(const Drain& drain, const std::byte* matrix, int64_t row, std::byte* to) {
  if (drain.column_width == 0) {
    for (int64_t column = 0; column * kColumnWidth < drain.n; ++column) {
      std::memcpy(to + column * kColumnRowBytes,
                  matrix + column * drain.from_pitch + row * kColumnRowBytes, kColumnRowBytes);
    }
  } else if (drain.column_width == kColumnWidth) {
    std::memcpy(to, matrix + row * drain.from_pitch, drain.m * kColumnRowBytes);
  } else {
    constexpr int64_t kHalf = kColumnRowBytes / 2;
    const std::byte* from = matrix + row / 2 * drain.from_pitch + row % 2 * kHalf;
    for (int64_t m = 0; m < drain.m; ++m) std::memcpy(to + m * kHalf, from + 2 * m * kHalf, kHalf);
  }
}

// `row` is as in CollectRow.
void Quantize(const Drain& drain, int64_t row, float* values, int64_t count) {
  const int64_t width = drain.column_width;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t column = width == 0 ? i : row * width + i % width;
    const Quantization& by = drain.quantization[drain.quantization.size() == 1 ? 0 : column];
    values[i] = values[i] * by.scale + by.bias;
  }
}

// What the pipe does to values on their way. It may change `values`.
void Finish(const Drain& drain, int64_t row, bool saturates, std::byte* values, int64_t count,
            std::byte* to) {
  DType dtype = drain.from_dtype;
  const auto apply = [&](VectorOp op, DType result) {
    Compute({.op = op, .to = result, .from = dtype}, values, values, nullptr, count);
    dtype = result;
  };
  if (drain.relu) apply(VectorOp::kRelu, dtype);
  if (!drain.quantization.empty()) {
    apply(VectorOp::kCast, DType::kFloat32);
    Quantize(drain, row, reinterpret_cast<float*>(values), count);
  }
  const VectorOp op = dtype == drain.to_dtype ? VectorOp::kCopy : VectorOp::kCast;
  Compute({.op = op, .to = drain.to_dtype, .from = dtype, .saturates = saturates}, to, values,
          nullptr, count);
}

}  // namespace

void DrainAccumulators(const Site& site, const Drain& drain) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the source", drain.from, {Space::kL0C});
  program.RequireSpace(site, "the destination", drain.to, {Space::kGm, Space::kL1, Space::kUb});
  if (!program.Runs(CoreKind::kCube, site)) return;
  if (drain.to.space == Space::kUb &&
      (!program.device().has_l0c_to_ub || program.config().kind != LaunchKind::kMix)) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 program.device().has_l0c_to_ub
                     ? "only a mixed kernel has a UB to write"
                     : program.device().name + " has no path from L0C to UB; go through GM");
  }
  const bool is_atomic = IsGlobal(drain.to.space) && program.modes().atomic.op != AtomicOp::kNone;
  Extent written = WrittenBy(drain);
  const Extent read{drain.m * kColumnRowBytes, CeilDiv(drain.n, kColumnWidth), drain.from_pitch,
                    drain.matrices, drain.from_matrix_pitch};
  const Event event{.opcode = Opcode::kFixpipe,
                    .pipe = Pipe::kFixpipe,
                    .traits = drain.unit_flag ? uint8_t{Event::kUnitFlag} : uint8_t{0},
                    .element_bytes = static_cast<uint8_t>(SizeOf(drain.to_dtype)),
                    .m = static_cast<uint32_t>(drain.m * drain.matrices),
                    .n = static_cast<uint32_t>(drain.n),
                    .site = site};
  if (!program.Issue(event, {{drain.to, is_atomic ? Access::kAtomic : Access::kWrite, written},
                             {drain.from, Access::kRead, read}})) {
    return;
  }
  Note<effect::Drained>(program, drain);
  std::byte* target = is_atomic ? program.DeferAtomic(drain.to, written) : program.Bytes(drain.to);
  if (is_atomic) {
    written.row_pitch = written.row_bytes;
    written.plane_pitch = written.rows * written.row_bytes;
  }
  const int64_t count = written.row_bytes / SizeOf(drain.to_dtype);
  std::vector<std::byte> values(CeilDiv(count, kColumnWidth) * kColumnRowBytes);
  for (int64_t matrix = 0; matrix < drain.matrices; ++matrix) {
    const std::byte* source = program.Bytes(drain.from + matrix * drain.from_matrix_pitch);
    for (int64_t row = 0; row < written.rows; ++row) {
      CollectRow(drain, source, row, values.data());
      Finish(drain, row, program.modes().saturates, values.data(), count,
             target + matrix * written.plane_pitch + row * written.row_pitch);
    }
  }
}

}  // namespace tilebench
