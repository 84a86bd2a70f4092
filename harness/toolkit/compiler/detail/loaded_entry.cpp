#include "tilebench/toolkit/compiler/detail/loaded_entry.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/chip/emulator/hooks.h"
#include "tilebench/chip/emulator/program.h"
#include "tilebench/toolkit/ascendc/basic/system.h"
#include "tilebench/toolkit/ascendc/matmul/matmul.h"
#include "tilebench/toolkit/compiler/detail/recipe.h"

namespace tilebench::loader {
namespace {

using Addresses = std::span<uint8_t* const>;

// It is never unloaded, because the sites in a trace point into it.
class LazyLibrary {
 public:
  explicit LazyLibrary(std::filesystem::path path) : path_(std::move(path)) {}

  EntryFunction Function() {
    const std::scoped_lock lock(mutex_);
    if (function_ != nullptr) return function_;
    // Loading runs the initialisers of globals. They are no work of the program that came first:
    // they set the values that every program starts from.
    const CoreState running = std::exchange(*tilebench_core(), {});
    void* library = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
    *tilebench_core() = running;
    void* symbol = library != nullptr ? dlsym(library, kEntrySymbol) : nullptr;
    if (symbol == nullptr) {
      throw InputError(
          fmt::format("cannot load the compiled kernel: {}; TILEBENCH_CACHE must be a folder that "
                      "programs may run from",
                      dlerror()));
    }
    return function_ = reinterpret_cast<EntryFunction>(symbol);
  }

 private:
  std::filesystem::path path_;
  std::mutex mutex_;
  EntryFunction function_ = nullptr;
};

class Caller {
 public:
  Caller(Libraries libraries, std::vector<Argument> args, std::vector<DeviceTensor> tensors,
         int64_t workspace_offset)
      : vector_(std::move(libraries.vector)),
        cube_(std::move(libraries.cube)),
        args_(std::move(args)),
        tensors_(std::move(tensors)),
        workspace_offset_(workspace_offset) {}

  void Call(Addresses addresses) {
    std::vector<void*> pointers;
    std::vector<std::vector<uint64_t>> lists;
    for (Argument& argument : args_) {
      if (auto* scalar = std::get_if<Scalar>(&argument)) {
        pointers.push_back(scalar->bytes.data());
      } else if (const auto* list = std::get_if<TensorList>(&argument)) {
        pointers.push_back(lists.emplace_back(DescribeList(*list, addresses)).data());
      } else {
        const int64_t offset = IsTensor(argument, kWorkspaceArgument) ? workspace_offset_ : 0;
        pointers.push_back(AddressOf(std::get<std::string>(argument), addresses) + offset);
      }
    }
    // The vendor's wrapper of a kernel does as much, and kernels return early if it has not.
    AscendC::SetSysWorkspace(AddressOf(kWorkspaceArgument, addresses));
    if (const uint8_t* scratch = AddressOf(kMatmulScratch, addresses)) {
      AscendC::lowering::SetMatmulScratch(scratch);
    }
    LazyLibrary& library = Program::Current().core() == CoreKind::kCube ? cube_ : vector_;
    library.Function()(pointers.data());
  }

 private:
  // The count of tensors if none has that name.
  [[nodiscard]] size_t IndexOf(const std::string& name) const {
    return std::ranges::find(tensors_, name, &DeviceTensor::name) - tensors_.begin();
  }
  [[nodiscard]] uint8_t* AddressOf(const std::string& name, Addresses addresses) const {
    const size_t index = IndexOf(name);
    return index < addresses.size() ? addresses[index] : nullptr;
  }

  // In the form that ascendc/basic/tensor_list.h gives. It holds host addresses, which are known
  // only now, and so it lies outside the arena.
  [[nodiscard]] std::vector<uint64_t> DescribeList(const TensorList& list,
                                                   Addresses addresses) const {
    std::vector<uint64_t> words(1);
    for (uint64_t index = 0; index < list.size(); ++index) {
      const Shape& shape = tensors_[IndexOf(list[index])].shape;
      words.push_back(index << 32 | shape.size());
      words.insert(words.end(), shape.begin(), shape.end());
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const std::string& name : list) {
      words.push_back(reinterpret_cast<uint64_t>(AddressOf(name, addresses)));
    }
    return words;
  }

  LazyLibrary vector_;
  LazyLibrary cube_;
  std::vector<Argument> args_;
  std::vector<DeviceTensor> tensors_;
  int64_t workspace_offset_;
};

}  // namespace

Entry LoadedEntry(Libraries libraries, std::vector<Argument> args,
                  std::vector<DeviceTensor> tensors, int64_t workspace_offset) {
  return [caller = std::make_shared<Caller>(std::move(libraries), std::move(args),
                                            std::move(tensors), workspace_offset)](
             Addresses addresses) { caller->Call(addresses); };
}

}  // namespace tilebench::loader
