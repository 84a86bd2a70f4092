#pragma once

#include <algorithm>
#include <cstdint>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/matmul/factor_feed.h"

// The two ways by which a Matmul's bias reaches the cube.
namespace tilebench::ascendc::detail {

constexpr int64_t kSumBytes = 4;

// Through L1 and the bias table.
class BiasFeed {
 public:
  BiasFeed(const Site& site, int64_t columns)
      : columns_(columns),
        l1_(site, AscendC::TPosition::C1, columns * kSumBytes, 1),
        table_(site, AscendC::TPosition::C2, columns * kSumBytes) {}

  Address Load(const Site& site, const StoredMatrix& bias, int64_t count) {
    l1_.Fill(site, [&](const Address& to) {
      Copy(site, {to, bias.origin, count * SizeOf(bias.dtype)});
    });
    loaded_ = table_.Fill(
        site, [&](const Address& to) { LoadBias(site, to, l1_.At(0), bias.dtype, columns_); });
    l1_.Release(site, 0);
    return table_.At(loaded_);
  }
  void Release(const Site& site) const { table_.Release(site, loaded_); }
  void Finish(const Site& site) const {
    l1_.Finish(site);
    table_.Finish(site);
  }

 private:
  int64_t columns_;
  Stage l1_;
  Stage table_;
  int loaded_ = 0;
};

// On a core without a Fixpipe or a bias table, the bias and C pass through UB.
class UbPassage {
 public:
  UbPassage(const Site& site, const LocalView& workspace, int64_t columns)
      : site_(site), workspace_(workspace) {
    if (workspace.bytes >= kFractalRows * columns * kSumBytes) return;
    Program::Current().Fail(FindingKind::kBufferOverflow, site,
                            "on this chip a Matmul moves C through UB, at least 16 rows of baseN "
                            "sums at a time; give it that memory with SetLocalWorkspace");
  }

  // Starts every row of a tile in L0C from the bias.
  void SpreadBias(const StoredMatrix& bias, int64_t count, const MatrixProduct& step) const {
    const Address& row = workspace_.address;
    const Address fetched = row + step.n * kSumBytes;
    const int64_t size = SizeOf(bias.dtype);
    OrderPipes(site_, {PIPE_V, PIPE_MTE2});
    CopyPadded(site_, {size == kSumBytes ? row : fetched, bias.origin, count * size},
               {.right = (step.n - count) * size, .element_bytes = size, .bits = 0});
    OrderPipes(site_, {PIPE_MTE2, PIPE_V});
    if (size != kSumBytes) {
      Apply(site_, {.op = VectorOp::kCast}, {.count = step.n}, {row, DType::kFloat32},
            {fetched, bias.dtype});
      IssueBarrier(site_, PIPE_V);
    }
    for (int64_t column = 0; column < step.n / kFractalRows; ++column) {
      Copy(site_, {step.c + column * step.m * kSumRowBytes, row + column * kSumRowBytes,
                   kSumRowBytes, step.m, kSumRowBytes, 0});
    }
    OrderPipes(site_, {PIPE_V, PIPE_M});
  }

  // Does what `drain` describes, into GM, as many rows at a time as the workspace holds.
  void Store(const Drain& drain) const {
    const int64_t size = SizeOf(drain.to_dtype);
    const bool is_nz = drain.column_width != 0;
    const int64_t padded_row = RoundUp(drain.n, kFractalRows) * size;
    const int64_t most = workspace_.bytes / padded_row;
    for (int64_t first = 0; first < drain.m; first += most) {
      Drain part = drain;
      part.to = workspace_.address;
      part.from.offset += first * kSumRowBytes;
      part.m = std::min(most, drain.m - first);
      part.to_pitch = is_nz ? part.m * kFractalRows * size : padded_row;
      DrainAccumulators(site_, part);
      OrderPipes(site_, {PIPE_V, PIPE_MTE3});
      Copy(site_, {drain.to + first * (is_nz ? kFractalRows * size : drain.to_pitch), part.to,
                   is_nz ? part.to_pitch : drain.n * size,
                   is_nz ? CeilDiv(drain.n, kFractalRows) : part.m, drain.to_pitch, part.to_pitch});
      OrderPipes(site_, {PIPE_MTE3, PIPE_V});
    }
  }

  void Finish() const {
    IssueBarrier(site_, PIPE_V);
    LeaveGarbage(site_, workspace_.address, workspace_.bytes);
  }

 private:
  const Site& site_;
  LocalView workspace_;
};

}  // namespace tilebench::ascendc::detail
