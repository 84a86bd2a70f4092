#pragma once

#include <cstdint>

#include "tilebench/toolkit/ascendc/basic/tensors.h"

// Who a program is, and the modes that it can set.
namespace tilebench::ascendc::detail {

// Whether 16-bit float results saturate, or follow IEEE.
void SetSaturation(bool enable);

// Writes back and drops the scalar unit's cached line at this address, or without one every line.
void FlushScalarCache(const Site& site, const void* address);
// One element of GM, past that cache.
void AccessUncached(const Site& site, Access access, const void* address, void* value,
                    int64_t bytes);
// Keeps the scalar unit's later accesses to GM behind its earlier ones.
void AwaitScalarAccesses(const Site& site);

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// In a mixed kernel, the vector programs count from 0 to twice the number of blocks.
int64_t GetBlockIdx();
int64_t GetBlockNum();
int64_t GetSubBlockIdx();
int64_t GetSubBlockNum();
inline int64_t GetTaskRatio() { return GetSubBlockNum(); }
inline int64_t GetTaskRation() { return GetSubBlockNum(); }
// As __NPU_ARCH__.
void GetArchVersion(uint32_t& version);
// Times are modelled after a kernel has run, so this only counts its own calls, and warns of that.
int64_t GetSystemCycle();
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

// Where a case's workspace has no system part, the user's part is the whole.
void SetSysWorkspace(GM_ADDR workspace);
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
GM_ADDR GetSysWorkSpacePtr();
GM_ADDR GetUserWorkspace(GM_ADDR workspace);

// Clears the atomic mode and the vector mask.
void InitSocState();

enum class SaturationMode : uint8_t { FLOAT, FLOAT8, INT, CAST };
enum class HF32Mode : uint8_t { ENABLE, DISABLE };
enum class HF32TransMode : uint8_t { NEAREST_ZERO, NEAREST_EVEN };
void SetHF32Mode(bool enable);
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
void SetHF32TransMode(bool nearest_zero);
inline void SetHF32TransMode(HF32TransMode mode) {
  SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO);
}

template <SaturationMode kMode>
void SetSaturationFlag(bool enable) {
  if (kMode == SaturationMode::FLOAT) lowering::SetSaturation(enable);
  if (kMode == SaturationMode::CAST && !enable) {
    lowering::Unsupported("casts to integers that wrap");
  }
  if (kMode == SaturationMode::INT && enable) {
    lowering::Unsupported("integer arithmetic that saturates");
  }
}

// The scalar unit's data cache holds lines of GM only. It shapes findings, and no value.
enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };
template <typename T, CacheLine kLines, DcciDst kMemory = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  if (kMemory == DcciDst::CACHELINE_UB) return;
  lowering::FlushScalarCache(
      tilebench::CallSite("DataCacheCleanAndInvalid"),
      kLines == CacheLine::SINGLE_CACHE_LINE ? tensor.GetPhyAddr() : nullptr);
}
template <typename T, CacheLine, DcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/) {}
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*offset*/) {}
inline void ICachePreLoad(int64_t /*length*/) {}
template <MemDsbT kMemory>
void DataSyncBarrier() {
  if (kMemory != MemDsbT::ALL && kMemory != MemDsbT::DDR) return;
  lowering::AwaitScalarAccesses(tilebench::CallSite("DataSyncBarrier"));
}

template <typename T>
T ReadGmByPassDCache(T* address) {
  std::remove_cv_t<T> value;
  lowering::AccessUncached(tilebench::CallSite("ReadGmByPassDCache"), tilebench::Access::kRead,
                           address, &value, sizeof value);
  return value;
}
template <typename T>
void WriteGmByPassDCache(T* address, std::type_identity_t<T> value) {
  lowering::AccessUncached(tilebench::CallSite("WriteGmByPassDCache"), tilebench::Access::kWrite,
                           address, &value, sizeof value);
}

// Launches never overlap here.
inline void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

}  // namespace AscendC

namespace tilebench::ascendc::detail {

// A built-in variable whose value depends on the program that reads it.
struct ProgramVariable {
  int64_t (*read)();
  operator int64_t() const { return read(); }
};

int64_t BlockOfProgram();
int64_t CoreTypeOfProgram();

}  // namespace tilebench::ascendc::detail

inline constexpr tilebench::ascendc::detail::ProgramVariable block_idx{
    tilebench::ascendc::detail::BlockOfProgram};
inline constexpr tilebench::ascendc::detail::ProgramVariable block_num{AscendC::GetBlockNum};
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }

namespace AscendC {
constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;
// A user's kernel is compiled for one kind of core. One copy of any other runs on both.
#if defined(__DAV_CUBE__)
constexpr int32_t g_coreType = AIC;
#elif defined(__DAV_VEC__)
constexpr int32_t g_coreType = AIV;
#elif defined(__TILEBENCH__)
constexpr int32_t g_coreType = MIX;  // a coupled core
#else
constexpr lowering::ProgramVariable g_coreType{lowering::CoreTypeOfProgram};
#endif
}  // namespace AscendC
using AscendC::g_coreType;
