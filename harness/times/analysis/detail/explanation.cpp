#include "tilebench/times/analysis/detail/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "tilebench/base/text.h"

namespace tilebench {
namespace {

// A pipe explains a change if it moved by this much of it, in the same direction.
constexpr double kExplainingShare = 0.25;

std::string ExplainByPipes(const ComparedRow& row, bool whole_case) {
  const std::optional<PipeTimes>& a_pipes = row.a.launches.pipes;
  const std::optional<PipeTimes>& b_pipes = row.b.launches.pipes;
  if (!a_pipes || !b_pipes) return "";
  const double a_launches = whole_case ? row.a.count : 1;
  const double b_launches = whole_case ? row.b.count : 1;
  const double a_us = row.a.launches.mean_us() * a_launches;
  const double change_us = row.b.launches.mean_us() * b_launches - a_us;
  if (std::abs(change_us) <= kModelledThreshold * a_us) return "";

  const auto before = [&](ProfiledPipe pipe) { return a_pipes->busy_us[pipe] * a_launches; };
  const auto after = [&](ProfiledPipe pipe) { return b_pipes->busy_us[pipe] * b_launches; };
  const auto share = [&](ProfiledPipe pipe) { return (after(pipe) - before(pipe)) / change_us; };
  const ProfiledPipe pipe = *std::ranges::max_element(kProfiledPipes, {}, share);
  if (share(pipe) < kExplainingShare) {
    if (whole_case && (b_launches - a_launches) * change_us > 0) {
      return change_us > 0 ? "more launches" : "fewer launches";
    }
    return change_us > 0 ? "no pipe is much busier: more waiting"
                         : "no pipe is much idler: less waiting";
  }
  return fmt::format("{} {} -> {} us", ColumnStem(pipe), FormatUs(before(pipe)),
                     FormatUs(after(pipe)));
}

std::string DescribeSlowStarts(char side, const KernelTimes& launches) {
  return fmt::format("{}: {} slow first {} set aside ({} us, then about {})", side,
                     launches.slow_starts, launches.slow_starts == 1 ? "launch" : "launches",
                     FormatUs(launches.first_us), FormatUs(launches.median_us));
}

}  // namespace

std::string ExplainRow(const ComparedRow& row, bool whole_case) {
  std::vector<std::string> parts;
  if (row.device_model_changed) parts.emplace_back("the device model changed");
  if (row.ratio && row.verdict != TimingVerdict::kUnchanged) {
    if (row.a.kernel != row.b.kernel) parts.push_back(row.a.kernel + " -> " + row.b.kernel);
    const int32_t a_blocks = row.a.launches.block_dim;
    const int32_t b_blocks = row.b.launches.block_dim;
    if (a_blocks != b_blocks && a_blocks > 0 && b_blocks > 0) {
      parts.push_back(fmt::format("block_dim {} -> {}", a_blocks, b_blocks));
    }
    if (row.a.count != row.b.count && !whole_case) {
      parts.push_back(fmt::format("{} -> {} us a launch", FormatUs(row.a.launches.mean_us()),
                                  FormatUs(row.b.launches.mean_us())));
    }
    parts.push_back(ExplainByPipes(row, whole_case));
  }
  if (row.a.launches.slow_starts > 0) parts.push_back(DescribeSlowStarts('A', row.a.launches));
  if (row.b.launches.slow_starts > 0) parts.push_back(DescribeSlowStarts('B', row.b.launches));
  std::erase(parts, "");
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace tilebench
