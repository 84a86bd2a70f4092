// A pickle is a program for a stack machine. Python's pickletools module documents the opcodes.

#include "tilebench/tensor/detail/pickle.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"

namespace tilebench::detail {
namespace {

enum class PickleOp : uint8_t {
  kMark = '(',
  kEmptyTuple = ')',
  kStop = '.',
  kBytes4 = 'B',
  kBytes1 = 'C',
  kFloat = 'G',
  kInt4 = 'J',
  kInt1 = 'K',
  kInt2 = 'M',
  kNone = 'N',
  kPersistentId = 'Q',
  kReduce = 'R',
  kText4 = 'X',
  kEmptyList = ']',
  kAppend = 'a',
  kBuild = 'b',
  kGlobal = 'c',
  kAppends = 'e',
  kGet1 = 'h',
  kGet4 = 'j',
  kPut1 = 'q',
  kPut4 = 'r',
  kSetItem = 's',
  kTuple = 't',
  kSetItems = 'u',
  kEmptyDict = '}',
  kProtocol = 0x80,
  kTuple1 = 0x85,
  kTuple2 = 0x86,
  kTuple3 = 0x87,
  kTrue = 0x88,
  kFalse = 0x89,
  kLong1 = 0x8A,
  kText1 = 0x8C,
  kStackGlobal = 0x93,
  kMemoize = 0x94,
  kFrame = 0x95,
};

class PickleParser {
 public:
  using Kind = PickleValue::Kind;
  using Filter = std::function<bool(std::string_view, std::string_view)>;

  PickleParser(std::string_view bytes, const Filter& allows) : rest_(bytes), allows_(allows) {}

  Pickle Parse() && {
    while (true) {
      const auto op = static_cast<PickleOp>(Unsigned(1));
      if (op == PickleOp::kStop) break;
      if (!PushScalar(op) && !MakeContainer(op) && !MakeObject(op) && !TrackMarksAndMemos(op)) {
        throw InputError(fmt::format(
            "its pickle has the opcode {:#04x}, which tensors and plain containers do not need",
            static_cast<int>(op)));
      }
    }
    const int32_t root = Top();
    return {std::move(values_), root};
  }

 private:
  // Each of these four is false for an opcode that is not of its group.
  bool PushScalar(PickleOp op) {
    using enum PickleOp;
    if (op == kNone || op == kFloat || op == kBytes1 || op == kBytes4) {
      if (op != kNone) Bytes(op == kFloat ? 8 : Unsigned(op == kBytes1 ? 1 : 4));
      PushNew({});
    } else if (op == kTrue || op == kFalse) {
      PushNew({Kind::kInteger, op == kTrue ? 1 : 0});
    } else if (op == kInt1 || op == kInt2) {
      PushNew({Kind::kInteger, static_cast<int64_t>(Unsigned(op == kInt1 ? 1 : 2))});
    } else if (op == kInt4 || op == kLong1) {
      PushSigned(Bytes(op == kInt4 ? 4 : Unsigned(1)));
    } else if (op == kText1 || op == kText4) {
      PushNew({.kind = Kind::kText, .text = Bytes(Unsigned(op == kText1 ? 1 : 4))});
    } else {
      return false;
    }
    return true;
  }

  bool MakeContainer(PickleOp op) {
    using enum PickleOp;
    if (op == kEmptyTuple || op == kEmptyList || op == kEmptyDict) {
      PushNew({op == kEmptyDict ? Kind::kDict : Kind::kSequence});
    } else if (op == kTuple) {
      PushNew({.kind = Kind::kSequence, .items = PopToMark()});
    } else if (op >= kTuple1 && op <= kTuple3) {
      const int count = 1 + static_cast<int>(op) - static_cast<int>(kTuple1);
      PushNew({.kind = Kind::kSequence, .items = Pop(count)});
    } else if (op == kAppend || op == kAppends) {
      Extend(Kind::kSequence, op == kAppend ? Pop(1) : PopToMark());
    } else if (op == kSetItem || op == kSetItems) {
      Extend(Kind::kDict, op == kSetItem ? Pop(2) : PopToMark());
    } else {
      return false;
    }
    return true;
  }

  bool MakeObject(PickleOp op) {
    using enum PickleOp;
    if (op == kGlobal) {
      const std::string_view module = Line();
      PushGlobal(module, Line());
    } else if (op == kStackGlobal) {
      const std::vector<int32_t> names = Pop(2);
      PushGlobal(Expect(names[0], Kind::kText).text, Expect(names[1], Kind::kText).text);
    } else if (op == kReduce) {
      PushCall(Pop(2));
    } else if (op == kPersistentId) {
      PushNew({.kind = Kind::kStored, .items = Pop(1)});
    } else if (op == kBuild) {  // a state_dict's attributes, which hold no tensor
      Pop(1);
      Expect(Top(), Kind::kDict);
    } else {
      return false;
    }
    return true;
  }

  bool TrackMarksAndMemos(PickleOp op) {
    using enum PickleOp;
    if (op == kProtocol || op == kFrame) {
      Bytes(op == kProtocol ? 1 : 8);
    } else if (op == kMark) {
      Count();
      marks_.push_back(stack_.size());
    } else if (op == kPut1 || op == kPut4 || op == kMemoize) {
      const uint64_t key = op == kMemoize ? memo_.size() : Unsigned(op == kPut1 ? 1 : 4);
      Count();
      memo_[key] = Top();
    } else if (op == kGet1 || op == kGet4) {
      const auto found = memo_.find(Unsigned(op == kGet1 ? 1 : 4));
      Require(found != memo_.end());
      Count();
      stack_.push_back(found->second);
    } else {
      return false;
    }
    return true;
  }

  static void Require(bool holds) {
    if (!holds) throw InputError("its pickle is damaged; save it again");
  }

  void Count() {
    if (++steps_ <= kMaxPickleValues) return;
    throw InputError(fmt::format("its pickle has over {} values and references", kMaxPickleValues));
  }

  std::string_view Bytes(uint64_t count) {
    Require(count <= rest_.size());
    const std::string_view bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  uint64_t Unsigned(size_t bytes) {
    uint64_t value = 0;
    std::memcpy(&value, Bytes(bytes).data(), bytes);
    return value;
  }

  std::string_view Line() {
    const std::string_view line = Bytes(rest_.find('\n'));
    Bytes(1);
    return line;
  }

  const PickleValue& Expect(int32_t place, Kind kind) const {
    Require(values_[place].kind == kind);
    return values_[place];
  }

  // Nothing below the last mark can be reached.
  [[nodiscard]] size_t Reachable() const {
    return stack_.size() - (marks_.empty() ? 0 : marks_.back());
  }

  [[nodiscard]] int32_t Top() const {
    Require(Reachable() > 0);
    return stack_.back();
  }

  std::vector<int32_t> Pop(size_t count) {
    Require(count <= Reachable());
    std::vector<int32_t> items(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return items;
  }

  std::vector<int32_t> PopToMark() {
    Require(!marks_.empty());
    std::vector<int32_t> items = Pop(Reachable());
    marks_.pop_back();
    return items;
  }

  void PushNew(PickleValue value) {
    Count();
    stack_.push_back(static_cast<int32_t>(values_.size()));
    values_.push_back(std::move(value));
  }

  // Little-endian, in two's complement.
  void PushSigned(std::string_view bytes) {
    if (bytes.size() > sizeof(int64_t)) return PushNew({});
    int64_t value = !bytes.empty() && (bytes.back() & 0x80) != 0 ? -1 : 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    PushNew({Kind::kInteger, value});
  }

  static bool IsOrderedDict(std::string_view module, std::string_view name) {
    return module == "collections" && name == "OrderedDict";
  }

  void PushGlobal(std::string_view module, std::string_view name) {
    constexpr size_t kShownBytes = 100;
    if (!IsOrderedDict(module, name) && !allows_(module, name)) {
      throw InputError(fmt::format(
          "it holds a {}.{}, and only dense tensors, numbers, strings, lists and dicts are read; "
          "save the tensors alone, or a state_dict()",
          Excerpt(module, kShownBytes), Excerpt(name, kShownBytes)));
    }
    PushNew({.kind = Kind::kGlobal, .text = name, .module = module});
  }

  void PushCall(std::vector<int32_t> items) {
    const PickleValue& global = Expect(items[0], Kind::kGlobal);
    const PickleValue& arguments = Expect(items[1], Kind::kSequence);
    if (!IsOrderedDict(global.module, global.text)) {
      return PushNew({.kind = Kind::kCall, .items = std::move(items)});
    }
    Require(arguments.items.empty());
    PushNew({Kind::kDict});
  }

  void Extend(Kind kind, const std::vector<int32_t>& items) {
    Require(values_[Top()].kind == kind && (kind != Kind::kDict || items.size() % 2 == 0));
    std::ranges::copy(items, std::back_inserter(values_[Top()].items));
  }

  std::string_view rest_;
  const Filter& allows_;
  std::vector<PickleValue> values_;
  std::vector<int32_t> stack_;
  std::vector<size_t> marks_;  // heights of the stack
  std::map<uint64_t, int32_t> memo_;
  int64_t steps_ = 0;
};

}  // namespace

Pickle ParsePickle(
    std::string_view bytes,
    const std::function<bool(std::string_view module, std::string_view name)>& allows) {
  return PickleParser(bytes, allows).Parse();
}

}  // namespace tilebench::detail
