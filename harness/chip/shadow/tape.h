#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

#include "tilebench/chip/emulator/recorder.h"

namespace tilebench::shadow {

// A step's place in its tape, which is the order of a run on one host thread.
using StepId = uint32_t;
constexpr StepId kNoStep = UINT32_MAX;

// A vector core has no private memory, so that name is free for its comparison register.
constexpr Space kComparisonRegister = Space::kPrivate;

// One instruction, scalar access or scalar operation.
struct Step {
  // What an instruction without an effect, or a scalar store, left: its written regions' rows.
  struct Written {
    const std::byte* bytes;
  };
  struct Loaded {
    uint64_t bits;
  };
  struct Arithmetic {
    const ScalarArithmetic* operation;
    ScalarOperand a;
    ScalarOperand b;
  };
  struct ReducedValue {
    const Step* reduction;
    double value;
  };
  // An atomic update takes effect here, and not where it was issued.
  struct Landing {
    const Step* issued;
  };

  Site site;
  std::span<const Region> regions;  // one for each operand, empty ones included
  std::variant<Written, const effect::Effect*, Loaded, Arithmetic, ReducedValue, Landing> what;
  Modes modes;
  uint32_t program = 0;  // counted through all launches
  uint32_t line = 0;     // equal for steps of one call on one source line
  StepId id = kNoStep;
  StepId previous = kNoStep;  // the program's last step of that line

  template <typename Kind>
  [[nodiscard]] const Kind* EffectAs() const {
    const auto* known = std::get_if<const effect::Effect*>(&what);
    return known != nullptr ? std::get_if<Kind>(*known) : nullptr;
  }
  [[nodiscard]] bool Writes(const Region& region) const {
    if (region.access == Access::kAtomic) return std::holds_alternative<Landing>(what);
    return region.access != Access::kRead;
  }
};

// Everything that an execution did to values. It keeps the inputs and the instructions, and next to
// no results: any of those can be computed again.
class Tape : public Recorder {
 public:
  static constexpr int64_t kDefaultBudget = int64_t{3} << 29;

  // Programs share `budget` bytes evenly. One that has spent its share is recorded no further.
  explicit Tape(int64_t budget = kDefaultBudget);
  ~Tape() override;

  [[nodiscard]] const Step& operator[](StepId id) const { return *steps_[id]; }
  [[nodiscard]] const std::vector<const Step*>& steps() const { return steps_; }
  [[nodiscard]] const std::vector<const Step*>& StepsOf(uint32_t program) const;
  // The program whose local memory a region of this step lies in.
  [[nodiscard]] static uint32_t OwnerOf(const Step& step, const Region& region) {
    return step.program + region.peer;
  }
  // False if the budget cut a program short.
  [[nodiscard]] bool whole() const;

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] const std::vector<Allocation>& allocations() const { return allocations_; }
  // What the host put there. Empty unless its role is kInput.
  [[nodiscard]] std::span<const std::byte> Content(int allocation) const {
    return contents_[allocation];
  }

  void OnStart(const Device& device, const Arena& arena) override;
  void OnLaunch(const LaunchConfig& config) override;
  void OnRoundEnd() override;
  void OnInstruction(Program& program, const Site& site,
                     std::span<const Operand> operands) override;
  void OnEffect(Program& program, effect::Effect effect) override;
  void OnScalarAccess(Program& program, const Site& site, const Operand& element) override;
  void OnArithmetic(Program& program, const ScalarArithmetic& arithmetic, ScalarOperand a,
                    ScalarOperand b) override;
  void OnReducedValue(Program& program, const Site& site) override;
  void OnProgramEnd(Program& program) override;

 private:
  class Track;

  Track& TrackOf(const Program& program);
  void Append(Step& step);

  int64_t budget_;
  const Device* device_ = nullptr;
  std::vector<Allocation> allocations_;
  std::vector<std::vector<std::byte>> contents_;
  std::vector<std::unique_ptr<Track>> tracks_;  // by program
  size_t first_track_ = 0;                      // of the launch that is running
  int programs_per_block_ = 1;
  std::vector<const Step*> steps_;
  std::deque<Step> landings_;
  std::map<std::tuple<uint32_t, std::string_view, std::string_view>, uint32_t> lines_;
};

}  // namespace tilebench::shadow
