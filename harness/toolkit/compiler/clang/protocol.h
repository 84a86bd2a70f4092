#pragma once

// What tilebench and its plugin for clang agree on.
//
// Given a file's name as its argument, the plugin writes there what clang understood of a source:
//
//   {"functions": [{"name": "add", "offset": 812, "is_kernel": true}],
//    "cores": {"cubes": 1, "vectors": 2},
//    "uses": {"cube": true, "vector": false, "matmul_service": true},
//    "errors": [{"file": "add.cpp", "line": 12, "text": "...",
//                "unknown": "Ad", "scope": "AscendC", "suggestion": "Add"}]}
//
// `functions` are the declarations at namespace scope in the user's files, with the offset of each
// name in the compiler's input. `cores` is what the entry's attributes or task type ask for, if
// they do. `uses` says which kinds of call the user's code makes, in any branch. An error has
// `unknown` if it is about a name that nothing declares.
namespace tilebench {

// The exported function of a compiled kernel.
constexpr const char* kEntrySymbol = "tilebench_entry";

// As ascendc/basic/keywords.h spells them.
constexpr const char* kKernelAnnotation = "tilebench.kernel";
constexpr const char* kBlockLocalAnnotation = "tilebench.block_local";
constexpr const char* kCoresAnnotation = "tilebench.cores";
constexpr const char* kDefaultTaskAnnotation = "tilebench.default_task";
constexpr const char* kTaskAnnotation = "tilebench.task";

}  // namespace tilebench
