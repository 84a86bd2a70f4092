#pragma once

#include "tilebench/toolkit/compiler/clang/device_module.h"

// The pass's work on the sources of a host program, each of which is compiled once for the host and
// once for each kind of core.
namespace tilebench::pass {

// Makes each kernel hand its arguments to the runtime, and tells the runtime's calls their lines.
void PrepareHostSide(DeviceModule& module);

// Gives each kernel an entry that fetches those arguments, and drops the host's code. With
// `keeps_externals`, that leaves all that another source could call.
void PrepareDeviceSide(DeviceModule& module, bool keeps_externals);

// kernel_calls.cpp: the KernelCalls that a function leads to.
int32_t CallsOfKernel(const llvm::Function& kernel);

}  // namespace tilebench::pass
