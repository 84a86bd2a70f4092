#include "tilebench/tensor/detail/torch_pickle.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "tilebench/base/error.h"
#include "tilebench/tensor/detail/pickle.h"

namespace tilebench::detail {
namespace {

constexpr int kMaxTorchDepth = 32;
constexpr size_t kMaxTorchKeyBytes = 1024;
constexpr size_t kMaxTorchTensors = 100'000;
constexpr size_t kMaxTorchAxes = 64;
constexpr int64_t kMaxTorchElements = int64_t{1} << 48;

// A storage's class, as in torch.HalfStorage, or a dtype, as in torch.float16.
std::optional<DType> TorchTypeNamed(std::string_view name) {
  // In the order of DType. The wider unsigned types have no class of their own.
  constexpr std::array<std::string_view, kDTypeCount> kStorages = {
      "Bool", "Char", "Byte", "Short",    "",      "Int",   "",
      "Long", "",     "Half", "BFloat16", "Float", "Double"};
  for (int index = 0; index < kDTypeCount; ++index) {
    const auto dtype = static_cast<DType>(index);
    const bool is_class =
        !kStorages[index].empty() && name == fmt::format("{}Storage", kStorages[index]);
    if (is_class || name == Name(dtype)) return dtype;
  }
  return std::nullopt;
}

bool IsTorchData(std::string_view module, std::string_view name) {
  if (module == "torch") return name == "Size" || name == "device" || TorchTypeNamed(name);
  // What torch_npu saves for a tensor on the device. Its format there does not affect the file.
  if (module == "torch_npu.utils.storage") return name == "_rebuild_npu_tensor";
  if (module == "torch_npu.npu._format") return name == "Format";
  if (module == "torch.return_types") return true;  // the named tuples of max, sort and the like
  if (module == "__builtin__") return name == "set";
  if (module == "torch.storage") return name == "UntypedStorage";
  return module == "torch._utils" && (name == "_rebuild_tensor_v2" ||
                                      name == "_rebuild_tensor_v3" || name == "_rebuild_parameter");
}

class TensorFinder {
 public:
  using Kind = PickleValue::Kind;

  explicit TensorFinder(const Pickle& pickle) : values_(pickle.values) {
    Visit(values_[pickle.root], "", 0);
  }

  std::vector<TorchTensor> Take() && { return std::move(found_); }

 private:
  // A value is visited once for each way to it, so a small pickle can describe an endless tree.
  void Visit(const PickleValue& value, const std::string& key, int depth) {
    if (depth > kMaxTorchDepth || key.size() > kMaxTorchKeyBytes || ++visits_ > kMaxPickleValues ||
        found_.size() > kMaxTorchTensors) {
      throw InputError(fmt::format(
          "it is past a limit: {} levels of nesting, {} bytes in a key, {} values or {} tensors",
          kMaxTorchDepth, kMaxTorchKeyBytes, kMaxPickleValues, kMaxTorchTensors));
    }
    const auto inner = [&](std::string_view name) {
      return fmt::format("{}{}{}", key, depth > 0 ? "." : "", name);
    };
    if (value.kind == Kind::kCall) VisitCall(value, key, depth);
    for (size_t at = 0; value.kind == Kind::kSequence && at < value.items.size(); ++at) {
      Visit(values_[value.items[at]], inner(std::to_string(at)), depth + 1);
    }
    for (size_t at = 0; value.kind == Kind::kDict && at < value.items.size(); at += 2) {
      const PickleValue& name = values_[value.items[at]];
      Visit(values_[value.items[at + 1]],
            name.kind == Kind::kInteger ? inner(std::to_string(name.integer)) : inner(name.text),
            depth + 1);
    }
  }

  void VisitCall(const PickleValue& call, const std::string& key, int depth) {
    const std::string_view function = Item(call, 0, Kind::kGlobal).text;
    const PickleValue& arguments = Item(call, 1, Kind::kSequence);
    if (Item(call, 0, Kind::kGlobal).module == "torch.return_types") {
      Visit(Item(arguments, 0, Kind::kSequence), key, depth);
    } else if (function == "_rebuild_parameter") {
      Visit(Item(arguments, 0, Kind::kCall), key, depth + 1);
    } else if (function.starts_with("_rebuild_")) {
      found_.push_back(Describe(arguments, function.ends_with("v3")));
      found_.back().key = key;
    }
  }

  // The arguments are the storage, offset, shape, strides, requires_grad, hooks, the dtype if the
  // storage has none, and perhaps flags. A storage is ("storage", class, name, device, size).
  [[nodiscard]] TorchTensor Describe(const PickleValue& arguments, bool has_dtype) const {
    const PickleValue& storage = Item(Item(arguments, 0, Kind::kStored), 0, Kind::kSequence);
    const std::optional<DType> dtype = TorchTypeNamed(
        (has_dtype ? Item(arguments, 6, Kind::kGlobal) : Item(storage, 1, Kind::kGlobal)).text);
    const std::string_view name = Item(storage, 2, Kind::kText).text;
    if (!dtype || name.size() > kMaxTorchKeyBytes) Malformed();
    TorchTensor tensor = {.storage = std::string(name),
                          .dtype = *dtype,
                          .shape = Counts(Item(arguments, 2, Kind::kSequence)),
                          .strides = Counts(Item(arguments, 3, Kind::kSequence)),
                          .offset = CountAt(arguments, 1)};
    if (tensor.shape.size() != tensor.strides.size()) Malformed();
    if (const size_t flags = has_dtype ? 7 : 6;
        flags < arguments.items.size() && values_[arguments.items[flags]].kind == Kind::kDict &&
        !values_[arguments.items[flags]].items.empty()) {
      throw InputError("a tensor is a negated view of its storage; save its resolve_neg()");
    }
    if (ElementCount(tensor.shape) == 0) return tensor;
    tensor.extent = 1;
    for (size_t axis = 0; axis < tensor.shape.size(); ++axis) {
      const int64_t steps = tensor.shape[axis] - 1;
      if (steps > 0 && tensor.strides[axis] > (kMaxTorchElements - tensor.extent) / steps) {
        Malformed();
      }
      tensor.extent += steps * tensor.strides[axis];
    }
    return tensor;
  }

  [[noreturn]] static void Malformed() {
    throw InputError("its pickle describes a tensor as torch.save never does; save it again");
  }

  [[nodiscard]] const PickleValue& Item(const PickleValue& parent, size_t at, Kind kind) const {
    if (at >= parent.items.size() || values_[parent.items[at]].kind != kind) Malformed();
    return values_[parent.items[at]];
  }

  [[nodiscard]] int64_t CountAt(const PickleValue& parent, size_t at) const {
    const int64_t count = Item(parent, at, Kind::kInteger).integer;
    if (count < 0 || count > kMaxTorchElements) Malformed();
    return count;
  }

  [[nodiscard]] Shape Counts(const PickleValue& list) const {
    if (list.items.size() > kMaxTorchAxes) Malformed();
    Shape counts(list.items.size());
    for (size_t at = 0; at < counts.size(); ++at) counts[at] = CountAt(list, at);
    return counts;
  }

  const std::vector<PickleValue>& values_;
  std::vector<TorchTensor> found_;
  int64_t visits_ = 0;
};

}  // namespace

std::vector<TorchTensor> ParseTorchPickle(std::string_view bytes) {
  const Pickle pickle = ParsePickle(bytes, IsTorchData);
  return TensorFinder(pickle).Take();
}

}  // namespace tilebench::detail
