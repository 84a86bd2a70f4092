// <<<>>>, ACLRT_LAUNCH_KERNEL and the CPU test interface, which all end in RunKernel.
#include "tilebench/toolkit/program/launch.h"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <optional>
#include <sstream>

#include "tilebench/base/stopwatch.h"
#include "tilebench/chip/device/architecture.h"
#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/ops/params.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"
#include "tilebench/toolkit/ascendc/matmul/matmul.h"
#include "tilebench/toolkit/program/cpu_interface.h"
#include "tilebench/toolkit/program/detail/kernels.h"
#include "tilebench/toolkit/program/detail/log.h"
#include "tilebench/toolkit/program/detail/session.h"

namespace tilebench::program {
namespace {

struct KernelArgument {
  ParameterKind kind;
  std::string bytes;

  [[nodiscard]] bool is_pointer() const {
    return kind == ParameterKind::kPointer || kind == ParameterKind::kWorkspace;
  }
  template <typename Value>
  [[nodiscard]] Value As() const {
    Value value;
    std::memcpy(static_cast<void*>(&value), bytes.data(), sizeof value);
    return value;
  }
  // An integer is cut to its low bytes.
  void Set(const void* value) { std::memcpy(bytes.data(), value, bytes.size()); }
};
using KernelArguments = std::vector<KernelArgument>;

// A call of a kernel on the host, whose launch is to follow.
struct StagedCall {
  const KernelRecord* record;
  KernelArguments arguments;
};

thread_local std::optional<StagedCall> staged_call;
const KernelArguments* running_arguments = nullptr;
std::optional<KernelMode> cpu_mode;
uint64_t cpu_tiling_key = 0;

// Zeros, of each parameter's size.
KernelArguments BlankArguments(const KernelRecord& record) {
  KernelArguments arguments;
  std::istringstream parameters(record.parameters);
  char kind = 0;
  for (size_t bytes = 0; parameters >> kind >> bytes;) {
    arguments.push_back({static_cast<ParameterKind>(kind), std::string(bytes, '\0')});
  }
  return arguments;
}

// As the vendor's launcher takes it: a struct may come by its address.
bool Convert(const LooseArgument& given, KernelArgument& argument) {
  const size_t bytes = argument.bytes.size();
  const auto narrow = static_cast<float>(given.real);
  const void* value = nullptr;
  if (argument.is_pointer()) {
    const bool is_null = given.is_number && given.integer == 0;
    if (given.is_pointer || is_null) value = static_cast<const void*>(&given.pointer);
  } else if (given.is_pointer) {
    if (argument.kind == ParameterKind::kBytes) value = given.pointer;
  } else if (given.is_number && argument.kind == ParameterKind::kInteger) {
    if (bytes <= sizeof given.integer) value = &given.integer;
  } else if (given.is_number && argument.kind == ParameterKind::kFloat && bytes >= sizeof narrow) {
    value = bytes == sizeof narrow ? static_cast<const void*>(&narrow) : &given.real;
  } else if (given.size == bytes) {
    value = given.bytes;
  }
  if (value != nullptr) argument.Set(value);
  return value != nullptr;
}

[[noreturn]] void RefuseLaunch(const ApiCall& call, const std::string& problem) {
  call.runtime.Report(FindingKind::kIllegalInstruction, call.site, problem);
  call.session.Stop();
}

// A chip cannot follow a pointer to the host's stack or heap, though our cores could. So the kernel
// gets one that faults. Returns their numbers, from 1.
std::vector<int64_t> HideHostPointers(const Runtime& runtime, KernelArguments& arguments) {
  constexpr uint64_t kUnusable = 512;
  std::vector<int64_t> hidden;
  for (KernelArgument& argument : arguments) {
    const void* pointer = argument.is_pointer() ? argument.As<const void*>() : nullptr;
    if (pointer == nullptr || runtime.AllocationAt(pointer) != nullptr) continue;
    argument.Set(&kUnusable);
    hidden.push_back(&argument - arguments.data() + 1);
  }
  return hidden;
}

// The vendor's wrapper keeps the first part of a workspace for the system, and passes on the rest.
uint8_t* TakeSystemWorkspace(int workspace_from_end, KernelArguments& arguments) {
  for (KernelArgument& argument : arguments) {
    const bool is_marked = argument.kind == ParameterKind::kWorkspace ||
                           arguments.data() + arguments.size() - &argument == workspace_from_end;
    auto* system = is_marked && argument.is_pointer() ? argument.As<uint8_t*>() : nullptr;
    if (system == nullptr) continue;
    const uint8_t* users = system + AscendC::RESERVED_WORKSPACE;
    argument.Set(static_cast<const void*>(&users));
    return system;
  }
  return nullptr;
}

// Each stream has its own, since its launches may overlap another's.
const std::byte* MatmulScratchOf(Session& session, int stream) {
  static std::map<int, const std::byte*> scratch;
  if (!scratch.contains(stream)) {
    scratch[stream] = session.runtime.Allocate(
        {.name = "Matmul's workspace",
         .role = Allocation::Role::kWorkspace,
         .bytes = AscendC::lowering::kMailboxBlocks *
                  (session.device.capacity(Space::kL0C) + session.device.capacity(Space::kUb))});
  }
  return scratch[stream];
}

LaunchConfig ConfigOf(const ApiCall& call, const DeviceKernel& kernel, uint32_t blocks) {
  // A program cannot start again, so this is as much as a machine is likely to hold.
  constexpr int64_t kTraceBudget = int64_t{2} << 30;
  constexpr LaunchKind kKindOfMode[] = {LaunchKind::kMix, LaunchKind::kCube, LaunchKind::kVector};
  const Settings& settings = call.session.settings;
  LaunchCores cores = kernel.Cores();
  if (cpu_mode) cores.kind = kKindOfMode[static_cast<int>(*cpu_mode)];
  // Tests leave the default mode on, or set it, for kernels that use one kind of core.
  if (kernel.cube == nullptr) cores.kind = LaunchKind::kVector;
  if (kernel.vector == nullptr) cores.kind = LaunchKind::kCube;
  if (blocks < 1 || blocks > kMaxBlockDim) {
    RefuseLaunch(call,
                 fmt::format("asks for {} blocks; a launch takes 1 to {}", blocks, kMaxBlockDim));
  }
  if (cores.vectors_per_cube > kVectorsPerCube) {
    RefuseLaunch(call, fmt::format("asks for {} vector cores to a cube", cores.vectors_per_cube));
  }
  return {.kind = cores.kind,
          .block_dim = static_cast<int>(blocks),
          .atomic_order_seed = static_cast<uint64_t>(settings.atomic_order_seed),
          .trace_budget = kTraceBudget,
          .vectors_per_cube = cores.vectors_per_cube,
          .auto_sync = settings.auto_sync,
          .waived = FindingKinds(settings.waived),
          .reserves_workspace = !settings.uses_cpu_interface};
}

// A fault ends the program, whose later work would only show its effects.
void RunKernel(const ApiCall& call, const DeviceKernel& kernel, KernelArguments arguments,
               uint32_t blocks, aclrtStream stream_handle) {
  Session& session = call.session;
  const std::optional<int> stream = call.StreamOf(stream_handle);
  if (!stream) session.Stop();
  LaunchConfig config = ConfigOf(call, kernel, blocks);
  std::vector<int64_t> host_pointers;
  if (!session.settings.uses_cpu_interface) {
    host_pointers = HideHostPointers(call.runtime, arguments);
    config.system_workspace = TakeSystemWorkspace(session.settings.workspace_from_end, arguments);
  }
  const std::byte* scratch =
      config.kind == LaunchKind::kMix ? MatmulScratchOf(session, *stream) : nullptr;

  const Stopwatch watch;
  running_arguments = &arguments;
  const auto run = [&] {
    if (scratch != nullptr) AscendC::lowering::SetMatmulScratch(scratch);
    (Program::Current().core() == CoreKind::kCube ? kernel.cube : kernel.vector)->entry();
  };
  const LaunchResult result = call.runtime.Launch(config, run, {call.site, *stream}).value();
  std::fwrite(result.printed.data(), 1, result.printed.size(), stdout);

  const Trace& trace = call.runtime.traces().back();
  if (result.over_budget && trace.completed) {
    session.Stop(fmt::format("{}: its trace is too long to keep; give it a smaller problem",
                             Describe(call.site)));
  }
  LogLaunch({kernel.any().name, Describe(call.site)}, trace, watch.Seconds());
  if (trace.completed) return;
  for (const int64_t number : host_pointers) {
    LogFinding({FindingKind::kOutOfBounds, Severity::kWarning,
                fmt::format("{}: argument {} is no device address, so the kernel cannot use it",
                            Describe(call.site), number)});
  }
  session.Stop();
}

void RefuseCallWithoutLaunch() {
  if (!staged_call) return;
  const ApiCall call(staged_call->record->name);
  RefuseLaunch(call, "is a kernel, and the host has called it without <<<>>> or ICPU_RUN_KF");
}

// It reports a thread's last call of a kernel, if no launch has followed.
struct LastCallCheck {
  // NOLINTNEXTLINE(bugprone-exception-escape): the program ends either way
  ~LastCallCheck() { RefuseCallWithoutLaunch(); }
};

}  // namespace

uint32_t LaunchByName(const char* kernel, uint32_t blocks, void* stream,
                      std::initializer_list<LooseArgument> arguments) {
  ApiCall call(kernel);
  call.site.call = kernel;
  const DeviceKernel* found = FindKernel(&KernelRecord::name, kernel);
  if (found == nullptr) {
    call.session.Stop(fmt::format("{}: none of the program's sources has a kernel of that name",
                                  Describe(call.site)));
  }
  KernelArguments converted = BlankArguments(found->any());
  if (arguments.size() != converted.size()) {
    RefuseLaunch(call, fmt::format("takes {} arguments, and is given {}", converted.size(),
                                   arguments.size()));
  }
  for (size_t index = 0; index < converted.size(); ++index) {
    if (Convert(arguments.begin()[index], converted[index])) continue;
    RefuseLaunch(call, fmt::format("argument {} is not of its parameter's type", index + 1));
  }
  RunKernel(call, *found, std::move(converted), blocks, stream);
  return ACL_SUCCESS;
}

void SetTilingKey(uint64_t key) { cpu_tiling_key = key; }
uint64_t TilingKey() { return cpu_tiling_key; }
void FinishCpuLaunch() { ApiCall("ICPU_RUN_KF").runtime.streams().SynchronizeAll(); }

// NOLINTBEGIN(readability-identifier-naming): the kernel compiler knows these names
extern "C" void tilebench_stage(const KernelRecord* record, const void* const* addresses) {
  RefuseCallWithoutLaunch();
  thread_local const LastCallCheck check;
  staged_call = {record, BlankArguments(*record)};
  for (KernelArgument& argument : staged_call->arguments) argument.Set(*addresses++);
}

extern "C" const void* tilebench_argument(int32_t index) {
  return (*running_arguments)[index].bytes.data();
}
// NOLINTEND(readability-identifier-naming)

}  // namespace tilebench::program

void tilebench_launch(int lines_back, uint32_t blocks, tilebench::program::UnusedSetting /*unused*/,
                      void* stream) {
  using namespace tilebench::program;  // NOLINT(google-build-using-namespace)
  ApiCall call("a launch");
  std::optional<StagedCall> staged = std::exchange(staged_call, std::nullopt);
  call.site.call = staged ? staged->record->name : "the launch";
  call.site.line -= lines_back;
  if (!staged) RefuseLaunch(call, "what it calls is not a __global__ function, and calls none");
  const DeviceKernel* kernel = FindKernel(&tilebench::KernelRecord::symbol, staged->record->symbol);
  if (kernel == nullptr) {
    call.session.Stop(
        fmt::format("{}: the device's side of its source has no such kernel; does an #if hide it "
                    "or its launch?",
                    Describe(call.site)));
  }
  RunKernel(call, *kernel, std::move(staged->arguments), blocks, stream);
}

namespace AscendC {

void* GmAlloc(size_t bytes) {
  const tilebench::program::ApiCall call("GmAlloc");
  return call.session.Allocate(bytes, tilebench::Allocation::Reach::kBoth, call.site);
}

void GmFree(void* memory) {
  const tilebench::program::ApiCall call("GmFree");
  if (memory != nullptr) call.runtime.Free(memory, tilebench::Allocation::Reach::kBoth, call.site);
}

void SetKernelMode(KernelMode mode) { tilebench::program::cpu_mode = mode; }

}  // namespace AscendC
