#include "tilebench/tensor/stored_tensor.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <zip.h>

#include <random>

#include "tilebench/base/files.h"
#include "tilebench/base/test_refusals.h"
#include "tilebench/tensor/detail/torch_pickle.h"

namespace tilebench {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;

// Pieces of a pickle of protocol 2, as torch.save writes them.
namespace pickled {

std::string Number(int32_t value) { return 'J' + std::string(reinterpret_cast<char*>(&value), 4); }
std::string Text(const std::string& text) { return 'X' + Number(text.size()).substr(1) + text; }
std::string Global(const std::string& module, const std::string& name) {
  return fmt::format("c{}\n{}\n", module, name);
}
std::string Tuple(const Shape& numbers) {
  std::string items;
  for (const int64_t number : numbers) items += Number(number);
  return '(' + items + 't';
}
std::string View(const std::string& type, int offset, const Shape& shape, const Shape& strides) {
  const std::string storage = '(' + Text("storage") + Global("torch", type + "Storage") +
                              Text("0") + Text("cpu") + Number(6) + "tQ";
  return Global("torch._utils", "_rebuild_tensor_v2") + '(' + storage + Number(offset) +
         Tuple(shape) + Tuple(strides) + "\x89" + Global("collections", "OrderedDict") + ")RtR";
}
std::string Whole(const std::string& value) { return "\x80\x02" + value + '.'; }

// {"model": {"w": a [2,3], "step": 7}, "views": [its transpose, a slice of it, w again]}
std::string Checkpoint() {
  return Whole("}(" + Text("model") + "}(" + Text("w") + View("BFloat16", 0, {2, 3}, {3, 1}) +
               "q\x01" + Text("step") + Number(7) + 'u' + Text("views") + "](" +
               View("BFloat16", 0, {3, 2}, {1, 3}) + View("BFloat16", 1, {2}, {3}) + "h\x01" +
               "eu");
}

}  // namespace pickled

class StoredTensor : public testing::Test {
 protected:
  [[nodiscard]] std::string Path(const std::string& name) const { return folder_.path() / name; }
  [[nodiscard]] std::string Elements() const {
    return {reinterpret_cast<const char*>(six_.data()), static_cast<size_t>(six_.bytes())};
  }

  void WriteZip(const std::string& name,
                const std::vector<std::pair<std::string, std::string>>& entries,
                int method = ZIP_CM_STORE) const {
    zip_t* archive = zip_open(Path(name).c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr);
    for (const auto& [entry, bytes] : entries) {
      zip_source_t* source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
      zip_set_file_compression(archive, zip_file_add(archive, entry.c_str(), source, 0), method, 0);
    }
    ASSERT_EQ(zip_close(archive), 0);
  }
  void WriteTorch(const std::string& pickle) const {
    WriteZip("a.pt", {{"a/data.pkl", pickle}, {"a/data/0", Elements()}});
  }
  void WriteNpz(int method) const {
    WriteNpy(Path("one.npy"), six_);
    const std::string array = ReadFile(Path("one.npy"), 1024);
    WriteZip("a.npz", {{"x.npy", array}, {"layer/y.npy", array}}, method);
  }
  void WriteSafetensors(const std::string& entry) const {
    const std::string header = R"({"__metadata__": {"format": "pt"}, "mlp.x": )" + entry + '}';
    WriteFileAtomically(Path("a.safetensors"), pickled::Number(header.size()).substr(1) +
                                                   "\0\0\0\0"s + header + Elements());
  }

  void ExpectRefusal(const std::string& name, const std::string& words) const {
    const auto refused = testing::AllOf(IsRefusedWith(name), IsRefusedWith(words));
    EXPECT_THAT([&] { ReadTensor(Path(name)); }, refused);
    EXPECT_THAT([&] { ReadTensorHeader(Path(name)); }, refused);
  }

  TemporaryFolder folder_;
  Tensor six_ = Tensor::FromValues(DType::kBfloat16, {2, 3}, {1, 2, 3, 4, 5, 6});
};

TEST_F(StoredTensor, ReadsAnNpzByKeyStoredOrCompressed) {
  for (const int method : {ZIP_CM_STORE, ZIP_CM_DEFLATE}) {
    WriteNpz(method);
    EXPECT_EQ(ReadTensor(Path("a.npz:layer/y")).Values(), six_.Values());
    EXPECT_EQ(ReadTensorHeader(Path("a.npz:x")).shape, six_.shape());
  }
  ExpectRefusal("a.npz", "name one, as in a.npz:x");
  ExpectRefusal("a.npz:z", "unknown key 'z'");
}

TEST_F(StoredTensor, ReadsSafetensorsAndChecksTheirRanges) {
  WriteSafetensors(R"({"dtype": "BF16", "shape": [2, 2], "data_offsets": [4, 12]})");
  EXPECT_THAT(ReadTensor(Path("a.safetensors:mlp.x")).Values(), ElementsAre(3, 4, 5, 6));
  EXPECT_EQ(ReadTensor(Path("a.safetensors")).dtype(), DType::kBfloat16);
  WriteSafetensors(R"({"dtype": "BF16", "shape": [2, 2], "data_offsets": [6, 14]})");
  ExpectRefusal("a.safetensors", "truncated");
  WriteSafetensors(R"({"dtype": "F32", "shape": [2, 2], "data_offsets": [4, 12]})");
  ExpectRefusal("a.safetensors", "a range of 16 bytes");
  WriteSafetensors(R"({"dtype": "F8_E4M3", "shape": [2], "data_offsets": [0, 2]})");
  ExpectRefusal("a.safetensors", "F8_E4M3");
}

TEST_F(StoredTensor, ReadsTorchViewsByTheirPaths) {
  WriteTorch(pickled::Checkpoint());
  const Tensor whole = ReadTensor(Path("a.pt:model.w"));
  EXPECT_EQ(whole.dtype(), DType::kBfloat16);
  EXPECT_EQ(whole.shape(), six_.shape());
  EXPECT_EQ(whole.Values(), six_.Values());
  EXPECT_THAT(ReadTensor(Path("a.pt:views.0")).Values(), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_THAT(ReadTensor(Path("a.pt:views.1")).Values(), ElementsAre(2, 5));
  EXPECT_EQ(ReadTensor(Path("a.pt:views.2")).Values(), six_.Values());
  ExpectRefusal("a.pt:model.step", "unknown key");
}

TEST_F(StoredTensor, RefusesAPickleOfAnythingButTensorsAndContainers) {
  using pickled::Global, pickled::View, pickled::Whole;
  std::string doubling = "]q\0"s;  // each list holds the one before it twice
  for (int level = 0; level < 30; ++level) doubling += "h\0h\0\x86q\0"s;
  const std::pair<std::string, const char*> refused[] = {
      {Global("argparse", "Namespace") + ")R", "it holds a argparse.Namespace"},
      {Global("torch.nn.modules.linear", "Linear") + ")\x81", "state_dict()"},
      {"(iargparse\nNamespace\n", "opcode 0x69"},
      {View("BFloat16", 1, {2, 3}, {3, 1}), "past the end of its storage"},
      {View("BFloat16", 5, {2}, {-1}), "as torch.save never does"},
      {"]q\0h\0a"s, "past a limit"},
      {doubling, "past a limit"},
      {"}", "it holds no tensor"}};
  for (const auto& [value, words] : refused) {
    WriteTorch(Whole(value));
    ExpectRefusal("a.pt", words);
  }
  WriteFileAtomically(Path("a.pt"), Whole("}"));
  ExpectRefusal("a.pt", "since PyTorch 1.6");
}

// A few bytes changed, removed, or copied from elsewhere in it.
std::string Mutated(std::string bytes, std::mt19937_64& random) {
  for (uint64_t edits = 1 + random() % 3; edits > 0 && !bytes.empty(); --edits) {
    const size_t at = random() % bytes.size();
    const uint64_t kind = random() % 4;
    if (kind == 0) bytes[at] = static_cast<char>(random());
    if (kind == 1) bytes[at] = bytes[random() % bytes.size()];
    if (kind == 2) bytes.erase(at, 1 + random() % 8);
    if (kind == 3) bytes.insert(at, bytes.substr(random() % bytes.size(), 1 + random() % 40));
  }
  return bytes;
}

// --gtest_random_seed=N draws other inputs, for this and the next.
TEST(TorchPickleFuzz, GivesViewsThatStayInTheirExtentOrAnInputError) {
  constexpr int kInputs = 20000;
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  const std::string sound = pickled::Checkpoint();
  int parsed = 0;
  for (int input = 0; input < kInputs; ++input) {
    std::vector<detail::TorchTensor> views;
    try {
      views = detail::ParseTorchPickle(Mutated(sound, random));
    } catch (const InputError&) {
      continue;
    }
    ++parsed;
    for (const detail::TorchTensor& view : views) {
      ASSERT_EQ(view.shape.size(), view.strides.size());
      ASSERT_GE(view.offset, 0);
      if (ElementCount(view.shape) == 0) continue;
      double last = 0;
      for (size_t axis = 0; axis < view.shape.size(); ++axis) {
        ASSERT_GE(view.strides[axis], 0);
        last += (view.shape[axis] - 1.0) * view.strides[axis];
      }
      ASSERT_EQ(last + 1, view.extent);
    }
  }
  EXPECT_GT(parsed, kInputs / 100);  // or the edits would test the first refusal alone
  EXPECT_LT(parsed, kInputs / 2);
}

TEST_F(StoredTensor, ADamagedZipIsRefusedOrReadRightly) {
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  WriteTorch(pickled::Checkpoint());
  WriteNpz(ZIP_CM_DEFLATE);
  for (const auto& [file, key] : {std::pair{"a.pt", ":model.w"}, {"a.npz", ":x"}}) {
    const std::string sound = ReadFile(Path(file), 1 << 16);
    int refused = 0;
    for (int input = 0; input < 300; ++input) {
      WriteFileAtomically(Path(file), Mutated(sound, random));
      try {
        ASSERT_EQ(ReadTensor(Path(file) + key).Values(), six_.Values());
      } catch (const InputError&) {
        ++refused;
      }
    }
    EXPECT_GT(refused, 100) << file;
  }
}

}  // namespace
}  // namespace tilebench
