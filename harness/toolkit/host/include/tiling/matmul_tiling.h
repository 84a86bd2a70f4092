#pragma once

#include <array>
#include <cstdint>

#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_structs.h"

// The host tilers of Matmul, under the vendor's names. The choice of sizes is tilebench's own.
namespace matmul_tiling {

// clang-format off
enum class DataType : int32_t {
  DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64,
  DT_UINT64, DT_DOUBLE, DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_BFLOAT16 = 33, DT_HIFLOAT8,
  DT_FLOAT8_E4M3FN, DT_FLOAT8_E5M2, DT_FLOAT4_E2M1, DT_FLOAT8_E8M0, DT_FLOAT4_E1M2, DT_MAX,
};
enum class TPosition : int32_t {
  GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM,
  MAX,
};
enum class CubeFormat : int32_t {
  ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND,
};
// clang-format on
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

constexpr int32_t C0_SIZE = 16;
constexpr int32_t C0_BYTE_SIZE = 32;

// One core's memories, in bytes. All else is taken from the process's chip.
struct PlatformInfo {
  platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
  uint64_t l1Size = 0;
  uint64_t l0CSize = 0;
  uint64_t ubSize = 0;
  uint64_t l0ASize = 0;
  uint64_t l0BSize = 0;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0;
  int32_t l1Size = 0;
  int32_t l0cSize = 0;
};

// Only `traverse` bears on a tiling: each one suits both the Norm and the MDL template.
struct MatmulConfigParams {
  MatmulConfigParams(int32_t config_type = 1, bool caches_ub = false,  // NOLINT: implicit
                     ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                     MatrixTraverse order = MatrixTraverse::NOSET, bool vector_nz = false)
      : mmConfigType(config_type),
        enableL1CacheUB(caches_ub),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(vector_nz) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

}  // namespace matmul_tiling

namespace tilebench::host {

// All that the setters have said. A size of -1 is left to the tiler.
struct MatmulRequest {
  using Sizes = std::array<int64_t, 3>;  // along m, n and k
  static constexpr Sizes kUnset{-1, -1, -1};

  struct Operand {
    matmul_tiling::TPosition position = matmul_tiling::TPosition::GM;
    matmul_tiling::CubeFormat format = matmul_tiling::CubeFormat::ND;
    matmul_tiling::DataType type = matmul_tiling::DataType::DT_FLOAT;
    bool is_transposed = false;
  };
  struct Range {
    Sizes least = kUnset;
    Sizes most = kUnset;
  };
  struct Bytes {
    int64_t l1, l0a, l0b, l0c, ub, bias_table;
  };

  Device device;
  Bytes chip = {};
  Bytes allowed = {};
  Operand a, b, c;
  AscendC::TCubeTiling given;  // the fields that pass through: the original shape, bias, batches
  Sizes shape = kUnset;
  Sizes base = kUnset;
  Range base_range;
  Sizes single = kUnset;
  Range single_range;
  Sizes single_unit{1, 1, 1};
  int64_t cores = 1;
  matmul_tiling::MatrixTraverse traverse = matmul_tiling::MatrixTraverse::NOSET;
  bool splits_k = false;
  bool is_sparse = false;
  bool batch_fits_l1 = true;  // must it
};

}  // namespace tilebench::host

namespace matmul_tiling {

// Calls return 0, or -1 for a value that they refuse.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase();  // for the process's chip
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform);
  explicit MatmulApiTilingBase(const PlatformInfo& platform);
  virtual ~MatmulApiTilingBase() = default;

  int32_t SetAType(TPosition pos, CubeFormat format, DataType type, bool isTrans = false);
  int32_t SetBType(TPosition pos, CubeFormat format, DataType type, bool isTrans = false);
  int32_t SetCType(TPosition pos, CubeFormat format, DataType type);
  int32_t EnableBias(bool isBias = false);
  int32_t SetBias(bool isBias = false) { return EnableBias(isBias); }
  int32_t SetSparse(bool isSparse = false);

  // The part to be computed, and the matrices that it lies in. Either stands in for the other.
  int32_t SetShape(int32_t m, int32_t n, int32_t k);
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb);

  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k);
  int32_t SetBatchNum(int32_t batch);

  // baseM and baseN in 16s, and baseK in 32 bytes of the type that A has by then.
  int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1);
  int32_t SetSplitRange(int32_t maxBaseM = -1, int32_t maxBaseN = -1, int32_t maxBaseK = -1,
                        int32_t minBaseM = -1, int32_t minBaseN = -1, int32_t minBaseK = -1);
  // Bytes that the Matmul may use. They can only be lowered.
  int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1,
                         int32_t btSize = -1);
  int32_t SetTraverse(MatrixTraverse traverse);
  void SetMatmulConfigParams(const MatmulConfigParams& params) { SetTraverse(params.traverse); }
  void SetMatmulConfigParams(int32_t /*mmConfigType*/ = 1, bool /*enableL1CacheUB*/ = false,
                             ScheduleType /*schedule*/ = ScheduleType::INNER_PRODUCT,
                             MatrixTraverse traverse = MatrixTraverse::NOSET,
                             bool /*enVecND2NZ*/ = false) {
    SetTraverse(traverse);
  }

  // These change no tiling. There is always room for a bias of floats and a scale for each column.
  int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
  int32_t SetDequantType(DequantType) { return 0; }
  int32_t SetMadType(MatrixMadType) { return 0; }
  int32_t SetScaleAType(TPosition, CubeFormat, bool = false) { return 0; }
  int32_t SetScaleBType(TPosition, CubeFormat, bool = true) { return 0; }
  int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
  // Whether the kernel should turn that option on. Our Matmul ignores it.
  bool EnableL1BankConflictOptimise() { return false; }

  // On failure, logs why, and leaves `tiling` alone.
  int64_t GetTiling(AscendC::either::TCubeTiling tiling);

  // Of the last tiling; before any, what SetFixSplit fixed.
  [[nodiscard]] int32_t GetBaseM() const {
    return last_.baseM > 0 ? last_.baseM : request_.base[0];
  }
  [[nodiscard]] int32_t GetBaseN() const {
    return last_.baseN > 0 ? last_.baseN : request_.base[1];
  }
  [[nodiscard]] int32_t GetBaseK() const {
    return last_.baseK > 0 ? last_.baseK : request_.base[2];
  }

 protected:
  // Of the last tiling: the cores, and the parts along m and n. -1 before any.
  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) const;

  tilebench::host::MatmulRequest request_;
  AscendC::TCubeTiling last_;
};

// For one core.
class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM,
                     int32_t& batchCoreN) const {
    batchCoreM = batchCoreN = 1;
    return MatmulApiTilingBase::GetCoreNum(dim, mDim, nDim);
  }
};

// Cuts the shape into one part for each of usedCoreNum cores. Parts at the edges may be smaller.
class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::GetCoreNum;
  using MatmulApiTilingBase::MatmulApiTilingBase;

  // The most cores to use: those that make the Matmul calls.
  int32_t SetDim(int32_t dim);
  // With any of these given, nothing else is cut, and usedCoreNum is what SetDim said.
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1);
  int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                         int32_t minN = -1, int32_t minK = -1);
  // A size that is cut is a multiple of this.
  int32_t SetAlignSplit(int32_t alignM, int32_t alignN, int32_t alignK);
  void EnableMultiCoreSplitK(bool flag) { request_.splits_k = flag; }
  void SetSplitK(bool flag) { EnableMultiCoreSplitK(flag); }

  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const;
};

}  // namespace matmul_tiling

// Raises each size to what a Matmul with this tiling takes.
int32_t MatmulGetTmpBufSize(AscendC::either::TCubeTiling tiling,
                            matmul_tiling::SysTilingTempBufSize& sizes);
inline constexpr auto& MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
