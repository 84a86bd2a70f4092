#pragma once

#include <cstdint>

// What tilebench and its plugin for clang agree on.
//
// Given a file's name as its argument, the plugin writes there what clang understood of a source:
//
//   {"functions": [{"name": "add", "offset": 812, "is_kernel": true}],
//    "cores": {"cubes": 1, "vectors": 2},
//    "uses": {"cube": true, "vector": false, "matmul_service": true},
//    "kernel_cores": [{"cubes": 0, "vectors": 1}],
//    "errors": [{"file": "add.cpp", "line": 12, "text": "...",
//                "unknown": "Ad", "scope": "AscendC", "suggestion": "Add"}]}
//
// `functions` are the declarations at namespace scope in the user's files, with the offset of each
// name in the compiler's input. `cores` is what the entry's attributes or task type ask for, if
// they do. `uses` says which kinds of call the user's code makes, in any branch. An error has
// `unknown` if it is about a name that nothing declares.
//
// A second argument is the source's Side. For a host program, `kernel_cores` has what each of its
// kernels asks for, or zeros.
namespace tilebench {

// The exported function of a compiled kernel.
constexpr const char* kEntrySymbol = "tilebench_entry";

// The section that holds the constant arrays which a kernel reads as GM.
constexpr const char* kTablesSection = "tilebench_tables";

// As ascendc/basic/keywords.h spells them.
constexpr const char* kKernelAnnotation = "tilebench.kernel";
constexpr const char* kBlockLocalAnnotation = "tilebench.block_local";
constexpr const char* kCoresAnnotation = "tilebench.cores";
constexpr const char* kDefaultTaskAnnotation = "tilebench.default_task";
constexpr const char* kTaskAnnotation = "tilebench.task";
constexpr const char* kWorkspaceAnnotation = "tilebench.workspace";

enum class Side : char {
  // No program: one kernel, called from kEntrySymbol. It is built as for a CPU, or as for the chip.
  kKernel = 'k',
  kChipKernel = 'c',
  kHost = 'h',
  kDevice = 'd',
  kLinkedDevice = 'l',  // device code that calls from one source into another
};
constexpr bool IsProgram(Side side) { return side != Side::kKernel && side != Side::kChipKernel; }
// Inside the plugin, the front end leaves it here for the pass.
inline Side compiled_side = Side::kKernel;

// What the front end tells the pass of a program's kernel. After the first come lines with its
// name, its parameters, its two counts of cores, and its file if it is static. After the second,
// on each parameter, comes its size.
constexpr const char* kProgramKernelAnnotation = "tilebench.program_kernel ";
constexpr const char* kParameterAnnotation = "tilebench.parameter ";

// `kernel<<<blocks, l2, stream>>>(x)` is compiled as `kernel(x), tilebench_launch(...)`. On the
// host's side, a kernel only passes its record and its arguments to tilebench_stage.
constexpr const char* kLaunchFunction = "tilebench_launch";

enum class ParameterKind : char {
  kPointer = 'p',
  kWorkspace = 'w',
  kInteger = 'i',
  kFloat = 'f',
  kBytes = 'b',
};

// The families of Ascend C calls that a kernel's code makes.
enum KernelCalls : uint8_t { kCubeCalls = 1, kVectorCalls = 2, kEitherCoresCalls = 4 };

// A program's kernel, as compiled for one side. When a device library is loaded, it passes each of
// its own to tilebench_add_kernel.
struct KernelRecord {
  const char* symbol;  // the same on every side
  const char* name;
  const char* parameters;  // the kind and the size of each, and a space: "p8 p8 i4 "
  void (*entry)();         // takes the address of each argument from tilebench_argument
  int32_t cubes;           // both are 0 if the source does not say
  int32_t vectors;
  int32_t calls;
};

}  // namespace tilebench
