#include "tilebench/ops/detail/deployment.h"

#include <algorithm>
#include <cstring>

#include "tilebench/base/parallel.h"
#include "tilebench/base/stopwatch.h"
#include "tilebench/chip/emulator/launch.h"
#include "tilebench/chip/emulator/recorder.h"
#include "tilebench/chip/emulator/running_program.h"
#include "tilebench/ops/detail/untraced_stores.h"

namespace tilebench {
namespace {

template <typename Named>
std::optional<size_t> IndexOf(const std::vector<Named>& all, const std::string& name) {
  const auto found = std::ranges::find(all, name, &Named::name);
  return found == all.end() ? std::nullopt : std::optional<size_t>(found - all.begin());
}

}  // namespace

Deployment::Deployment(const Plan& plan, ExecuteOptions options)
    : plan_(plan),
      options_(std::move(options)),
      runtime_(plan.param.device, Arena::BytesFor(Allocations())) {
  for (Allocation& allocation : Allocations()) runtime_.Allocate(std::move(allocation));
}

void Deployment::Upload(const std::vector<Tensor>& inputs) {
  PoisonGuards(arena_);
  for (size_t index = 0; index < tensors().size(); ++index) {
    const DeviceTensor& tensor = tensors()[index];
    const Allocation& allocation = arena_.allocations()[index];
    std::byte* bytes = arena_.base() + allocation.offset;
    if (!tensor.content.empty()) {
      std::ranges::copy(tensor.content, bytes);
    } else if (const Tensor* given = InitialValues(tensor.name, inputs)) {
      ToDevice(given->As(tensor.dtype).Reshaped(tensor.shape), tensor.layout, bytes);
    } else {
      constexpr int64_t kGrain = 2 << 20;
      ParallelChunks(allocation.bytes, kGrain, [&](int64_t begin, int64_t end) {
        std::memset(bytes + begin, kPoisonByte, end - begin);
      });
    }
  }
}

void Deployment::UploadTilings() {
  for (size_t index = 0; index < tensors().size(); ++index) {
    const Allocation& allocation = arena_.allocations()[index];
    std::ranges::copy(tensors()[index].content, arena_.base() + allocation.offset);
    if (tensors()[index].content.empty()) arena_.Conceal(allocation);
  }
}

std::optional<Execution> Deployment::Run(int64_t trace_budget) {
  ClearPrintLog();
  if (options_.recorder != nullptr) options_.recorder->OnStart(plan_.param.device, arena_);
  Execution execution;
  const Stopwatch stopwatch;
  for (const Launch& launch : plan_.info.launches) {
    const std::vector<uint8_t*> args = ArgumentsOf(launch);
    const LaunchConfig config{launch.kind,
                              static_cast<int>(launch.block_dim),
                              launch.cores,
                              options_.timing_only,
                              options_.atomic_order_seed,
                              trace_budget,
                              options_.debugger,
                              launch.vectors_per_cube,
                              launch.auto_sync,
                              AddressOf(launch.system_workspace),
                              options_.waived,
                              options_.recorder};
    const std::optional<LaunchResult> result = runtime_.Launch(config, [&] { launch.entry(args); });
    if (!result) return std::nullopt;
    Trace& trace = runtime_.traces().back();
    over_budget_ = over_budget_ || (result->over_budget && trace.completed);
    execution.printed += result->printed;
    // The hazard check wants every byte of an output's allocation written.
    for (size_t index = 0; index < tensors().size(); ++index) {
      trace.allocations[index].bytes = ValidBytes(index);
    }
    if (!trace.completed) break;
  }
  execution.traces = std::move(runtime_.traces());
  execution.host_seconds = stopwatch.Seconds();
  if (!options_.timing_only) AccountForUntracedStores(arena_, execution.traces);
  return execution;
}

std::vector<Tensor> Deployment::Download() {
  // A plain output keeps the arena alive, while the reference needs the memory.
  for (const Allocation& allocation : arena_.allocations()) {
    if (!IndexOf(plan_.param.outputs, allocation.name)) {
      arena_.memory()->Discard(allocation.offset, allocation.bytes);
    }
  }
  std::vector<Tensor> outputs;
  for (const TensorSpec& spec : plan_.param.outputs) {
    const size_t index = TensorIndex(spec.name);
    const DeviceTensor& tensor = tensors()[index];
    const int64_t offset = arena_.allocations()[index].offset;
    outputs.push_back(
        IsPlain(tensor.layout.format)
            ? Tensor::View(arena_.memory(), offset, tensor.dtype, spec.shape)
            : FromDevice(arena_.base() + offset, tensor.dtype, tensor.shape, tensor.layout)
                  .Reshaped(spec.shape));
  }
  return outputs;
}

size_t Deployment::TensorIndex(const std::string& name) const {
  return IndexOf(tensors(), name).value();
}

std::vector<Allocation> Deployment::Allocations() const {
  std::vector<Allocation> allocations;
  for (const DeviceTensor& tensor : tensors()) {
    Role role = IndexOf(plan_.param.outputs, tensor.name) ? Role::kOutput : Role::kWorkspace;
    if (!tensor.content.empty() || IndexOf(plan_.param.inputs, tensor.name) ||
        options_.initial_outputs.contains(tensor.name)) {
      role = Role::kInput;
    }
    const bool read_only =
        IndexOf(plan_.param.inputs, tensor.name) && !IndexOf(plan_.param.outputs, tensor.name);
    allocations.push_back({tensor.name, role, tensor.home, 0, DeviceBytes(tensor), read_only});
  }
  return allocations;
}

const Tensor* Deployment::InitialValues(const std::string& name,
                                        const std::vector<Tensor>& inputs) const {
  if (const auto index = IndexOf(plan_.param.inputs, name)) return &inputs.at(*index);
  const auto found = options_.initial_outputs.find(name);
  return found == options_.initial_outputs.end() ? nullptr : &found->second;
}

uint8_t* Deployment::AddressOf(const std::string& name) const {
  if (name.empty()) return nullptr;
  return reinterpret_cast<uint8_t*>(arena_.base()) + arena_.allocations()[TensorIndex(name)].offset;
}

std::vector<uint8_t*> Deployment::ArgumentsOf(const Launch& launch) const {
  std::vector<uint8_t*> args;
  for (const std::string& name : launch.Arguments()) args.push_back(AddressOf(name));
  return args;
}

int64_t Deployment::ValidBytes(size_t index) const {
  const Allocation& allocation = arena_.allocations()[index];
  const auto valid = options_.valid_elements.find(allocation.name);
  if (valid == options_.valid_elements.end()) return allocation.bytes;
  return valid->second * SizeOf(tensors()[index].dtype);
}

}  // namespace tilebench
