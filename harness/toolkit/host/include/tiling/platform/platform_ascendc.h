#pragma once

#include <cstdint>
#include <string>

#include "tilebench/chip/device/device.h"

enum class NpuArch : uint32_t {
  DAV_1001 = 1001,
  DAV_2002 = 2002,
  DAV_2201 = 2201,
  DAV_3002 = 3002,
  DAV_3510 = 3510,
};

namespace fe {

// The chip behind a PlatformAscendC. On a real host, the framework supplies it.
class PlatFormInfos {
 public:
  // Takes the vendor's name of a chip ("Ascend910B3", "Ascend950PR_9589"), a tilebench device, or
  // the path of a device file. Throws tilebench::InputError for anything but an Ascend chip.
  explicit PlatFormInfos(const std::string& soc = "Ascend910B2");

  [[nodiscard]] const tilebench::Device& device() const { return device_; }

 private:
  tilebench::Device device_;
};

}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_95 = ASCEND950,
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

  [[nodiscard]] uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  [[nodiscard]] uint32_t GetCoreNumAic() const;
  [[nodiscard]] uint32_t GetCoreNumAiv() const;
  // Vector cores that belong to no block. Only the 310P has them, and they are not emulated.
  [[nodiscard]] uint32_t GetCoreNumVector() const { return 0; }
  // The block_dim that runs `sliceNum` vector programs. A count is 0 if the kernel does not use
  // that kind of core.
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

 private:
  const fe::PlatFormInfos* info_;
  uint64_t reserved_ub_ = 0;
};

// The process's one platform. The first call that succeeds chooses the chip.
class PlatformAscendCManager {
 public:
  static PlatformAscendC* GetInstance() { return GetInstance(nullptr); }
  // Takes what fe::PlatFormInfos takes. For an unknown chip, prints why and returns null.
  static PlatformAscendC* GetInstance(const char* customSocVersion);
};

}  // namespace platform_ascendc
