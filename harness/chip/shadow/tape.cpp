#include "tilebench/chip/shadow/tape.h"

#include <algorithm>
#include <cstring>
#include <memory_resource>
#include <utility>

namespace tilebench::shadow {

// One program's steps. Only the thread that runs the program touches it during a round.
class Tape::Track {
 public:
  Track(uint32_t program, int64_t budget) : program_(program), budget_(budget) {}

  [[nodiscard]] int64_t bytes() const { return bytes_; }
  [[nodiscard]] bool cut() const { return cut_; }

  // Null once the budget is spent.
  Step* Add(Program& program, const Site& site, std::span<const Operand> operands) {
    Close();
    cut_ = cut_ || bytes_ > budget_;
    if (cut_) return nullptr;
    const std::span<Region> regions = Allocate<Region>(operands.size());
    std::ranges::transform(operands, regions.begin(), RegionOf);
    Step& step = Allocate<Step>(1)[0];
    step = {.site = site, .regions = regions, .modes = program.modes(), .program = program_};
    bytes_ += 3 * sizeof(void*);  // its places in lists
    fresh.push_back(&step);
    ++program.state().clock;
    return &step;
  }

  // The step's bytes are kept once it has done its work, unless an effect says what that is.
  void Open(Program& program, Step& step, std::span<const Operand> operands) {
    open_ = &step;
    for (const Operand& operand : operands) {
      if (operand.access == Access::kRead || operand.extent.empty()) continue;
      targets_.emplace_back(program.Bytes(operand.address), operand.extent);
    }
  }

  void Explain(effect::Effect effect) {
    if (open_ == nullptr) return;
    Step& step = *std::exchange(open_, nullptr);
    targets_.clear();
    bytes_ += sizeof effect;
    step.what = &effects_.emplace_back(std::move(effect));
    if (const auto* shuffled = step.EffectAs<effect::Shuffled>()) {
      bytes_ += std::span(shuffled->positions).size_bytes();
    }
    if (step.EffectAs<effect::Reduced>() != nullptr) last_reduction = &step;
    const auto* compared = step.EffectAs<effect::Compared>();
    if (compared != nullptr && !compared->d.address) UseComparisonRegister(step, Access::kWrite);
    if (step.EffectAs<effect::ComparisonMoved>() != nullptr) {
      UseComparisonRegister(step, step.Writes(step.regions[0]) ? Access::kRead : Access::kWrite);
    }
  }

  void Close() {
    if (open_ == nullptr) return;
    int64_t total = 0;
    for (const auto& [start, extent] : targets_) total += extent.bytes();
    std::byte* to = Allocate<std::byte>(total).data();
    std::exchange(open_, nullptr)->what = Step::Written{to};
    for (const Target& target : targets_) {
      ForEachRow(target.second, [&](int64_t row) {
        to = std::copy_n(target.first + row, target.second.row_bytes, to);
      });
    }
    targets_.clear();
  }

  std::vector<Step*> fresh;  // of this round
  std::vector<const Step*> steps;
  std::vector<StepId> last_of_line;
  const Step* last_reduction = nullptr;

 private:
  using Target = std::pair<const std::byte*, Extent>;

  template <typename T>
  std::span<T> Allocate(size_t count) {
    bytes_ += count * sizeof(T);
    T* first = std::pmr::polymorphic_allocator<T>(&pool_).allocate(count);
    std::uninitialized_default_construct_n(first, count);
    return {first, count};
  }

  // Adds the register as an operand. A destination comes first.
  void UseComparisonRegister(Step& step, Access access) {
    const std::span<Region> regions = Allocate<Region>(step.regions.size() + 1);
    const bool writes = access == Access::kWrite;
    std::ranges::copy(step.regions, regions.begin() + int{writes});
    (writes ? regions.front() : regions.back()) = {.space = kComparisonRegister,
                                                   .access = access,
                                                   .row_bytes = sizeof VectorRegisters::comparison};
    step.regions = regions;
  }

  uint32_t program_;
  int64_t budget_;
  int64_t bytes_ = 0;
  bool cut_ = false;
  std::pmr::monotonic_buffer_resource pool_;
  std::deque<effect::Effect> effects_;
  Step* open_ = nullptr;
  std::vector<Target> targets_;
};

Tape::Tape(int64_t budget) : budget_(budget) {}
Tape::~Tape() = default;

const std::vector<const Step*>& Tape::StepsOf(uint32_t program) const {
  return tracks_[program]->steps;
}

bool Tape::whole() const { return std::ranges::none_of(tracks_, &Track::cut); }

void Tape::OnStart(const Device& device, const Arena& arena) {
  device_ = &device;
  allocations_ = arena.allocations();
  contents_.clear();
  for (const Allocation& allocation : allocations_) {
    const std::byte* first = arena.base() + allocation.offset;
    const bool is_given = allocation.role == Allocation::Role::kInput;
    contents_.emplace_back(first, first + (is_given ? allocation.bytes : 0));
  }
  tracks_.clear();
  steps_.clear();
  landings_.clear();
}

void Tape::OnLaunch(const LaunchConfig& config) {
  int64_t left = budget_;
  for (const auto& track : tracks_) left -= track->bytes();
  first_track_ = tracks_.size();
  programs_per_block_ = config.kind == LaunchKind::kMix ? 1 + config.vectors_per_cube : 1;
  const int programs = config.block_dim * programs_per_block_;
  for (int i = 0; i < programs; ++i) {
    tracks_.push_back(std::make_unique<Track>(tracks_.size(), left / programs));
  }
}

Tape::Track& Tape::TrackOf(const Program& program) {
  const bool follows_cube = programs_per_block_ > 1 && program.core() == CoreKind::kVector;
  return *tracks_[first_track_ + program.block() * programs_per_block_ +
                  (follows_cube ? 1 + program.sub_block() : 0)];
}

void Tape::Append(Step& step) {
  step.id = steps_.size();
  steps_.push_back(&step);
}

void Tape::OnRoundEnd() {
  const size_t first_landing = landings_.size();
  for (const auto& track : std::span(tracks_).subspan(first_track_)) {
    track->Close();
    for (Step* step : std::exchange(track->fresh, {})) {
      Append(*step);
      track->steps.push_back(step);
      const Site& site = step->site;
      step->line =
          lines_.try_emplace({site.line, site.call, site.file}, lines_.size()).first->second;
      track->last_of_line.resize(lines_.size(), kNoStep);
      step->previous = std::exchange(track->last_of_line[step->line], step->id);
      if (!step->regions.empty() && step->regions[0].access == Access::kAtomic) {
        landings_.emplace_back(*step).what = Step::Landing{step};
      }
    }
  }
  for (size_t i = first_landing; i < landings_.size(); ++i) Append(landings_[i]);
}

void Tape::OnInstruction(Program& program, const Site& site, std::span<const Operand> operands) {
  Track& track = TrackOf(program);
  if (operands.empty()) return track.Close();
  if (Step* step = track.Add(program, site, operands)) track.Open(program, *step, operands);
}

void Tape::OnEffect(Program& program, effect::Effect effect) {
  TrackOf(program).Explain(std::move(effect));
}

void Tape::OnScalarAccess(Program& program, const Site& site, const Operand& element) {
  if (element.access != Access::kRead) return OnInstruction(program, site, {&element, 1});
  Step* step = TrackOf(program).Add(program, site, {&element, 1});
  if (step == nullptr) return;
  Step::Loaded loaded{};
  std::memcpy(&loaded.bits, program.Bytes(element.address),
              std::min<size_t>(element.extent.row_bytes, sizeof loaded.bits));
  step->what = loaded;
}

void Tape::OnArithmetic(Program& program, const ScalarArithmetic& arithmetic, ScalarOperand a,
                        ScalarOperand b) {
  const Site site = *arithmetic.site.file != '\0' ? arithmetic.site : CallSite("scalar code");
  if (Step* step = TrackOf(program).Add(program, site, {})) {
    step->what = Step::Arithmetic{&arithmetic, a, b};
  }
}

void Tape::OnReducedValue(Program& program, const Site& site) {
  Track& track = TrackOf(program);
  if (track.last_reduction == nullptr) return;
  if (Step* step = track.Add(program, site, {})) {
    step->what = Step::ReducedValue{track.last_reduction, program.registers().reduced_value};
  }
}

void Tape::OnProgramEnd(Program& program) { TrackOf(program).Close(); }

}  // namespace tilebench::shadow
