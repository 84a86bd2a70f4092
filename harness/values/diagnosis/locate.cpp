#include "tilebench/values/diagnosis/locate.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace tilebench {
namespace {

using Pattern = ErrorSlices::Pattern;

constexpr int64_t kSmallestTile = 8;  // 32 bytes of float32

int64_t Covered(const std::vector<Share>& ranges) {
  return std::accumulate(ranges.begin(), ranges.end(), int64_t{0},
                         [](int64_t sum, Share range) { return sum + range.size(); });
}

std::pair<Pattern, int64_t> PatternOf(const std::vector<Share>& ranges, int64_t extent) {
  const Share last = ranges.back();
  const auto tile = std::max<int64_t>(kSmallestTile, std::bit_ceil<uint64_t>(last.size() + 1));
  if (ranges.size() == 1 && last.end == extent && last.begin > 0 && last.begin % tile == 0) {
    return {Pattern::kTail, tile};
  }

  int64_t unit = 0;
  bool periodic = ranges.size() > 2;
  bool on_border = extent > 4;
  for (size_t i = 0; i < ranges.size(); ++i) {
    const Share range = ranges[i];
    unit = std::gcd(std::gcd(unit, range.begin), range.end == extent ? 0 : range.end);
    if (i > 1) {
      periodic = periodic && range.begin - ranges[i - 1].begin == ranges[1].begin - ranges[0].begin;
    }
    on_border = on_border && range.size() <= 2 && (range.begin == 0 || range.end == extent);
  }
  if (unit > 0 && unit % kSmallestTile == 0) return {Pattern::kTiles, unit};
  if (periodic) return {Pattern::kPeriodic, ranges[1].begin - ranges[0].begin};
  return {on_border ? Pattern::kBorder : Pattern::kIrregular, 0};
}

ErrorSlices DescribeSlices(int axis, const std::string& name, int64_t extent,
                           std::vector<Share> ranges) {
  const auto [pattern, unit] = PatternOf(ranges, extent);
  std::string description = fmt::format("{}: {} of {}", name, FormatRanges(ranges), extent);
  if (pattern == Pattern::kTail) {
    description += fmt::format(", the tail after the last whole {}", unit);
  }
  if (pattern == Pattern::kTiles) description += fmt::format(", in whole tiles of {}", unit);
  if (pattern == Pattern::kPeriodic) description += fmt::format(", once every {}", unit);
  if (pattern == Pattern::kBorder) description += ", at the border";
  return {axis, std::move(ranges), pattern, unit, description};
}

// Whether `count` elements, thrown at random, would have hit clearly more than `hit` slices.
bool Confined(int64_t count, int64_t hit, int64_t extent) {
  if (hit == extent) return false;
  constexpr double kUnlikely = -7;  // a natural logarithm
  const double log_choices =
      std::lgamma(extent + 1.0) - std::lgamma(hit + 1.0) - std::lgamma(extent - hit + 1.0);
  return log_choices + count * std::log(static_cast<double>(hit) / extent) < kUnlikely;
}

}  // namespace

std::string FormatRanges(const std::vector<Share>& ranges) {
  constexpr size_t kMostShown = 6;
  std::string text;
  for (size_t i = 0; i < ranges.size(); ++i) {
    if (i == kMostShown) return fmt::format("{} and {} more runs", text, ranges.size() - i);
    text += fmt::format("{}{}", i > 0 ? ", " : "", ranges[i].begin);
    if (ranges[i].size() > 1) text += fmt::format("-{}", ranges[i].end - 1);
  }
  return text;
}

std::string AxisName(const std::vector<std::string>& names, size_t axis) {
  return axis < names.size() ? fmt::format("axis {} ({})", axis, names[axis])
                             : fmt::format("axis {}", axis);
}

std::string_view Name(ErrorSlices::Pattern pattern) {
  constexpr std::string_view kNames[] = {"irregular", "tail", "tiles", "periodic", "border"};
  return kNames[static_cast<int>(pattern)];
}

std::vector<ErrorSlices> LocateErrors(std::span<const uint8_t> wrong, const Shape& shape,
                                      const std::vector<std::string>& axes) {
  const int64_t count = std::ranges::count(wrong, 1);
  if (count == 0) return {};
  std::vector<ErrorSlices> found;
  int64_t stride = ElementCount(shape);
  for (int axis = 0; axis < std::ssize(shape) && shape.size() > 1; ++axis) {
    const int64_t extent = shape[axis];
    stride /= extent;
    std::vector<uint8_t> hit(extent);
    for (int64_t begin = 0, slice = 0; begin < std::ssize(wrong);
         begin += stride, slice = slice + 1 == extent ? 0 : slice + 1) {
      const auto run = wrong.subspan(begin, std::min(stride, std::ssize(wrong) - begin));
      if (hit[slice] == 0 && std::ranges::find(run, 1) != run.end()) hit[slice] = 1;
    }
    std::vector<Share> ranges = RangesWhere(extent, [&](int64_t slice) { return hit[slice] != 0; });
    if (Confined(count, Covered(ranges), extent)) {
      found.push_back(DescribeSlices(axis, AxisName(axes, axis), extent, std::move(ranges)));
    }
  }

  // A wrong run holds a few elements that are right by luck.
  constexpr int64_t kLuckyGap = 4;
  std::vector<Share> runs = RangesWhere(
      std::ssize(wrong), [&](int64_t index) { return wrong[index] != 0; }, kLuckyGap);
  const bool few = std::ssize(runs) <= (found.empty() ? std::max<int64_t>(1, count / 16) : 1);
  const bool solid = count >= 0.8 * Covered(runs) && Covered(runs) < 0.99 * std::ssize(wrong);
  if (few && solid) {
    found.push_back(
        DescribeSlices(ErrorSlices::kFlat, "elements", std::ssize(wrong), std::move(runs)));
  }
  return found;
}

ErrorMap MapErrors(std::span<const uint8_t> wrong, const Shape& shape) {
  constexpr int64_t kMostRows = 32;
  constexpr int64_t kMostColumns = 64;
  const int64_t size = ElementCount(shape);
  if (size == 0) return {};
  const auto first_long = std::ranges::find_if(shape, [](int64_t extent) { return extent > 1; });
  const int64_t height = first_long == shape.end() || *first_long == size ? 1 : *first_long;
  const int64_t width = size / height;

  ErrorMap map = {.rows_per_cell = CeilDiv(height, kMostRows),
                  .columns_per_cell = CeilDiv(width, kMostColumns)};
  map.rows = CeilDiv(height, map.rows_per_cell);
  map.columns = CeilDiv(width, map.columns_per_cell);
  map.wrong_share.resize(map.rows * map.columns);
  std::vector<int64_t> sizes(map.wrong_share.size());
  for (int64_t row = 0; row < height; ++row) {
    for (int64_t column = 0; column < map.columns; ++column) {
      const int64_t cell = row / map.rows_per_cell * map.columns + column;
      const int64_t begin =
          std::min(std::ssize(wrong), row * width + column * map.columns_per_cell);
      const int64_t end =
          std::min({std::ssize(wrong), (row + 1) * width, begin + map.columns_per_cell});
      map.wrong_share[cell] += std::count(wrong.begin() + begin, wrong.begin() + end, 1);
      sizes[cell] += end - begin;
    }
  }
  for (size_t cell = 0; cell < sizes.size(); ++cell) {
    map.wrong_share[cell] /= std::max<int64_t>(sizes[cell], 1);
  }
  return map;
}

}  // namespace tilebench
