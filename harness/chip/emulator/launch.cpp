// Programs run in rounds. In a round, each runs until it ends or waits; between rounds, atomic
// updates land and signals arrive, in program order. So no result depends on the host's threads.
#include "tilebench/chip/emulator/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <tuple>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/detail/fiber_program.h"
#include "tilebench/chip/emulator/recorder.h"

namespace tilebench {
namespace {

// The core of a block's first program.
CoreKind LeadingCore(LaunchKind kind) {
  if (kind == LaunchKind::kDsp) return CoreKind::kDsp;
  return kind == LaunchKind::kVector ? CoreKind::kVector : CoreKind::kCube;
}

bool IsCoupled(const Device& device) { return !device.is_dsp() && device.table->cores.coupled; }

Trace EmptyTrace(const LaunchContext& launch) {
  const LaunchConfig& config = launch.config;
  const int available = CoresFor(launch.device, config.kind);
  Trace trace{.kind = config.kind,
              .block_dim = config.block_dim,
              .cores = config.cores > 0 ? std::min(config.cores, available) : available,
              .allocations = launch.arena.LiveAllocations(),
              .auto_sync = config.auto_sync,
              .vectors_in_order = launch.device.is_dsp() || launch.device.table->vector.in_order};
  for (int block = 0; block < config.block_dim; ++block) {
    trace.programs.push_back(
        {.core = LeadingCore(config.kind), .block = block, .is_coupled = IsCoupled(launch.device)});
    for (int sub = 0; config.kind == LaunchKind::kMix && sub < config.vectors_per_cube; ++sub) {
      trace.programs.push_back({.core = CoreKind::kVector, .block = block, .sub_block = sub});
    }
  }
  return trace;
}

class Scheduler {
 public:
  Scheduler(LaunchContext& launch, const std::function<void()>& kernel)
      : launch_(launch), kernel_(kernel), result_{EmptyTrace(launch)}, board_(result_.trace) {}

  std::optional<LaunchResult> Run() {
    while (AdmitBlocks()) {
      const bool progressed = RunRound();
      if (Any(&FiberProgram::needs_data)) return std::nullopt;
      if (!progressed) ForEachProgram([](FiberProgram& program) { program.ReportDeadlock(); });
      result_.trace.completed = progressed && !Any(&FiberProgram::faulted);
      RetireBlocks();
    }
    FoldFindings();
    if (result_.trace.completed) variables_.ReportRaces(result_.trace.findings);
    result_.over_budget = launch_.trace_budget.exceeded;
    if (result_.over_budget) DropEvents();
    return std::move(result_);
  }

 private:
  using Block = std::vector<std::unique_ptr<FiberProgram>>;

  // One kind of finding at one source line.
  struct Occurrence {
    size_t index = 0;  // in the trace's findings
    int programs = 0;
  };

  void ForEachProgram(const std::function<void(FiberProgram&)>& visit) const {
    for (const Block& block : resident_) {
      for (const auto& program : block) visit(*program);
    }
  }

  [[nodiscard]] bool Any(bool (FiberProgram::*holds)() const) const {
    bool found = false;
    ForEachProgram([&](FiberProgram& program) { found = found || (program.*holds)(); });
    return found;
  }

  // Gives each free core its next block. False once nothing is left to run.
  bool AdmitBlocks() {
    Trace& trace = result_.trace;
    while (trace.completed && resident_.size() < trace.cores &&
           next_program_ < trace.programs.size()) {
      Block& block = resident_.emplace_back();
      while (block.size() < trace.programs.size() / trace.block_dim) {
        block.push_back(std::make_unique<FiberProgram>(launch_, trace.programs[next_program_++],
                                                       kernel_, board_, block));
      }
    }
    return !resident_.empty();
  }

  bool RunRound() {
    if (!Any(&FiberProgram::runnable)) return false;
    ForEachProgram([](FiberProgram& program) { program.BeginTurn(); });
    // A block's programs take turns on one thread, as its cube may write its vector cores' memory.
    std::vector<Block*> blocks;
    for (Block& block : resident_) blocks.push_back(&block);
    if (const Debugger* debugger = launch_.config.debugger) {
      std::ranges::stable_partition(blocks, [&](const Block* block) {
        return block->front()->block() == debugger->FirstBlock();
      });
    }
    ParallelFor(blocks.size(), [&](int64_t index) {
      for (const auto& program : *blocks[index]) {
        if (program->runnable() && program->block() <= launch_.first_faulty_block) {
          program->Resume();
        }
      }
    });
    // How far the blocks after a fault came depends on the host's threads, so it must not show.
    ForEachProgram([&](FiberProgram& program) {
      if (program.block() > launch_.first_faulty_block) program.UndoTurn();
    });
    std::vector<AtomicLog*> logs;
    ForEachProgram([&](FiberProgram& program) {
      logs.push_back(&program.atomics());
      program.PostSignals(board_);
    });
    const uint64_t seed = launch_.config.atomic_order_seed;
    AtomicLog::Commit(logs, launch_.arena.base(), seed == 0 ? 0 : (seed << 20) + ++rounds_);
    if (Recorder* recorder = launch_.config.recorder) recorder->OnRoundEnd();
    return true;
  }

  void RetireBlocks() {
    resident_.remove_if([&](const Block& block) {
      if (result_.trace.completed && !std::ranges::all_of(block, &FiberProgram::finished)) {
        return false;
      }
      for (const auto& program : block) Collect(*program);
      return true;
    });
  }

  void DropEvents() {
    for (ProgramTrace& program : result_.trace.programs) {
      program.events = {};
      program.local_regions = {};
      program.outer_regions = LargeVector<Region>();
    }
  }

  void Collect(FiberProgram& program) {
    variables_.Add(program.trace(), program.variables());
    result_.trace.compiler = std::max(result_.trace.compiler, program.state().compiler);
    if (result_.printed.size() < kMaxPrintedBytes) result_.printed += program.printed();
    for (const auto& [finding, site] : program.findings()) {
      const auto [entry, is_new] =
          occurrences_.try_emplace({finding.kind, finding.severity, site.file, site.line},
                                   Occurrence{.index = result_.trace.findings.size()});
      if (is_new) result_.trace.findings.push_back(finding);
      ++entry->second.programs;
    }
  }

  void FoldFindings() {
    for (const auto& [key, occurrence] : occurrences_) {
      if (occurrence.programs == 1) continue;
      result_.trace.findings[occurrence.index].message +=
          fmt::format(" (likewise in {} programs)", occurrence.programs);
    }
  }

  LaunchContext& launch_;
  const std::function<void()>& kernel_;
  LaunchResult result_;
  SignalBoard board_;
  SharedVariables variables_;
  std::list<Block> resident_;
  size_t next_program_ = 0;
  uint64_t rounds_ = 0;
  std::map<std::tuple<FindingKind, Severity, std::string_view, uint32_t>, Occurrence> occurrences_;
};

}  // namespace

int CoresFor(const Device& device, LaunchKind kind) { return device.cores(LeadingCore(kind)); }

std::optional<LaunchResult> LaunchKernel(const Device& device, Arena& arena,
                                         const LaunchConfig& config,
                                         const std::function<void()>& kernel) {
  LaunchContext launch{device, arena, config};
  // A block is then one program, whichever units the kernel uses.
  if (IsCoupled(device)) launch.config.kind = LaunchKind::kVector;
  if (config.recorder != nullptr) config.recorder->OnLaunch(launch.config);
  return Scheduler(launch, kernel).Run();
}

}  // namespace tilebench
