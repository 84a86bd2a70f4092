#include "tilebench/tensor/layout.h"

#include <gmock/gmock.h>

#include <cstring>
#include <random>

#include "tilebench/base/error.h"
#include "tilebench/base/test_refusals.h"
#include "tilebench/tensor/generate.h"
#include "tilebench/tensor/rounding.h"

namespace tilebench {
namespace {

TEST(Layout, PlacesAFeatureMapAsDocumented) {
  const Shape shape = {2, 40, 3, 4, 5};
  const Layout layout = {Format::kNdc1hwc0, 16, 2};
  EXPECT_EQ(DeviceShape(shape, layout), (Shape{2, 3, 4, 4, 5, 16}));
  // Channel 37 is channel 17 of the second group.
  const int64_t index = (((1 * 40 + 37) * 3 + 2) * 4 + 3) * 5 + 4;
  EXPECT_EQ(Unravel(DeviceIndex(index, shape, layout), DeviceShape(shape, layout)),
            (Shape{1, 2, 3, 3, 4, 1}));
}

TEST(Layout, PlacesAFilterAsDocumented) {
  const Shape shape = {40, 10, 2, 3, 3};
  const Layout layout = {Format::kFractalZ3d, 8, 2};
  EXPECT_EQ(DeviceShape(shape, layout), (Shape{72, 2, 16, 8}));
  // Filter 38 is filter 18 of the second group, whose 36 rows come second.
  const int64_t index = (((38 * 10 + 9) * 2 + 1) * 3 + 2) * 3 + 0;
  EXPECT_EQ(Unravel(DeviceIndex(index, shape, layout), DeviceShape(shape, layout)),
            (Shape{36 + (1 * 2 + 1) * 9 + 6, 1, 2, 1}));

  // With the two groups merged, it is filter 38 of 40, and its channel 9 is channel 19 of 20.
  const Layout merged = {Format::kFractalZ3d, 8, 2, 2};
  EXPECT_EQ(DeviceShape(shape, merged), (Shape{54, 3, 16, 8}));
  EXPECT_EQ(Unravel(DeviceIndex(index, shape, merged), DeviceShape(shape, merged)),
            (Shape{(1 * 3 + 2) * 9 + 6, 2, 6, 3}));
}

TEST(Layout, PlacesChannelsLastTensorsAsDocumented) {
  const Layout pixels = {Format::kNhwc1c0, 8, 2};
  EXPECT_EQ(DeviceShape({2, 3, 4, 20}, pixels), (Shape{2, 3, 4, 4, 8}));
  EXPECT_EQ(DeviceIndex(20 + 19, {2, 3, 4, 20}, pixels), 32 + 16 + 9);

  // Four groups of 5 filters by 9 channels, stored as two of 10 by 18.
  const Shape shape = {20, 2, 3, 9};
  const Layout layout = {Format::kFractalZt, 8, 4, 2};
  EXPECT_EQ(DeviceShape(shape, layout), (Shape{24, 2, 16, 8}));
  // Filter 19 is filter 9 of the second, and its channel 8 is channel 17 there.
  EXPECT_EQ(Unravel(DeviceIndex((19 * 6 + 4) * 9 + 8, shape, layout), DeviceShape(shape, layout)),
            (Shape{(2 + 1) * 6 + 4, 1, 1, 1}));
}

void ExpectBulkFormsAgreeWithDeviceIndex(DType dtype, const Shape& shape, const Layout& layout) {
  SCOPED_TRACE(testing::Message() << Name(layout.format) << FormatShape(shape) << Name(dtype));
  const Tensor host = Generate("host", dtype, shape, {});
  Tensor wanted(dtype, DeviceShape(shape, layout));
  for (int64_t i = 0; i < host.size(); ++i) wanted.Set(DeviceIndex(i, shape, layout), host.At(i));

  const Tensor device(dtype, wanted.shape());
  std::memset(device.data(), kPoisonByte, device.bytes());
  ToDevice(host, layout, device.data());
  EXPECT_EQ(std::memcmp(device.data(), wanted.data(), wanted.bytes()), 0);
  const Tensor back = FromDevice(device.data(), dtype, shape, layout);
  EXPECT_EQ(std::memcmp(back.data(), host.data(), host.bytes()), 0);
}

TEST(Layout, MovesEveryElementAndZeroesThePadding) {
  std::mt19937 random(1);
  const auto up_to = [&](int64_t most) { return 1 + static_cast<int64_t>(random() % most); };
  for (const DType dtype : {DType::kInt8, DType::kFloat16, DType::kFloat32, DType::kFloat64}) {
    for (int trial = 0; trial < 10; ++trial) {
      const int64_t groups = up_to(3);
      const int64_t c0 = 4 << up_to(3);
      ExpectBulkFormsAgreeWithDeviceIndex(
          dtype, {up_to(2), groups * up_to(40), up_to(3), up_to(7), up_to(9)},
          {Format::kNdc1hwc0, c0, groups});
      ExpectBulkFormsAgreeWithDeviceIndex(
          dtype, {groups * up_to(20), up_to(35), up_to(2), up_to(5), up_to(5)},
          {Format::kFractalZ3d, c0, groups, trial % 2 == 0 ? groups : 1});
      ExpectBulkFormsAgreeWithDeviceIndex(dtype, {2, up_to(3), up_to(3), groups * 4 * up_to(8)},
                                          {Format::kNhwc1c0, c0, groups});
      ExpectBulkFormsAgreeWithDeviceIndex(dtype,
                                          {2 * groups * up_to(9), up_to(3), up_to(3), up_to(20)},
                                          {Format::kFractalZt, c0, 2 * groups, up_to(2)});
    }
  }
  ExpectBulkFormsAgreeWithDeviceIndex(DType::kFloat16, {1, 16, 1, 67, 67}, {Format::kNdc1hwc0});
  ExpectBulkFormsAgreeWithDeviceIndex(DType::kFloat16, {1, 0, 1, 2, 2}, {Format::kNdc1hwc0});
  ExpectBulkFormsAgreeWithDeviceIndex(DType::kFloat16, {3, 5}, {});
}

TEST(Layout, RefusesWhatItCannotHold) {
  EXPECT_THROW(DeviceShape({4, 4}, {Format::kNdc1hwc0}), InputError);
  EXPECT_THROW(DeviceShape({1, 5, 1, 1, 1}, {Format::kNdc1hwc0, 16, 2}), InputError);
  EXPECT_EQ(ParseFormat("fractal_z_3d"), Format::kFractalZ3d);
  EXPECT_THAT([] { ParseFormat("NDC1HWCO"); }, IsRefusedWith("did you mean 'NDC1HWC0'"));
}

}  // namespace
}  // namespace tilebench
