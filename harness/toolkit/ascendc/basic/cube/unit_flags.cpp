#include "tilebench/toolkit/ascendc/basic/cube/unit_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/program.h"

namespace tilebench::ascendc::detail {

UnitFlag UnitFlagOf(const Site& site, int value) {
  Program& program = Program::Current();
  if (value == 0 || !program.architecture().cube.has_unit_flags) return UnitFlag::kNone;
  const auto flag = static_cast<UnitFlag>(value);
  if (flag != UnitFlag::kKeep && flag != UnitFlag::kPass) {
    program.Fail(FindingKind::kIllegalInstruction, site,
                 fmt::format("unitFlag is {}, and the hardware takes 0, 2 or 3", value));
  }
  return flag;
}

bool UnitFlags::Turn(UnitFlag flag, int64_t offset, const Extent& tile, Bit to) {
  constexpr int64_t kUnitBytes = 512;
  constexpr int64_t kUnitsPerFractal = 2;
  if (flag == UnitFlag::kNone || tile.empty()) return false;
  bits_.resize(Program::Current().Capacity(Space::kL0C) / kUnitBytes, Bit::kClear);
  bool waits = false;
  ForEachRow(tile, [&](int64_t row) {
    const auto first = bits_.begin() + (offset + row) / kUnitBytes;
    const auto last = bits_.begin() + CeilDiv(offset + row + tile.row_bytes, kUnitBytes);
    waits |= std::find(first, last, to) != last;
    if (flag != UnitFlag::kPass) return;
    std::fill(first, last, to);
    if ((last - bits_.begin()) % kUnitsPerFractal != 0) *last = Bit::kEither;
  });
  return waits;
}

void UnitFlags::OnProduct(const Site& site, UnitFlag flag, int64_t offset, const Extent& tile) {
  if (Turn(flag, offset, tile, Bit::kSet)) {
    Program::Current().Fault(
        FindingKind::kDeadlock, site,
        fmt::format("waits until a Fixpipe with unitFlag 3 has taken all that {} left in this part "
                    "of L0C, so a chip hangs. Only a tile's last Mmad has unitFlag 3, and the "
                    "others 2",
                    Describe(last_set_)));
  }
  if (flag == UnitFlag::kPass) last_set_ = site;
}

void UnitFlags::OnDrain(const Site& site, UnitFlag flag, int64_t offset, const Extent& tile) {
  if (!Turn(flag, offset, tile, Bit::kClear)) return;
  Program::Current().Fault(FindingKind::kDeadlock, site,
                           "waits for unit flags of L0C that no Mmad with unitFlag 3 has set, or "
                           "that an earlier Fixpipe has cleared, so a chip hangs");
}

void UnitFlags::CheckAtEnd() const {
  if (std::ranges::find(bits_, Bit::kSet) == bits_.end()) return;
  Program::Current().Report(
      FindingKind::kRegisterState, Severity::kWarning, last_set_,
      "the kernel ends with unit flags of L0C set, which can hang the next kernel on this core; "
      "take the whole tile with a Fixpipe whose unitFlag is 3");
}

}  // namespace tilebench::ascendc::detail
