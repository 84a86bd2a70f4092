#pragma once

#include <algorithm>
#include <type_traits>

#include "kernel_operator.h"
#include "kernels/common/program.h"
#include "kernels/matmul_cast/detail/tiling.h"

namespace tilebench::matmul_cast {

// The vector cores' half of every kernel: float32 sums -> T -> c, a strip of rows at a time.
template <typename T>
class CastStage {
 public:
  __aicore__ CastStage(AscendC::TPipe& pipe, GM_ADDR c, const Tiling& tiling, SumsIn source)
      : tiling_(tiling), c_(GlobalAt<T>(c)) {
    if (source == SumsIn::kGm) {
      pipe.InitBuffer(loaded_, tiling.buffers, tiling.strip_bytes(sizeof(float)));
    }
    pipe.InitBuffer(results_, tiling.buffers, tiling.strip_bytes(sizeof(T)));
    if (sizeof(T) == 1) pipe.InitBuffer(scratch_, tiling.strip_bytes(sizeof(half)));
  }

  // The sums lie at the cube's pitch.
  __aicore__ void FromUb(const AscendC::LocalTensor<float>& sums, const Fragment& fragment) {
    const int64_t pitch = CubePitch(fragment.columns);
    for (int64_t row = 0; row < fragment.rows; row += tiling_.cast_rows) {
      CastAndStore({sums[row * pitch], pitch}, fragment.Rows(row, tiling_.cast_rows));
    }
  }

  __aicore__ void FromGm(const AscendC::GlobalTensor<float>& sums, int64_t pitch,
                         const Fragment& fragment) {
    for (int64_t row = 0; row < fragment.rows; row += tiling_.cast_rows) {
      Fragment strip = fragment.Rows(row, tiling_.cast_rows);
      Matrix<float> loaded = Load(sums[row * pitch], pitch, strip);
      if (strip.columns == tiling_.n) strip = JoinRows(loaded, strip);
      CastAndStore(loaded, strip);
      loaded_.FreeTensor(loaded.elements);
    }
  }

 private:
  static constexpr uint8_t kGatherAll = 7;  // GatherMask's pattern that keeps every element

  template <typename Element>
  struct Matrix {
    AscendC::LocalTensor<Element> elements;
    int64_t pitch;

    [[nodiscard]] uint8_t pitch_blocks() const { return pitch * sizeof(Element) / kBlockBytes; }
  };

  __aicore__ Matrix<float> Load(const AscendC::GlobalTensor<float>& sums, int64_t pitch,
                                const Fragment& strip) {
    const AscendC::LocalTensor<float> block = loaded_.AllocTensor<float>();
    const int64_t width = CubePitch(strip.columns);
    if (width == pitch) {
      AscendC::DataCopy(block, sums, strip.rows * width);
    } else {
      AscendC::DataCopyPad(block, sums, RowCopy<float>(strip.rows, width, pitch - width, 0),
                           AscendC::DataCopyPadExtParams<float>());
    }
    loaded_.EnQue(block);
    return {loaded_.DeQue<float>(), width};
  }

  // Whole rows of c follow one another in GM. Without their padding they make one long row, which
  // takes one Cast and one burst. It is removed before the cast, as GatherMask has no 8-bit form.
  __aicore__ static Fragment JoinRows(const Matrix<float>& sums, const Fragment& strip) {
    if (strip.columns != sums.pitch) {
      const AscendC::GatherMaskParams params(1, strip.rows, sums.pitch_blocks(), 0);
      uint64_t kept = 0;
      AscendC::GatherMask(sums.elements, sums.elements, kGatherAll, true, strip.columns, params,
                          kept);
      AscendC::PipeBarrier<PIPE_V>();
    }
    return {strip.row, 0, 1, strip.rows * strip.columns};
  }

  __aicore__ void CastAndStore(const Matrix<float>& sums, const Fragment& strip) {
    AscendC::LocalTensor<T> results = results_.AllocTensor<T>();
    Convert({results, RowPitch<T>(strip.columns)}, sums, strip);
    results_.EnQue(results);
    results = results_.DeQue<T>();
    const int64_t gap = strip.rows == 1 ? 0 : tiling_.n - strip.columns;
    AscendC::DataCopyPad(c_[strip.row * tiling_.n + strip.column], results,
                         RowCopy<T>(strip.rows, strip.columns, 0, gap));
    results_.FreeTensor(results);
  }

  __aicore__ void Convert(const Matrix<T>& results, const Matrix<float>& sums,
                          const Fragment& strip) {
    if constexpr (sizeof(T) > 1) {
      CastRows(results, sums, strip);
    } else {
      // No Cast goes from float to int8. The first of these three is the only one that rounds a
      // value in int8's range, and the others saturate.
      const int64_t pitch = RowPitch<half>(strip.columns);
      const Matrix<int16_t> whole = {scratch_.Get<int16_t>(), pitch};
      const Matrix<half> halves = {scratch_.Get<half>(), pitch};
      CastRows(whole, sums, strip);
      AscendC::PipeBarrier<PIPE_V>();
      CastRows(halves, whole, strip);
      AscendC::PipeBarrier<PIPE_V>();
      CastRows(results, halves, strip);
      AscendC::PipeBarrier<PIPE_V>();
    }
  }

  // Each side has its own pitch, so a repeat is part of one row, and steps to the next row.
  template <typename To, typename From>
  __aicore__ void CastRows(const Matrix<To>& to, const Matrix<From>& from, const Fragment& strip) {
    if (strip.rows == 1) {
      return CastOrCopy(to.elements, from.elements, static_cast<uint32_t>(strip.columns));
    }
    constexpr int64_t kLanes = kRepeatBytes / std::max(sizeof(To), sizeof(From));
    const AscendC::UnaryRepeatParams strides(1, 1, to.pitch_blocks(), from.pitch_blocks());
    for (int64_t column = 0; column < strip.columns; column += kLanes) {
      const uint64_t mask = std::min(kLanes, strip.columns - column);
      CastOrCopy(to.elements[column], from.elements[column], mask, static_cast<uint8_t>(strip.rows),
                 strides);
    }
  }

  // A Cast from float to float would round to whole numbers.
  template <typename To, typename From, typename... Extent>
  __aicore__ void CastOrCopy(const AscendC::LocalTensor<To>& to,
                             const AscendC::LocalTensor<From>& from, const Extent&... extent) {
    if constexpr (std::is_same_v<To, From>) {
      AscendC::Muls(to, from, 1.0F, extent...);
    } else {
      AscendC::Cast(to, from, mode(), extent...);
    }
  }

  [[nodiscard]] AscendC::RoundMode mode() const {
    using enum AscendC::RoundMode;
    constexpr AscendC::RoundMode kByRounding[] = {CAST_RINT, CAST_ROUND, CAST_FLOOR,
                                                  CAST_CEIL, CAST_TRUNC, CAST_ODD};
    return kByRounding[static_cast<int>(tiling_.rounding)];
  }

  // Gaps are in elements. Only the side in GM may have one: in UB, rows lie at their own pitch.
  template <typename Element>
  static AscendC::DataCopyExtParams RowCopy(int64_t rows, int64_t columns, int64_t source_gap,
                                            int64_t target_gap) {
    AscendC::DataCopyExtParams params;
    params.blockCount = rows;
    params.blockLen = columns * sizeof(Element);
    params.srcStride = source_gap * sizeof(Element);
    params.dstStride = target_gap * sizeof(Element);
    return params;
  }

  const Tiling& tiling_;
  AscendC::GlobalTensor<T> c_;
  AscendC::TQue<AscendC::TPosition::VECIN, 1> loaded_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> results_;
  AscendC::TBuf<AscendC::TPosition::VECCALC> scratch_;
};

}  // namespace tilebench::matmul_cast
