#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "tilebench/chip/device/device.h"

// clang-format off
enum class NpuArch : uint32_t {
  DAV_1001 = 1001, DAV_1002, DAV_1003, DAV_1004, DAV_1999 = 1999,
  DAV_2002 = 2002, DAV_2003, DAV_2004, DAV_2006 = 2006, DAV_2102 = 2102, DAV_2103, DAV_2104,
  DAV_2201 = 2201,
  DAV_3002 = 3002, DAV_3003, DAV_3004, DAV_3102 = 3102, DAV_3103, DAV_3113 = 3113,
  DAV_3502 = 3502, DAV_3505 = 3505, DAV_3510 = 3510, DAV_3801 = 3801,
  DAV_5101 = 5101, DAV_5102, DAV_5161 = 5161, DAV_9201 = 9201, DAV_9202, DAV_9301 = 9301,
  DAV_RESV = 0xFFFF,
};
// clang-format on

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// What host code is told about the chip: texts by section and key, as in the vendor's platform
// files. Every other getter, here and in PlatformAscendC, reads those texts.
class PlatFormInfos {
 public:
  using Section = std::map<std::string, std::string>;

  // Takes the vendor's name of a chip ("Ascend910B3", "Ascend950PR_9589"), a tilebench device, or
  // the path of a device file. Both throw tilebench::InputError for anything but an Ascend chip.
  explicit PlatFormInfos(const std::string& soc = "Ascend910B2");
  // A count above zero is told in place of the device's own.
  explicit PlatFormInfos(const tilebench::Device& device, int cube_cores = 0, int vector_cores = 0);

  [[nodiscard]] const tilebench::Device& device() const { return device_; }

  // These return false, and leave their result alone, if there is no such entry.
  bool GetPlatformRes(const std::string& label, const std::string& key, std::string& val) const;
  bool GetPlatformRes(const std::string& label, Section& res) const;
  bool GetPlatformResWithLock(const std::string& label, const std::string& key,
                              std::string& val) const {
    return GetPlatformRes(label, key, val);
  }
  bool GetPlatformResWithLock(const std::string& label, Section& res) const {
    return GetPlatformRes(label, res);
  }
  // 0 if there is no such entry, or if it is no number.
  [[nodiscard]] uint64_t NumberAt(const std::string& label, const std::string& key) const;

  // Bytes, and bytes a cycle for one core. 0 for a memory that has no such entry.
  void GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) const;
  void GetLocalMemBw(const LocalMemType& mem_type, uint64_t& bw_size) const;

  // Of the vector cores, until one of the setters below is called.
  [[nodiscard]] uint32_t GetCoreNum() const { return core_num_; }
  [[nodiscard]] uint32_t GetCoreNumWithLock() const { return core_num_; }
  // "VectorCore" and "MIX_AIV" count vector cores, and any other type cube cores.
  [[nodiscard]] uint32_t GetCoreNumByType(const std::string& core_type) const;
  [[nodiscard]] std::map<std::string, std::vector<std::string>> GetAICoreIntrinsicDtype() const;

  // The vendor's unit tests describe a chip through these.
  bool Init() { return true; }
  void SetCoreNum(const uint32_t& core_num) { core_num_ = core_num; }
  void SetCoreNumByCoreType(const std::string& type) { core_num_ = GetCoreNumByType(type); }
  // Keys that `res` lacks keep their values.
  void SetPlatformRes(const std::string& label, const Section& res);
  void SetPlatformResWithLock(const std::string& label, const Section& res) {
    SetPlatformRes(label, res);
  }

 private:
  tilebench::Device device_;
  std::map<std::string, Section> sections_;
  uint32_t core_num_ = 0;
};

// An older view of the same, which shape inference uses.
struct PlatformInfo {
  struct {
    std::string short_soc_version;
  } str_info;
  struct {
    uint32_t ai_core_cnt = 0;
    uint32_t vector_core_cnt = 0;
    uint64_t memory_size = 0;
    uint64_t l2_size = 0;
  } soc_info;
  struct {
    double cube_freq = 0;  // MHz
    uint64_t l0_a_size = 0;
    uint64_t l0_b_size = 0;
    uint64_t l0_c_size = 0;
    uint64_t l1_size = 0;
    uint64_t ub_size = 0;
    uint64_t ubblock_size = 0;
  } ai_core_spec;
  std::map<std::string, std::vector<std::string>> ai_core_intrinsic_dtype_map;
};
struct OptionalInfo {
  std::string soc_version;
  uint32_t ai_core_num = 0;
};
struct OptionalInfos {
  [[nodiscard]] std::string GetSocVersion() const { return soc_version; }
  std::string soc_version;
};

// Describes the process's chip. The calls return 0, for success.
class PlatformInfoManager {
 public:
  static PlatformInfoManager& Instance();
  static PlatformInfoManager& GeInstance() { return Instance(); }

  uint32_t InitializePlatformInfo() { return 0; }
  uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& info, OptionalInfo& optional);
  uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& infos, OptionalInfos& optional);
};

}  // namespace fe

namespace tilebench::host {

// The chip that host code gets when it has no context to ask: from PlatformAscendCManager,
// PlatformInfoManager and a tiler's default constructor. Its address never changes. Until one is
// set, the first call chooses: `soc`, or without it a 910B2.
fe::PlatFormInfos& ProcessPlatform(const char* soc = nullptr);
// No host code may be running meanwhile.
void SetProcessPlatform(const fe::PlatFormInfos& platform);

}  // namespace tilebench::host
