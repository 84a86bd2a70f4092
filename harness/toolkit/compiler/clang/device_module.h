#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <string>

// The kernel compiler's LLVM pass. It runs on the front end's output, before any optimisation that
// knows the host, and makes device code report to chip/emulator/hooks.h.
namespace tilebench::pass {

// Who wrote a function, by the file that its line table names.
enum class Owner : uint8_t {
  kKernel,
  kToolkit,  // our headers, whose calls have costs of their own
  kLibrary,  // standard headers and plain arithmetic, which count where they are used in place
};

Owner OwnerOf(const llvm::Function& function);

// The name that the kernel's source has for what it calls. Empty for an operator, a destructor, a
// pointer or the inside of one of our macros, where the callee knows better what it does.
std::string NameOfCall(const llvm::Function* callee);

// A module, and the pieces of IR that every step of the pass adds to it.
class DeviceModule {
 public:
  explicit DeviceModule(llvm::Module& module) : module_(module) {}

  [[nodiscard]] llvm::Module& ir() const { return module_; }
  // Those with a body.
  [[nodiscard]] std::vector<llvm::Function*> Functions() const;

  // The function's CoreState*, and the address of the field that is `offset` bytes into it.
  llvm::Value* Core(llvm::Function& function);
  llvm::Value* CoreField(llvm::IRBuilder<>& builder, size_t offset);

  // A Site, as a value. Its line is the kernel's own that led to `at`; if none did, it has no file.
  llvm::Constant* Site(llvm::StringRef call, const llvm::Instruction& at);
  llvm::Constant* String(llvm::StringRef text);
  // The address of a new constant struct.
  llvm::Constant* Struct(llvm::ArrayRef<llvm::Constant*> fields);
  // Calls a hook that returns a pointer. The CoreState* goes before the arguments.
  llvm::Value* CallHook(llvm::IRBuilder<>& builder, llvm::StringRef name,
                        llvm::ArrayRef<llvm::Value*> arguments);

 private:
  llvm::Module& module_;
  llvm::DenseMap<llvm::Function*, llvm::Value*> cores_;
  llvm::StringMap<llvm::Constant*> strings_;
};

using Variables = llvm::SmallPtrSet<llvm::Value*, 4>;

// The steps, in order. simplify.cpp: turns the kernel's functions into what is then counted.
void Simplify(DeviceModule& module);
// scalar_work.cpp
void CountScalarWork(DeviceModule& module);
// sites.cpp: tells each call, loop and division its source line.
void MarkSites(DeviceModule& module);
// host_only.cpp: makes a core stop at what the vendor's compiler refuses in device code.
void RefuseHostOnlyCode(DeviceModule& module);
// accesses.cpp: sends loads and stores that may reach the chip's memory through a hook.
void TraceAccesses(DeviceModule& module);
// arithmetic.cpp: tells a recorder, if there is one, of each floating-point operation.
void TraceArithmetic(DeviceModule& module);
// variables.cpp: gives each program its own mutable globals.
void RedirectVariables(DeviceModule& module, const Variables& block_local);
// tables.cpp: points a GlobalTensor at the device's copy of a constant array.
void RedirectTables(DeviceModule& module);
// divisions.cpp: reports an integer division by zero, which unless it `traps` is one by 1.
void GuardDivisions(DeviceModule& module, bool traps);

}  // namespace tilebench::pass
