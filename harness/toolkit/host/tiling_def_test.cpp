#include <gtest/gtest.h>

#include <array>
#include <stdexcept>

#include "register/tilingdata_base.h"

namespace optiling {
namespace {

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint32_t, wide);
TILING_DATA_FIELD_DEF(uint8_t, narrow);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, list);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(uint8_t, last);
END_TILING_DATA_DEF;

TEST(TilingDef, HasTheLayoutOfACStructAlignedToEightBytes) {
  Outer original;
  const uint16_t list[] = {1, 2, 3, 4};
  original.set_list(list);
  original.inner.set_wide(5);
  original.inner.set_narrow(6);
  original.set_last(7);
  const Outer copy = original;
  original.set_last(8);

  std::array<uint8_t, 24> bytes;
  bytes.fill(0xFF);
  ASSERT_EQ(copy.GetDataSize(), bytes.size());
  copy.SaveToBuffer(bytes.data(), bytes.size());
  EXPECT_EQ(bytes, (std::array<uint8_t, 24>{1, 0, 2, 0, 3, 0, 0, 0, 5, 0, 0, 0, 6, 0, 0, 0, 7}));

  Outer loaded;
  loaded.LoadFromBuffer(bytes.data(), bytes.size());
  EXPECT_EQ(loaded.get_list()[2], 3);
  EXPECT_EQ(loaded.inner.get_narrow(), 6);
  EXPECT_THROW(copy.SaveToBuffer(bytes.data(), bytes.size() - 1), std::length_error);
}

TEST(TilingDef, WritesThroughToItsDataPointer) {
  std::array<uint8_t, 24> bytes = {};
  Outer tiling;
  tiling.SetDataPtr(bytes.data());
  tiling.set_last(7);
  tiling.inner.set_wide(5);
  EXPECT_EQ(bytes[8], 5);
  EXPECT_EQ(bytes[16], 7);
}

}  // namespace
}  // namespace optiling
