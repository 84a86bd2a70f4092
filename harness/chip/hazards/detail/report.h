#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tilebench/chip/trace/footprint.h"
#include "tilebench/chip/trace/trace.h"

namespace tilebench::hazards {

// Findings in order of first occurrence. Those of one kind and severity between the same two
// source lines are one finding, with a count.
class Report {
 public:
  struct Key {
    FindingKind kind;
    Severity severity;
    const ProgramTrace* program;
    const Event* event;  // of that program
    Site other = {};
  };

  // message() is called for the first occurrence only.
  template <typename Message>
  void Add(const Key& key, const Message& message) {
    if (!CountRepeat(key, 1)) entries_.push_back({key, message(), 1});
  }
  void Merge(Report&& other);

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  // The events are those of `trace`, which is launch number `launch`.
  void AppendTo(const Trace& trace, int launch, std::vector<Finding>& findings) const;

 private:
  struct Entry {
    Key key;
    std::string message;
    int64_t count;
  };

  bool CountRepeat(const Key& key, int64_t count);

  std::vector<Entry> entries_;
};

// "UB bytes [0, 256)", "bytes [192, 200) of 'z'"
std::string DescribeBytes(const Trace& trace, Space space, Interval bytes);

// "reads", "writes", "updates" or "atomically updates"
const char* Verb(Access access);

}  // namespace tilebench::hazards
