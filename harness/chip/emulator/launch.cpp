// Programs run in rounds. In a round, each runs until it ends or waits; between rounds, atomic
// updates land and signals arrive, in program order. So no result depends on the host's threads.
#include "tilebench/chip/emulator/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <tuple>

#include "tilebench/base/parallel.h"
#include "tilebench/chip/emulator/detail/fiber_program.h"

namespace tilebench {
namespace {

// The core of a block's first program.
CoreKind LeadingCore(LaunchKind kind) {
  if (kind == LaunchKind::kDsp) return CoreKind::kDsp;
  return kind == LaunchKind::kVector ? CoreKind::kVector : CoreKind::kCube;
}

Trace EmptyTrace(const LaunchContext& launch) {
  const auto& [device, arena, config] = launch;
  const int available = CoresFor(device, config.kind);
  Trace trace{.kind = config.kind,
              .block_dim = config.block_dim,
              .cores = config.cores > 0 ? std::min(config.cores, available) : available,
              .allocations = arena.allocations()};
  for (int block = 0; block < config.block_dim; ++block) {
    trace.programs.push_back({.core = LeadingCore(config.kind), .block = block});
    for (int sub = 0; config.kind == LaunchKind::kMix && sub < kVectorsPerCube; ++sub) {
      trace.programs.push_back({.core = CoreKind::kVector, .block = block, .sub_block = sub});
    }
  }
  return trace;
}

class Scheduler {
 public:
  Scheduler(const LaunchContext& launch, const std::function<void()>& kernel)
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
    return std::move(result_);
  }

 private:
  using Block = std::vector<std::unique_ptr<FiberProgram>>;

  // One kind of finding at one source line.
  struct Sighting {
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
    // A block's programs take turns on one thread, as its cube may write its vector cores' memory.
    std::vector<Block*> blocks;
    for (Block& block : resident_) blocks.push_back(&block);
    ParallelFor(blocks.size(), [&](int64_t index) {
      for (const auto& program : *blocks[index]) {
        if (program->runnable()) program->Resume();
      }
    });
    std::vector<AtomicLog*> logs;
    ForEachProgram([&](FiberProgram& program) {
      logs.push_back(&program.atomics());
      program.PostSignals(board_);
    });
    const uint64_t seed = launch_.config.atomic_order_seed;
    AtomicLog::Commit(logs, launch_.arena.base(), seed == 0 ? 0 : (seed << 20) + ++rounds_);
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

  void Collect(const FiberProgram& program) {
    if (result_.printed.size() < kMaxPrintedBytes) result_.printed += program.printed();
    for (const auto& [finding, site] : program.findings()) {
      const auto [entry, is_new] =
          sightings_.try_emplace({finding.kind, finding.severity, site.file, site.line},
                                 Sighting{.index = result_.trace.findings.size()});
      if (is_new) result_.trace.findings.push_back(finding);
      ++entry->second.programs;
    }
  }

  void FoldFindings() {
    for (const auto& [key, sighting] : sightings_) {
      if (sighting.programs == 1) continue;
      result_.trace.findings[sighting.index].message +=
          fmt::format(" (likewise in {} programs)", sighting.programs);
    }
  }

  const LaunchContext& launch_;
  const std::function<void()>& kernel_;
  LaunchResult result_;
  SignalBoard board_;
  std::list<Block> resident_;
  size_t next_program_ = 0;
  uint64_t rounds_ = 0;
  std::map<std::tuple<FindingKind, Severity, std::string_view, uint32_t>, Sighting> sightings_;
};

}  // namespace

int CoresFor(const Device& device, LaunchKind kind) { return device.cores(LeadingCore(kind)); }

std::optional<LaunchResult> LaunchKernel(const Device& device, Arena& arena,
                                         const LaunchConfig& config,
                                         const std::function<void()>& kernel) {
  const LaunchContext launch{device, arena, config};
  return Scheduler(launch, kernel).Run();
}

}  // namespace tilebench
