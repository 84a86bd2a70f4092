#include "tiling/matmul_tiling.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/toolkit/host/tilers/common.h"
#include "tilebench/toolkit/host/tilers/matmul_search.h"

namespace matmul_tiling {
namespace {

using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;
using tilebench::host::MatmulRequest;

int32_t Refuse(const char* call, const std::string& why) {
  tilebench::host::LogRefusal(call, why);
  return -1;
}

// Sizes that are not positive leave what was set before.
void TakeGiven(MatmulRequest::Sizes& sizes, const MatmulRequest::Sizes& given) {
  std::ranges::transform(given, sizes, sizes.begin(),
                         [](int64_t size, int64_t before) { return size > 0 ? size : before; });
}

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase()
    : MatmulApiTilingBase(PlatformAscendC(&tilebench::host::ProcessPlatform())) {}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformAscendC& platform) {
  const auto bytes = [&](CoreMemType memory) {
    uint64_t size = 0;
    platform.GetCoreMemSize(memory, size);
    return static_cast<int64_t>(size);
  };
  request_.device = platform.device();
  request_.chip = {bytes(CoreMemType::L1),   bytes(CoreMemType::L0_A), bytes(CoreMemType::L0_B),
                   bytes(CoreMemType::L0_C), bytes(CoreMemType::UB),   bytes(CoreMemType::BT)};
  request_.allowed = request_.chip;
}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformInfo& platform) : MatmulApiTilingBase() {
  MatmulRequest::Bytes& chip = request_.chip;
  std::tie(chip.l1, chip.l0a, chip.l0b, chip.l0c, chip.ub) = std::tie(
      platform.l1Size, platform.l0ASize, platform.l0BSize, platform.l0CSize, platform.ubSize);
  request_.allowed = chip;
}

int32_t MatmulApiTilingBase::SetAType(TPosition pos, CubeFormat format, DataType type,
                                      bool isTrans) {
  request_.a = {pos, format, type, isTrans};
  return 0;
}

int32_t MatmulApiTilingBase::SetBType(TPosition pos, CubeFormat format, DataType type,
                                      bool isTrans) {
  request_.b = {pos, format, type, isTrans};
  return 0;
}

int32_t MatmulApiTilingBase::SetCType(TPosition pos, CubeFormat format, DataType type) {
  request_.c = {pos, format, type};
  return 0;
}

int32_t MatmulApiTilingBase::EnableBias(bool isBias) {
  request_.given.isBias = isBias ? 1 : 0;
  return 0;
}

int32_t MatmulApiTilingBase::SetSparse(bool isSparse) {
  request_.is_sparse = isSparse;
  return 0;
}

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
  request_.shape = {m, n, k};
  const AscendC::TCubeTiling& t = request_.given;
  return std::max({t.M, t.N, t.Ka, t.Kb}) <= 0 ? SetOrgShape(m, n, k) : 0;
}

int32_t MatmulApiTilingBase::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
  AscendC::TCubeTiling& t = request_.given;
  std::tie(t.M, t.N, t.Ka, t.Kb) = std::tie(m, n, ka, kb);
  return 0;
}

int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  AscendC::TCubeTiling& t = request_.given;
  std::tie(t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD) =
      std::tie(b, s, n, g, d);
  return 0;
}

int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  AscendC::TCubeTiling& t = request_.given;
  std::tie(t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD) =
      std::tie(b, s, n, g, d);
  return 0;
}

int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  AscendC::TCubeTiling& t = request_.given;
  std::tie(t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2) =
      std::tie(b, s, n, g, d);
  return 0;
}

int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m,
                                                   int32_t n, int32_t k) {
  if (std::min({batchA, batchB, m, n, k}) <= 0) {
    return Refuse("SetBatchInfoForNormal", "every size must be positive");
  }
  request_.batch_fits_l1 = false;
  SetALayout(batchA, m, 1, 1, k);
  SetBLayout(batchB, n, 1, 1, k);
  return SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
}

int32_t MatmulApiTilingBase::SetBatchNum(int32_t batch) {
  if (batch <= 0) return Refuse("SetBatchNum", "the count must be positive");
  request_.given.BatchNum = batch;
  return 0;
}

int32_t MatmulApiTilingBase::SetFixSplit(int32_t baseM, int32_t baseN, int32_t baseK) {
  const int k_unit = C0_BYTE_SIZE * 8 / std::max(tilebench::host::BitsOf(request_.a.type), 1);
  const MatmulRequest::Sizes sizes{baseM, baseN, baseK};
  // As in the vendor's, the sizes before a bad one stay fixed.
  for (int axis = 0; const int unit : {C0_SIZE, C0_SIZE, k_unit}) {
    const int64_t size = sizes[axis];
    if (size != -1 && (size <= 0 || size % unit != 0)) {
      return Refuse("SetFixSplit", fmt::format("base{} is {}, which is no positive multiple of {}",
                                               "MNK"[axis], size, unit));
    }
    if (size != -1) request_.base[axis] = size;
    ++axis;
  }
  return 0;
}

int32_t MatmulApiTilingBase::SetSplitRange(int32_t maxBaseM, int32_t maxBaseN, int32_t maxBaseK,
                                           int32_t minBaseM, int32_t minBaseN, int32_t minBaseK) {
  TakeGiven(request_.base_range.most, {maxBaseM, maxBaseN, maxBaseK});
  TakeGiven(request_.base_range.least, {minBaseM, minBaseN, minBaseK});
  return 0;
}

int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1Size, int32_t l0CSize, int32_t ubSize,
                                            int32_t btSize) {
  MatmulRequest::Bytes allowed = request_.allowed;
  for (const auto& [name, size, limit] :
       {std::tuple("L1", l1Size, &allowed.l1), std::tuple("L0C", l0CSize, &allowed.l0c),
        std::tuple("UB", ubSize, &allowed.ub), std::tuple("BT", btSize, &allowed.bias_table)}) {
    if (size < -1 || size > *limit) {
      return Refuse("SetBufferSpace",
                    fmt::format("{} bytes of {} were asked for, of {}", size, name, *limit));
    }
    if (size != -1) *limit = size;
  }
  request_.allowed = allowed;
  return 0;
}

int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse traverse) {
  request_.traverse = traverse;
  return 0;
}

int64_t MatmulApiTilingBase::GetTiling(AscendC::either::TCubeTiling tiling) {
  try {
    last_ = SearchMatmulTiling(request_);
  } catch (const tilebench::InputError& error) {
    return Refuse("matmul_tiling", error.what());
  }
  tiling.Set(last_);
  return 0;
}

int32_t MatmulApiTilingBase::GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const {
  if (last_.usedCoreNum == 0) return Refuse("GetCoreNum", "call GetTiling first");
  const MatmulRequest::Sizes shape = ShapeOf(request_);
  dim = last_.usedCoreNum;
  mDim = tilebench::CeilDiv(shape[0], last_.singleCoreM);
  nDim = tilebench::CeilDiv(shape[1], last_.singleCoreN);
  return 0;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t dim) {
  request_.cores = dim;
  return 0;
}

int32_t MultiCoreMatmulTiling::SetSingleShape(int32_t m, int32_t n, int32_t k) {
  TakeGiven(request_.single, {m, n, k});
  return 0;
}

int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t maxM, int32_t maxN, int32_t maxK,
                                              int32_t minM, int32_t minN, int32_t minK) {
  request_.single_range = {{minM, minN, minK}, {maxM, maxN, maxK}};
  return 0;
}

int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK) {
  TakeGiven(request_.single_unit, {alignM, alignN, alignK});
  return 0;
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
  if (last_.usedCoreNum == 0) return Refuse("GetSingleShape", "call GetTiling first");
  std::tie(m, n, k) = std::tie(last_.singleCoreM, last_.singleCoreN, last_.singleCoreK);
  return 0;
}

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSize(AscendC::either::TCubeTiling tiling,
                            matmul_tiling::SysTilingTempBufSize& sizes) {
  const AscendC::TCubeTiling t = tiling.Get();
  sizes.l1Size = std::max(sizes.l1Size, t.shareL1Size);
  sizes.l0cSize = std::max(sizes.l0cSize, t.shareL0CSize);
  sizes.ubSize = std::max({sizes.ubSize, t.shareUbSize, t.transLength});
  return 0;
}
