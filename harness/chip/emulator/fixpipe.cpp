#include <algorithm>
#include <cmath>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/detail/write_overlap.h"
#include "tilebench/chip/emulator/elementwise.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/chip/emulator/rules.h"

namespace tilebench {
namespace {

constexpr int64_t kColumnWidth = 16;

int64_t ColumnRowBytes(const Drain& drain) { return kColumnWidth * SizeOf(drain.from_dtype); }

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
  const int64_t bytes = ColumnRowBytes(drain);
  if (drain.column_width == 0) {
    for (int64_t column = 0; column * kColumnWidth < drain.n; ++column) {
      std::memcpy(to + column * bytes, matrix + column * drain.from_pitch + row * bytes, bytes);
    }
  } else if (drain.column_width == kColumnWidth) {
    std::memcpy(to, matrix + row * drain.from_pitch, drain.m * bytes);
  } else if (drain.column_width < kColumnWidth) {
    const int64_t half = bytes / 2;
    const std::byte* from = matrix + row / 2 * drain.from_pitch + row % 2 * half;
    for (int64_t m = 0; m < drain.m; ++m) std::memcpy(to + m * half, from + m * bytes, half);
  } else {
    for (int64_t i = 0; i < 2 * drain.m; ++i) {
      std::memcpy(to + i * bytes, matrix + (2 * row + i % 2) * drain.from_pitch + i / 2 * bytes,
                  bytes);
    }
  }
}

// For the i-th value of a row as CollectRow gives it.
const Quantization& QuantizationAt(const Drain& drain, int64_t row, int64_t i) {
  if (drain.quantization.size() == 1) return drain.quantization[0];
  const int64_t width = drain.column_width;
  return drain.quantization[width == 0 ? i : row * width + i % width];
}

float Scaled(const std::byte* sum, DType dtype, const Quantization& by) {
  float value = 0;
  if (dtype == DType::kInt32) {
    int32_t whole = 0;
    std::memcpy(&whole, sum, sizeof whole);
    if (by.shift > 0) whole = std::clamp<int32_t>(whole >> by.shift, INT16_MIN, INT16_MAX);
    value = static_cast<float>(whole);
  } else {
    std::memcpy(&value, sum, sizeof value);
  }
  return value * by.scale;
}

// The product is rounded into 9 bits before the offset is added.
std::byte ToByte(float value, const Quantization& by) {
  const float rounded = std::isnan(value) ? 0 : std::nearbyint(std::clamp(value, -256.0F, 255.0F));
  const int least = by.is_signed ? INT8_MIN : 0;
  return static_cast<std::byte>(
      std::clamp(static_cast<int>(rounded) + by.offset, least, least + UINT8_MAX));
}

// What the pipe does to values on their way. It may change `values`.
void Finish(const Drain& drain, int64_t row, bool saturates, std::byte* values, int64_t count,
            std::byte* to) {
  DType dtype = drain.from_dtype;
  if (drain.relu) {
    Compute({.op = VectorOp::kRelu, .to = dtype, .from = dtype}, values, values, nullptr, count);
  }
  if (!drain.quantization.empty()) {
    const bool makes_bytes = SizeOf(drain.to_dtype) == 1;
    for (int64_t i = 0; i < count; ++i) {
      const Quantization& by = QuantizationAt(drain, row, i);
      const float value = Scaled(values + i * sizeof(float), dtype, by);
      std::memcpy(values + i * sizeof value, &value, sizeof value);
      if (makes_bytes) to[i] = ToByte(value, by);
    }
    if (makes_bytes) return;
    dtype = DType::kFloat32;
  }
  const VectorOp op = dtype == drain.to_dtype ? VectorOp::kCopy : VectorOp::kCast;
  Compute({.op = op, .to = drain.to_dtype, .from = dtype, .saturates = saturates}, to, values,
          nullptr, count);
}

// Between separate cores, a device file may add the path into UB, or take it away.
std::optional<Pipe> PipeOfDrain(Program& program, const Site& site, const Drain& drain) {
  if (drain.to.space != Space::kUb || program.trace().is_coupled) {
    return PipeOfPath(site, Mover::kDrain, Space::kL0C, drain.to.space);
  }
  if (!program.Runs(CoreKind::kCube, site)) return std::nullopt;
  if (!program.device().has_l0c_to_ub || program.config().kind != LaunchKind::kMix) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 program.device().has_l0c_to_ub
                     ? "only a mixed kernel has a UB to write"
                     : program.device().name + " has no path from L0C to UB; go through GM");
  }
  return Pipe::kFixpipe;
}

}  // namespace

void DrainAccumulators(const Site& site, const Drain& drain) {
  Program& program = Program::Current();
  program.RequireSpace(site, "the source", drain.from, {Space::kL0C});
  const std::optional<Pipe> pipe = PipeOfDrain(program, site, drain);
  if (!pipe) return;
  const bool is_atomic = IsGlobal(drain.to.space) && program.modes().atomic.op != AtomicOp::kNone;
  Extent written = WrittenBy(drain);
  CheckWritesOnce(site, written.row_bytes, {written.rows, written.row_pitch},
                  {written.planes, written.plane_pitch});
  const Extent read{drain.m * ColumnRowBytes(drain), CeilDiv(drain.n, kColumnWidth),
                    drain.from_pitch, drain.matrices, drain.from_matrix_pitch};
  const Event event{.opcode = Opcode::kFixpipe,
                    .pipe = *pipe,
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
  std::vector<std::byte> values(CeilDiv(count, kColumnWidth) * ColumnRowBytes(drain));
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
