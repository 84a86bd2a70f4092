#include "tilebench/toolkit/ascendc/basic/system.h"

#include <cstring>

#include "tilebench/chip/emulator/rules.h"
#include "tilebench/toolkit/ascendc/basic/constants.h"
#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/vector/lanes.h"

namespace tilebench::ascendc::detail {

void SetSaturation(bool enable) { Program::Current().modes().saturates = enable; }

void FlushScalarCache(const Site& site, const void* address) {
  const int64_t offset = address == nullptr ? 0 : GlobalAddress(address).offset;
  Program::Current().Issue({.opcode = Opcode::kFlushCache,
                            .m = static_cast<uint32_t>(offset),
                            .n = static_cast<uint32_t>(offset >> 32),
                            .k = address == nullptr ? 1U : 0U,
                            .site = site});
}

void AccessUncached(const Site& site, Access access, const void* address, void* value,
                    int64_t bytes) {
  Program& program = Program::Current();
  std::byte* element = program.AccessScalar(
      {site, program.state().site, static_cast<uint8_t>(bytes), Event::kUncached},
      {GlobalAddress(address), access, {bytes}});
  access == Access::kRead ? std::memcpy(value, element, bytes) : std::memcpy(element, value, bytes);
}

void AwaitScalarAccesses(const Site& site) {
  Program::Current().Issue({.opcode = Opcode::kBarrier, .pipe = Pipe::kScalar, .site = site});
}

int64_t BlockOfProgram() { return Program::Current().block(); }

int64_t CoreTypeOfProgram() {
  if (Program::Current().trace().is_coupled) return AscendC::MIX;
  return Program::Current().core() == CoreKind::kCube ? AscendC::AIC : AscendC::AIV;
}

}  // namespace tilebench::ascendc::detail

namespace AscendC {

using tilebench::Program;

int64_t GetBlockIdx() { return block_idx * GetSubBlockNum() + GetSubBlockIdx(); }
int64_t GetBlockNum() { return Program::Current().config().block_dim; }
int64_t GetSubBlockIdx() { return Program::Current().sub_block(); }

int64_t GetSubBlockNum() {
  const bool is_mixed = Program::Current().config().kind == tilebench::LaunchKind::kMix;
  return is_mixed && ASCEND_IS_AIV ? Program::Current().config().vectors_per_cube : 1;
}

void GetArchVersion(uint32_t& version) { version = Program::Current().device().architecture; }

int64_t GetSystemCycle() {
  Program::Current().Report(
      tilebench::FindingKind::kIllegalInstruction, tilebench::Severity::kWarning,
      tilebench::CallSite("GetSystemCycle"),
      "tilebench does not emulate the clock; the value only rises by one with each call");
  return ++lowering::RegistersOf().clock_reads;
}

void SetSysWorkspace(GM_ADDR workspace) { lowering::RegistersOf().system_workspace = workspace; }

GM_ADDR GetSysWorkSpacePtr() {
  GM_ADDR set = lowering::RegistersOf().system_workspace;
  return set != nullptr ? set : Program::Current().config().system_workspace;
}

GM_ADDR GetUserWorkspace(GM_ADDR workspace) {
  const tilebench::LaunchConfig& config = Program::Current().config();
  GM_ADDR system = config.reserves_workspace ? GetSysWorkSpacePtr() : config.system_workspace;
  return system != nullptr ? system + RESERVED_WORKSPACE : workspace;
}

void InitSocState() {
  SetAtomicNone();
  lowering::ClearFeatureMapPadding();
  SetMaskNorm();
  ResetMask();
}

void SetHF32Mode(bool enable) {
  if (enable) tilebench::RequireCall(tilebench::CallSite("SetHF32Mode"), "SetHF32Mode");
  Program::Current().modes().hf32 = enable;
}

void SetHF32TransMode(bool nearest_zero) {
  using enum tilebench::Hf32Ties;
  Program::Current().modes().hf32_ties = nearest_zero ? kTowardZero : kToEven;
}

}  // namespace AscendC
