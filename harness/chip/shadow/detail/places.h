#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "tilebench/chip/shadow/tape.h"

// From a byte to the instruction that wrote it, and to its position in that instruction's work.
namespace tilebench::shadow {

struct Place {
  Space space = Space::kGm;
  uint32_t program = 0;  // whose memory, if it is local
  int64_t offset = 0;
};

// A byte of a region. Where rows overlap, it is the last row's.
struct Position {
  int64_t plane;
  int64_t row;
  int64_t byte;
};
std::optional<Position> PositionIn(const Region& region, int64_t offset);
bool Covers(const Step& step, const Region& region, const Place& place);

int64_t RepeatsOf(const effect::Walk& walk);
bool IsActive(const effect::Walk& walk, int64_t lane);
bool AnyIsActive(const effect::Walk& walk, int64_t first, int64_t count);
// With every lane active, and repeats without end unless they all write one place.
effect::Walk WithAllLanes(const effect::Walk& walk, const VectorOperand& d);
int64_t OffsetOfLane(const effect::Walk& walk, const VectorOperand& operand, int64_t lane);
// The last active lane of the first `repeats` whose element holds that byte.
std::optional<int64_t> LaneAt(const effect::Walk& walk, const VectorOperand& operand,
                              int64_t offset, int64_t repeats = INT64_MAX);

int64_t ResultBytes(const effect::Reduced& reduced);
// The group of lanes whose result lies at that position of the destination.
int64_t GroupAt(const effect::Reduced& reduced, const Position& position);

struct Write {
  const Step* step;
  int region;
  Position position;
};

// Indexes a memory at the first question about it.
class WriteIndex {
 public:
  explicit WriteIndex(const Tape& tape) : tape_(tape) {}

  std::optional<Write> LastWrite(const Place& place, StepId before);

 private:
  using Pages = std::vector<std::vector<StepId>>;  // the steps that write to each, in order

  const Pages& PagesOf(const Place& place);

  const Tape& tape_;
  std::unordered_map<int64_t, Pages> memories_;
};

}  // namespace tilebench::shadow
