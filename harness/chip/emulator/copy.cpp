#include "tilebench/chip/emulator/copy.h"

#include <algorithm>
#include <cstring>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/detail/write_overlap.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/chip/emulator/rules.h"

namespace tilebench {
namespace {

std::optional<Pipe> PipeOf(const Site& site, const Transfer& transfer) {
  return PipeOfPath(site, Mover::kCopy, transfer.from.space, transfer.to.space);
}

void CopyMatrixToNz(std::byte* to, const std::byte* from, const Transfer& transfer,
                    int64_t column_pitch) {
  const int64_t whole = transfer.row_bytes / kBlockBytes;
  const int64_t tail = transfer.row_bytes % kBlockBytes;
  for (int64_t row = 0; row < transfer.rows; ++row) {
    for (int64_t column = 0; column < whole; ++column) {
      std::memcpy(to + column * column_pitch, from + column * kBlockBytes, kBlockBytes);
    }
    if (tail > 0) {
      std::memset(to + whole * column_pitch, 0, kBlockBytes);
      std::memcpy(to + whole * column_pitch, from + whole * kBlockBytes, tail);
    }
    to += transfer.to_pitch;
    from += transfer.from_pitch;
  }
}

// Kernels mostly go on to the next tile, and short ones are too far apart in time for the host's
// own prefetcher.
void PrefetchAfter(const std::byte* tile, int64_t bytes) {
  constexpr int64_t kHostLineBytes = 64;
  constexpr int64_t kMostBytes = 1024;
  for (int64_t at = 0; at < std::min(bytes, kMostBytes); at += kHostLineBytes) {
    __builtin_prefetch(tile + bytes + at);
  }
}

// The commonest copy, between GM and a core. False, having done nothing, for any other.
bool CopyOneRow(Program& program, const Site& site, Pipe pipe, const Transfer& transfer) {
  const auto& [to, from, bytes, rows, to_pitch, from_pitch] = transfer;
  if (rows != 1 || bytes == 0 || IsGlobal(to.space) == IsGlobal(from.space)) return false;
  Event* event = program.IssueRows(
      site, {{to, Access::kWrite, bytes, to_pitch}, {from, Access::kRead, bytes, from_pitch}});
  if (event == nullptr) return false;
  event->opcode = Opcode::kCopy;
  event->pipe = pipe;
  if (program.computes()) {
    std::memcpy(program.Bytes(to), program.Bytes(from), bytes);
    PrefetchAfter(program.Bytes(IsGlobal(to.space) ? to : from), bytes);
  }
  return true;
}

Pattern FillerOf(const RowPadding& padding, const std::byte* row, int64_t row_bytes) {
  Pattern filler{padding.bits.value_or(0), padding.element_bytes};
  if (!padding.bits) std::memcpy(&filler.bits, row, std::min(filler.bytes, row_bytes));
  return filler;
}

}  // namespace

void RepeatPattern(Pattern value, std::byte* to, int64_t bytes) {
  int64_t filled = std::min(value.bytes, bytes);
  std::memcpy(to, &value.bits, filled);
  for (; filled < bytes; filled *= 2) {
    std::memcpy(to + filled, to, std::min(filled, bytes - filled));
  }
}

void Copy(const Site& site, const Transfer& transfer) {
  Program& program = Program::Current();
  const std::optional<Pipe> pipe = PipeOf(site, transfer);
  if (!pipe) return;
  const auto& [to, from, row_bytes, rows, to_pitch, from_pitch] = transfer;
  const bool is_atomic = IsGlobal(to.space) && program.modes().atomic.op != AtomicOp::kNone;
  if (!is_atomic && CopyOneRow(program, site, *pipe, transfer)) return;
  const Extent written{row_bytes, rows, to_pitch};
  if (to_pitch < row_bytes && rows > 1) CheckWritesOnce(site, row_bytes, {rows, to_pitch});
  Event event{.opcode = Opcode::kCopy, .pipe = *pipe, .site = site};
  if (*pipe == Pipe::kVector) {
    event.opcode = Opcode::kVector;
    event.variant = static_cast<uint8_t>(VectorCost::kMove);
    event.m = rows * CeilDiv(row_bytes, kRepeatBytes);
  }
  if (!program.Issue(event, {{to, is_atomic ? Access::kAtomic : Access::kWrite, written},
                             {from, Access::kRead, {row_bytes, rows, from_pitch}}})) {
    return;
  }
  Note<effect::Copied>(program, transfer);
  const auto [target, pitch] = is_atomic ? std::pair(program.DeferAtomic(to, written), row_bytes)
                                         : std::pair(program.Bytes(to), to_pitch);
  const std::byte* source = program.Bytes(from);
  for (int64_t row = 0; row < rows; ++row) {
    std::memmove(target + row * pitch, source + row * from_pitch, row_bytes);
  }
}

void CopyPadded(const Site& site, const Transfer& transfer, const RowPadding& padding) {
  Program& program = Program::Current();
  const std::optional<Pipe> pipe = PipeOf(site, transfer);
  const auto& [to, from, row_bytes, rows, to_pitch, from_pitch] = transfer;
  if (!pipe || row_bytes == 0) return;
  const int64_t padded = RoundUp(padding.left + row_bytes + padding.right, kBlockBytes);
  if (padded == row_bytes && CopyOneRow(program, site, *pipe, transfer)) return;
  if (!program.Issue({.opcode = Opcode::kCopy, .pipe = *pipe, .site = site},
                     {{to, Access::kWrite, {padded, rows, to_pitch}},
                      {from, Access::kRead, {row_bytes, rows, from_pitch}}})) {
    return;
  }
  Note<effect::CopiedPadded>(program, transfer, padding);
  std::byte* target = program.Bytes(to);
  const std::byte* source = program.Bytes(from);
  for (int64_t row = 0; row < rows; ++row, target += to_pitch, source += from_pitch) {
    std::memcpy(target + padding.left, source, row_bytes);
    if (padded == row_bytes) continue;
    const Pattern filler = FillerOf(padding, source, row_bytes);
    RepeatPattern(filler, target, padding.left);
    RepeatPattern(filler, target + padding.left + row_bytes, padded - padding.left - row_bytes);
  }
}

void CopyCompacted(const Site& site, const Transfer& transfer, const RowPadding& padding) {
  Program& program = Program::Current();
  const std::optional<Pipe> pipe = PipeOf(site, transfer);
  const auto& [to, from, row_bytes, rows, to_pitch, from_pitch] = transfer;
  const int64_t bytes = rows * row_bytes;
  const int64_t padded = RoundUp(bytes, kBlockBytes);
  if (!pipe || !program.Issue({.opcode = Opcode::kCopy, .pipe = *pipe, .site = site},
                              {{to, Access::kWrite, {padded}},
                               {from, Access::kRead, {row_bytes, rows, from_pitch}}})) {
    return;
  }
  std::byte* target = program.Bytes(to);
  for (int64_t row = 0; row < rows; ++row) {
    std::memcpy(target + row * row_bytes, program.Bytes(from) + row * from_pitch, row_bytes);
  }
  RepeatPattern(FillerOf(padding, target, row_bytes), target + bytes, padded - bytes);
}

void CopyToNz(const Site& site, const Transfer& transfer, const NzLayout& layout) {
  Program& program = Program::Current();
  const std::optional<Pipe> pipe = PipeOf(site, transfer);
  if (!pipe) return;
  const int64_t columns = CeilDiv(transfer.row_bytes, kBlockBytes);
  if (transfer.rows == 0 || columns == 0) return;
  CheckWritesOnce(site, kBlockBytes, {transfer.rows, transfer.to_pitch},
                  {columns, layout.column_pitch}, {layout.matrices, layout.to_matrix_pitch});
  // A region has two strides. Spaced-out rows take one, so each matrix is then an event of its own.
  const bool dense = transfer.to_pitch == kBlockBytes;
  const int64_t together = dense ? layout.matrices : 1;
  const Extent written =
      dense ? Extent{transfer.rows * kBlockBytes, columns, layout.column_pitch, together,
                     layout.to_matrix_pitch}
            : Extent{kBlockBytes, transfer.rows, transfer.to_pitch, columns, layout.column_pitch};
  const Extent read{transfer.row_bytes, transfer.rows, transfer.from_pitch, together,
                    layout.from_matrix_pitch};
  for (int64_t first = 0; first < layout.matrices; first += together) {
    const Address to = transfer.to + first * layout.to_matrix_pitch;
    const Address from = transfer.from + first * layout.from_matrix_pitch;
    if (!program.Issue({.opcode = Opcode::kCopyToNz, .pipe = *pipe, .site = site},
                       {{to, Access::kWrite, written}, {from, Access::kRead, read}})) {
      continue;
    }
    Note<effect::CopiedToNz>(program, transfer, layout, together);
    for (int64_t matrix = 0; matrix < together; ++matrix) {
      CopyMatrixToNz(program.Bytes(to + matrix * layout.to_matrix_pitch),
                     program.Bytes(from + matrix * layout.from_matrix_pitch), transfer,
                     layout.column_pitch);
    }
  }
}

void Fill(const Site& site, const Address& to, const Extent& extent, Pattern value) {
  Program& program = Program::Current();
  const std::optional<Pipe> pipe = PipeOfPath(site, Mover::kFill, to.space, to.space);
  if (!pipe || !program.Issue({.opcode = Opcode::kFill, .pipe = *pipe, .site = site},
                              {{to, Access::kWrite, extent}})) {
    return;
  }
  Note<effect::Filled>(program, value);
  std::byte* target = program.Bytes(to);
  ForEachRow(extent, [&](int64_t row) { RepeatPattern(value, target + row, extent.row_bytes); });
}

}  // namespace tilebench
