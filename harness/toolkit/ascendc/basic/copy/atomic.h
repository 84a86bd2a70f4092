#pragma once

#include <cstdint>
#include <optional>

#include "tilebench/toolkit/ascendc/basic/copy/moved_type.h"

namespace tilebench::ascendc::detail {

enum class Atomic : uint8_t { kNone, kAdd, kMax, kMin };
// Without an operation, only the type changes.
void SetAtomicMode(const Site& site, std::optional<Atomic> operation, DType dtype);
// Warns if a store of this type would be combined as another.
void CheckAtomicType(const Site& site, const Address& to, ElementType type);
void CheckAtomicsAtEnd();

}  // namespace tilebench::ascendc::detail

namespace AscendC {

// Later copies into GM combine with what is there, until SetAtomicNone.
template <typename T>
void SetAtomicAdd() {
  SetAtomicMode(tilebench::CallSite("SetAtomicAdd"), lowering::Atomic::kAdd,
                lowering::DTypeOf<T>());
}
template <typename T>
void SetAtomicMax() {
  SetAtomicMode(tilebench::CallSite("SetAtomicMax"), lowering::Atomic::kMax,
                lowering::DTypeOf<T>());
}
template <typename T>
void SetAtomicMin() {
  SetAtomicMode(tilebench::CallSite("SetAtomicMin"), lowering::Atomic::kMin,
                lowering::DTypeOf<T>());
}
template <typename T>
void SetAtomicType() {
  lowering::SetAtomicMode(tilebench::CallSite("SetAtomicType"), {}, lowering::DTypeOf<T>());
}
void SetAtomicNone();
inline void DisableDmaAtomic() { SetAtomicNone(); }

}  // namespace AscendC
