#include "tilebench/tensor/tensor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/detail/bytes.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench {
namespace {

constexpr int64_t kMaxElements = int64_t{1} << 48;

// Whether float holds every value of the type, so that passing through it rounds nothing.
bool FitsFloat(DType dtype) { return SizeOf(dtype) <= 2 || dtype == DType::kFloat32; }

bool IsWideInteger(DType dtype) { return dtype == DType::kInt64 || dtype == DType::kUint64; }

// Between int64 and uint64, of which a double holds only 53 bits. As any conversion, it clamps.
void ChangeSignedness(const Tensor& source, int64_t begin, int64_t end, const Tensor& target) {
  const uint64_t limit = target.dtype() == DType::kInt64 ? INT64_MAX : 0;
  const std::span<uint64_t> from = source.elements<uint64_t>();
  const std::span<uint64_t> to = target.elements<uint64_t>();
  for (int64_t at = begin; at < end; ++at) to[at] = from[at] > INT64_MAX ? limit : from[at];
}

void ConvertRun(const Tensor& source, int64_t begin, int64_t end, const Tensor& target) {
  if (IsWideInteger(source.dtype()) && IsWideInteger(target.dtype())) {
    return ChangeSignedness(source, begin, end, target);
  }
  constexpr int64_t kBatch = 2048;
  std::array<float, kBatch> floats;
  std::array<double, kBatch> doubles;
  for (int64_t at = begin; at < end; at += kBatch) {
    const int64_t count = std::min(kBatch, end - at);
    const std::byte* from = source.data() + at * SizeOf(source.dtype());
    std::byte* to = target.data() + at * SizeOf(target.dtype());
    if (FitsFloat(source.dtype())) {
      ToFloats(source.dtype(), from, count, floats.data());
      FromFloats(floats.data(), count, target.dtype(), to);
    } else {
      ToDoubles(source.dtype(), from, count, doubles.data());
      FromDoubles(doubles.data(), count, target.dtype(), to);
    }
  }
}

void RequireSize(const Shape& shape, int64_t size) {
  if (ElementCount(shape) != size) {
    throw std::invalid_argument(
        fmt::format("shape {} does not hold {} elements", FormatShape(shape), size));
  }
}

}  // namespace

int64_t ElementCount(const Shape& shape) {
  // Zeros are left out of the product, so that no part of a shape that passes can overflow.
  int64_t product = 1;
  bool empty = false;
  for (const int64_t extent : shape) {
    if (extent < 0) {
      throw InputError(fmt::format("shape {} has a negative extent", FormatShape(shape)));
    }
    if (extent > kMaxElements / product) {
      throw InputError(fmt::format("shape {} is too large: a tensor holds at most 2^48 elements",
                                   FormatShape(shape)));
    }
    empty |= extent == 0;
    product *= std::max<int64_t>(extent, 1);
  }
  return empty ? 0 : product;
}

std::string FormatShape(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ",")); }

Shape Unravel(int64_t index, const Shape& shape) {
  Shape coordinate(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    coordinate[axis] = index % shape[axis];
    index /= shape[axis];
  }
  return coordinate;
}

Tensor::Tensor(DType dtype, Shape shape)
    : dtype_(dtype),
      shape_(std::move(shape)),
      size_(ElementCount(shape_)),
      storage_(std::make_shared<Buffer>(bytes())),
      data_(storage_->data()) {}

Tensor Tensor::FromValues(DType dtype, Shape shape, const std::vector<double>& values) {
  RequireSize(shape, std::ssize(values));
  Tensor tensor(dtype, std::move(shape));
  if (!values.empty()) FromDoubles(values.data(), tensor.size(), dtype, tensor.data());
  return tensor;
}

Tensor Tensor::View(std::shared_ptr<Buffer> storage, int64_t offset, DType dtype, Shape shape) {
  Tensor view;
  view.dtype_ = dtype;
  view.size_ = ElementCount(shape);
  view.shape_ = std::move(shape);
  if (offset < 0 || offset > storage->size() - view.bytes()) {
    throw std::out_of_range("a tensor view reaches outside its storage");
  }
  view.data_ = storage->data() + offset;
  view.storage_ = std::move(storage);
  return view;
}

double Tensor::At(int64_t index) const { return Load(dtype_, data_ + index * SizeOf(dtype_)); }

void Tensor::Set(int64_t index, double value) {
  Store(value, dtype_, data_ + index * SizeOf(dtype_));
}

std::vector<double> Tensor::Values() const {
  std::vector<double> values(size_);
  if (size_ > 0) ToDoubles(dtype_, data_, size_, values.data());
  return values;
}

Tensor Tensor::Clone() const {
  if (!defined()) return {};
  Tensor copy(dtype_, shape_);
  detail::CopyInParallel(data_, bytes(), copy.data());
  return copy;
}

Tensor Tensor::As(DType dtype) const {
  if (dtype == dtype_ || !defined()) return *this;
  Tensor converted(dtype, shape_);
  ParallelChunks(size_, detail::kBytesPerTask / SizeOf(dtype),
                 [&](int64_t begin, int64_t end) { ConvertRun(*this, begin, end, converted); });
  return converted;
}

Tensor Tensor::Reshaped(Shape shape) const {
  RequireSize(shape, size_);
  Tensor reshaped = *this;
  reshaped.shape_ = std::move(shape);
  return reshaped;
}

}  // namespace tilebench
