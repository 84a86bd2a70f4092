#include "tilebench/commands/triage/dump_file.h"

#include <fmt/format.h>

#include <cmath>

#include "tilebench/base/error.h"
#include "tilebench/commands/triage/output_writers.h"
#include "tilebench/tensor/rounding.h"
#include "tilebench/tensor/stored_tensor.h"

namespace tilebench {
namespace {

// A wider float type may stand for a narrower one, and any type that is wide enough for the
// integers that it holds. Other conversions need --dtype.
Tensor Narrowed(const Tensor& stored, DType dtype, const std::string& name, const TensorFile& file,
                std::vector<std::string>& notices) {
  if (stored.dtype() == dtype) return stored;
  const bool wider_float =
      IsFloat(dtype) && IsFloat(stored.dtype()) && SizeOf(stored.dtype()) > SizeOf(dtype);
  const bool fits = FitsType(stored, dtype);
  const bool holds_integers = !IsFloat(dtype) && SizeOf(stored.dtype()) >= SizeOf(dtype) && fits;
  if (!wider_float && !holds_integers && file.dtype != stored.dtype()) {
    throw InputError(
        fmt::format("{}: holds {} ({} bytes), but {} is {} ({} bytes); dump it in its own type, or "
                    "say --dtype {} to have it converted",
                    file.file.string(), Name(stored.dtype()), stored.bytes(), name, Name(dtype),
                    stored.size() * SizeOf(dtype), Name(stored.dtype())));
  }
  if (!fits) {
    notices.push_back(fmt::format("{} was rounded from {} to {}", file.file.string(),
                                  Name(stored.dtype()), Name(dtype)));
  }
  return stored.As(dtype);
}

// A raw file's shape, if none is given.
Shape FlatShape(const TensorFile& file) {
  std::error_code unreadable;  // reading it will say why
  const auto bytes = static_cast<int64_t>(std::filesystem::file_size(file.file, unreadable));
  return {unreadable ? 0 : bytes / SizeOf(*file.dtype)};
}

}  // namespace

bool FitsType(const Tensor& tensor, DType dtype) {
  for (int64_t i = 0; i < tensor.size(); ++i) {
    const double value = tensor.At(i);
    if (RoundTo(value, dtype) != value && !(std::isnan(value) && IsFloat(dtype))) return false;
  }
  return true;
}

Tensor ReadDumpedOutput(TensorFile file, const Plan& plan, const TensorSpec& output,
                        std::vector<std::string>& notices) {
  file.MatchLayout(plan, output);
  try {
    file.Check(output);
  } catch (const InputError& error) {
    TensorFile on_device = file;
    on_device.layout = DeviceTensorOf(plan.info, output.name).layout;
    if (on_device.layout.format == file.layout.format || IsPlain(on_device.layout.format) ||
        !exists(std::filesystem::path(SplitTensorPath(file.file).file))) {
      throw;
    }
    throw InputError(fmt::format(
        "{}; on the device it is {} {}, and for a dump of that, say --layout {}", error.what(),
        Name(on_device.layout.format), FormatShape(DeviceShape(output.shape, on_device.layout)),
        Name(on_device.layout.format)));
  }
  const Tensor stored = file.Read(output);
  if (file.dtype && *file.dtype != stored.dtype() && *file.dtype != output.dtype) {
    throw InputError(fmt::format("{}: holds {}, but --dtype says {}", file.file.string(),
                                 Name(stored.dtype()), Name(*file.dtype)));
  }
  return Narrowed(stored, output.dtype, output.name, file, notices);
}

Tensor ReadDump(const TensorFile& file, std::vector<std::string>& notices,
                const std::string& shape_origin) {
  const bool described = StatesItsShape(file.file);
  if (!described && !file.dtype) {
    throw InputError(fmt::format("{}: a raw file does not say what type it holds; give --dtype",
                                 file.file.string()));
  }
  TensorSpec spec = {.name = shape_origin, .dtype = file.dtype.value_or(DType::kFloat32)};
  if (file.shape) {
    spec.shape = *file.shape;
  } else {
    spec.shape = described ? ReadTensorHeader(file.file, file.dtype).shape : FlatShape(file);
  }
  const Tensor stored = file.Read(spec);
  return file.dtype ? Narrowed(stored, *file.dtype, "the type given", file, notices) : stored;
}

}  // namespace tilebench
