#include "tilebench/chip/shadow/detail/tracer.h"

#include <pthread.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <system_error>
#include <utility>

namespace tilebench::shadow {
namespace {

// Following a running sum recurses once for each of its terms. Pages that it does not reach cost
// nothing.
constexpr int64_t kStackBytes = int64_t{512} << 20;

void RunOnLargeStack(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread{};
  const auto start = [](void* argument) -> void* {
    (*static_cast<decltype(task)*>(argument))();
    return nullptr;
  };
  const int error = pthread_create(&thread, &attributes, start, &task);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  pthread_join(thread, nullptr);
  task.get_future().get();
}

DType UnsignedOf(int64_t bytes) {
  if (bytes <= 2) return bytes == 1 ? DType::kUint8 : DType::kUint16;
  return bytes == 4 ? DType::kUint32 : DType::kUint64;
}

// With several buffers in a queue, the run of the line that read this one is not the very last.
bool WasReadBefore(const Tape& tape, const Step& reader, const Place& place, StepId writer) {
  constexpr int kMostBuffers = 4;
  StepId earlier = reader.previous;
  for (int i = 0; i < kMostBuffers && earlier != kNoStep && earlier > writer; ++i) {
    const Step& step = tape[earlier];
    for (const Region& region : step.regions) {
      if (region.access == Access::kRead && Covers(step, region, place)) return true;
    }
    earlier = step.previous;
  }
  return false;
}

}  // namespace

std::optional<Flow> Tracer::Follow(const Place& place, DType dtype, NodeId most_nodes,
                                   StepId before, WhatIf what_if) {
  flow_ = {.operations = &operations_};
  what_if_ = what_if;
  most_nodes_ = most_nodes;
  std::optional<Flow> followed;
  RunOnLargeStack([&] {
    stack_limit_ = static_cast<const char*>(__builtin_frame_address(0)) - kStackBytes / 8 * 7;
    try {
      flow_.Prune(Read(place, dtype, nullptr, before));
      followed = std::move(flow_);
    } catch (const TooLarge&) {
      flow_ = {};
    }
  });
  results_ = decltype(results_)();
  row_results_.clear();
  return followed;
}

NodeId Tracer::Read(const Place& place, DType dtype, const Step* reader, StepId before) {
  if (__builtin_frame_address(0) < stack_limit_) throw TooLarge();
  const std::optional<Write> write = writes_.LastWrite(place, before);
  if (what_if_.stretch != nullptr && reader != nullptr && place.space == Space::kUb) {
    if (const std::optional<NodeId> node = Stretched(place, dtype, *reader, write)) return *node;
  }
  if (!write || write->step->EffectAs<effect::Spoiled>() != nullptr) {
    return Initial(place, dtype, reader);
  }
  std::optional<NodeId> node = ValueWritten(*write, place, dtype);
  if (!node) {
    const int64_t half = SizeOf(dtype) / 2;
    const DType part = UnsignedOf(half);
    const NodeId low = Read(place, part, reader, before);
    const NodeId high =
        Read({place.space, place.program, place.offset + half}, part, reader, before);
    const Operation join = {.kind = Operation::Kind::kJoin,
                            .to = UnsignedOf(2 * half),
                            .detail = static_cast<int>(8 * half)};
    node = Reinterpreted(*write->step, Apply(*write->step, join, low, high), 0, dtype);
  }
  const StepId writer = write->step->id;
  if (reader != nullptr && WasReadBefore(tape_, *reader, place, writer)) {
    flow_.rereads.push_back({*node, reader->id, writer});
  }
  return *node;
}

std::optional<NodeId> Tracer::Stretched(const Place& place, DType dtype, const Step& reader,
                                        const std::optional<Write>& last) {
  const auto read = std::ranges::find_if(reader.regions, [&](const Region& region) {
    return region.access != Access::kWrite && region.space == place.space &&
           PositionIn(region, place.offset);
  });
  if (read == reader.regions.end()) return {};
  // Whatever wrote the start of the row, or else of the whole operand, may have stopped short.
  for (const int64_t start : {place.offset - PositionIn(*read, place.offset)->byte, read->offset}) {
    const std::optional<Write> first =
        writes_.LastWrite({place.space, place.program, start}, reader.id);
    if (!first || (last && last->step->id > first->step->id)) continue;
    const Step& step = *first->step;
    const auto* known = std::get_if<const effect::Effect*>(&step.what);
    if (known == nullptr) continue;
    const auto is_asked = [&] {
      what_if_.stretch->gaps.try_emplace(step.line,
                                         Stretch::Gap{step.id, reader.id, read->bytes()});
      return what_if_.stretch->line == step.line;
    };
    const auto run_on = [&]<typename Kind>(const Kind& effect) -> std::optional<NodeId> {
      if constexpr (std::is_same_v<Kind, effect::Copied> ||
                    std::is_same_v<Kind, effect::CopiedPadded>) {
        const Transfer& copy = effect.transfer;
        const int64_t byte = place.offset - copy.to.offset;
        if (copy.rows != 1 || byte < copy.row_bytes || !is_asked()) return {};
        return Read(step, copy.from, byte, dtype);
      } else if constexpr (requires { Lane(step, effect, 0); }) {
        if (effect.d.dtype != dtype || LaneAt(effect.walk, effect.d, place.offset)) return {};
        const std::optional<int64_t> lane =
            LaneAt(WithAllLanes(effect.walk, effect.d), effect.d, place.offset);
        if (!lane || !is_asked()) return {};
        if constexpr (std::is_same_v<Kind, effect::Generated>) {
          if (effect.value) return Scalar(step, Load(dtype, &effect.value->bits), dtype);
        }
        return Once(step, *lane, [&] { return Lane(step, effect, *lane); });
      } else {
        return {};
      }
    };
    if (const std::optional<NodeId> node = std::visit(run_on, **known)) return node;
  }
  return {};
}

Address Tracer::SourceAddress(const Step& step, int number, const Address& own) const {
  const Redirect* redirect = what_if_.redirect;
  if (redirect == nullptr || redirect->line != step.line || redirect->source != number) return own;
  const std::vector<const Step*>& steps = tape_.StepsOf(step.program);
  const auto before =
      std::make_reverse_iterator(std::ranges::lower_bound(steps, step.id, {}, &Step::id));
  const auto writer = std::ranges::find(before, steps.rend(), redirect->writer_line, &Step::line);
  if (writer == steps.rend() || (*writer)->regions.empty()) return own;
  return {.space = Space::kUb, .offset = (*writer)->regions[0].offset};
}

NodeId Tracer::Initial(const Place& place, DType dtype, const Step* reader) {
  const StepId step = reader != nullptr ? reader->id : kNoStep;
  Operation operation = {.line = reader != nullptr ? reader->line : 0, .to = dtype};
  const std::vector<Allocation>& allocations = tape_.allocations();
  const auto after = std::ranges::upper_bound(allocations, place.offset, {}, &Allocation::offset);
  if (IsGlobal(place.space) && after != allocations.begin()) {
    const int allocation = after - allocations.begin() - 1;
    const int64_t byte = place.offset - allocations[allocation].offset;
    const std::span<const std::byte> content = tape_.Content(allocation);
    if (byte + SizeOf(dtype) <= std::ssize(content)) {
      operation.kind = Operation::Kind::kInput;
      operation.detail = allocation;
      return Add(operation, {.value = Load(dtype, &content[byte]),
                             .step = step,
                             .index = static_cast<uint32_t>(byte / SizeOf(dtype))});
    }
  }
  uint64_t poison = 0;
  std::memset(&poison, kPoisonByte, sizeof poison);
  operation.kind = Operation::Kind::kUnset;
  operation.detail = static_cast<int>(place.space);
  return Add(operation, {.value = Load(dtype, &poison), .step = step});
}

std::optional<NodeId> Tracer::ValueWritten(const Write& write, const Place& place, DType dtype) {
  const Step& step = *write.step;
  const int64_t size = SizeOf(dtype);
  if (std::holds_alternative<Step::Written>(step.what)) return Recorded(write, dtype);
  if (const auto* landing = std::get_if<Step::Landing>(&step.what)) {
    const int64_t byte = write.position.byte % SizeOf(step.modes.atomic.dtype);
    if (byte + size > SizeOf(step.modes.atomic.dtype)) return {};
    Write whole = write;
    whole.position.byte -= byte;
    const Place start = {place.space, place.program, place.offset - byte};
    return Reinterpreted(step, Landed(whole, start, *landing->issued), byte, dtype);
  }
  const Source source = moves_.SourceOf(write, place.offset);
  if (const auto* moved = std::get_if<Moved>(&source)) {
    if (moved->bytes < size) return {};
    return Read(moved->from, dtype, &step, step.id);
  }
  if (const auto* patterned = std::get_if<Patterned>(&source)) {
    std::byte bytes[2 * sizeof(uint64_t)];
    RepeatPattern(patterned->pattern, bytes, sizeof bytes);
    const double value = Load(dtype, bytes + patterned->phase);
    const bool is_argument =
        step.EffectAs<effect::Generated>() != nullptr && patterned->pattern.bytes == size;
    return is_argument ? Scalar(step, value, dtype) : Constant(step, value, dtype);
  }
  const Result result = ResultAt(write, place.offset);
  return Reinterpreted(step, result.node, result.byte, dtype);
}

std::optional<NodeId> Tracer::Recorded(const Write& write, DType dtype) {
  const Step& step = *write.step;
  const Region& region = step.regions[write.region];
  const auto& [plane, row, byte] = write.position;
  if (byte + SizeOf(dtype) > region.row_bytes) return {};
  const std::byte* bytes = std::get<Step::Written>(step.what).bytes;
  for (const Region& earlier : step.regions.first(write.region)) {
    if (earlier.access != Access::kRead) bytes += earlier.bytes();
  }
  const double value = Load(dtype, bytes + (plane * region.rows + row) * region.row_bytes + byte);
  const bool is_scalar_store = step.regions.size() == 1 && region.bytes() == SizeOf(dtype);
  if (is_scalar_store) return Scalar(step, value, dtype);
  return Add({.kind = Operation::Kind::kOpaque, .line = step.line, .to = dtype},
             {.value = value, .step = step.id});
}

NodeId Tracer::Landed(const Write& write, const Place& place, const Step& issued) {
  const Step& landing = *write.step;
  const auto& [op, dtype] = landing.modes.atomic;
  return Once(landing, place.offset - landing.regions[0].offset, [&, op = op, dtype = dtype] {
    const NodeId old = Read(place, dtype, &issued, landing.id);
    const std::optional<NodeId> update =
        ValueWritten({&issued, write.region, write.position}, place, dtype);
    if (!update) throw TooLarge();
    VectorOp combine = VectorOp::kAdd;
    if (op != AtomicOp::kAdd) combine = op == AtomicOp::kMax ? VectorOp::kMax : VectorOp::kMin;
    return Apply(landing, combine, dtype, old, *update);
  });
}

std::optional<NodeId> Tracer::Reinterpreted(const Step& step, NodeId element, int64_t byte,
                                            DType dtype) {
  const DType from = flow_.OperationOf(element).to;
  if (from == dtype && byte == 0) return element;
  if (byte + SizeOf(dtype) > SizeOf(from)) return {};
  const Operation bits = {.kind = Operation::Kind::kBits,
                          .to = dtype,
                          .from = from,
                          .detail = static_cast<int>(8 * byte)};
  return Apply(step, bits, element);
}

// It looks through packing and masks' logic, so that a lane depends on its own comparisons alone.
NodeId Tracer::Bit(const Step& step, NodeId bits, int number) {
  const Operation& operation = flow_.OperationOf(bits);
  const Node node = flow_.nodes[bits];
  if (operation.kind == Operation::Kind::kCompare) return bits;
  if (operation.kind == Operation::Kind::kBits) {
    return Bit(step, node.operands[0], number + operation.detail);
  }
  if (operation.kind == Operation::Kind::kJoin) {
    const bool is_high = number >= operation.detail;
    return Bit(step, node.operands[is_high], is_high ? number - operation.detail : number);
  }
  if (operation.Is(VectorOp::kAnd) || operation.Is(VectorOp::kOr)) {
    const NodeId a = Bit(step, node.operands[0], number);
    const NodeId b = Bit(step, node.operands[1], number);
    return Apply(tape_[node.step], operation.op, DType::kUint8, a, b);
  }
  return Apply(
      step,
      {.kind = Operation::Kind::kBits, .to = DType::kBool, .from = operation.to, .detail = number},
      bits);
}

NodeId Tracer::Scalar(const Step& user, double value, DType dtype, uint32_t born) {
  if (__builtin_frame_address(0) < stack_limit_) throw TooLarge();
  const std::optional<ScalarOrigin> origin = scalars_.Find(user, {value, born}, dtype);
  if (!origin) return Constant(user, value, dtype);
  const Step& step = tape_[origin->step];
  return Once(step, static_cast<int>(origin->dtype), [&] {
    if (const auto* arithmetic = std::get_if<Step::Arithmetic>(&step.what)) {
      return ScalarResult(step, *arithmetic);
    }
    if (const auto* reduced = std::get_if<Step::ReducedValue>(&step.what)) {
      return ReducedValue(*reduced->reduction);
    }
    const Region& from = step.regions[0];
    return Read({from.space, step.program, from.offset}, origin->dtype, &step, step.id);
  });
}

NodeId Tracer::ScalarResult(const Step& step, const Step::Arithmetic& arithmetic) {
  const Operation operation = OperationOf(step, arithmetic);
  const bool is_integer = arithmetic.operation->kind == ScalarArithmetic::Kind::kFromInteger;
  const DType dtype = is_integer ? DType::kInt64 : DType::kFloat32;
  const auto operand = [&](const ScalarOperand& given) {
    return Scalar(step, given.value, dtype, given.born);
  };
  const NodeId a = operand(arithmetic.a);
  return Apply(step, operation, a,
               operation.op >= VectorOp::kAdd ? operand(arithmetic.b) : kNoNode);
}

OperationId Tracer::IdOf(const Operation& operation) {
  const auto [entry, is_new] = operation_ids_.try_emplace(operation, operations_.size());
  if (is_new) operations_.push_back(operation);
  return entry->second;
}

NodeId Tracer::Add(const Operation& operation, Node node) {
  if (flow_.size() >= most_nodes_) throw TooLarge();
  node.operation = IdOf(operation);
  flow_.nodes.push_back(node);
  return flow_.root();
}

NodeId Tracer::Constant(const Step& step, double value, DType dtype) {
  return Add({.kind = Operation::Kind::kConstant, .line = step.line, .to = dtype},
             {.value = value, .step = step.id});
}

NodeId Tracer::Apply(const Step& step, Operation operation, NodeId a, NodeId b, NodeId c) {
  operation.line = step.line;
  // A line's constants are told apart by their use.
  for (const NodeId id : {a, b}) {
    if (id == kNoNode || flow_.nodes[id].step != step.id) continue;
    Operation constant = flow_.OperationOf(id);
    if (constant.kind != Operation::Kind::kConstant) continue;
    constant.op = operation.op;
    constant.swapped = id == a;
    flow_.nodes[id].operation = IdOf(constant);
  }
  const auto value = [&](NodeId id) { return id == kNoNode ? 0 : flow_.nodes[id].value; };
  return Add(operation, {.value = Rounded(operation, value(a), value(b), value(c)),
                         .step = step.id,
                         .operands = {a, b, c}});
}

NodeId Tracer::Apply(const Step& step, VectorOp op, DType to, NodeId a, NodeId b) {
  return Apply(step,
               {.kind = Operation::Kind::kElementwise,
                .to = to,
                .op = op,
                .from = op == VectorOp::kCast ? flow_.OperationOf(a).to : to,
                .saturates = step.modes.saturates},
               a, b);
}

NodeId Tracer::MultiplyAdd(const Step& step, DType to, NodeId a, NodeId b, NodeId sum) {
  if (sum == kNoNode) sum = Constant(step, 0, to);
  return Apply(step, VectorOp::kAdd, to, sum, Apply(step, VectorOp::kMul, DType::kFloat64, a, b));
}

}  // namespace tilebench::shadow
