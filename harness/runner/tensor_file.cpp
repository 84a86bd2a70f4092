#include "tilebench/runner/tensor_file.h"

#include <fmt/core.h>

#include <atomic>
#include <cmath>

#include "tilebench/base/json_fields.h"
#include "tilebench/base/parallel.h"
#include "tilebench/tensor/convert.h"
#include "tilebench/tensor/stored_tensor.h"

namespace tilebench {
namespace {

int64_t CountChanged(const Tensor& before, const Tensor& after) {
  constexpr int64_t kGrain = 8192;
  std::atomic<int64_t> changed = 0;
  ParallelChunks(before.size(), kGrain, [&](int64_t begin, int64_t end) {
    const auto widen = [&](const Tensor& tensor) {
      std::vector<double> values(end - begin);
      ToDoubles(tensor.dtype(), tensor.data() + begin * SizeOf(tensor.dtype()), end - begin,
                values.data());
      return values;
    };
    const std::vector<double> old_values = widen(before);
    const std::vector<double> new_values = widen(after);
    int64_t count = 0;
    for (int64_t index = 0; index < end - begin; ++index) {
      const bool stays_nan = std::isnan(old_values[index]) && std::isnan(new_values[index]);
      count += old_values[index] != new_values[index] && !stays_nan ? 1 : 0;
    }
    changed += count;
  });
  return changed;
}

}  // namespace

bool HoldsShape(Shape found, Shape wanted) {
  if (ElementCount(found) != ElementCount(wanted)) return false;
  std::erase(found, 1);
  std::erase(wanted, 1);
  return found.size() <= 1 || wanted.size() <= 1 || found == wanted;
}

TensorFile TensorFile::Parse(const JsonField& field) {
  TensorFile tensor;
  if (field.Has("file")) tensor.file = field["file"].AsString();
  if (field.Has("shape")) {
    tensor.shape = field["shape"].AsInts();
    AtField(field["shape"], [&] { return ElementCount(*tensor.shape); });
  }
  if (field.Has("dtype")) tensor.dtype = ParseName(field["dtype"], ParseDType);
  if (field.Has("layout")) tensor.layout.format = ParseName(field["layout"], ParseFormat);
  return tensor;
}

void TensorFile::MatchLayout(const Plan& plan, const TensorSpec& spec) {
  for (const DeviceTensor& tensor : plan.info.tensors) {
    if (tensor.layout.format != layout.format || tensor.shape != spec.shape) continue;
    layout = tensor.layout;
    if (tensor.name == spec.name) return;
  }
}

void TensorFile::Check(const TensorSpec& spec) const {
  const Shape stored = DeviceShape(spec.shape, layout);
  if (shape && *shape != spec.shape && *shape != stored) {
    throw InputError(fmt::format("the shape is given as {}, but {} is {}", FormatShape(*shape),
                                 spec.name, FormatShape(spec.shape)));
  }
  if (file.empty()) return;
  if (!StatesItsShape(file)) return CheckRaw(file, dtype.value_or(spec.dtype), stored);
  const Shape found = ReadTensorHeader(file, dtype.value_or(spec.dtype)).shape;
  // The vendor's tools group a blocked layout's axes in more than one way.
  if (IsPlain(layout.format) ? HoldsShape(found, stored)
                             : ElementCount(found) == ElementCount(stored)) {
    return;
  }
  throw InputError(fmt::format("{}: holds {} ({} elements), but {} is {} ({} elements)",
                               file.string(), FormatShape(found), ElementCount(found), spec.name,
                               FormatShape(stored), ElementCount(stored)));
}

Tensor TensorFile::Read(const TensorSpec& spec) const {
  Check(spec);
  const DType declared = dtype.value_or(spec.dtype);
  const Tensor stored = StatesItsShape(file)
                            ? ReadTensor(file, declared)
                            : ReadRaw(file, declared, DeviceShape(spec.shape, layout));
  return IsPlain(layout.format) ? stored.Reshaped(spec.shape)
                                : FromDevice(stored.data(), stored.dtype(), spec.shape, layout);
}

Tensor TensorFile::ReadRounded(const TensorSpec& spec, std::vector<std::string>* notices) const {
  const Tensor stored = Read(spec);
  Tensor rounded = stored.As(spec.dtype);
  if (notices == nullptr || stored.dtype() == spec.dtype) return rounded;
  if (const int64_t changed = CountChanged(stored, rounded); changed > 0) {
    notices->push_back(fmt::format("{} was rounded from {} to {}, which changed {} of {} elements",
                                   spec.name, Name(stored.dtype()), Name(spec.dtype), changed,
                                   stored.size()));
  }
  return rounded;
}

}  // namespace tilebench
