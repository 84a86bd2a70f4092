#include <fmt/core.h>

#include "tilebench/chip/timing/bank_stalls.h"
#include "tilebench/commands/explain/checks/checks.h"
#include "tilebench/commands/explain/explain.h"

namespace tilebench::detail {
namespace {

// A vector instruction without operands meets no conflict, and otherwise costs the same.
void RemoveBankConflicts(const Trace& /*trace*/, ProgramTrace& program) {
  for (Event& event : program.events.Edit()) {
    if (event.opcode == Opcode::kVector) event.region_count = 0;
  }
}

}  // namespace

std::optional<Advice> CheckBanks(const TracedCase& traced) {
  constexpr int kBankGroupBytes = 32;
  SiteWeights sites;
  for (const Trace& trace : traced.traces) {
    for (const ProgramTrace& program : trace.programs) {
      const std::vector<float> stalls = BankStallCycles(program, traced.device);
      for (size_t i = 0; i < stalls.size(); ++i) {
        if (stalls[i] > 0) sites.Add(program.events[i].site, stalls[i]);
      }
    }
  }
  if (sites.count() == 0) return std::nullopt;
  const int period = traced.chip().vector.bank_groups * kBankGroupBytes;
  return Advice{AdviceKind::kBankOffset,
                fmt::format("shift one operand by {} B in UB, or pad a strided one's rows by {} B",
                            period / 2, kBankGroupBytes),
                fmt::format("{} vector instructions lose {:.0f} cycles each to bank conflicts",
                            sites.count(), sites.weight() / sites.count()),
                sites.Worst(), traced.GainIfEdited(RemoveBankConflicts)};
}

std::optional<Advice> CheckScalarAccess(const TracedCase& traced) {
  constexpr int64_t kManyPerProgram = 64;  // more than reading a tiling takes
  SiteWeights sites;
  traced.ForEachEvent([&](const Trace&, const ProgramTrace&, const Event& event) {
    if (event.opcode == Opcode::kScalar && event.region_count > 0) sites.Add(event.site, event.m);
  });
  const int64_t blocks = traced.traces[LongestLaunch(traced.timing.warm)].block_dim;
  if (sites.weight() < kManyPerProgram * blocks) return std::nullopt;
  return Advice{AdviceKind::kScalarAccess,
                "use copies and vector instructions instead of single elements",
                fmt::format("the scalar unit reads or writes {:.0f} elements", sites.weight()),
                sites.Worst(),
                traced.GainOnOtherChip([](TimingConstants& chip) {
                  chip.scalar.local_access_cycles = chip.scalar.local_write_cycles = 0;
                  chip.scalar.global_access_cycles = chip.scalar.cache_miss_cycles = 0;
                }),
                /*gain_is_bound=*/true};
}

std::optional<Advice> CheckBalance(const TracedCase& traced) {
  constexpr double kLongWait = 0.15;  // of the case's time
  const LaunchTiming& launch = traced.timing.warm[LongestLaunch(traced.timing.warm)];
  const CoreKind kind = launch.CriticalPipe().core;
  const Balance balance = BalanceOf(launch.on(kind));
  // Cores start one after another, and with equal work end so too.
  const double stagger_us = launch.dispatch_us - traced.device.timing->launch.base_ns / 1000;
  const double idle_us = balance.last_us - balance.mean_us;
  const double total_us = TotalMicroseconds(traced.timing.warm);
  if (idle_us - stagger_us / 2 < kLongWait * total_us) return std::nullopt;
  return Advice{.kind = AdviceKind::kBalance,
                .remedy = "share the work more evenly among the cores",
                .evidence = fmt::format(
                    "the {} cores finish at {:.2f} us on average, and the last at {:.2f} us",
                    Name(kind), balance.mean_us, balance.last_us),
                .gain = idle_us / total_us,
                .gain_is_bound = true};
}

std::optional<Advice> CheckProgramCount(const TracedCase& traced) {
  const Trace& trace = traced.traces[LongestLaunch(traced.timing.warm)];
  if (trace.block_dim <= trace.cores) return std::nullopt;
  return Advice{AdviceKind::kFewerPrograms,
                "launch one block a core, and loop inside it",
                fmt::format("{} blocks take turns on {} cores, and each start costs {:.0f} ns",
                            trace.block_dim, trace.cores, traced.chip().launch.program_ns),
                {},
                traced.GainOnOtherChip([](TimingConstants& chip) { chip.launch.program_ns = 0; })};
}

}  // namespace tilebench::detail
