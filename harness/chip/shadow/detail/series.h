#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "tilebench/chip/shadow/detail/fault_search.h"
#include "tilebench/chip/shadow/detail/sums.h"

// Two neighbouring terms of a sum show how each of its terms is made: the nodes in which they
// differ are a term's own, and each input that they read moves on by a stride. So the terms that a
// sum should have can be computed, whether or not the kernel did.
namespace tilebench::shadow {

// Which neighbours to go by, and how far the sum is meant to run.
struct Guess {
  bool from_last = false;
  int axes = 1;  // of the input. With 0, its size over the output's

  auto operator<=>(const Guess&) const = default;
};

// The terms of a sum that have one form, against those that would run along an input.
struct Series {
  struct Moving {
    NodeId node;
    const TensorInfo* input;
    int64_t first;  // the element that term 0 takes
    int64_t stride;
  };
  // A term that is out of place, and the input that shows it.
  struct Odd {
    Term term;
    NodeId leaf;
  };

  std::vector<Term> terms;
  int64_t length = 0;
  std::vector<NodeId> own;     // of the term that stands for all; rising, so it is the last
  std::vector<Moving> moving;  // those of `own` that are inputs, in the same order
  Moving lead = {};
  Term model = {};

  std::vector<int64_t> missing;  // elements of lead.input
  Odd beside_gap = {};
  std::vector<Odd> repeated;
  std::vector<Odd> foreign;

  [[nodiscard]] bool regular() const {
    return missing.empty() && repeated.empty() && foreign.empty();
  }
};

struct SumAnalysis {
  NodeId root;
  VectorOp op;
  std::vector<Series> series;
  std::vector<Term> strays;  // terms of no series
};

// One for each sum that has a series, by rising root.
std::vector<SumAnalysis> AnalyzeSums(const FaultSearch& search, const Flow& flow,
                                     const Guess& guess);

}  // namespace tilebench::shadow
