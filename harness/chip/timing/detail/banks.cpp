#include "tilebench/chip/timing/detail/banks.h"

#include <algorithm>
#include <array>
#include <bit>
#include <type_traits>

#include "tilebench/base/arithmetic.h"

namespace tilebench::detail {
namespace {

constexpr int64_t kBlockBytes = 32;
constexpr int64_t kBlocksPerRepeat = 8;
constexpr int kMostGroups = 64;  // as the schema of device files allows
constexpr int kMostOperands = 4;
constexpr int kMostBlocks = kMostOperands * kBlocksPerRepeat;

// The 32-byte blocks that one repeat reads, or writes.
class BlockSet {
 public:
  explicit BlockSet(const TimingConstants::Vector& banks)
      : group_mask_(banks.bank_groups - 1),
        bank_shift_(std::countr_zero(static_cast<uint64_t>(banks.bank_span_bytes / kBlockBytes))) {}

  // An operand's blocks are dealt to the repeats in order. Every repeat takes at least one.
  void Add(const Region& operand, int64_t repeat, int64_t repeats) {
    const int64_t per_row = CeilDiv(operand.row_bytes, kBlockBytes);
    const int64_t total = per_row * operand.rows * operand.planes;
    const int64_t count = std::min(CeilDiv(total, repeats), kBlocksPerRepeat);
    const int64_t first = repeat * count % total;
    int64_t row = first / per_row;
    int64_t column = first % per_row;
    int64_t row_start = RowStart(operand, row);
    for (int64_t i = first; i < std::min(first + count, total); ++i) {
      if (column == per_row) {
        column = 0;
        row_start = RowStart(operand, ++row);
      }
      Insert(row_start / kBlockBytes + column++);
    }
  }

  [[nodiscard]] int most_in_one_group() const { return most_; }

  [[nodiscard]] bool SharesABankWith(const BlockSet& other) const {
    return std::any_of(blocks_.begin(), blocks_.begin() + size_, [&](int64_t block) {
      return other.load_[block & group_mask_] != 0 &&
             std::any_of(other.blocks_.begin(), other.blocks_.begin() + other.size_,
                         [&](int64_t theirs) { return Bank(theirs) == Bank(block); });
    });
  }

 private:
  static int64_t RowStart(const Region& operand, int64_t row) {
    return operand.offset + row / operand.rows * operand.plane_pitch +
           row % operand.rows * operand.row_pitch;
  }
  [[nodiscard]] int64_t Bank(int64_t block) const {
    return (block >> bank_shift_) * kMostGroups + (block & group_mask_);
  }

  // A block that is asked for twice is broadcast.
  void Insert(int64_t block) {
    uint8_t& load = load_[block & group_mask_];
    const auto end = blocks_.begin() + size_;
    if (size_ == kMostBlocks || (load != 0 && std::find(blocks_.begin(), end, block) != end)) {
      return;
    }
    blocks_[size_++] = block;
    most_ = std::max<int>(most_, ++load);
  }

  int64_t group_mask_;
  int bank_shift_;
  std::array<int64_t, kMostBlocks> blocks_;
  std::array<uint8_t, kMostGroups> load_{};
  int size_ = 0;
  int most_ = 1;
};

// The cycles in which `repeat` reads, while the earlier repeat `written` writes its results.
// `written` is -1 until the first results are ready.
int RepeatCycles(std::span<const Region> operands, int64_t repeat, int64_t written, int64_t repeats,
                 const TimingConstants::Vector& banks) {
  BlockSet reads(banks);
  BlockSet writes(banks);
  for (const Region& operand : operands) {
    if (operand.access != Access::kWrite) reads.Add(operand, repeat, repeats);
    if (operand.access != Access::kRead) {
      writes.Add(operand, written < 0 ? repeat : written, repeats);
    }
  }
  const int cycles = std::max(reads.most_in_one_group(), writes.most_in_one_group());
  return cycles == 1 && written >= 0 && writes.SharesABankWith(reads) ? 2 : cycles;
}

// After how many repeats every operand is back in the groups where it began.
int64_t PatternPeriod(std::span<const Region> operands, const TimingConstants::Vector& banks) {
  const bool in_step = std::ranges::all_of(operands, [&](const Region& operand) {
    return operand.rows == 1 && operand.planes == 1 && operand.row_bytes == operands[0].row_bytes;
  });
  return in_step ? 1 : banks.bank_groups;
}

double AllCycles(std::span<const Region> operands, int64_t repeats,
                 const TimingConstants::Vector& banks) {
  const int64_t period = PatternPeriod(operands, banks);
  const int64_t lag = std::min<int64_t>(banks.write_lag_repeats, repeats);
  // One period of the repeats [begin, end) stands for them all.
  const auto stretch = [&](int64_t begin, int64_t end, bool writing) {
    const int64_t samples = std::min(period, end - begin);
    double cycles = 0;
    for (int64_t repeat = begin; repeat < begin + samples; ++repeat) {
      cycles += RepeatCycles(operands, repeat, writing ? repeat - lag : -1, repeats, banks);
    }
    return samples == 0 ? 0 : cycles * (end - begin) / samples;
  };
  return stretch(0, lag, false) + stretch(lag, repeats, true);
}

}  // namespace

double Banks::Cycles(std::span<const Region> operands, int64_t repeats) {
  static_assert(std::has_unique_object_representations_v<Region>);
  Answer& answer =
      answers_[{reinterpret_cast<const char*>(operands.data()), operands.size_bytes()}];
  if (answer.repeats != repeats) answer = {repeats, AllCycles(operands, repeats, layout_)};
  return answer.cycles;
}

}  // namespace tilebench::detail
