// The part of Tracer that knows what each computing instruction does to one element, and in which
// order it rounds. A flow that does not give the kernel's own value is thrown away, so a
// difference from the emulator costs a diagnosis and cannot make a false one.
#include <algorithm>
#include <bit>
#include <cmath>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/shadow/detail/tracer.h"

namespace tilebench::shadow {

Tracer::Result Tracer::ResultAt(const Write& write, int64_t offset) {
  const Step& step = *write.step;
  const int64_t within = offset - step.regions[0].offset;
  // For an instruction that fills its first region with results of one type.
  const auto element = [&](DType dtype, auto make) {
    return Result{Once(step, within / SizeOf(dtype), make), write.position.byte % SizeOf(dtype)};
  };
  return std::visit(
      [&]<typename Kind>(const Kind& effect) -> Result {
        if constexpr (std::is_same_v<Kind, effect::Computed> ||
                      std::is_same_v<Kind, effect::Evaluated> ||
                      std::is_same_v<Kind, effect::Generated> ||
                      std::is_same_v<Kind, effect::Selected>) {
          const int64_t lane = LaneAt(effect.walk, effect.d, offset).value();
          return {Once(step, lane, [&] { return Lane(step, effect, lane); }),
                  offset % SizeOf(effect.d.dtype)};
        } else if constexpr (std::is_same_v<Kind, effect::Compared>) {
          return element(DType::kUint8, [&] { return ComparedByte(step, effect, within); });
        } else if constexpr (std::is_same_v<Kind, effect::Reduced>) {
          return ReducedAt(write, effect);
        } else if constexpr (std::is_same_v<Kind, effect::Multiplied>) {
          return element(DType::kFloat32, [&] { return Product(step, effect, within / 4); });
        } else if constexpr (std::is_same_v<Kind, effect::BiasLoaded>) {
          const Region& from = step.regions[1];
          return element(DType::kFloat32, [&] {
            const NodeId narrow =
                Read(step, {from.space, from.offset}, within / 4 * 2, effect.dtype);
            return Apply(step, VectorOp::kCast, DType::kFloat32, narrow);
          });
        } else if constexpr (std::is_same_v<Kind, effect::Drained>) {
          return element(effect.drain.to_dtype, [&] { return Drained(write, effect); });
        } else if constexpr (std::is_same_v<Kind, effect::RowsComputed>) {
          return RowResult(write, effect);
        } else if constexpr (std::is_same_v<Kind, effect::Tiled>) {
          return element(effect.to.dtype, [&] { return TileResult(write, effect); });
        } else {
          throw TooLarge();
        }
      },
      *std::get<const effect::Effect*>(step.what));
}

NodeId Tracer::LaneOperand(const Step& step, const effect::Walk& walk,
                           const OperandOrScalar& source, DType dtype, int64_t lane, int number) {
  if (!source.operand) return Scalar(step, Load(dtype, &source.scalar.bits), dtype);
  const VectorOperand& operand = *source.operand;
  return Read(step, SourceAddress(step, number, operand.address),
              OffsetOfLane(walk, operand, lane) - operand.address.offset, operand.dtype);
}

NodeId Tracer::Lane(const Step& step, const effect::Computed& computed, int64_t lane) {
  const effect::Walk& walk = computed.walk;
  const Elementwise& operation = computed.operation;
  // A repeat sees what earlier ones wrote, as when a stride of 0 makes them add into one place.
  const auto read = [&](const VectorOperand& operand, int number) {
    const int64_t offset = OffsetOfLane(walk, operand, lane);
    const std::optional<int64_t> own = LaneAt(walk, computed.d, offset, lane / walk.per_repeat);
    if (!own) return LaneOperand(step, walk, {operand}, operand.dtype, lane, number);
    return Once(step, *own, [&] { return Lane(step, computed, *own); });
  };
  const NodeId a = read(computed.a, 0);
  NodeId b = kNoNode;
  if (computed.b) {
    b = read(*computed.b, 1);
  } else if (operation.op >= VectorOp::kAdd) {
    b = Scalar(step, operation.scalar.value_or(0), operation.from);
  }
  if (!ReadsDestination(operation.op)) {
    return Apply(step,
                 {.kind = Operation::Kind::kElementwise,
                  .to = operation.to,
                  .op = operation.op,
                  .from = operation.from,
                  .rounding = operation.rounding,
                  .saturates = operation.saturates},
                 a, b);
  }
  const NodeId d = read(computed.d, 2);
  if (operation.to != operation.from) return MultiplyAdd(step, operation.to, a, b, d);
  const bool adds_d = operation.op == VectorOp::kMulAddDst;
  const NodeId product = Apply(step, VectorOp::kMul, operation.to, a, adds_d ? b : d);
  const bool rectifies = operation.op == VectorOp::kMulDstAddRelu;
  return Apply(step, rectifies ? VectorOp::kAddRelu : VectorOp::kAdd, operation.to, product,
               adds_d ? d : b);
}

NodeId Tracer::Lane(const Step& step, const effect::Evaluated& evaluated, int64_t lane) {
  const DType dtype = evaluated.d.dtype;
  const NodeId a = LaneOperand(step, evaluated.walk, evaluated.a, dtype, lane);
  const NodeId b = evaluated.routine >= Routine::kSwish
                       ? LaneOperand(step, evaluated.walk, evaluated.b, dtype, lane, 1)
                       : kNoNode;
  return Apply(step,
               {.kind = Operation::Kind::kRoutine,
                .to = dtype,
                .detail = static_cast<int>(evaluated.routine)},
               a, b);
}

NodeId Tracer::Lane(const Step& step, const effect::Generated& generated, int64_t lane) {
  return Apply(step, VectorOp::kCast, generated.d.dtype,
               Constant(step, generated.first + lane, DType::kFloat64));
}

NodeId Tracer::Lane(const Step& step, const effect::Selected& selected, int64_t lane) {
  const auto& [walk, choice, d, a, b] = selected;
  const int64_t bit = choice.same_each_repeat || !choice.address ? lane % walk.per_repeat : lane;
  const NodeId byte =
      Read(step, choice.address.value_or(Address{kComparisonRegister}), bit / 8, DType::kUint8);
  const NodeId condition = Bit(step, byte, bit % 8);
  const NodeId if_set = LaneOperand(step, walk, {a}, d.dtype, lane);
  const NodeId if_clear = LaneOperand(step, walk, b, d.dtype, lane);
  return Apply(step, {.kind = Operation::Kind::kSelect, .to = d.dtype}, condition, if_set,
               if_clear);
}

NodeId Tracer::ComparedByte(const Step& step, const effect::Compared& compared, int64_t byte) {
  const DType dtype = compared.a.dtype;
  NodeId bits = kNoNode;
  for (int bit = 0; bit < 8; ++bit) {
    const int64_t lane = 8 * byte + bit;
    NodeId next = kNoNode;
    if (IsActive(compared.walk, lane)) {
      const NodeId a = LaneOperand(step, compared.walk, {compared.a}, dtype, lane);
      const NodeId b = LaneOperand(step, compared.walk, compared.b, dtype, lane);
      const Operation comparison = {.kind = Operation::Kind::kCompare,
                                    .to = DType::kUint8,
                                    .detail = static_cast<int>(compared.relation)};
      next = Apply(step, comparison, a, b);
    } else {
      next = Constant(step, 0, DType::kUint8);
    }
    const Operation join = {.kind = Operation::Kind::kJoin, .to = DType::kUint8, .detail = bit};
    bits = bit == 0 ? next : Apply(step, join, bits, next);
  }
  return bits;
}

Tracer::Result Tracer::ReducedAt(const Write& write, const effect::Reduced& reduced) {
  using Output = Reduction::Output;
  const Step& step = *write.step;
  const Output output = reduced.reduction.output;
  const int64_t size = SizeOf(reduced.a.dtype);
  const int64_t group = GroupAt(reduced, write.position);
  const int64_t within = write.position.byte % ResultBytes(reduced);
  const int64_t index_bytes = output == Output::kIndex ? sizeof(uint32_t) : size;
  const NodeId value = ReducedGroup(step, reduced, group);
  const bool is_index =
      output == Output::kIndex || (output == Output::kIndexThenValue) == (within < size);
  if (!is_index) return {value, within % size};

  const double extreme = flow_.nodes[value].value;
  int64_t index = 0;
  for (; index + 1 < reduced.group; ++index) {
    const int64_t lane = group * reduced.group + index;
    if (!IsActive(reduced.walk, lane)) continue;
    const NodeId term = LaneOperand(step, reduced.walk, {reduced.a}, reduced.a.dtype, lane);
    if (flow_.nodes[term].value == extreme || std::isnan(flow_.nodes[term].value)) break;
  }
  const Operation position = {.kind = Operation::Kind::kOpaque,
                              .line = step.line,
                              .to = index_bytes == 2 ? DType::kUint16 : DType::kUint32};
  return {Add(position, {.value = static_cast<double>(index), .step = step.id}),
          within % index_bytes};
}

// A binary tree of neighbours. kNoNode if no lane is active.
NodeId Tracer::Tree(const Step& step, const effect::Reduced& reduced, int64_t first,
                    int64_t count) {
  const DType dtype = reduced.a.dtype;
  if (count == 1) {
    return IsActive(reduced.walk, first)
               ? LaneOperand(step, reduced.walk, {reduced.a}, dtype, first)
               : kNoNode;
  }
  const int64_t half = std::bit_ceil<uint64_t>(count) / 2;
  const NodeId a = Tree(step, reduced, first, half);
  return Join(step, reduced, a, Tree(step, reduced, first + half, count - half));
}

NodeId Tracer::Join(const Step& step, const effect::Reduced& reduced, NodeId a, NodeId b) {
  if (a == kNoNode || b == kNoNode) return std::min(a, b);
  return Apply(step, reduced.reduction.op, reduced.a.dtype, a, b);
}

NodeId Tracer::ReducedGroup(const Step& step, const effect::Reduced& reduced, int64_t group) {
  return Once(step, group, [&] {
    const VectorOp op = reduced.reduction.op;
    const int64_t part = reduced.reduction.repeats_in_turn
                             ? std::min(reduced.walk.per_repeat, reduced.group)
                             : reduced.group;
    NodeId total = kNoNode;
    for (int64_t lane = 0; lane < reduced.group; lane += part) {
      total = Join(step, reduced, total, Tree(step, reduced, group * reduced.group + lane, part));
    }
    if (total != kNoNode) return total;
    const double extreme = op == VectorOp::kMax ? -HUGE_VAL : HUGE_VAL;
    return Constant(step, op == VectorOp::kAdd ? 0 : extreme, reduced.a.dtype);
  });
}

NodeId Tracer::ReducedValue(const Step& reduction) {
  const effect::Reduced& reduced = *reduction.EffectAs<effect::Reduced>();
  NodeId total = kNoNode;
  const int64_t lanes = RepeatsOf(reduced.walk) * reduced.walk.per_repeat;
  for (int64_t first = 0; first < lanes; first += reduced.group) {
    if (!AnyIsActive(reduced.walk, first, reduced.group)) continue;
    total =
        Join(reduction, reduced, total, ReducedGroup(reduction, reduced, first / reduced.group));
  }
  return total;
}

NodeId Tracer::Product(const Step& step, const effect::Multiplied& multiplied, int64_t element) {
  const MatrixProduct& product = multiplied.product;
  const int64_t size = SizeOf(product.dtype);
  const int64_t per_block = kBlockBytes / size;
  const int64_t rows = RoundUp(product.m, kFractalRows);
  const int64_t m = element / kFractalRows % rows;
  const int64_t n = element / kFractalRows / rows * kFractalRows + element % kFractalRows;
  const DType dtype = IsFloat(product.dtype) ? DType::kFloat32 : DType::kInt32;
  const auto operand = [&](const Address& address, int64_t bytes) {
    const bool is_signed = product.b_is_signed && address.space == Space::kL0B;
    const NodeId read =
        Read(step, address, bytes, is_signed && size == 1 ? DType::kInt8 : product.dtype);
    if (multiplied.hf32_fraction_bits == 0) return read;
    const bool ties_away = step.modes.hf32_ties == Hf32Ties::kAwayFromZero;
    return Apply(step,
                 {.kind = Operation::Kind::kElementwise,
                  .op = VectorOp::kCast,
                  .rounding = ties_away ? Rounding::kNearestAway : Rounding::kNearestEven,
                  .detail = multiplied.hf32_fraction_bits},
                 read);
  };

  NodeId sum = kNoNode;
  if (product.bias) {
    sum = Read(step, *product.bias, n * SizeOf(dtype), dtype);
  } else if (product.accumulates) {
    sum = Read(step, product.c, element * SizeOf(dtype), dtype);
  }
  if (product.a_is_vector && m > 0) return sum != kNoNode ? sum : Constant(step, 0, dtype);
  const int64_t a_row = m / kFractalRows * multiplied.a_m_pitch + m % kFractalRows * kBlockBytes;
  const int64_t b_k_pitch = CeilDiv(product.n, kFractalRows) * kFractalBytes;
  for (int64_t k = 0; k < product.k; ++k) {
    const int64_t within = k % per_block * size;
    const NodeId a = operand(product.a, a_row + k / per_block * multiplied.a_k_pitch + within);
    const NodeId b = operand(product.b, n * kBlockBytes + k / per_block * b_k_pitch + within);
    sum = MultiplyAdd(step, dtype, a, b, sum);
  }
  return sum;
}

NodeId Tracer::Drained(const Write& write, const effect::Drained& drained) {
  const Step& step = *write.step;
  const Drain& drain = drained.drain;
  const auto& [matrix, row, byte] = write.position;
  const int64_t index = byte / SizeOf(drain.to_dtype);
  const int64_t width = drain.column_width;
  const int64_t m = width == 0 ? row : index / width;
  const int64_t n = width == 0 ? index : row * width + index % width;
  NodeId value = Read(step, drain.from,
                      matrix * drain.from_matrix_pitch + n / kFractalRows * drain.from_pitch +
                          (m * kFractalRows + n % kFractalRows) * SizeOf(drain.from_dtype),
                      drain.from_dtype);
  const auto convert = [&](DType to) {
    if (flow_.OperationOf(value).to != to) value = Apply(step, VectorOp::kCast, to, value);
  };
  if (drain.relu) value = Apply(step, VectorOp::kRelu, drain.from_dtype, value);
  if (!drained.quantization.empty()) {
    const Quantization& by =
        drained.quantization[std::min<size_t>(n, drained.quantization.size() - 1)];
    const auto apply = [&](VectorOp op, double scalar) {
      const DType dtype = flow_.OperationOf(value).to;
      value = Apply(step, op, dtype, value, Constant(step, scalar, dtype));
    };
    if (by.shift > 0 && drain.from_dtype == DType::kInt32) {
      apply(VectorOp::kShiftRight, by.shift);
      convert(DType::kInt16);
    }
    convert(DType::kFloat32);
    apply(VectorOp::kMul, by.scale);
    if (SizeOf(drain.to_dtype) == 1) {
      convert(DType::kInt16);
      apply(VectorOp::kMax, -256);
      apply(VectorOp::kMin, 255);
      apply(VectorOp::kAdd, by.offset);
      convert(by.is_signed ? DType::kInt8 : DType::kUint8);
      return value;
    }
  }
  convert(drain.to_dtype);
  return value;
}

Tracer::Result Tracer::RowResult(const Write& write, const effect::RowsComputed& rows) {
  const Step& step = *write.step;
  const effect::RowOperand& written = rows.results[write.region];
  const int64_t size = SizeOf(written.tensor.dtype);
  const int64_t row = written.pitch == 0 ? rows.rows - 1 : write.position.row;
  int64_t result = write.position.byte / size;
  int64_t results = 0;
  for (int i = 0; i < std::ssize(rows.results); ++i) {
    if (i == write.region) result += results;
    results += rows.results[i].columns;
  }
  // Each row has a place for its call, and then one for each result.
  const int64_t first = row * (results + 1);
  const auto make_call = [&]() -> NodeId {
    RowCall call = {&rows};
    std::vector<double> values;
    for (const auto& [tensor, columns, pitch] : rows.sources) {
      for (int64_t column = 0; column < columns; ++column) {
        const int64_t bytes = (row * pitch + column) * SizeOf(tensor.dtype);
        call.sources.push_back(Read(step, tensor.address, bytes, tensor.dtype));
        values.push_back(flow_.nodes[call.sources.back()].value);
      }
    }
    flow_.calls.push_back(std::move(call));
    row_results_.push_back(ComputeRow(rows, values));
    return flow_.calls.size() - 1;
  };
  const NodeId node = Once(step, first + 1 + result, [&] {
    const NodeId call = Once(step, first, make_call);
    return Add({.kind = Operation::Kind::kRow, .line = step.line, .to = written.tensor.dtype},
               {.value = RoundTo(row_results_[call][result], written.tensor.dtype),
                .step = step.id,
                .operands = {call, kNoNode, kNoNode},
                .index = static_cast<uint32_t>(result)});
  });
  return {node, write.position.byte % size};
}

NodeId Tracer::TileResult(const Write& write, const effect::Tiled& tiled) {
  const Step& step = *write.step;
  const int64_t plane = write.position.plane;
  const int64_t row = write.position.row;
  const int64_t column = write.position.byte / SizeOf(tiled.to.dtype);
  const auto read = [&](const dsp::View& view, int64_t p, int64_t r, int64_t c) {
    const int64_t index = p * view.plane_pitch + r * view.row_pitch + c;
    return Read(step, view.address, index * SizeOf(view.dtype), view.dtype);
  };
  if (!tiled.b) {
    return Apply(step, VectorOp::kCast, tiled.to.dtype, read(tiled.a, plane, row, column));
  }
  NodeId sum = tiled.accumulates ? read(tiled.to, plane, row, column) : kNoNode;
  for (int64_t k = 0; k < std::max<int64_t>(tiled.depth, 1); ++k) {
    const bool by_elements = tiled.depth == 0;
    const NodeId a = read(tiled.a, plane, row, by_elements ? column : k);
    const NodeId b =
        by_elements ? read(*tiled.b, plane, row, column) : read(*tiled.b, 0, k, column);
    sum = MultiplyAdd(step, DType::kFloat32, a, b, sum);
  }
  return sum;
}

}  // namespace tilebench::shadow
