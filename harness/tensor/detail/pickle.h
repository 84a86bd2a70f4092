#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

// Python's pickle format, protocols 2 to 5, read as data. A call is noted, and never made.
namespace tilebench::detail {

constexpr int64_t kMaxPickleBytes = int64_t{16} << 20;
// Values, references to them, marks and memos, all told.
constexpr int64_t kMaxPickleValues = 2'000'000;

struct PickleValue {
  enum class Kind : uint8_t {
    kOther,     // None, a float, bytes, or an integer past 64 bits
    kInteger,   // or a bool
    kText,      // UTF-8, unchecked
    kSequence,  // a tuple or a list
    kDict,      // or an OrderedDict; its items are each key and then its value
    kGlobal,    // `text` in `module`
    kCall,      // the items are the global and the sequence of its arguments
    kStored,    // a persistent id, which is the one item
  };

  Kind kind = Kind::kOther;
  int64_t integer = 0;
  std::string_view text = {};
  std::string_view module = {};
  // Places among the pickle's values. A value may be in many others, and even in itself.
  std::vector<int32_t> items = {};
};

struct Pickle {
  std::vector<PickleValue> values;
  int32_t root = 0;
};

// The result refers to `bytes`. Throws InputError for damage, for a pickle past the limits, and for
// any class or function but OrderedDict and those that `allows` takes.
Pickle ParsePickle(
    std::string_view bytes,
    const std::function<bool(std::string_view module, std::string_view name)>& allows);

}  // namespace tilebench::detail
