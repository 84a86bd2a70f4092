// The half of Program that decides whether an operand is in bounds and aligned.
#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/arithmetic.h"
#include "tilebench/chip/emulator/program.h"

namespace tilebench {
namespace {

int64_t AlignmentIn(Space space) {
  if (space == Space::kL0A || space == Space::kL0B) return kFractalBytes;
  if (space == Space::kL0C || space == Space::kBiasTable) return 2 * kBlockBytes;
  return space == Space::kL1 || space == Space::kUb ? kBlockBytes : 1;
}

int64_t AlignmentOf(const Region& region, const Event& event) {
  const bool is_reduced = event.opcode == Opcode::kVector && region.access == Access::kWrite &&
                          IsReduction(static_cast<VectorCost>(event.variant));
  if (event.opcode == Opcode::kScalar || is_reduced) return event.element_bytes;
  return AlignmentIn(region.space);
}

std::string_view VerbOf(const Region& region) {
  return region.access == Access::kRead ? "reads" : "writes";
}

}  // namespace

int64_t Program::Capacity(Space space) const {
  int64_t bytes = device().capacity(space);
  if (space != Space::kPrivate) return bytes;
  for (const Allocation& allocation : arena().allocations()) {
    if (allocation.home == Space::kResident) bytes -= allocation.bytes;
  }
  return std::max<int64_t>(bytes, 0);
}

void Program::Reserve(Space space, int64_t end, const Site& site) {
  int64_t& peak = trace_.peak_bytes[static_cast<int>(space)];
  if (end <= peak) return;
  if (end > Capacity(space)) {
    Fail(FindingKind::kBufferOverflow, site,
         fmt::format("this needs {} bytes of {}, which holds {}", end, Name(space),
                     Capacity(space)));
  }
  peak = end;
}

void Program::FailSpace(const Site& site, const char* name, const Address& operand,
                        std::initializer_list<Space> spaces) {
  std::string wanted;
  for (const Space space : spaces) {
    wanted += (wanted.empty() ? "" : " or ") + std::string(Name(space));
  }
  Fail(FindingKind::kIllegalInstruction, site,
       fmt::format("{} is in {}, and must be in {}", name, Name(operand.space), wanted));
}

[[gnu::noinline]] Space Program::CheckInFull(const Operand& operand, const Event& event) {
  const auto& [address, access, extent] = operand;
  // A negative size has its high bits set too. Within these limits, span() cannot overflow.
  const uint64_t counts = extent.row_bytes | extent.rows | extent.planes;
  const uint64_t pitches = extent.row_pitch | extent.plane_pitch;
  if (counts > UINT32_MAX || pitches > INT64_MAX ||
      (pitches != 0 && static_cast<double>(counts) * static_cast<double>(pitches) > 0x1p61)) {
    Fail(FindingKind::kOutOfBounds, event.site, "a length or a stride is negative or vast");
  }
  Region region = RegionOf(operand);
  if (IsGlobal(region.space)) {
    CheckGlobal(region, event);
  } else {
    CheckLocal(region, address, event);
  }
  return region.space;
}

void Program::CheckGlobal(Region& region, const Event& event) {
  if (region.offset < 0 || region.offset >= arena().memory()->size() ||
      arena().allocations().empty()) {
    Fail(FindingKind::kOutOfBounds, event.site,
         fmt::format("{} an address far from every tensor; is the pointer null or unset?",
                     VerbOf(region)));
  }
  const Allocation& tensor = *arena().Nearest(region.offset);
  region.space = tensor.home;
  const int64_t begin = region.offset - tensor.offset;
  const int64_t end = region.end() - tensor.offset;
  if (tensor.freed() || tensor.reach == Allocation::Reach::kHost) {
    Fail(tensor.freed() ? FindingKind::kUseAfterFree : FindingKind::kOutOfBounds, event.site,
         fmt::format("{} bytes {} to {} of '{}', which {}", VerbOf(region), begin, end, tensor.name,
                     tensor.freed() ? tensor.freed_by + " has freed" : "is the host's memory"));
  }
  if (std::ranges::find(sound_tensors_, &tensor) == sound_tensors_.end()) {
    std::shift_right(sound_tensors_.begin(), sound_tensors_.end(), 1);
    sound_tensors_[0] = &tensor;
  }
  if (begin < 0 || end > tensor.bytes) {
    const std::string problem = fmt::format("{} bytes {} to {} of '{}', which has {} bytes",
                                            VerbOf(region), begin, end, tensor.name, tensor.bytes);
    // A copy cannot help filling out the last block, and a chip's allocator leaves room for it.
    const bool reads = region.access == Access::kRead;
    if (begin >= 0 && end <= RoundUp(tensor.bytes, reads ? Arena::kAlignment : kBlockBytes) &&
        (reads || (event.opcode != Opcode::kScalar && !device().is_dsp()))) {
      Report(FindingKind::kOutOfBounds, Severity::kWarning, event.site,
             problem + (reads ? "; the rest is its alignment padding"
                              : "; the rest fills out its last block, and would overwrite the "
                                "next elements if the tensor were a view of a larger one"));
    } else if (region.end() <= arena().memory()->size()) {
      Fault(FindingKind::kOutOfBounds, event.site, problem);
    } else {
      Fail(FindingKind::kOutOfBounds, event.site, problem);
    }
  }
  // A program sees its own atomic updates.
  if (region.access != Access::kAtomic && atomics_.MayOverlap(region.offset, region.end())) Yield();
}

void Program::CheckLocal(const Region& region, const Address& address, const Event& event) {
  const Space space = region.space;
  const int64_t limit = address.limit;
  if (address.buffer >= 0) extension_->OnBufferUse(address.buffer, region.access, event.site);
  if (address.offset == -1) {
    Fail(FindingKind::kOutOfBounds, event.site,
         fmt::format("{} a tensor that has no memory; give its buffer some with InitBuffer",
                     VerbOf(region)));
  }
  if (region.offset < 0 || region.offset > INT32_MAX) {
    Fail(FindingKind::kOutOfBounds, event.site,
         fmt::format("{} {} at offset {}", VerbOf(region), Name(space), region.offset));
  }
  const int64_t alignment = AlignmentOf(region, event);
  if ((region.offset & (alignment - 1)) != 0) {
    Fault(FindingKind::kMisaligned, event.site,
          fmt::format("{} {} at offset {}, which is not a multiple of {} bytes", VerbOf(region),
                      Name(space), region.offset, alignment));
  }
  Program& owner = region.peer == 0 ? *this : Peer(region.peer);
  if (&owner == this || region.end() > Capacity(space)) Reserve(space, region.end(), event.site);
  if (region.end() > limit) {
    // The chip carries on, in the next buffer. Only a write can harm it.
    Report(FindingKind::kOutOfBounds,
           region.access == Access::kRead ? Severity::kWarning : Severity::kError, event.site,
           fmt::format("{} bytes {} to {} of {}, past its buffer's end at {}", VerbOf(region),
                       region.offset, region.end(), Name(space), limit));
  }
  if (computes()) {
    owner.memories_[static_cast<int>(space)].Extend(region.end(), device().capacity(space));
  }
  if (&owner != this) return;
  SoundBytes& sound = sound_bytes_[static_cast<int>(space)];
  sound = {std::max(sound.end, region.end()), AlignmentIn(space)};
}

}  // namespace tilebench
