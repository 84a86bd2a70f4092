#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tilebench/chip/trace/site.h"

namespace tilebench::shadow {

struct Fault {
  enum class Kind : uint8_t {
    kOverflow,
    kCancellation,
    kNarrowSum,
    kNarrowing,
    kRoundMode,
    kUnwritten,
    kStale,
    kMissingTerms,
    kRepeatedTerms,
    kMisplaced,
    kScale,
    kBias,
    kWrongOperation,
    kUnknown,  // only the line is known
  };

  Kind kind = Kind::kUnknown;
  std::string mistake;  // completes "the output is wrong because ..."
  std::string advice;
  std::optional<Site> site = {};
  double share = 0;        // of the wrong elements that were followed, those that it accounts for
  bool confirmed = false;  // by a repair, or by the tape itself; otherwise it is only likely
};

// One instruction on the way from an input to a wrong element.
struct Stage {
  std::string what;            // "Exp at softmax.cpp:31", or "x[3,17]"
  std::vector<double> before;  // its operands; none for a call that takes whole rows
  double after = 0;
  double shadow = 0;
  int64_t times = 1;  // how often the way passes this line
  bool blamed = false;
};

struct Trail {
  std::string element;
  double expected = 0;
  std::vector<Stage> stages;
  std::vector<std::string> inputs;  // for each, what the element takes from it
};

struct Explanation {
  enum class Shadow : uint8_t { kUnknown, kRight, kWrong };

  int64_t followed = 0;  // wrong elements
  bool all_written = false;
  Shadow shadow = Shadow::kUnknown;  // of the wrong elements
  std::optional<Fault> fault;
  std::optional<Trail> trail;
  std::string limit;  // if not empty, what could not be followed
};

// As messages print a value: seven digits, or a whole number in full.
std::string Number(double value);

}  // namespace tilebench::shadow
