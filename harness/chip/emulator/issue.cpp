// The part of Program that adds instructions and flags to its trace.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tilebench/chip/emulator/program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench {
namespace {

[[noreturn, gnu::noinline]] void FailWait(Program& program, Pipe from, Pipe to, int id,
                                          const Site& site) {
  program.Fail(
      FindingKind::kDeadlock, site,
      fmt::format("the {} pipe waits for flag {} from the {} pipe, and no SetFlag has raised it",
                  Name(to), id, Name(from)));
}

// A buffer's address is a run-time value, which the call must fetch. A fixed one is a constant.
bool IsFetched(const Address& address) { return address.limit != INT64_MAX; }

size_t FlagIndex(Pipe from, Pipe to, int id) {
  return (id * kPipeCount + static_cast<int>(from)) * kPipeCount + static_cast<int>(to);
}

}  // namespace

void Program::ChargeNextAs(const CallSequence& sequence) {
  const auto [entry, is_new] = sequence_numbers_.try_emplace(sequence, trace_.sequences.size() + 1);
  if (is_new) trace_.sequences.push_back(sequence);
  next_sequence_ = entry->second;
}

void Program::ChargeAs(uint32_t sequence, Event& event) const {
  event.k = sequence;
  event.m = event.n = 0;
  for (const InstructionRun& run : trace_.sequences[sequence - 1].runs) {
    event.m += run.calls * run.repeats;
    event.n += run.calls;
  }
}

[[gnu::noinline]] void Program::CheckProgress(const Site& site) {
  static_assert(kMaxInstructions % kBatchInstructions == 0);
  instructions_until_check_ = kBatchInstructions - 1;
  StopIfOvertaken();
  if (instructions_ >= kMaxInstructions && !stopping_) {
    Fail(FindingKind::kTimeout, site,
         fmt::format("still running after {} instructions; does a loop never end?",
                     kMaxInstructions));
  }
  if (std::exchange(instructions_, instructions_ + kBatchInstructions) == 0) return;
  writer_.Flush();
  if (instructions_ % (8 * kBatchInstructions) == 0) writer_.KeepWithinBudget();
}

[[gnu::always_inline]] inline double Program::BeginInstruction(const Site& site) {
  scalar_runs_.CloseAll();
  if (--instructions_until_check_ < 0) [[unlikely]] {
    CheckProgress(site);
  }
  uint64_t any = 0;
#pragma GCC unroll 8
  for (const uint64_t count : state_.counts) any |= count;
  const double cycles = any == 0 ? 0 : TakeScalarWork(site);
  state_.work = nullptr;
  return cycles;
}

bool Program::Issue(const Event& event, std::span<const Operand> operands) {
  const uint32_t sequence = std::exchange(next_sequence_, 0);
  if (!operands.empty() && operands.front().extent.empty()) return false;
  double cycles = BeginInstruction(event.site);
  RegionList list = RegionList::kLocal;
  for (const Operand& operand : operands) {
    if (IsGlobal(operand.address.space) || operand.address.peer != 0) list = RegionList::kOuter;
    if (IsFetched(operand.address) && (event.traits & Event::kUntimed) == 0) {
      cycles += operand_cycles_;
    }
  }
  cycles += std::exchange(spent_cycles_, 0);

  Pending<Region>& regions = writer_.regions(list);
  const uint32_t first_region = regions.total();
  int region_count = 0;
  for (const Operand& operand : operands) {
    if (operand.extent.empty()) continue;
    const Space space = Check(operand, event);
    (*regions.Add() = RegionOf(operand)).space = space;
    ++region_count;
  }
  Event& traced = writer_.AddEvent() = event;
  traced.first_region = first_region;
  traced.region_count = region_count;
  traced.region_list = list;
  traced.scalar_cycles = static_cast<float>(cycles);
  if (sequence != 0) ChargeAs(sequence, traced);
  if (is_observed_) Observe(event.site, event.traits, operands);
  return computes_;
}

inline const Allocation* Program::SoundTensorOf(const OperandRow& row) const {
  const int64_t offset = row.address.offset;
  for (const Allocation* tensor : sound_tensors_) {
    if (tensor == nullptr || offset < tensor->offset ||
        offset - tensor->offset > tensor->bytes - row.bytes) {
      continue;
    }
    return atomics_.MayOverlap(offset, offset + row.bytes) ? nullptr : tensor;
  }
  return nullptr;
}

template <size_t kCount>
[[gnu::noinline]] Event* Program::IssueRows(const Site& site, const OperandRow (&rows)[kCount],
                                            bool is_timed) {
  if (is_observed_ || next_sequence_ != 0) return nullptr;
  const Allocation* tensor = nullptr;
#pragma GCC unroll 3
  for (const OperandRow& row : rows) {
    if (static_cast<uint64_t>(row.bytes | row.pitch) > INT32_MAX / 2) return nullptr;
    if (IsPlainlySound(row.address, row.bytes, 0)) [[likely]] {
      continue;
    }
    if (!IsGlobal(row.address.space) || tensor != nullptr) return nullptr;
    tensor = SoundTensorOf(row);
    if (tensor == nullptr) return nullptr;
  }

  double cycles = BeginInstruction(site);
  const RegionList list = tensor == nullptr ? RegionList::kLocal : RegionList::kOuter;
  Event& event = writer_.AddEvent();
  event.first_region = writer_.regions(list).total();
  event.region_count = kCount;
  event.region_list = list;
  event.site = site;
  Region* region = writer_.regions(list).Add(kCount);
#pragma GCC unroll 3
  for (const auto& [address, access, bytes, pitch] : rows) {
    if (is_timed && IsFetched(address)) cycles += operand_cycles_;
    *region++ = {.space = tensor && IsGlobal(address.space) ? tensor->home : address.space,
                 .access = access,
                 .bypasses_l2 = address.bypasses_l2,
                 .row_bytes = static_cast<uint32_t>(bytes),
                 .offset = address.offset,
                 .row_pitch = pitch};
  }
  event.scalar_cycles = static_cast<float>(cycles + std::exchange(spent_cycles_, 0));
#pragma GCC unroll 3
  for (const OperandRow& row : rows) {
    if (row.address.buffer >= 0) extension_->OnBufferUse(row.address.buffer, row.access, site);
  }
  return &event;
}

template Event* Program::IssueRows(const Site&, const OperandRow (&)[1], bool);
template Event* Program::IssueRows(const Site&, const OperandRow (&)[2], bool);
template Event* Program::IssueRows(const Site&, const OperandRow (&)[3], bool);

void Program::ShowDebugger() {
  if (config().debugger == nullptr) return;
  writer_.Complete();
  config().debugger->OnEvent(*this);
}

[[gnu::noinline]] void Program::Observe(const Site& site, uint8_t traits,
                                        std::span<const Operand> operands) {
  ShowDebugger();
  // An untimed step of a high-level call that writes nothing is there only to be ordered.
  const bool only_orders = (traits & Event::kUntimed) != 0 &&
                           std::ranges::count(operands, Access::kWrite, &Operand::access) == 0;
  if (recorder() != nullptr && !only_orders) recorder()->OnInstruction(*this, site, operands);
}

[[gnu::always_inline]] inline void Program::TraceFlag(Opcode opcode, Pipe pipe, Pipe peer, int id,
                                                      double cycles, const Site& site) {
  Event& event = writer_.AddEvent();
  event.opcode = opcode;
  event.pipe = pipe;
  event.peer = peer;
  event.id = id;
  event.scalar_cycles = static_cast<float>(cycles + std::exchange(spent_cycles_, 0));
  event.site = site;
  if (is_observed_) [[unlikely]] {
    Observe(site, 0, {});
  }
}

void Program::SetFlag(Pipe from, Pipe to, int id, const Site& site) {
  const size_t index = FlagIndex(from, to, id);
  if (index >= raised_flags_.size()) raised_flags_.resize(2 * index + 1);
  ++raised_flags_[index];
  TraceFlag(Opcode::kSetFlag, from, to, id, BeginInstruction(site), site);
}

void Program::WaitFlag(Pipe from, Pipe to, int id, const Site& site) {
  const size_t index = FlagIndex(from, to, id);
  if (index >= raised_flags_.size() || raised_flags_[index] == 0) {
    FailWait(*this, from, to, id, site);
  }
  --raised_flags_[index];
  TraceFlag(Opcode::kWaitFlag, to, from, id, BeginInstruction(site), site);
}

void Program::SetAndWaitFlag(Pipe from, Pipe to, int id, const Site& site) {
  TraceFlag(Opcode::kSetFlag, from, to, id, BeginInstruction(site), site);
  if (--instructions_until_check_ < 0) CheckProgress(site);
  TraceFlag(Opcode::kWaitFlag, to, from, id, 0, site);
}

}  // namespace tilebench
