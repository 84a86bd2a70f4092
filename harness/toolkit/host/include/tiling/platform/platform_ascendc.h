#pragma once

#include <cstdint>

#include "platform/platform_info.h"

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
  // No emulated chip gives these. An Atlas A3 is an ASCEND910B, as in the vendor's library.
  // clang-format off
  ASCEND910_55, AS31XM1, ASCEND031, ASCEND035, ASCEND310, ASCEND610, ASCEND610Lite, ASCEND910_93,
  BS9SX1A, BS9SX2A, HI3796CV300CS, HI3796CV300ES, MC61AM21A, MC62, SD3403, KIRINX90, KIRIN9030,
  MC32DM11A, ASCEND350,
  // clang-format on
  RESERVED_VERSION = 99999,
};

enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

// What a host tiling may ask about the chip.
class PlatformAscendC {
 public:
  // `platformInfo` must outlive this object.
  explicit PlatformAscendC(fe::PlatFormInfos* platformInfo) : info_(platformInfo) {}

  [[nodiscard]] SocVersion GetSocVersion() const;
  [[nodiscard]] NpuArch GetCurNpuArch() const;

  [[nodiscard]] uint32_t GetCoreNum() const { return info_->GetCoreNum(); }
  [[nodiscard]] uint32_t GetCoreNumAic() const;
  [[nodiscard]] uint32_t GetCoreNumAiv() const;
  // Vector cores that belong to no block. Only the 310P has them, and they are not emulated.
  [[nodiscard]] uint32_t GetCoreNumVector() const { return 0; }
  // The block_dim that runs `sliceNum` vector programs. A count is 0 if the kernel does not use
  // that kind of core. With two vector cores to a cube core, more than the chip has gives 0.
  [[nodiscard]] uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum,
                                           uint32_t aivCoreNum) const;
  [[nodiscard]] uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum,
                                          uint32_t aivCoreNum) const {
    return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
  }

  // Bytes that a kernel may use.
  void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
  // Bytes a cycle for one core, from L2 or HBM; 0 for any other memory.
  void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
  // Lowers the size reported for UB. The last call counts.
  void ReserveLocalMemory(ReservedSize size);
  [[nodiscard]] uint32_t GetLibApiWorkSpaceSize() const;
  // What CubeResGroupHandle and GroupBarrier need of the workspace.
  [[nodiscard]] uint32_t GetResCubeGroupWorkSpaceSize() const { return uint32_t{1} << 20; }
  [[nodiscard]] uint32_t GetResGroupBarrierWorkSpaceSize() const { return uint32_t{1} << 20; }
  [[nodiscard]] uint32_t GetVecRegLen() const;  // bytes

  [[nodiscard]] const tilebench::Device& device() const { return info_->device(); }

 private:
  const fe::PlatFormInfos* info_;
  uint64_t reserved_ub_ = 0;
};

// Gives tilebench::host::ProcessPlatform.
class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance() { return GetInstance(nullptr); }
  // Takes what fe::PlatFormInfos takes. For an unknown chip, prints why and returns null.
  static PlatformAscendC* GetInstance(const char* customSocVersion);
};

}  // namespace platform_ascendc
