#include "reference/detail/blocks.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "reference/detail/rows_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilebench::reference::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Replaces each vector of `target` by Step::Of(tag, that vector, the same lanes of each source).
template <typename Step, typename... Sources>
HWY_INLINE void UpdateRow(double* target, int64_t count, const Sources*... sources) {
  const hn::ScalableTag<double> wide;
  const hn::CappedTag<double, 1> one;
  const int64_t lanes = hn::Lanes(wide);
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(Step::Of(wide, hn::LoadU(wide, target + i), hn::LoadU(wide, sources + i)...), wide,
               target + i);
  }
  for (; i < count; ++i) {
    hn::StoreU(Step::Of(one, hn::LoadU(one, target + i), hn::LoadU(one, sources + i)...), one,
               target + i);
  }
}

struct Sum {
  template <typename Tag, typename V>
  static HWY_INLINE V Of(Tag /*tag*/, V sum, V term) {
    return hn::Add(sum, term);
  }
  template <typename Tag, typename V>
  static HWY_INLINE V Of(Tag /*tag*/, V sum, V left, V right) {
    return hn::Add(sum, hn::Mul(left, right));
  }
};

struct LargestFinite {
  template <typename Tag, typename V>
  static HWY_INLINE V Of(Tag tag, V largest, V value) {
    const V magnitude = hn::Abs(value);
    return hn::Max(largest, hn::IfThenElseZero(hn::Lt(magnitude, hn::Inf(tag)), magnitude));
  }
};

void AddRowOf(const double* terms, int64_t count, double* sums) {
  UpdateRow<Sum>(sums, count, terms);
}

void AddRowProductsOf(const double* left, const double* right, int64_t count, double* sums) {
  UpdateRow<Sum>(sums, count, left, right);
}

void KeepLargestFiniteOf(const double* values, int64_t count, double* largest) {
  UpdateRow<LargestFinite>(largest, count, values);
}

}  // namespace tilebench::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilebench::reference {

HWY_EXPORT(AddRowOf);
HWY_EXPORT(AddRowProductsOf);
HWY_EXPORT(KeepLargestFiniteOf);

void AddRow(const double* terms, int64_t count, double* sums) {
  HWY_DYNAMIC_DISPATCH(AddRowOf)(terms, count, sums);
}

void AddRowProducts(const double* left, const double* right, int64_t count, double* sums) {
  HWY_DYNAMIC_DISPATCH(AddRowProductsOf)(left, right, count, sums);
}

void KeepLargestFinite(const double* values, int64_t count, double* largest) {
  HWY_DYNAMIC_DISPATCH(KeepLargestFiniteOf)(values, count, largest);
}

}  // namespace tilebench::reference
#endif
