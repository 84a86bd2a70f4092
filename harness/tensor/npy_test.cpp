#include "tilebench/tensor/npy.h"

#include <gmock/gmock.h>

#include "tilebench/base/error.h"
#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"
#include "tilebench/tensor/generate.h"

namespace tilebench {
namespace {

class Npy : public testing::Test {
 protected:
  static std::string Bytes(const std::string& dictionary, const std::string& elements,
                           char version = 1) {
    std::string length(version == 1 ? 2 : 4, '\0');
    length[0] = static_cast<char>(dictionary.size());
    return std::string("\x93NUMPY") + version + '\0' + length + dictionary + elements;
  }

  static std::string Array(const std::string& descr, const std::string& shape,
                           const std::string& elements) {
    return Bytes("{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }\n",
                 elements);
  }

  Tensor Read(const std::string& bytes, std::optional<DType> declared = {}) {
    WriteFileAtomically(path_, bytes);
    return ReadNpy(path_, declared);
  }

  void ExpectRefusal(const std::string& bytes, const std::string& reason) {
    const auto refuses = testing::ThrowsMessage<InputError>(
        testing::AllOf(testing::HasSubstr("array.npy"), testing::HasSubstr(reason)));
    EXPECT_THAT([&] { Read(bytes); }, refuses);
    EXPECT_THAT([&] { ReadNpyHeader(path_); }, refuses);
  }

  TemporaryFolder folder_;
  std::filesystem::path path_ = folder_.path() / "array.npy";
};

TEST_F(Npy, WritesWhatNumpyWrites) {
  WriteNpy(path_, Tensor::FromValues(DType::kInt16, {2}, {1, 258}));
  std::string dictionary = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }";
  dictionary.resize(117, ' ');
  EXPECT_EQ(ReadFile(path_, 1024), Bytes(dictionary + "\n", {1, 0, 2, 1}));
}

TEST_F(Npy, ReadsBackEveryTypeAndShape) {
  for (int code = 0; code < kDTypeCount; ++code) {
    for (const Shape& shape : {Shape{}, Shape{0}, Shape{3, 0, 2}, Shape{7}, Shape{2, 3, 4}}) {
      const Tensor tensor = Generate("t", static_cast<DType>(code), shape, {});
      WriteNpy(path_, tensor);
      const Tensor read = ReadNpy(path_);
      EXPECT_EQ(read.dtype(),
                tensor.dtype() == DType::kBfloat16 ? DType::kFloat32 : tensor.dtype());
      EXPECT_EQ(read.shape(), shape);
      EXPECT_EQ(ReadNpyHeader(path_).shape, shape);
      EXPECT_EQ(read.Values(), tensor.Values());
    }
  }
}

TEST_F(Npy, ReadsEveryVersionAndByteOrder) {
  for (const char version : {1, 2, 3}) {
    const std::string dictionary = R"({"shape":(2L,),"fortran_order":False,"descr":">i2"})";
    EXPECT_THAT(Read(Bytes(dictionary, {1, 2, 0, 3}, version)).Values(),
                testing::ElementsAre(258, 3));
  }
}

TEST_F(Npy, ReadsFortranOrder) {
  std::string elements;
  for (int i = 0; i < 24; ++i) elements += static_cast<char>(i % 2 * 12 + i / 2 % 3 * 4 + i / 6);
  const Tensor read =
      Read(Bytes("{'descr': '|u1', 'fortran_order': True, 'shape': (2, 1, 3, 4)}", elements));
  ASSERT_EQ(read.shape(), (Shape{2, 1, 3, 4}));
  for (int i = 0; i < 24; ++i) EXPECT_EQ(read.At(i), i);
}

TEST_F(Npy, ReadsBfloat16BitsOnlyWhenDeclared) {
  const std::string one_and_a_half = "\xC0\x3F";
  for (const char* descr : {"'<V2'", "'|V2'", "'<u2'", "'<i2'"}) {
    EXPECT_EQ(Read(Array(descr, "(1,)", one_and_a_half), DType::kBfloat16).At(0), 1.5);
  }
  EXPECT_EQ(Read(Array("'<u2'", "(1,)", one_and_a_half)).At(0), 0x3FC0);
  ExpectRefusal(Array("'|V2'", "(1,)", one_and_a_half), "bfloat16");
}

TEST_F(Npy, SaysWhatIsWrongWithAFile) {
  ExpectRefusal("", "empty");
  ExpectRefusal("PK\x03\x04....", ".npz");
  ExpectRefusal("1.0, 2.0, 3.0", "numpy.save");
  ExpectRefusal("version https://git-lfs.github.com/spec/v1", "git lfs pull");
  ExpectRefusal(Bytes("{}", "", 4), "version 4.0");
  ExpectRefusal(Bytes("{'descr': '<f4'}", ""), "lacks the key");
  ExpectRefusal(Array("'|O'", "(1,)", ""), "objects");
  ExpectRefusal(Array("[('a', '<f4')]", "(1,)", "1234"), "structured");
  ExpectRefusal(Array("'<c8'", "(1,)", "12345678"), "'c8'");
  ExpectRefusal(Array("'<f4'", "(2,)", "1234"), "truncated");
  ExpectRefusal(Array("'<f4'", "(1,)", "12345"), "several arrays");
  ExpectRefusal(Array("'<f4'", "(-1,)", ""), "negative");
  ExpectRefusal(Array("'<f4'", "(4294967296, 4294967296)", ""), "too large");
  ExpectRefusal(Array("'<f4'", "(99999999999999999999,)", ""), "64-bit integer");
}

TEST_F(Npy, RefusesEveryPrefixOfAFile) {
  const std::string whole = Array("'<f4'", "(1,)", "1234");
  for (size_t length = 0; length < whole.size(); ++length) {
    EXPECT_THROW(Read(whole.substr(0, length)), InputError) << length;
  }
}

TEST_F(Npy, ReadsRawFilesOfTheRightLength) {
  const std::filesystem::path raw = folder_.path() / "x.bin";
  WriteFileAtomically(raw, std::string{1, 0, 2, 1});
  EXPECT_FALSE(IsNumpyFile(raw));
  EXPECT_THAT(ReadRaw(raw, DType::kInt16, {2}).Values(), testing::ElementsAre(1, 258));
  EXPECT_THROW(CheckRaw(raw, DType::kInt16, {3}), InputError);
  EXPECT_THROW(ReadRaw(raw, DType::kInt16, {1}), InputError);
  EXPECT_THROW(ReadRaw(folder_.path(), DType::kInt16, {1}), InputError);
  WriteNpy(raw, Tensor(DType::kInt16, {2}));
  EXPECT_TRUE(IsNumpyFile(raw));
}

TEST_F(Npy, SaysWhyARawFileMayHaveAnotherLength) {
  const std::pair<const char*, const char*> kFiles[] = {{"12345678", "4-byte elements"},
                                                        {"PK\x03\x04....", "torch.save"},
                                                        {"version https://", "git lfs pull"},
                                                        {"123", "check the shape"}};
  for (const auto& [content, advice] : kFiles) {
    WriteFileAtomically(path_, content);
    EXPECT_THAT([&] { CheckRaw(path_, DType::kFloat16, {2}); }, IsRefusedWith(advice));
  }
}

}  // namespace
}  // namespace tilebench
