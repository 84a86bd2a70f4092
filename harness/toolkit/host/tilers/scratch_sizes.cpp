#include "tiling/scratch_sizes.h"

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/shuffle.h"
#include "tilebench/toolkit/host/tilers/common.h"

namespace tilebench::host {

void MathSizes(const char* call, const ge::Shape& shape, uint32_t size, bool option, uint32_t& max,
               uint32_t& min) {
  TellSizes(ascendc::detail::MathScratch(call, option, size, CountOf(shape)), max, min);
}

void MathFactors(const char* call, uint32_t size, uint32_t& nodes, uint32_t& extra) {
  const int64_t one_repeat = kRepeatBytes / std::max(size, 1U);
  nodes = CeilDiv(ascendc::detail::MathScratch(call, false, size, one_repeat).Max(), kRepeatBytes);
  extra = 0;
}

}  // namespace tilebench::host

namespace AscendC {
namespace {

using namespace tilebench::ascendc::detail;  // NOLINT(google-build-using-namespace)
using namespace tilebench::host;             // NOLINT(google-build-using-namespace)
using platform_ascendc::PlatformAscendC;
using tilebench::VectorOp;

// The two results of a Get...MaxMinTmpSize.
struct MaxAndMin {
  template <typename Function, typename... Arguments>
  explicit MaxAndMin(const Function& function, const Arguments&... arguments) {
    function(arguments..., max, min);
  }

  uint32_t max = 0;
  uint32_t min = 0;
};

const char* PowerOf(bool is_integer) { return is_integer ? "Power.of_integers" : "Power"; }

ScratchUse ReductionScratch(VectorOp op, const ge::Shape& shape, ge::DataType type,
                            ReducePattern pattern, bool reuses) {
  const RowShape matrix(shape);
  if (reuses || matrix.rows == 0) return {};
  return ScratchUse::Fixed(ReductionWorkBytes(op, pattern == ReducePattern::AR, matrix.rows,
                                              matrix.columns, ge::GetSizeByDataType(type)));
}

// A region proposal has eight elements.
uint32_t ProposalBytes(const PlatformAscendC& platform, uint32_t count, uint32_t size) {
  return platform.device().table->library.sorts_proposals ? 8 * count * size : 0;
}

}  // namespace

bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                         uint32_t& min) {
  MathSizes("Exp.by_series", shape, size, reuses, max, min);
  return true;
}

void GetExpTmpBufferFactorSize(uint32_t size, uint32_t& nodes, uint32_t& extra) {
  MathFactors("Exp.by_series", size, nodes, extra);
}

void GetRoundMaxMinTmpSize(const PlatformAscendC& /*platform*/, const ge::Shape& shape,
                           uint32_t size, bool reuses, uint32_t& max, uint32_t& min) {
  MathSizes("Round", shape, size, reuses, max, min);
}

void GetRoundTmpBufferFactorSize(const PlatformAscendC& /*platform*/, uint32_t size,
                                 uint32_t& nodes, uint32_t& extra) {
  MathFactors("Round", size, nodes, extra);
}

void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool is_integer,
                           uint32_t size, bool reuses, uint32_t& max, uint32_t& min) {
  MathSizes(PowerOf(is_integer), CountOf(base) > CountOf(exponent) ? base : exponent, size, reuses,
            max, min);
}

void GetPowerTmpBufferFactorSize(bool /*base_is_tensor*/, bool /*exponent_is_tensor*/,
                                 bool is_integer, uint32_t size, uint32_t& nodes, uint32_t& extra) {
  MathFactors(PowerOf(is_integer), size, nodes, extra);
}

void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min,
                            bool reuses) {
  MathSizes("SwiGLU", shape, size, reuses, max, min);
}

void GetSwiGLUTmpBufferFactorSize(uint32_t size, uint32_t& nodes, uint32_t& extra) {
  MathFactors("SwiGLU", size, nodes, extra);
}

void GetSiluTmpSize(const ge::Shape& shape, uint32_t size, bool reuses, uint32_t& max,
                    uint32_t& min) {
  MathSizes("Silu", shape, size, reuses, max, min);
}

void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t& max, uint32_t& min) {
  max = min = 0;
  for (const char* const call : {"Gelu", "FasterGelu", "FasterGeluV2"}) {
    const MaxAndMin precise(MathSizes, call, shape, size, true);
    max = std::max(max, precise.max);
    min = std::max(min, precise.min);
  }
}

uint32_t GetGeluMaxTmpSize(const ge::Shape& shape, uint32_t size) {
  return MaxAndMin(GetGeluMaxMinTmpSize, shape, size).max;
}

uint32_t GetGeluMinTmpSize(const ge::Shape& shape, uint32_t size) {
  return MaxAndMin(GetGeluMaxMinTmpSize, shape, size).min;
}

void GetReduceSumMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                               bool /*is_padded*/, bool reuses, uint32_t& max, uint32_t& min) {
  TellSizes(ReductionScratch(VectorOp::kAdd, shape, type, pattern, reuses), max, min);
}

void GetReduceMaxMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                               bool /*is_padded*/, bool reuses, uint32_t& max, uint32_t& min) {
  TellSizes(ReductionScratch(VectorOp::kMax, shape, type, pattern, reuses), max, min);
}

void GetReduceProdMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                                bool /*is_padded*/, bool reuses, uint32_t& max, uint32_t& min) {
  TellSizes(ReductionScratch(VectorOp::kMul, shape, type, pattern, reuses), max, min);
}

void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, uint32_t /*size*/, bool reuses,
                                  uint32_t& max, uint32_t& min) {
  TellSizes(XorSumScratch(CountOf(shape), reuses), max, min);
}

void GetSumMaxMinTmpSize(uint32_t n, uint32_t size, bool reuses, uint32_t& max, uint32_t& min) {
  GetMeanMaxMinTmpSize(n, size, size, reuses, max, min);
}

void GetMeanMaxMinTmpSize(uint32_t n, uint32_t size, uint32_t sum_size, bool /*reuses*/,
                          uint32_t& max, uint32_t& min) {
  TellSizes(RowSumScratch(n, size, sum_size), max, min);
}

void GetMeanTmpBufferFactorSize(uint32_t size, uint32_t& nodes, uint32_t& extra) {
  const int64_t bytes = RowSumScratch(tilebench::kRepeatBytes / size, size, sizeof(float)).Max();
  nodes = std::max<int64_t>(bytes / tilebench::kRepeatBytes, 1);
  extra = bytes % tilebench::kRepeatBytes;
}

void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool is_last_axis,
                            bool /*reuses*/, uint32_t& max, uint32_t& min) {
  const RowShape matrix(shape);
  TellSizes(CumulativeSumScratch(matrix.rows, matrix.columns, size, is_last_axis), max, min);
}

void GetBroadCastMaxMinTmpSize(const PlatformAscendC& /*platform*/, const ge::Shape& from,
                               const ge::Shape& to, uint32_t size, bool /*reuses*/, uint32_t& max,
                               uint32_t& min) {
  const RowShape matrix(to);
  const int axis = RowShape(from).columns == matrix.columns ? 0 : 1;
  TellSizes(BroadcastScratch(axis, matrix.rows, matrix.columns, CountOf(from), size), max, min);
}

uint32_t GetSortTmpSize(const PlatformAscendC& platform, uint32_t count, uint32_t size) {
  return std::max(ProposalBytes(platform, count, size), Saturated(count * tilebench::kRecordBytes));
}

void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType /*type*/,
                          ge::DataType /*index_type*/, bool /*reuses*/,
                          const SortConfig& /*config*/, uint32_t& max, uint32_t& min) {
  TellSizes(ScratchUse::Fixed(CountOf(shape) * tilebench::kRecordBytes), max, min);
}

uint32_t GetConcatTmpSize(const PlatformAscendC& platform, uint32_t count, uint32_t size) {
  return ProposalBytes(platform, count, size);
}

void GetSelectMaxMinTmpSize(const ge::Shape& src0, const ge::Shape& src1, uint32_t /*size*/,
                            const ge::Shape& mask, uint32_t mask_size, bool reuses_mask,
                            uint32_t& max, uint32_t& min) {
  const int64_t count = std::max(CountOf(src0), CountOf(src1));
  const bool copies = !reuses_mask && CountOf(mask) != count && RowShape(mask).rows > 1;
  TellSizes(MaskedFillScratch(count, copies ? count * mask_size : 0), max, min);
}

uint32_t GetSelectMaxTmpSize(const ge::Shape& src0, const ge::Shape& src1, uint32_t size,
                             const ge::Shape& mask, uint32_t mask_size, bool reuses_mask) {
  return MaxAndMin(GetSelectMaxMinTmpSize, src0, src1, size, mask, mask_size, reuses_mask).max;
}

uint32_t GetSelectMinTmpSize(const ge::Shape& src0, const ge::Shape& src1, uint32_t size,
                             const ge::Shape& mask, uint32_t mask_size, bool reuses_mask) {
  return MaxAndMin(GetSelectMaxMinTmpSize, src0, src1, size, mask, mask_size, reuses_mask).min;
}

// A mask of bytes needs no less than one of bits.
void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t size, bool /*reuses*/, uint32_t& max,
                             uint32_t& min) {
  TellSizes(DropOutScratch(CountOf(shape), size, false), max, min);
}

uint32_t GetDropOutMaxTmpSize(const ge::Shape& shape, uint32_t size, bool reuses) {
  return MaxAndMin(GetDropOutMaxMinTmpSize, shape, size, reuses).max;
}

uint32_t GetDropOutMinTmpSize(const ge::Shape& shape, uint32_t size, bool reuses) {
  return MaxAndMin(GetDropOutMaxMinTmpSize, shape, size, reuses).min;
}

void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t size, uint32_t /*mean_size*/,
                                   bool reuses, bool /*is_in_place*/, uint32_t& max,
                                   uint32_t& min) {
  TellSizes(WelfordUpdateScratch(CountOf(shape), size, reuses), max, min);
}

void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t /*size*/, bool /*reuses*/,
                                     uint32_t& max, uint32_t& min) {
  TellSizes(WelfordFinalizeScratch(CountOf(shape)), max, min);
}

bool GetTransDataMaxMinTmpSize(const PlatformAscendC& /*platform*/, const ge::Shape& from,
                               const ge::Shape& to, ge::DataType /*type*/,
                               const TransDataConfig& formats, uint32_t& max, uint32_t& min) {
  const bool to_blocks = formats.srcFormat == DataFormat::NCDHW;
  const std::vector<int64_t> plain = (to_blocks ? from : to).GetDims();
  if (plain.size() != 5) {
    LogRefusal(__func__, "one shape must be NCDHW");
    return false;
  }
  const bool is_fractal =
      (to_blocks ? formats.dstFormat : formats.srcFormat) == DataFormat::FRACTAL_Z_3D;
  TellSizes(
      TransDataScratch(plain[0], plain[1], plain[2], plain[3] * plain[4], is_fractal, to_blocks),
      max, min);
  return true;
}

void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t /*size*/, uint32_t& max,
                                 uint32_t& min) {
  TellSizes(QuantScratch(CountOf(shape)), max, min);
}

void GetAscendQuantTmpBufferFactorSize(uint32_t& nodes, uint32_t& extra) {
  nodes = QuantScratch(0).Min() / tilebench::kRepeatBytes;
  extra = 0;
}

void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t /*size*/, uint32_t& max,
                                   uint32_t& min) {
  const RowShape matrix(shape);
  TellSizes(DequantScratch(matrix.columns, matrix.columns), matrix.rows, max, min);
}

void GetAscendDequantTmpBufferFactorSize(const ge::Shape& shape, uint32_t& nodes, uint32_t& extra) {
  const int64_t columns = RowShape(shape).columns;
  nodes = 1;
  extra = Saturated(DequantScratch(columns, columns).extra);
}

void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                     bool /*is_transposed*/, ge::DataType /*from*/, ge::DataType to,
                                     uint32_t& max, uint32_t& min) {
  TellSizes(AntiQuantScratch(CountOf(shape), to == ge::DT_BF16, CountOf(scale) <= 1), max, min);
}

uint32_t GetAscendAntiQuantMaxTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                      bool is_transposed, ge::DataType from, ge::DataType to) {
  return MaxAndMin(GetAscendAntiQuantMaxMinTmpSize, shape, scale, is_transposed, from, to).max;
}

uint32_t GetAscendAntiQuantMinTmpSize(const ge::Shape& shape, const ge::Shape& scale,
                                      bool is_transposed, ge::DataType from, ge::DataType to) {
  return MaxAndMin(GetAscendAntiQuantMaxMinTmpSize, shape, scale, is_transposed, from, to).min;
}

void GetAscendAntiQuantTmpBufferFactorSize(const ge::Shape& shape, const ge::Shape& scale,
                                           bool is_transposed, ge::DataType from, ge::DataType to,
                                           uint32_t& nodes, uint32_t& extra) {
  const MaxAndMin sizes(GetAscendAntiQuantMaxMinTmpSize, shape, scale, is_transposed, from, to);
  nodes = sizes.max > sizes.min ? 1 : 0;
  extra = sizes.min;
}

}  // namespace AscendC
