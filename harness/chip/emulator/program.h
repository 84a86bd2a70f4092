#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/chip/emulator/address.h"
#include "tilebench/chip/emulator/detail/atomic_log.h"
#include "tilebench/chip/emulator/detail/local_memory.h"
#include "tilebench/chip/emulator/detail/pointer_bounds.h"
#include "tilebench/chip/emulator/detail/scalar_runs.h"
#include "tilebench/chip/emulator/detail/trace_writer.h"
#include "tilebench/chip/emulator/detail/variables.h"
#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/chip/emulator/launch.h"

namespace tilebench {

// What the programs of one launch have in common.
struct LaunchContext {
  const Device& device;
  Arena& arena;
  LaunchConfig config;
  std::atomic<int> first_faulty_block = INT32_MAX;  // later ones stop
  TraceBudget trace_budget = {config.trace_budget};
  EventPool event_pool = {};
};

// Where rounding to HF32 takes a value that lies halfway.
enum class Hf32Ties : uint8_t { kToEven, kTowardZero, kAwayFromZero };

// Registers that change what later instructions of the same program do.
struct Modes {
  AtomicMode atomic;
  bool hf32 = false;
  Hf32Ties hf32_ties = Hf32Ties::kToEven;
  bool saturates = false;
};

// Results that vector instructions leave outside memory.
struct VectorRegisters {
  std::array<uint8_t, 16> comparison{};
  bool comparison_is_set = false;
  double reduced_value = 0;  // over all repeats of the last reduction
  int64_t reduced_index = 0;
};

// An Operand of one row, which is not empty.
struct OperandRow {
  const Address& address;
  Access access;
  int64_t bytes;
  int64_t pitch = 0;  // as the call gave it
};

// What a scalar load or store is, apart from its operand.
struct ScalarAccess {
  Site site;
  const void* origin = nullptr;  // as in ScalarRuns::Step
  uint8_t alignment = 1;         // bytes
  uint8_t traits = 0;
};

// What a kernel language keeps for each program, and the rules that only it knows.
class LanguageState {
 public:
  virtual ~LanguageState() = default;

  // An instruction is about to touch a queue's buffer.
  virtual void OnBufferUse(int buffer, Access access, const Site& site) = 0;
  // The kernel has returned.
  virtual void OnEnd() = 0;
};

// Thrown through a kernel to end its program.
struct ProgramStop {};

// One run of a kernel's entry function on one core: its memories and its trace. An instruction is a
// function that describes itself to Issue and, if that returns true, works on Bytes:
//
//   Program& program = Program::Current();
//   if (!program.Issue(event, {{to, Access::kWrite, extent}})) return;
//   std::memset(program.Bytes(to), 0, extent.row_bytes);
class Program {
 public:
  Program(LaunchContext& launch, ProgramTrace& trace);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  // The program that the calling kernel code belongs to. Throws std::logic_error outside a launch.
  static Program& Current();
  static Program* CurrentOrNull();

  [[nodiscard]] const Device& device() const { return launch_.device; }
  [[nodiscard]] const Architecture& architecture() const { return *architecture_; }
  [[nodiscard]] const Arena& arena() const { return launch_.arena; }
  [[nodiscard]] const LaunchConfig& config() const { return launch_.config; }
  // Its events lag behind while the program runs, unless a debugger is watching.
  [[nodiscard]] const ProgramTrace& trace() const { return trace_; }
  [[nodiscard]] const Site* LastSite() { return state_.site ? state_.site : writer_.LastSite(); }
  [[nodiscard]] CoreKind core() const { return trace_.core; }
  [[nodiscard]] int block() const { return trace_.block; }
  [[nodiscard]] int sub_block() const { return trace_.sub_block; }
  // False in a timing-only launch.
  [[nodiscard]] bool computes() const { return computes_; }
  [[nodiscard]] Modes& modes() { return modes_; }
  [[nodiscard]] VectorRegisters& registers() { return registers_; }
  [[nodiscard]] CoreState& state() { return state_; }
  [[nodiscard]] Recorder* recorder() const { return state_.recorder; }
  [[nodiscard]] ProgramVariables& variables() { return variables_; }
  [[nodiscard]] PointerBounds& pointer_bounds() { return pointer_bounds_; }

  // Of this program's core, on an Ascend chip.
  [[nodiscard]] bool HasPipe(Pipe pipe) const { return pipes_[static_cast<int>(pipe)]; }
  [[nodiscard]] bool HasMemory(Space space) const;
  // Whether an instruction for that kind of core runs here. Both halves of a mixed kernel run one
  // source, and each skips the other's instructions; in any other kernel the wrong kind is a fault.
  bool Runs(CoreKind kind, const Site& site) {
    if (kind == core() || trace_.is_coupled) return true;
    if (config().kind != LaunchKind::kMix) FailCore(kind, site);
    return false;
  }

  // Checks the operands' capacity, bounds and alignment, and traces the event. The destination
  // comes first. Returns whether the instruction should now do its work: not in a timing-only
  // launch, nor if its destination is empty.
  bool Issue(const Event& event, std::span<const Operand> operands);
  bool Issue(const Event& event, std::initializer_list<Operand> operands = {}) {
    return Issue(event, std::span(operands.begin(), operands.size()));
  }
  // A quick way to the same trace, for operands that are one row each and plainly sound. The caller
  // fills in what the event is. Null, having done nothing, if the instruction needs Issue.
  template <size_t kCount>
  Event* IssueRows(const Site& site, const OperandRow (&rows)[kCount], bool is_timed = true);
  // Checks an operand without tracing it, for an instruction that must read it to describe itself.
  void Prepare(const Site& site, const Operand& operand);
  // Checks and traces one load or store of the scalar unit, and returns its bytes on the host.
  std::byte* AccessScalar(const ScalarAccess& access, const Operand& element);

  // Books scalar work inside a call, which delays the next instruction.
  void Spend(double cycles) { spent_cycles_ += cycles; }
  // The next event, a vector instruction, takes the time of this sequence in place of its own.
  void ChargeNextAs(const CallSequence& sequence);

  // The host bytes behind an address that Issue has checked.
  [[nodiscard, gnu::always_inline]] std::byte* Bytes(const Address& address) const {
    if (IsGlobal(address.space)) return arena().base() + address.offset;
    const Program& owner = address.peer == 0 ? *this : Peer(address.peer);
    return owner.memories_[static_cast<int>(address.space)].data() + address.offset;
  }
  // All of a local memory, for a debugger. Null if the chip has none.
  std::byte* WholeMemory(Space space);
  // Applies modes().atomic to a traced global extent, in the launch's fixed order. The caller fills
  // the result with the extent's rows, packed, before it issues anything else.
  std::byte* DeferAtomic(const Address& to, const Extent& extent);

  // The bytes of a local space that this program may use.
  [[nodiscard]] int64_t Capacity(Space space) const;
  // Notes that buffers now reach `end`. Past the capacity, that is a buffer_overflow fault.
  void Reserve(Space space, int64_t end, const Site& site);

  // The message is completed with the site and the program. A site reports each kind once.
  [[gnu::cold]] void Report(FindingKind kind, Severity severity, const Site& site,
                            std::string_view problem);
  // Reports an error and ends the launch.
  [[noreturn, gnu::cold]] void Fail(FindingKind kind, const Site& site, std::string_view problem);
  // The same for a fault that the emulator can run past, which it does if the kind is waived.
  [[gnu::cold]] void Fault(FindingKind kind, const Site& site, std::string_view problem);
  // An illegal_instruction fault unless min <= value <= max.
  void RequireRange(const Site& site, const char* name, int64_t value, int64_t min, int64_t max) {
    if (value < min || value > max) FailRange(site, name, value, min, max);
  }
  // Likewise unless the operand is in one of these spaces.
  void RequireSpace(const Site& site, const char* name, const Address& operand,
                    std::initializer_list<Space> spaces) {
    for (const Space space : spaces) {
      if (space == operand.space) return;
    }
    FailSpace(site, name, operand, spaces);
  }
  // Past kMaxPrintedBytes, text is dropped.
  void Print(std::string_view text);

  // Flags between this core's pipes, and between cores.
  void SetFlag(Pipe from, Pipe to, int id, const Site& site);
  void WaitFlag(Pipe from, Pipe to, int id, const Site& site);
  // One after the other, so that `to` waits for the earlier work of `from`.
  void SetAndWaitFlag(Pipe from, Pipe to, int id, const Site& site);
  virtual void SetCrossFlag(Scope scope, Pipe pipe, int id, const Site& site) = 0;
  // Without a scope, the first in which the flag's signals are complete.
  virtual void WaitCrossFlag(std::optional<Scope> scope, Pipe pipe, int id, const Site& site) = 0;

  // The program of this block that a Region's `peer` names. It is not running now.
  [[nodiscard]] virtual Program& Peer(int peer) const = 0;
  // Lets the other programs run, and every deferred atomic update land.
  virtual void Yield() = 0;
  // Abandons a timing-only launch, because the kernel is about to look at data.
  [[noreturn]] virtual void DemandData() = 0;

  // One T per program, made at the first call. T derives from LanguageState.
  template <typename T>
  T& Extension() {
    if (!extension_) MakeExtension<T>();
    return static_cast<T&>(*extension_);
  }
  // Whether a fault is ending it, so that only the kernel's destructors still run.
  [[nodiscard]] bool stopping() const { return stopping_; }

 protected:
  struct SiteFinding {
    Finding finding;
    Site site;
  };

  // Null when the thread leaves a program.
  static void MakeCurrent(Program* program);

  [[noreturn]] void Stop();
  // Traces the scalar work that follows the kernel's last instruction, and checks what it left.
  void EndTrace();
  // Marks this program's block as faulty, which stops the blocks after it.
  void MarkFaulty();

  LaunchContext& launch_;
  ProgramTrace& trace_;
  TraceWriter writer_;
  std::array<LocalMemory, kSpaceCount> memories_;
  AtomicLog atomics_;
  std::vector<SiteFinding> findings_;
  std::string printed_;
  ScalarRuns scalar_runs_;
  bool faulted_ = false;
  bool stopping_ = false;

 private:
  // A program that issues more is taken never to end. Scalar accesses do not count.
  static constexpr int64_t kMaxInstructions = 1 << 24;
  static constexpr int kBatchInstructions = 128;  // whose events fit the host's first cache

  template <typename T>
  [[gnu::noinline]] void MakeExtension() {
    extension_ = std::make_unique<T>();
  }
  // Counts an instruction, and gives the cycles of the kernel's own code that come with it.
  double BeginInstruction(const Site& site);
  // Between two batches: stops a program that is overtaken or never ends.
  void CheckProgress(const Site& site);
  void StopIfOvertaken() {
    if (launch_.first_faulty_block.load(std::memory_order_relaxed) < block() && !stopping_) Stop();
  }
  // The cycles of the kernel's own operations since the last call.
  double WeighScalarWork();
  // The same, but for long work, which gets an event of its own and so shows at its own line.
  double TakeScalarWork(const Site& next);
  void IssueScalarWork(double cycles, const Site& next);
  void TraceFlag(Opcode opcode, Pipe pipe, Pipe peer, int id, double cycles, const Site& site);
  void ChargeAs(uint32_t sequence, Event& event) const;
  void ShowDebugger();
  // Tells the debugger and the recorder of an instruction that has been traced.
  void Observe(const Site& site, uint8_t traits, std::span<const Operand> operands);
  // Gives the space to trace, which for a global operand is its tensor's home.
  [[gnu::always_inline]] Space Check(const Operand& operand, const Event& event) {
    const auto& [address, access, extent] = operand;
    const uint64_t numbers = extent.row_bytes | extent.rows | extent.row_pitch | extent.plane_pitch;
    const int64_t alignment = event.opcode == Opcode::kScalar ? event.element_bytes : 0;
    if (numbers > INT32_MAX / 2 || extent.planes != 1 || IsGlobal(address.space) ||
        !IsPlainlySound(address, (extent.rows - 1) * extent.row_pitch + extent.row_bytes,
                        alignment)) {
      return CheckInFull(operand, event);
    }
    if (address.buffer >= 0) extension_->OnBufferUse(address.buffer, access, event.site);
    return address.space;
  }
  // True for most local operands: aligned, in their buffer, and in memory that is in use. An
  // `alignment` of 0 stands for the memory's own.
  [[nodiscard]] bool IsPlainlySound(const Address& address, int64_t span, int64_t alignment) const {
    const SoundBytes& sound = sound_bytes_[static_cast<int>(address.space)];
    const int64_t end = std::min(address.limit, sound.end);
    return address.offset >= 0 && end >= span && address.offset <= end - span &&
           address.peer == 0 &&
           (address.offset & ((alignment != 0 ? alignment : sound.alignment) - 1)) == 0;
  }
  // The tensor that holds a global row, if it is one that has lately passed the full check.
  [[nodiscard]] const Allocation* SoundTensorOf(const OperandRow& row) const;
  Space CheckInFull(const Operand& operand, const Event& event);
  void CheckGlobal(Region& region, const Event& event);
  void CheckLocal(const Region& region, const Address& address, const Event& event);
  [[noreturn]] void FailCore(CoreKind kind, const Site& site);
  [[noreturn]] void FailSpace(const Site& site, const char* name, const Address& operand,
                              std::initializer_list<Space> spaces);
  [[noreturn]] void FailRange(const Site& site, const char* name, int64_t value, int64_t min,
                              int64_t max);

  // What CheckLocal has learnt of a space. Nothing is sound in a global one.
  struct SoundBytes {
    int64_t end = -1;       // reserved, and usable on the host
    int64_t alignment = 1;  // that is enough for any but the scalar unit
  };

  std::array<SoundBytes, kSpaceCount> sound_bytes_;
  std::array<const Allocation*, 4> sound_tensors_{};  // the latest first
  CoreState state_;
  // Every call reads these five, which are the launch's.
  const Architecture* architecture_;
  std::bitset<kPipeCount> pipes_;
  double operand_cycles_;
  bool computes_;
  bool is_observed_;
  ProgramVariables variables_;
  PointerBounds pointer_bounds_;
  double spent_cycles_ = 0;
  std::map<CallSequence, uint32_t> sequence_numbers_;  // as in an event's k
  uint32_t next_sequence_ = 0;
  int64_t instructions_ = 0;  // counted a check ahead
  int instructions_until_check_ = 0;
  int64_t global_loads_ = 0;
  std::vector<std::byte> discarded_;  // where a timing-only launch stores
  Modes modes_;
  VectorRegisters registers_;
  std::vector<int> raised_flags_;  // by id, then by pipe pair
  std::unique_ptr<LanguageState> extension_;
};

}  // namespace tilebench
