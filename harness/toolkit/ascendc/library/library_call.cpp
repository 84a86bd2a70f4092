#include "tilebench/toolkit/ascendc/library/library_call.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/toolkit/ascendc/basic/registers.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"

namespace tilebench::ascendc::detail {
namespace {

bool Lists(std::string_view words, std::string_view word) {
  while (!words.empty()) {
    const size_t end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

}  // namespace

bool WorksInUb() { return Program::Current().architecture().library.works_in_ub; }

LibraryCall::LibraryCall(const Site& site, const CallRules& rules, const ScratchArgument& scratch)
    : program_(Program::Current()),
      site_(site),
      rules_(rules),
      is_hidden_(!scratch.given),
      scratch_(scratch.given ? *scratch.given
                             : AscendC::TPipe::Spare(AscendC::TPosition::VECCALC)) {}

bool LibraryCall::has_scratch() const {
  return use_.least > 0 && std::ranges::none_of(tensors_, [&](const Tensor& tensor) {
           return ShareBytes(tensor.bytes(), {"", scratch_.address, use_.least});
         });
}

void LibraryCall::Writes(const char* name, const Address& address, const Extent& extent) {
  tensors_.push_back({name, {address, Access::kWrite, extent}});
}

void LibraryCall::Reads(const char* name, const Address& address, const Extent& extent) {
  tensors_.push_back({name, {address, Access::kRead, extent}});
}

void LibraryCall::Barrier() const { OrderVectors(site_); }

void LibraryCall::Charge(int64_t size, const CountPiece& count) const {
  int64_t piece = size;
  if (WorksInUb() && use_.piece > 0) {
    piece = std::min(use_.piece, size);
  } else if (WorksInUb() && use_.adapts && use_.part > Share()) {
    piece = std::max<int64_t>(size * Share() / use_.part, 1);
  }
  CallSequence& sequence = RegistersOf(program_).counted;
  sequence.runs.clear();
  sequence.in_registers = !WorksInUb();
  sequence.fetches_addresses = tensors_[0].operand.address.limit != INT64_MAX;
  const int64_t earlier_pieces = (size - 1) / piece;
  if (earlier_pieces > 0) {
    Tally earlier(sequence, earlier_pieces);
    count(earlier, piece);
  }
  Tally last(sequence, 1);
  count(last, size - earlier_pieces * piece);
  if (!sequence.runs.empty()) program_.ChargeNextAs(sequence);
}

int64_t LibraryCall::Share() const { return RoundDown(scratch_.bytes / use_.parts, kBlockBytes); }

bool LibraryCall::Begin() {
  if (!program_.Runs(CoreKind::kVector, site_) || tensors_[0].operand.extent.empty()) return false;
  for (const Tensor& tensor : tensors_) {
    program_.RequireSpace(site_, tensor.name, tensor.operand.address, {Space::kUb});
  }
  if (!WorksInUb()) return true;
  if (!CheckScratch()) use_ = {};
  if (rules_.needs_normal_mask && RegistersOf(program_).mask.counts) {
    program_.Fault(FindingKind::kRegisterState, site_,
                   "the mask register is in counter mode, which the vendor's sequence for this "
                   "call does not expect, so a chip computes the wrong lanes; call SetMaskNorm");
  }
  if (rules_.is_composed) return true;
  boost::container::small_vector<Operand, 4> first;
  for (const Tensor& tensor : tensors_) {
    if (Lists(rules_.read_first, tensor.name)) first.push_back(tensor.operand);
  }
  if (!first.empty()) IssueStep(Opcode::kVector, {first.data(), first.size()});
  IssueStep(Opcode::kBarrier);
  if (rules_.stalls_scalar_unit) OrderPipes(site_, {PIPE_V, PIPE_S});
  return true;
}

void LibraryCall::End() {
  for (const Tensor& tensor : tensors_) {
    if (tensor.operand.access == Access::kWrite) CheckOverlaps(tensor);
  }
  if (!WorksInUb()) return;
  // A composed body may have written the scratch itself.
  if (rules_.is_composed && (use_.part > 0 || !spoiled_.empty())) IssueStep(Opcode::kBarrier);
  const bool left_garbage = LeaveScratch();
  if (!rules_.is_composed || left_garbage || rules_.written_last.empty()) {
    IssueStep(Opcode::kBarrier);
  }
  for (const Tensor& tensor : tensors_) {
    if (rules_.is_composed || tensor.name != rules_.written_last) continue;
    const Operand result{tensor.operand.address, Access::kUpdate, tensor.operand.extent};
    IssueStep(Opcode::kVector, {&result, 1});
  }
  CountedLanes(0);
  if (rules_.leaves_odd_mask) SpoilMask(site_);
}

bool LibraryCall::CheckScratch() {
  if (use_.least == 0 && use_.advised == 0) return true;
  if (is_hidden_ && RegistersOf(program_).pipe == nullptr) {
    if (use_.least == 0) return true;
    program_.Fault(FindingKind::kIllegalInstruction, site_,
                   "without a scratch tensor this call takes its scratch from the TPipe, and there "
                   "is none; a chip follows a null pointer. Pass a scratch tensor");
    return false;
  }
  const int64_t bytes = std::max<int64_t>(scratch_.bytes, 0);
  const int64_t wanted = std::max(use_.least, use_.advised);
  if (bytes >= wanted) return true;

  const std::string has = is_hidden_ ? fmt::format("the TPipe has left {} bytes of UB free", bytes)
                                     : fmt::format("the scratch tensor has {} bytes", bytes);
  // A call that never looks at the size is safe as far as the buffer behind the tensor goes.
  const bool has_buffer = !use_.adapts && !is_hidden_ && scratch_.address.offset >= 0;
  const int64_t room = has_buffer ? scratch_.address.limit - scratch_.address.offset : bytes;
  if (room >= use_.least) {
    program_.Report(FindingKind::kBufferOverflow, Severity::kWarning, site_,
                    fmt::format("{}, and the vendor asks for at least {} of scratch; its present "
                                "library for this chip gets by",
                                has, wanted));
    return true;
  }
  program_.Fault(
      FindingKind::kBufferOverflow, site_,
      fmt::format("{}, and this call needs at least {} of scratch; a chip {}", has, wanted,
                  use_.adapts ? "cuts the work into pieces of no length, and hangs or "
                                "skips it"
                              : "writes past the end"));
  return false;
}

void LibraryCall::CheckOverlaps(const Tensor& result) const {
  for (const Tensor& other : tensors_) {
    if (&other == &result || !ShareBytes(result.bytes(), other.bytes())) continue;
    const std::string pair = std::string(result.name) + '=' + other.name;
    const bool is_tolerated = Lists(rules_.tolerated, pair);
    const bool may_coincide = is_tolerated || Lists(rules_.in_place, pair);
    if (CheckOverlap(site_, result.bytes(), other.bytes(),
                     may_coincide ? Overlap::kExact : Overlap::kNone) &&
        is_tolerated) {
      program_.Report(
          FindingKind::kOverlap, Severity::kWarning, site_,
          fmt::format("{} and {} overlap exactly, which the vendor's reference forbids; "
                      "its present library for this chip gives the right result",
                      result.name, other.name));
    }
  }
}

bool LibraryCall::LeaveScratch() {
  bool left = false;
  for (const NamedBytes& spoiled : spoiled_) {
    const auto is_result = [&](const Tensor& tensor) {
      return tensor.operand.access == Access::kWrite && ShareBytes(tensor.bytes(), spoiled);
    };
    if (spoiled.bytes == 0 || std::ranges::any_of(tensors_, is_result)) continue;
    LeaveGarbage(site_, spoiled.address, spoiled.bytes);
    left = true;
  }

  const int64_t share = Share();
  const int64_t bytes = use_.adapts ? std::min(use_.part, share) : use_.part;
  // Hidden scratch is kept together, so that the launch's peak use of UB says what it needs.
  const int64_t step = use_.spreads && !is_hidden_ ? share : RoundUp(bytes, kBlockBytes);
  for (int part = 0; part < use_.parts && bytes > 0; ++part) {
    const NamedBytes piece{is_hidden_ ? "the hidden scratch" : "the scratch",
                           scratch_.address + part * step, bytes};
    program_.RequireSpace(site_, piece.name, piece.address, {Space::kUb});
    const auto is_apart = [&](const Tensor& tensor) {
      return CheckOverlap(site_, piece, tensor.bytes());
    };
    if (std::ranges::all_of(tensors_, is_apart)) LeaveGarbage(site_, piece.address, bytes);
    left = true;
  }
  return left;
}

void LibraryCall::IssueStep(Opcode opcode, std::span<const Operand> operands) const {
  program_.Issue(
      {.opcode = opcode, .pipe = Pipe::kVector, .traits = Event::kUntimed, .site = site_},
      operands);
}

}  // namespace tilebench::ascendc::detail
