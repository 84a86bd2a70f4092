#pragma once

#include <map>
#include <string>
#include <utility>

#include "tilebench/toolkit/host/mki/launch.h"
#include "tilebench/toolkit/host/mki/op_param.h"
#include "tilebench/toolkit/host/mki/status.h"

// The classes that an Mki operator derives from, and how it registers its own.
// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): the vendor's names
namespace Mki {

// A compiled kernel. Host code only passes it on.
class BinHandle {};

class KernelBase {
 public:
  KernelBase(std::string name, const BinHandle* handle) : name_(std::move(name)), handle_(handle) {}
  virtual ~KernelBase() = default;

  [[nodiscard]] virtual std::string GetName() const { return name_; }
  [[nodiscard]] virtual const KernelInfo& GetKernelInfo() const { return kernelInfo_; }
  [[nodiscard]] virtual bool CanSupport(const LaunchParam& param) const;
  [[nodiscard]] virtual uint64_t GetTilingSize(const LaunchParam& /*param*/) const {
    return launchBufferSize_;
  }
  // Checks the call, makes room for the tiling, and calls InitImpl.
  virtual Status Init(const LaunchParam& param);

 protected:
  virtual Status InitImpl(const LaunchParam& param);
  [[nodiscard]] const BinHandle* GetBinHandle() const { return handle_; }

  uint32_t launchBufferSize_ = 0;
  KernelInfo kernelInfo_;

 private:
  std::string name_;
  const BinHandle* handle_;
};
using Kernel = KernelBase;

class OperationBase {
 public:
  explicit OperationBase(std::string name) noexcept : opName_(std::move(name)) {}
  virtual ~OperationBase() = default;

  [[nodiscard]] virtual std::string GetName() const { return opName_; }
  [[nodiscard]] virtual int64_t GetInputNum(const Any& /*param*/) const { return 1; }
  [[nodiscard]] virtual int64_t GetOutputNum(const Any& /*param*/) const { return 1; }
  virtual Status InferShape(LaunchParam& param) const {
    return InferShapeImpl(param, param.GetOutTensors());
  }
  // Whether the outputs are those that InferShapeImpl gives.
  [[nodiscard]] virtual bool IsConsistent(const LaunchParam& param) const;
  [[nodiscard]] virtual Kernel* GetBestKernel(const LaunchParam& param) const = 0;
  // A new one, which the caller owns; or null.
  [[nodiscard]] virtual Kernel* GetKernelByName(const std::string& name) const;

 protected:
  virtual Status InferShapeImpl(const LaunchParam& param, SVector<Tensor>& outputs) const = 0;

  std::string opName_;
};
using Operation = OperationBase;

}  // namespace Mki

namespace OpSpace {
using namespace Mki;  // NOLINT(google-build-using-namespace): sources lean on it
}

namespace tilebench::host {

// By the names of their classes.
std::map<std::string, Mki::Operation* (*)()>& MkiOperations();
std::map<std::string, Mki::Kernel* (*)(const Mki::BinHandle*)>& MkiKernels();

}  // namespace tilebench::host

#define REG_OPERATION(Class)                                                   \
  static const auto tilebench_registered_##Class = (                           \
      TILEBENCH_REGISTER_OP_PARAM,                                             \
      ::tilebench::host::MkiOperations()[#Class] = []() -> ::Mki::Operation* { \
        return new Class(#Class);                                              \
      })
#define REG_KERNEL_BASE(Class)                                                     \
  static const auto tilebench_registered_##Class = (                               \
      TILEBENCH_REGISTER_OP_PARAM,                                                 \
      ::tilebench::host::MkiKernels()[#Class] = [](const ::Mki::BinHandle* handle) \
          -> ::Mki::Kernel* { return new Class(#Class, handle); })
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
