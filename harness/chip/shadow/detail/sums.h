#pragma once

#include <vector>

#include "tilebench/chip/shadow/detail/flow.h"

namespace tilebench::shadow {

struct Term {
  NodeId node;
  NodeId joiner;  // the addition that takes it
};

// A whole tree of additions, of maxima or of minima, whatever instructions it runs through.
struct Sum {
  NodeId root;
  VectorOp op;
  std::vector<Term> terms;
};

// Those of four terms or more, by rising root.
std::vector<Sum> SumsOf(const Flow& flow);

// Flags the nodes that reach the element other than as a part of some sum or row.
std::vector<bool> DirectNodes(const Flow& flow);

}  // namespace tilebench::shadow
