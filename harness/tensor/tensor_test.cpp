#include "tilebench/tensor/tensor.h"

#include <gmock/gmock.h>

#include "tilebench/base/error.h"

namespace tilebench {
namespace {

using testing::ElementsAre;

TEST(Shape, CountsElements) {
  EXPECT_EQ(ElementCount({}), 1);
  EXPECT_EQ(ElementCount({2, 3, 4}), 24);
  EXPECT_EQ(ElementCount({2, 0, 4}), 0);
  EXPECT_THROW(ElementCount({2, -1}), InputError);
  EXPECT_THROW(ElementCount({int64_t{1} << 32, int64_t{1} << 32}), InputError);
  EXPECT_THROW(ElementCount({0, INT64_MAX, INT64_MAX}), InputError);
}

TEST(Shape, UnravelsRowMajor) { EXPECT_EQ(FormatShape(Unravel(17, {2, 3, 4})), "[1,1,1]"); }

TEST(Tensor, CopiesShareAndClonesDoNot) {
  Tensor tensor = Tensor::FromValues(DType::kInt16, {2, 2}, {1, 2, 3, 4});
  const Tensor flat = tensor.Reshaped({4});
  const Tensor clone = tensor.Clone();
  tensor.Set(1, 9);
  EXPECT_THAT(flat.Values(), ElementsAre(1, 9, 3, 4));
  EXPECT_THAT(clone.Values(), ElementsAre(1, 2, 3, 4));
  EXPECT_THROW((void)tensor.Reshaped({5}), std::invalid_argument);
}

TEST(Tensor, ConvertsWithOneRounding) {
  // Through float, this would first become the tie 2049 and then 2048.
  const Tensor wide = Tensor::FromValues(DType::kFloat64, {1}, {2049 + 0x1p-30});
  EXPECT_EQ(wide.As(DType::kFloat16).At(0), 2050);
  const Tensor whole = Tensor::FromValues(DType::kInt32, {1}, {16777217});
  EXPECT_EQ(whole.As(DType::kInt64).At(0), 16777217);
}

TEST(Tensor, KeepsEveryBitBetweenTheWideIntegers) {
  constexpr int64_t kOdd = (int64_t{1} << 60) + 1;
  const Tensor tensor(DType::kInt64, {2});
  tensor.elements<int64_t>()[0] = kOdd;
  tensor.elements<int64_t>()[1] = -1;
  const Tensor converted = tensor.As(DType::kUint64);
  EXPECT_EQ(converted.elements<uint64_t>()[0], kOdd);
  EXPECT_EQ(converted.elements<uint64_t>()[1], 0);
  converted.elements<uint64_t>()[1] = UINT64_MAX;
  EXPECT_EQ(converted.As(DType::kInt64).elements<int64_t>()[0], kOdd);
  EXPECT_EQ(converted.As(DType::kInt64).elements<int64_t>()[1], INT64_MAX);
}

TEST(Tensor, ViewsStayInsideTheirStorage) {
  const auto storage = std::make_shared<Buffer>(16);
  EXPECT_EQ(Tensor::View(storage, 8, DType::kFloat32, {2}).data(), storage->data() + 8);
  EXPECT_THROW(Tensor::View(storage, 12, DType::kFloat32, {2}), std::out_of_range);
}

}  // namespace
}  // namespace tilebench
