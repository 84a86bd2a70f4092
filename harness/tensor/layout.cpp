#include "tilebench/tensor/layout.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <string>

#include "tilebench/base/arithmetic.h"
#include "tilebench/base/error.h"
#include "tilebench/base/letter_case.h"
#include "tilebench/base/parallel.h"
#include "tilebench/base/text.h"
#include "tilebench/tensor/detail/bytes.h"

namespace tilebench {
namespace {

constexpr std::array<std::string_view, 7> kFormatNames = {
    "ND", "NCDHW", "NHWC", "NDC1HWC0", "FRACTAL_Z_3D", "NHWC1C0", "FRACTAL_ZT"};

// Copies between a host tensor and its device form, either way. Places and counts are in elements.
struct Mover {
  struct Place {
    int64_t first;
    int64_t pitch;
  };

  const std::byte* source;
  std::byte* target;
  int64_t element_bytes;
  bool to_device;

  void Straight(int64_t host, int64_t device, int64_t count) const;
  // A matrix that is [rows, columns] on the host and [columns, rows] on the device.
  void Transposed(Place host, Place device, int64_t rows, int64_t columns) const;
};

// Where a tensor of one shape lies in a layout that is not plain.
class DeviceForm {
 public:
  virtual ~DeviceForm() = default;

  [[nodiscard]] virtual Shape shape() const = 0;
  [[nodiscard]] virtual int64_t IndexOf(int64_t index) const = 0;
  // Moves each element once, on several threads, and leaves the padding alone. Not for empty
  // tensors.
  virtual void Move(const Mover& mover) const = 0;
};

constexpr int64_t kFractalRows = 16;

// NDC1HWC0 and FRACTAL_Z_3D cut a host tensor [outer, channels, depth, plane] into blocks of c0
// channels and put a block's channels innermost. They differ only in where each such run goes.
class ChannelsFirstForm : public DeviceForm {
 public:
  ChannelsFirstForm(const Shape& shape, const Layout& layout)
      : shape_(shape),
        filter_(layout.format == Format::kFractalZ3d),
        c0_(layout.c0),
        groups_(layout.groups),
        plane_(shape[3] * shape[4]),
        group_channels_(filter_ ? shape[1] : shape[1] / groups_),
        merged_(filter_ ? layout.merged_groups : 1),
        group_blocks_(CeilDiv(merged_ * group_channels_, c0_)),
        blocks_(filter_ ? group_blocks_ : group_blocks_ * groups_),
        group_filters_(shape[0] / groups_) {}

  [[nodiscard]] Shape shape() const override {
    if (!filter_) return {shape_[0], shape_[2], blocks_, shape_[3], shape_[4], c0_};
    return {groups_ / merged_ * shape_[2] * blocks_ * plane_,
            CeilDiv(merged_filters(), kFractalRows), kFractalRows, c0_};
  }

  [[nodiscard]] int64_t IndexOf(int64_t index) const override {
    const int64_t row = index / host_pitch();
    const int64_t channel = row % shape_[1];
    const int64_t in_group = FirstLane(row / shape_[1]) + channel % group_channels_;
    const int64_t block = channel / group_channels_ * group_blocks_ + in_group / c0_;
    return PlaneStart(row / shape_[1], index / plane_ % shape_[2], block) +
           index % plane_ * device_pitch() + in_group % c0_;
  }

  void Move(const Mover& mover) const override {
    const int64_t points = std::min(plane_, kPanelPoints);
    const int64_t cuts = CeilDiv(plane_, points);
    const int64_t grain = CeilDiv(detail::kBytesPerTask, points * c0_ * mover.element_bytes);
    ParallelChunks(shape_[0] * shape_[2] * blocks_ * cuts, grain, [&](int64_t begin, int64_t end) {
      for (int64_t panel = begin; panel < end; ++panel) {
        const int64_t point = panel % cuts * points;
        const int64_t block = panel / cuts % blocks_;
        const int64_t depth = panel / cuts / blocks_ % shape_[2];
        const int64_t outer = panel / cuts / blocks_ / shape_[2];
        // The block's first lane, as a channel of the group; negative where another group has it.
        const int64_t start = block % group_blocks_ * c0_ - FirstLane(outer);
        const int64_t in_group = std::max<int64_t>(start, 0);
        const int64_t channels = std::min(start + c0_, group_channels_) - in_group;
        if (channels <= 0) continue;
        const int64_t channel = block / group_blocks_ * group_channels_ + in_group;
        mover.Transposed(
            {(outer * shape_[1] + channel) * host_pitch() + depth * plane_ + point, host_pitch()},
            {PlaneStart(outer, depth, block) + point * device_pitch() + in_group - start,
             device_pitch()},
            channels, std::min(points, plane_ - point));
      }
    });
  }

 private:
  static constexpr int64_t kPanelPoints = 4096;

  // From one channel to the next on the host, and from one point to the next on the device.
  [[nodiscard]] int64_t host_pitch() const { return shape_[2] * plane_; }
  [[nodiscard]] int64_t device_pitch() const {
    return filter_ ? RoundUp(merged_filters(), kFractalRows) * c0_ : c0_;
  }
  [[nodiscard]] int64_t merged_filters() const { return merged_ * group_filters_; }

  // Where a filter's channels begin among those of the groups that are merged with its own.
  [[nodiscard]] int64_t FirstLane(int64_t outer) const {
    return filter_ ? outer / group_filters_ % merged_ * group_channels_ : 0;
  }

  [[nodiscard]] int64_t PlaneStart(int64_t outer, int64_t depth, int64_t block) const {
    const int64_t volume = filter_ ? outer / merged_filters() : outer;
    const int64_t start =
        ((volume * shape_[2] + depth) * blocks_ + block) * plane_ * device_pitch();
    return filter_ ? start + outer % merged_filters() * c0_ : start;
  }

  Shape shape_;
  bool filter_;
  int64_t c0_;
  int64_t groups_;
  int64_t plane_;
  int64_t group_channels_;
  int64_t merged_;
  int64_t group_blocks_;
  int64_t blocks_;
  int64_t group_filters_;
};

// NHWC1C0 only pads each pixel's groups.
class PaddedPixelsForm : public DeviceForm {
 public:
  PaddedPixelsForm(const Shape& shape, const Layout& layout)
      : runs_(shape[0] * shape[1] * shape[2] * layout.groups),
        channels_(shape[3] / layout.groups),
        padded_(RoundUp(channels_, layout.c0)),
        shape_{shape[0], shape[1], shape[2], layout.groups * padded_ / layout.c0, layout.c0} {}

  [[nodiscard]] Shape shape() const override { return shape_; }

  [[nodiscard]] int64_t IndexOf(int64_t index) const override {
    return index / channels_ * padded_ + index % channels_;
  }

  void Move(const Mover& mover) const override {
    const int64_t grain = CeilDiv(detail::kBytesPerTask, padded_ * mover.element_bytes);
    ParallelChunks(runs_, grain, [&](int64_t begin, int64_t end) {
      if (padded_ == channels_) {
        return mover.Straight(begin * padded_, begin * padded_, (end - begin) * padded_);
      }
      for (int64_t run = begin; run < end; ++run) {
        mover.Straight(run * channels_, run * padded_, channels_);
      }
    });
  }

 private:
  int64_t runs_;
  int64_t channels_;
  int64_t padded_;
  Shape shape_;
};

// FRACTAL_ZT. One tap of one filter is a row on the host, and a column of fractals on the device.
class TransposedFilterForm : public DeviceForm {
 public:
  TransposedFilterForm(const Shape& shape, const Layout& layout)
      : layout_(layout),
        taps_(shape[1] * shape[2]),
        channels_(shape[3]),
        group_filters_(shape[0] / layout.groups),
        filter_blocks_(CeilDiv(layout.merged_groups * group_filters_, layout.c0)),
        channel_blocks_(CeilDiv(layout.merged_groups * channels_, kFractalRows)) {}

  [[nodiscard]] Shape shape() const override {
    return {layout_.groups / layout_.merged_groups * filter_blocks_ * taps_, channel_blocks_,
            kFractalRows, layout_.c0};
  }

  [[nodiscard]] int64_t IndexOf(int64_t index) const override {
    const int64_t tap = index / channels_ % taps_;
    const int64_t filter = index / channels_ / taps_;
    const int64_t merged_filters = layout_.merged_groups * group_filters_;
    const int64_t in_merged = filter % merged_filters;
    const int64_t block = filter / merged_filters * filter_blocks_ + in_merged / layout_.c0;
    const int64_t channel = in_merged / group_filters_ * channels_ + index % channels_;
    return ((block * taps_ + tap) * channel_blocks_ * kFractalRows + channel) * layout_.c0 +
           in_merged % layout_.c0;
  }

  void Move(const Mover& mover) const override {
    const int64_t grain = CeilDiv(detail::kBytesPerTask, channels_ * mover.element_bytes);
    ParallelChunks(layout_.groups * group_filters_ * taps_, grain, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        mover.Transposed({row * channels_, channels_}, {IndexOf(row * channels_), layout_.c0}, 1,
                         channels_);
      }
    });
  }

 private:
  Layout layout_;
  int64_t taps_;
  int64_t channels_;
  int64_t group_filters_;
  int64_t filter_blocks_;
  int64_t channel_blocks_;
};

void CheckCut(const Shape& shape, const Layout& layout, size_t rank, size_t grouped_axis) {
  if (shape.size() != rank) {
    throw InputError(fmt::format("layout {} is for tensors with {} axes, not shape {}",
                                 Name(layout.format), rank, FormatShape(shape)));
  }
  ElementCount(shape);
  if (std::min({layout.c0, layout.groups, layout.merged_groups}) < 1 ||
      shape[grouped_axis] % layout.groups != 0 || layout.groups % layout.merged_groups != 0) {
    throw InputError(fmt::format("layout {} cannot cut shape {} into {} groups and blocks of {}",
                                 Name(layout.format), FormatShape(shape), layout.groups,
                                 layout.c0));
  }
}

void Mover::Straight(int64_t host, int64_t device, int64_t count) const {
  std::memcpy(target + (to_device ? device : host) * element_bytes,
              source + (to_device ? host : device) * element_bytes, count * element_bytes);
}

void Mover::Transposed(Place host, Place device, int64_t rows, int64_t columns) const {
  const Place from = to_device ? host : device;
  const Place to = to_device ? device : host;
  if (!to_device) std::swap(rows, columns);
  detail::Transpose(element_bytes, {source + from.first * element_bytes, from.pitch,
                                    target + to.first * element_bytes, to.pitch, rows, columns});
}

// Throws InputError if the layout does not suit the shape.
std::unique_ptr<DeviceForm> DeviceFormOf(const Shape& shape, const Layout& layout) {
  switch (layout.format) {
    case Format::kNhwc1c0:
      CheckCut(shape, layout, 4, 3);
      return std::make_unique<PaddedPixelsForm>(shape, layout);
    case Format::kFractalZt:
      CheckCut(shape, layout, 4, 0);
      return std::make_unique<TransposedFilterForm>(shape, layout);
    default:
      CheckCut(shape, layout, 5, layout.format == Format::kFractalZ3d ? 0 : 1);
      return std::make_unique<ChannelsFirstForm>(shape, layout);
  }
}

}  // namespace

std::string_view Name(Format format) { return kFormatNames[static_cast<int>(format)]; }

Format ParseFormat(std::string_view name) {
  const std::string upper = Uppercase(std::string(name));
  return static_cast<Format>(IndexOfName("layout", upper, kFormatNames));
}

Shape DeviceShape(const Shape& shape, const Layout& layout) {
  return IsPlain(layout.format) ? shape : DeviceFormOf(shape, layout)->shape();
}

int64_t DeviceIndex(int64_t index, const Shape& shape, const Layout& layout) {
  return IsPlain(layout.format) ? index : DeviceFormOf(shape, layout)->IndexOf(index);
}

void ToDevice(const Tensor& tensor, const Layout& layout, std::byte* device) {
  if (IsPlain(layout.format)) return detail::CopyInParallel(tensor.data(), tensor.bytes(), device);
  const auto form = DeviceFormOf(tensor.shape(), layout);
  const int64_t element_bytes = SizeOf(tensor.dtype());
  const int64_t device_bytes = ElementCount(form->shape()) * element_bytes;
  if (device_bytes > tensor.bytes()) detail::ZeroInParallel(device, device_bytes);
  if (tensor.size() > 0) form->Move({tensor.data(), device, element_bytes, /*to_device=*/true});
}

Tensor FromDevice(const std::byte* device, DType dtype, const Shape& shape, const Layout& layout) {
  Tensor tensor(dtype, shape);
  if (IsPlain(layout.format)) {
    detail::CopyInParallel(device, tensor.bytes(), tensor.data());
  } else if (tensor.size() > 0) {
    DeviceFormOf(shape, layout)->Move({device, tensor.data(), SizeOf(dtype), /*to_device=*/false});
  }
  return tensor;
}

}  // namespace tilebench
