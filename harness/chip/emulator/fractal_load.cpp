#include <algorithm>
#include <cstring>
#include <vector>

#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/detail/transpose.h"
#include "tilebench/chip/emulator/detail/write_overlap.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/chip/emulator/rules.h"

namespace tilebench {
namespace {

// The fractals at `first` + i * inner_pitch + j * outer_pitch, described from the lowest one.
Operand GridOperand(Address first, Access access, const FractalLoad& load, int64_t inner_pitch,
                    int64_t outer_pitch, int64_t item_bytes = kFractalBytes) {
  first.offset += std::min<int64_t>(0, (load.inner.count - 1) * inner_pitch);
  first.offset += std::min<int64_t>(0, (load.outer.count - 1) * outer_pitch);
  return {first,
          access,
          {item_bytes, load.inner.count, std::abs(inner_pitch), load.outer.count,
           std::abs(outer_pitch)}};
}

void TransposeItem(const FractalLoad& load, const std::byte* from, std::byte* to) {
  FractalRows rows;
  RowsOf(from, rows);
  if (load.element_bytes == 2) return TransposeBlocks<uint16_t>(rows, 16, to, kBlockBytes);
  for (int64_t half = 0; half < 2; ++half) {
    if (half == 1) RowsOf(from + load.from_second, rows);
    if (load.element_bytes == 4) {
      std::byte* target = to + half * kFractalBytes / 2;
      TransposeBlocks<uint32_t>(rows, 8, target, kBlockBytes);
      TransposeBlocks<uint32_t>(rows + 8, 8, target + load.to_second, kBlockBytes);
    } else {
      constexpr int64_t kHalfBlock = kBlockBytes / 2;
      for (int64_t side = 0; side < 2; ++side) {
        Square<uint8_t>::Transpose([&](int i) { return rows[i] + side * kHalfBlock; },
                                   to + side * load.to_second + half * kHalfBlock, kBlockBytes);
      }
    }
  }
}

// The first element of a byte is its low half.
void TransposeNibbles(const std::byte* from, std::byte* to, int64_t fractal_pitch) {
  for (int64_t row = 0; row < kNibbleSquareSide; ++row) {
    const auto element = [&](int64_t column) {
      return from[column * kBlockBytes + row / 2] >> (row % 2 * 4) & std::byte{15};
    };
    for (int64_t byte = 0; byte < kBlockBytes; ++byte) {
      to[row / kFractalRows * fractal_pitch + row % kFractalRows * kBlockBytes + byte] =
          element(2 * byte) | element(2 * byte + 1) << 4;
    }
  }
}

}  // namespace

void LoadFractals(const Site& site, const FractalLoad& load) {
  Program& program = Program::Current();
  const bool from_gm = IsGlobal(load.from.space);
  const std::optional<Pipe> pipe = PipeOfPath(site, Mover::kLoad, load.from.space, load.to.space);
  if (!pipe) return;

  const FractalLoad::Axis& inner = load.inner;
  const FractalLoad::Axis& outer = load.outer;
  const int64_t per_item = load.transposes && load.element_bytes != 2 ? 2 : 1;
  CheckWritesOnce(site, kFractalBytes, {inner.count, inner.to_pitch}, {outer.count, outer.to_pitch},
                  {per_item, load.to_second});
  const auto written = [&](int64_t shift) {
    return GridOperand(load.to + shift, Access::kWrite, load, inner.to_pitch, outer.to_pitch);
  };
  const auto read = [&](int64_t shift) {
    return GridOperand(load.from + shift, Access::kRead, load, inner.from_pitch, outer.from_pitch);
  };
  const Operand operands[] = {written(0), read(0), written(load.to_second), read(load.from_second)};
  const Event event{.opcode = from_gm ? Opcode::kCopy : Opcode::kLoad2d,
                    .pipe = *pipe,
                    .traits = load.transposes ? uint8_t{Event::kTransposes} : uint8_t{0},
                    .element_bytes = static_cast<uint8_t>(load.element_bytes),
                    .m = static_cast<uint32_t>(inner.count * outer.count * per_item),
                    .site = site};
  if (!program.Issue(event, std::span(operands, 2 * per_item))) return;
  Note<FractalLoad>(program, load);

  std::byte* const target = program.Bytes(load.to);
  const std::byte* const source = program.Bytes(load.from);
  for (int64_t j = 0; j < outer.count; ++j) {
    for (int64_t i = 0; i < inner.count; ++i) {
      std::byte* to = target + j * outer.to_pitch + i * inner.to_pitch;
      const std::byte* from = source + j * outer.from_pitch + i * inner.from_pitch;
      if (load.transposes) {
        TransposeItem(load, from, to);
      } else {
        std::memmove(to, from, kFractalBytes);
      }
    }
  }
}

void LoadTransposedNibbles(const Site& site, const FractalLoad& load) {
  constexpr int64_t kBytes = kNibbleSquareSide * kBlockBytes;
  Program& program = Program::Current();
  program.RequireSpace(site, "the source", load.from, {Space::kL1});
  const std::optional<Pipe> pipe = PipeOfPath(site, Mover::kLoad, load.from.space, load.to.space);
  if (!pipe) return;
  const FractalLoad::Axis& inner = load.inner;
  const FractalLoad::Axis& outer = load.outer;
  const Event event{.opcode = Opcode::kLoad2d,
                    .pipe = *pipe,
                    .traits = Event::kTransposes,
                    .element_bytes = 1,
                    .m = static_cast<uint32_t>(inner.count * outer.count * kBytes / kFractalBytes),
                    .site = site};
  const int64_t parts = load.to_second == kFractalBytes ? 1 : kBytes / kFractalBytes;
  CheckWritesOnce(site, kBytes / parts, {inner.count, inner.to_pitch},
                  {outer.count, outer.to_pitch}, {parts, load.to_second});
  std::vector<Operand> operands;
  for (int64_t part = 0; part < parts; ++part) {
    operands.push_back(GridOperand(load.to + part * load.to_second, Access::kWrite, load,
                                   inner.to_pitch, outer.to_pitch, kBytes / parts));
    operands.push_back(GridOperand(load.from + part * kFractalBytes, Access::kRead, load,
                                   inner.from_pitch, outer.from_pitch, kBytes / parts));
  }
  if (!program.Issue(event, operands)) return;
  for (int64_t j = 0; j < outer.count; ++j) {
    for (int64_t i = 0; i < inner.count; ++i) {
      TransposeNibbles(program.Bytes(load.from) + j * outer.from_pitch + i * inner.from_pitch,
                       program.Bytes(load.to) + j * outer.to_pitch + i * inner.to_pitch,
                       load.to_second);
    }
  }
}

}  // namespace tilebench
