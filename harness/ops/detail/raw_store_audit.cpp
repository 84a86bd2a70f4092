#include "tilebench/ops/detail/raw_store_audit.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "tilebench/chip/emulator/launch.h"
#include "tilebench/ops/detail/raw_stores.h"
#include "tilebench/ops/detail/store_watch.h"

namespace tilebench {
namespace {

class RawStoreAudit {
 public:
  RawStoreAudit(const Deployment& deployment, const std::vector<Tensor>& inputs,
                Execution& execution)
      : deployment_(deployment), inputs_(inputs), execution_(execution) {}

  // `traced_bytes` is how much the traces say was stored in tensor number `index`.
  void Check(size_t index, int64_t traced_bytes) {
    const Allocation& allocation = deployment_.arena().allocations()[index];
    const int64_t bytes = std::ssize(deployment_.ValidBytes(index));
    if (traced_bytes == 0 && deployment_.options().initial_outputs.contains(allocation.name)) {
      CheckRaces(index);
    }
    if (allocation.role == Role::kInput || traced_bytes >= bytes) return;
    const UntouchedBytes untouched = Untouched(index, allocation.role);
    if (traced_bytes + untouched.count >= bytes) return;

    execution_.raw_stores = true;
    for (Trace& trace : execution_.traces) trace.allocations[index].role = Role::kInput;
    if (allocation.role == Role::kWorkspace) return;
    CheckRaces(index);
    if (untouched.count == 0) return;
    Report(FindingKind::kUnwrittenOutput,
           fmt::format("{} of the {} bytes of output '{}' are never written, first [{}, {})",
                       untouched.count, bytes, allocation.name, untouched.begin, untouched.end));
  }

 private:
  using Role = Allocation::Role;

  [[nodiscard]] const Plan& plan() const { return deployment_.plan(); }
  [[nodiscard]] int64_t ElementBytes(size_t index) const {
    return SizeOf(plan().info.tensors[index].dtype);
  }

  void Report(FindingKind kind, std::string message) {
    execution_.traces.back().findings.push_back({kind, Severity::kError, std::move(message)});
  }

  UntouchedBytes Untouched(size_t index, Role role) {
    const std::span<const std::byte> bytes = deployment_.ValidBytes(index);
    if (role == Role::kWorkspace) return {std::ranges::count(bytes, std::byte{kPoisonByte})};
    if (FindUntouched(bytes, {}, ElementBytes(index)).count == 0) return {};
    if (!from_zeros_) {
      from_zeros_.emplace(plan(), deployment_.options());
      from_zeros_->Upload(inputs_, /*output_fill=*/0);
      from_zeros_->Run();
    }
    return FindUntouched(bytes, from_zeros_->ValidBytes(index), ElementBytes(index));
  }

  // Runs the launch again, one block at a time, to see whether two programs store to one element.
  void CheckRaces(size_t index) {
    constexpr int64_t kMostBytesCompared = int64_t{1} << 32;
    const Trace& trace = execution_.traces.back();
    const int64_t programs = std::ssize(trace.programs);
    if (plan().info.launches.size() > 1 || programs < 2 || MayCooperate(trace) ||
        std::ssize(deployment_.ValidBytes(index)) > kMostBytesCompared / programs) {
      return;
    }
    Deployment twin(plan(), deployment_.options());
    twin.Upload(inputs_);
    StoreWatch watch(twin.ValidBytes(index), ElementBytes(index));
    const Launch& launch = plan().info.launches[0];
    const std::vector<uint8_t*> args = twin.ArgumentsOf(launch);
    const LaunchConfig one_core{.kind = launch.kind, .block_dim = trace.block_dim, .cores = 1};
    int program = 0;
    LaunchKernel(plan().param.device, twin.arena(), one_core, [&] {
      launch.entry(args);
      watch.After(program++);
    });
    const std::optional<StoreWatch::Clash>& clash = watch.clash();
    if (!clash) return;
    Report(FindingKind::kCoreRace,
           fmt::format("the {} and the {} both store to bytes [{}, {}) of '{}', which is written "
                       "through raw pointers, in no fixed order; give each core its own bytes",
                       Describe(trace.programs[clash->first_program]),
                       Describe(trace.programs[clash->second_program]), clash->begin, clash->end,
                       plan().info.tensors[index].name));
  }

  const Deployment& deployment_;
  const std::vector<Tensor>& inputs_;
  Execution& execution_;
  std::optional<Deployment> from_zeros_;  // the plan, run on outputs that start as zeros
};

}  // namespace

void AuditRawStores(const Deployment& deployment, const std::vector<Tensor>& inputs,
                    Execution& execution) {
  if (!execution.completed()) return;
  std::ranges::move(CheckGuards(deployment.arena()),
                    std::back_inserter(execution.traces.back().findings));
  const std::vector<int64_t> traced = TracedStoreBytes(deployment.arena(), execution.traces);
  RawStoreAudit audit(deployment, inputs, execution);
  for (size_t index = 0; index < traced.size(); ++index) audit.Check(index, traced[index]);
}

}  // namespace tilebench
