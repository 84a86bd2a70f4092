#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "tilebench/chip/emulator/cube.h"
#include "tilebench/chip/emulator/dsp.h"
#include "tilebench/chip/emulator/routine.h"
#include "tilebench/chip/emulator/shuffle.h"

// What an instruction does to values, in enough detail to say where any element that it wrote came
// from. An event says only which bytes it touches. An effect outlives its launch.
namespace tilebench::effect {

struct Copied {
  Transfer transfer;
};
struct CopiedPadded {
  Transfer transfer;
  RowPadding padding;
};
// The instruction's operands say where its first matrix lies.
struct CopiedToNz {
  Transfer transfer;
  NzLayout layout;
  int64_t matrices;
};
// All of the destination operand.
struct Filled {
  Pattern value;
};

// The same with poison: a call has used it as scratch.
struct Spoiled {};

// A vector instruction's lanes.
struct Walk {
  Lanes lanes;
  int64_t per_repeat;
};
struct Computed {
  Walk walk;
  Elementwise operation;
  VectorOperand d;
  VectorOperand a;
  std::optional<VectorOperand> b;
};
struct Evaluated {
  Walk walk;
  Routine routine;
  VectorOperand d;
  OperandOrScalar a;
  OperandOrScalar b;
};
// Each lane gets `value`; without one, lane i gets first + i.
struct Generated {
  Walk walk;
  VectorOperand d;
  std::optional<Pattern> value;
  double first = 0;
};
struct Compared {
  Walk walk;
  Relation relation;
  LaneBits d;
  VectorOperand a;
  OperandOrScalar b;
};
struct Selected {
  Walk walk;
  LaneBits choice;
  VectorOperand d;
  VectorOperand a;
  OperandOrScalar b;
};
// To or from the instruction's one operand.
struct ComparisonMoved {
  Walk walk;
};
struct Reduced {
  Walk walk;
  Reduction reduction;
  VectorOperand a;
  int64_t group;    // lanes behind one result
  int64_t per_row;  // results in a row of the destination operand, if none is left out
  bool fills;       // whether a group without lanes is written too
};
// Lane i of d takes the element that lies positions[i] bytes after `from`.
struct Shuffled {
  Walk walk;
  VectorOperand d;
  Address from;
  std::vector<uint32_t> positions;
};

struct Transposed {
  Transposed(const BlockTransposition& given)
      : blocks(std::make_shared<BlockTransposition>(given)) {}
  std::shared_ptr<const BlockTransposition> blocks;  // apart, as it would triple an Effect's size
};

struct Multiplied {
  MatrixProduct product;
  int64_t a_m_pitch;  // bytes between A's fractals
  int64_t a_k_pitch;
  int hf32_fraction_bits;  // 0 if the operands are taken as they are
};
// From the source operand's type to float32 or int32.
struct BiasLoaded {
  DType dtype;
};
struct Drained {
  Drained(const Drain& given)
      : drain(given), quantization(given.quantization.begin(), given.quantization.end()) {
    drain.quantization = {};
  }
  Drain drain;
  std::vector<Quantization> quantization;
};

// A high-level call that computes each row of its results from the same row of its sources.
struct RowOperand {  // what it reads or writes of a tensor for each row
  VectorOperand tensor;
  int64_t columns = 0;
  int64_t pitch = 0;  // elements; with 0, every row has the same ones
};
using Row = std::vector<double>;
using RowRule = std::function<void(std::span<Row> results, std::span<const Row> sources)>;
struct RowsComputed {
  int64_t rows;
  std::vector<RowOperand> results;
  std::vector<RowOperand> sources;
  RowRule compute;
};

// A DSP's instruction: to = a, or to (+)= a * b by elements, or as matrices if there is a depth.
struct Tiled {
  dsp::Size size;
  dsp::View to;
  dsp::View a;
  std::optional<dsp::View> b = {};
  bool accumulates = true;
  int64_t depth = 0;
};

// With std::monostate, nothing is known but the bytes that the instruction left.
using Effect = std::variant<std::monostate, Copied, CopiedPadded, CopiedToNz, Filled, Spoiled,
                            Computed, Evaluated, Generated, Compared, Selected, ComparisonMoved,
                            Reduced, Shuffled, Transposed, FractalLoad, Img2col, Multiplied,
                            BiasLoaded, Drained, RowsComputed, Tiled>;

}  // namespace tilebench::effect
