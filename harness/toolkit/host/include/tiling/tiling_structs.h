#pragma once

#include "register/tilingdata_base.h"
#include "tilebench/toolkit/ascendc/library/library_tilings.h"

// Each of the library's tilings has two forms with the same bytes: the plain struct that a kernel
// reads, whose name is also global, and a class in optiling, for use in BEGIN_TILING_DATA_DEF.
namespace tilebench::host {

// A parameter that takes either form.
template <typename Plain, typename Class>
class EitherTiling {
 public:
  EitherTiling(Plain& plain) : plain_(&plain) {}  // NOLINT: implicit
  EitherTiling(Class& other) : class_(&other) {}  // NOLINT: implicit

  [[nodiscard]] Plain Get() const {
    if (plain_ != nullptr) return *plain_;
    Plain values;
    class_->SaveToBuffer(&values, sizeof(values));
    return values;
  }
  void Set(const Plain& values) const {
    if (plain_ == nullptr) return class_->LoadFromBuffer(&values, sizeof(values));
    *plain_ = values;
  }

 private:
  Plain* plain_ = nullptr;
  Class* class_ = nullptr;
};

}  // namespace tilebench::host

#define TILEBENCH_BOTH_FORMS(Name, FIELDS)                    \
  namespace optiling {                                        \
  BEGIN_TILING_DATA_DEF(Name)                                 \
  FIELDS(TILING_DATA_FIELD_DEF)                               \
  END_TILING_DATA_DEF;                                        \
  }                                                           \
  namespace tilebench::host::either {                         \
  using Name = EitherTiling<::AscendC::Name, optiling::Name>; \
  }                                                           \
  using AscendC::Name;
TILEBENCH_LIBRARY_TILINGS(TILEBENCH_BOTH_FORMS)
#undef TILEBENCH_BOTH_FORMS

namespace AscendC {
namespace either = ::tilebench::host::either;
}
