#include "platform/platform_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/chip/device/architecture.h"

namespace fe {
namespace {

using tilebench::CoreKind;
using tilebench::DType;
using tilebench::Mover;
using tilebench::Space;

constexpr const char* kIntrinsics = "AICoreintrinsicDtypeMap";

std::string DeviceOfSoc(const std::string& soc) {
  const std::string name = tilebench::Lowercase(soc);
  if (!name.starts_with("ascend") || name.ends_with(".json")) return soc;
  // Chips that differ only in what a tiling cannot see, or that have one device for the family.
  constexpr std::pair<const char*, const char*> kFamilies[] = {
      {"ascend950", "ascend950"},           {"ascend910_95", "ascend950"},
      {"ascend310p", "ascend310p"},         {"ascend310b", "ascend310b"},
      {"ascend910_9392", "ascend910_9391"}, {"ascend910_9382", "ascend910_9381"}};
  for (const auto& [prefix, device] : kFamilies) {
    if (name.starts_with(prefix)) return device;
  }
  if (name == "ascend910_93") return "ascend910_9381";
  return name == "ascend910b" ? "ascend910b2" : name;
}

// "ascend910b2" and "ASCEND910B2" give "Ascend910B2".
std::string VendorSpelling(std::string name) {
  constexpr std::string_view kBrand = "Ascend";
  return tilebench::Uppercase(std::move(name)).replace(0, kBrand.size(), kBrand);
}

PlatFormInfos::Section VersionOf(const tilebench::Device& device) {
  const std::string family = VendorSpelling(device.table->platform.soc_version);
  return {{"SoC_version", device.name.starts_with("ascend") ? VendorSpelling(device.name) : family},
          {"Short_SoC_version", family},
          {"NpuArch", std::to_string(device.architecture)}};
}

// Host code asks whether an instruction is listed, and whether a type is among its own.
PlatFormInfos::Section IntrinsicsOf(const tilebench::Architecture& table) {
  PlatFormInfos::Section listed;
  const auto list_path = [&](const char* key, Mover mover, Space from, Space to) {
    if (table.PathOf(mover, from, to)) listed[key] = "f16,f32,s32";
  };
  list_path("Intrinsic_fix_pipe_l0c2out", Mover::kDrain, Space::kL0C, Space::kGm);
  list_path("Intrinsic_data_move_l0c2ub", Mover::kDrain, Space::kL0C, Space::kUb);
  list_path("Intrinsic_data_move_l12ub", Mover::kCopy, Space::kL1, Space::kUb);
  list_path("Intrinsic_data_move_l12bt", Mover::kCopy, Space::kL1, Space::kBiasTable);
  if (!table.copies.nz_through_ub) listed["Intrinsic_data_move_out2l1_nd2nz"] = "f16,f32,s8";
  const auto takes = [&](const tilebench::CallName& call, DType from) {
    const tilebench::Signatures* const signatures = table.Find(call);
    return signatures != nullptr && signatures->Has(from, DType::kFloat32);
  };
  if (takes("DataCopy.bias", DType::kBfloat16)) listed["Intrinsic_data_move_l12bt"] += ",bf16";
  listed["Intrinsic_mmad"] = "s32s8s8,f32f16f16";
  if (takes("Mmad", DType::kFloat32)) listed["Intrinsic_mmad"] += ",f32f32f32";
  return listed;
}

}  // namespace

PlatFormInfos::PlatFormInfos(const std::string& soc)
    : PlatFormInfos(tilebench::LoadDevice(DeviceOfSoc(soc))) {}

PlatFormInfos::PlatFormInfos(const tilebench::Device& device, int cube_cores, int vector_cores)
    : device_(device) {
  using std::to_string;
  if (device.is_dsp()) {
    throw tilebench::InputError(fmt::format("{} is a DSP; name an Ascend chip", device.name));
  }
  const tilebench::Architecture& table = *device.table;
  const bool coupled = table.cores.coupled;
  if (cube_cores <= 0) cube_cores = device.cores(CoreKind::kCube);
  if (vector_cores <= 0) vector_cores = coupled ? cube_cores : device.cores(CoreKind::kVector);
  core_num_ = vector_cores;
  sections_["version"] = VersionOf(device);
  sections_["SoCInfo"] = {{"ai_core_cnt", to_string(cube_cores)},
                          {"cube_core_cnt", to_string(cube_cores)},
                          {"vector_core_cnt", to_string(vector_cores)},
                          {"core_type_list", coupled ? "AICore" : "CubeCore,VectorCore"},
                          {"cube_vector_combine", coupled ? "fuse" : "split"},
                          {"l2_size", to_string(device.l2_bytes())},
                          {"memory_size", to_string(device.capacity(Space::kGm))}};
  sections_["AICoreSpec"] = {{"cube_freq", fmt::format("{:.0f}", device.clock_mhz)},
                             {"l0_a_size", to_string(device.capacity(Space::kL0A))},
                             {"l0_b_size", to_string(device.capacity(Space::kL0B))},
                             {"l0_c_size", to_string(device.capacity(Space::kL0C))},
                             {"l1_size", to_string(device.capacity(Space::kL1))},
                             {"ub_size", to_string(device.capacity(Space::kUb))},
                             {"bt_size", to_string(device.capacity(Space::kBiasTable))},
                             {"fb0_size", to_string(table.copies.scale_buffer_bytes)},
                             {"ubblock_size", "32"},
                             {"vector_reg_width", "256"}};
  sections_["AICoreMemoryRates"] = {{"l2_rate", to_string(table.platform.l2_bytes_per_cycle)},
                                    {"ddr_rate", to_string(table.platform.memory_bytes_per_cycle)}};
  sections_[kIntrinsics] = IntrinsicsOf(table);
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, const std::string& key,
                                   std::string& val) const {
  const auto section = sections_.find(label);
  if (section == sections_.end() || !section->second.contains(key)) return false;
  val = section->second.at(key);
  return true;
}

bool PlatFormInfos::GetPlatformRes(const std::string& label, Section& res) const {
  if (!sections_.contains(label)) return false;
  res = sections_.at(label);
  return true;
}

void PlatFormInfos::SetPlatformRes(const std::string& label, const Section& res) {
  for (const auto& [key, value] : res) sections_[label][key] = value;
}

uint64_t PlatFormInfos::NumberAt(const std::string& label, const std::string& key) const {
  std::string text;
  GetPlatformRes(label, key, text);
  return std::strtoull(text.c_str(), nullptr, 10);
}

void PlatFormInfos::GetLocalMemSize(const LocalMemType& mem_type, uint64_t& size) const {
  constexpr std::pair<const char*, const char*> kEntries[] = {
      {"AICoreSpec", "l0_a_size"}, {"AICoreSpec", "l0_b_size"}, {"AICoreSpec", "l0_c_size"},
      {"AICoreSpec", "l1_size"},   {"SoCInfo", "l2_size"},      {"AICoreSpec", "ub_size"},
      {"SoCInfo", "memory_size"}};
  const auto index = static_cast<size_t>(mem_type);
  size = index < std::size(kEntries) ? NumberAt(kEntries[index].first, kEntries[index].second) : 0;
}

void PlatFormInfos::GetLocalMemBw(const LocalMemType& mem_type, uint64_t& bw_size) const {
  bw_size = 0;
  if (mem_type == LocalMemType::L2) bw_size = NumberAt("AICoreMemoryRates", "l2_rate");
  if (mem_type == LocalMemType::HBM) bw_size = NumberAt("AICoreMemoryRates", "ddr_rate");
}

uint32_t PlatFormInfos::GetCoreNumByType(const std::string& core_type) const {
  const bool is_vector = core_type == "VectorCore" || core_type == "MIX_AIV";
  return NumberAt("SoCInfo", is_vector ? "vector_core_cnt" : "ai_core_cnt");
}

std::map<std::string, std::vector<std::string>> PlatFormInfos::GetAICoreIntrinsicDtype() const {
  std::map<std::string, std::vector<std::string>> types;
  for (const auto& [intrinsic, list] : sections_.at(kIntrinsics)) {
    std::istringstream stream(list);
    for (std::string type; std::getline(stream, type, ',');) types[intrinsic].push_back(type);
  }
  return types;
}

PlatformInfoManager& PlatformInfoManager::Instance() {
  static PlatformInfoManager manager;
  return manager;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatformInfo& info,
                                                               OptionalInfo& optional) {
  const PlatFormInfos& chip = tilebench::host::ProcessPlatform();
  const auto spec = [&](const char* key) { return chip.NumberAt("AICoreSpec", key); };
  chip.GetPlatformRes("version", "Short_SoC_version", info.str_info.short_soc_version);
  chip.GetPlatformRes("version", "SoC_version", optional.soc_version);
  info.soc_info = {chip.GetCoreNumByType("AiCore"), chip.GetCoreNumByType("VectorCore"),
                   chip.NumberAt("SoCInfo", "memory_size"), chip.NumberAt("SoCInfo", "l2_size")};
  info.ai_core_spec = {chip.device().clock_mhz, spec("l0_a_size"), spec("l0_b_size"),
                       spec("l0_c_size"),       spec("l1_size"),   spec("ub_size"),
                       spec("ubblock_size")};
  info.ai_core_intrinsic_dtype_map = chip.GetAICoreIntrinsicDtype();
  optional.ai_core_num = info.soc_info.ai_core_cnt;
  return 0;
}

uint32_t PlatformInfoManager::GetPlatformInfoWithOutSocVersion(PlatFormInfos& infos,
                                                               OptionalInfos& optional) {
  infos = tilebench::host::ProcessPlatform();
  infos.GetPlatformRes("version", "SoC_version", optional.soc_version);
  return 0;
}

}  // namespace fe

namespace tilebench::host {
namespace {

std::mutex process_platform_mutex;
std::optional<fe::PlatFormInfos> process_platform;

}  // namespace

fe::PlatFormInfos& ProcessPlatform(const char* soc) {
  const std::scoped_lock lock(process_platform_mutex);
  if (process_platform) return *process_platform;
  return soc != nullptr ? process_platform.emplace(soc) : process_platform.emplace();
}

void SetProcessPlatform(const fe::PlatFormInfos& platform) {
  const std::scoped_lock lock(process_platform_mutex);
  process_platform = platform;
}

}  // namespace tilebench::host
