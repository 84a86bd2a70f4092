#include "tilebench/values/precision/detail/nearby_sizes.h"

#include <algorithm>
#include <cmath>

#include "tilebench/base/arithmetic.h"
#include "tilebench/values/precision/detail/blocks.h"

namespace tilebench::precision {
namespace {

// The RMS of 16 normal values is under 0.4 of their deviation once in 16,000 times.
constexpr int64_t kFewestForRms = 16;
constexpr int64_t kStretchElements = 64;

struct Squares {
  double sum = 0;
  int64_t count = 0;

  void Add(const Squares& more) {
    sum += more.sum;
    count += more.count;
  }
  [[nodiscard]] double Rms() const { return count > 0 ? std::sqrt(sum / count) : 0; }
  // For a part of `length` elements, which tells nothing unless most of them count.
  [[nodiscard]] double RmsOfMost(int64_t length) const {
    return count >= kFewestForRms && 2 * count > length ? Rms() : HUGE_VAL;
  }
};

void ForEachValue(const Tensor& values, int64_t count, const auto& visit) {
  BlockBuffer buffer;
  for (int64_t at = 0; at < count; at += kBlockElements) {
    const Share block = {at, std::min(at + kBlockElements, count)};
    for (const double value : ReadBlock(values, block, buffer)) visit(value);
  }
}

// The largest magnitude that counts. A mask's fill value, such as -1e4 or the type's lowest, is the
// largest of all, huge, and far from any other.
double LargestCounted(const Tensor& values, DType dtype, int64_t count) {
  constexpr double kHuge = 0x1p13;
  constexpr double kSameFill = 0.9;  // an additive mask leaves its fills slightly apart
  constexpr double kGap = 64;
  const double highest = Highest(dtype);
  double largest = 0;
  ForEachValue(values, count, [&](double value) {
    if (std::abs(value) <= highest) largest = std::max(largest, std::abs(value));
  });
  if (largest < kHuge) return largest;
  double next = 0;
  ForEachValue(values, count, [&](double value) {
    if (std::abs(value) < kSameFill * largest) next = std::max(next, std::abs(value));
  });
  return next > 0 && next * kGap < largest ? next : largest;
}

// Joins neighbouring rows until they have enough values. The last few join those before them.
std::vector<double> PooledRms(const std::vector<Squares>& rows) {
  int64_t left = 0;
  for (const Squares& row : rows) left += row.count;
  std::vector<double> sizes;
  Squares pool;
  for (size_t row = 0; row < rows.size(); ++row) {
    pool.Add(rows[row]);
    left -= rows[row].count;
    if (std::min(pool.count, left) < kFewestForRms) continue;
    sizes.resize(row + 1, pool.Rms());
    pool = {};
  }
  sizes.resize(rows.size(), pool.Rms());
  return sizes;
}

// Small values along a smooth curve are a function's tail on sorted inputs, as in 1 + tanh(x), and
// come from terms that are not small. Only a stretch that keeps turning has a size of its own.
struct Stretch {
  Squares squares;
  int64_t length = 0;
  int64_t turns = 0;
  double last = 0;
  double slope = 0;

  void Add(double value, const Squares& square) {
    squares.Add(square);
    if (length++ > 0 && value != last) {
      turns += (value - last) * slope < 0;
      slope = value - last;
    }
    last = value;
  }
  [[nodiscard]] double Rms() const {
    return 4 * turns >= length ? squares.RmsOfMost(length) : HUGE_VAL;
  }
};

}  // namespace

NearbySizes::NearbySizes(const Tensor& values, DType dtype, const Shape& shape, int64_t count) {
  for (const int64_t extent : shape) width_ = extent > 1 ? extent : width_;
  row_length_ = RoundUp(kFewestForRms, width_);
  const double largest = LargestCounted(values, dtype, count);

  std::vector<Squares> rows(CeilDiv(count, row_length_));
  std::vector<Squares> columns(count / width_ >= kFewestForRms ? width_ : 0);
  Stretch stretch;
  auto row = rows.begin();
  int64_t in_row = 0;
  int64_t column = 0;
  ForEachValue(values, count, [&](double value) {
    const bool counts = value != 0 && std::abs(value) <= largest;
    const Squares square = counts ? Squares{value * value, 1} : Squares{};
    row->Add(square);
    if (!columns.empty()) columns[column].Add(square);
    stretch.Add(value, square);
    if (++column == width_) column = 0;
    if (++in_row == row_length_) {
      in_row = 0;
      ++row;
    }
    if (stretch.length == kStretchElements) {
      stretches_.push_back(stretch.Rms());
      stretch = {};
    }
  });
  stretches_.push_back(stretch.Rms());
  rows_ = PooledRms(rows);
  for (const Squares& each : columns) columns_.push_back(each.RmsOfMost(count / width_));
}

double NearbySizes::OfColumnOrStretch(int64_t index) const {
  const double stretch = stretches_[index / kStretchElements];
  return columns_.empty() ? stretch : std::min(stretch, columns_[index % width_]);
}

}  // namespace tilebench::precision
