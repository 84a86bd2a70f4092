#include "tilebench/values/precision/window.h"

#include <fmt/format.h>

#include <algorithm>

namespace tilebench {
namespace {

struct WindowSlip {
  Cause cause;
  const char* mistake;  // followed by the axes
  const char* advice;
  void (*apply)(WindowAxis&);
};

constexpr const char* kPaddingAdvice =
    "Check the pads that the kernel receives, their order, and each tile's first position.";
constexpr const char* kStrideAdvice =
    "Check the stride that the kernel receives, and each tile's first position.";
constexpr const char* kDilationAdvice =
    "Check the dilation that the kernel receives: 1 means no gaps, in some APIs 0 does.";

constexpr WindowSlip kWindowSlips[] = {
    {Cause::kLayout, "the kernel is flipped",
     "Reverse the order of the taps, or stop reversing it.",
     [](WindowAxis& axis) { axis.flipped = axis.taps > 1; }},
    {Cause::kGeometry, "the leading pad is one too large", kPaddingAdvice,
     [](WindowAxis& axis) { ++axis.pad_before; }},
    {Cause::kGeometry, "the leading pad is one too small", kPaddingAdvice,
     [](WindowAxis& axis) { --axis.pad_before; }},
    {Cause::kGeometry, "the padding is ignored", kPaddingAdvice,
     [](WindowAxis& axis) { axis.pad_before = 0; }},
    {Cause::kGeometry, "the trailing pad is used as the leading one", kPaddingAdvice,
     [](WindowAxis& axis) { axis.pad_before = axis.pad_after; }},
    {Cause::kGeometry, "neighbouring data is read in place of the padding",
     "Test each tap's position against both ends of the axis, or clear the halo of each tile.",
     [](WindowAxis& axis) { axis.unchecked = true; }},
    {Cause::kGeometry, "the stride is one too large", kStrideAdvice,
     [](WindowAxis& axis) { ++axis.stride; }},
    {Cause::kGeometry, "the stride is one too small", kStrideAdvice,
     [](WindowAxis& axis) { axis.stride -= axis.stride > 1 ? 1 : 0; }},
    {Cause::kGeometry, "the stride is ignored", kStrideAdvice,
     [](WindowAxis& axis) { axis.stride = 1; }},
    {Cause::kGeometry, "the dilation is one too large", kDilationAdvice,
     [](WindowAxis& axis) { axis.dilation += axis.taps > 1 ? 1 : 0; }},
    {Cause::kGeometry, "the dilation is one too small", kDilationAdvice,
     [](WindowAxis& axis) { axis.dilation -= axis.taps > 1 ? 1 : 0; }},
    {Cause::kGeometry, "the dilation is ignored", kDilationAdvice,
     [](WindowAxis& axis) { axis.dilation = axis.taps > 1 ? 1 : axis.dilation; }},
};

}  // namespace

Window MakeWindow(const std::vector<std::string>& names, const std::vector<int64_t>& taps,
                  const std::vector<int64_t>& stride, const std::vector<int64_t>& dilation,
                  const std::vector<int64_t>& padding) {
  Window window;
  for (size_t i = 0; i < names.size(); ++i) {
    window.push_back(
        {names[i], taps[i], stride[i], dilation[i], padding[2 * i], padding[2 * i + 1]});
  }
  return window;
}

std::vector<Hypothesis> WindowHypotheses(
    const Window& window, const std::function<Formula(const Window&)>& formula_with) {
  std::vector<Hypothesis> hypotheses;
  std::vector<Window> seen = {window};
  for (const WindowSlip& slip : kWindowSlips) {
    // A set comes after its subsets, so an axis that the slip leaves as it is never gets named.
    for (unsigned axes = 1; axes < 1U << window.size(); ++axes) {
      Window wrong = window;
      std::string names;
      for (size_t i = 0; i < window.size(); ++i) {
        if ((axes >> i & 1) == 0) continue;
        slip.apply(wrong[i]);
        names += (names.empty() ? "" : " and ") + window[i].name;
      }
      if (std::ranges::find(seen, wrong) != seen.end()) continue;
      seen.push_back(wrong);
      hypotheses.push_back({slip.cause, fmt::format("{} along the {}", slip.mistake, names),
                            slip.advice, [formula_with, wrong] { return formula_with(wrong); }});
    }
  }
  return hypotheses;
}

}  // namespace tilebench
