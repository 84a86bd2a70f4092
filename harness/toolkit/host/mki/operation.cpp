#include "tilebench/toolkit/host/mki/operation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdarg>
#include <cstring>
#include <numeric>

#include "tilebench/toolkit/host/framework/logging.h"

namespace tilebench::host {

OpParamType& RegisteredOpParam() {
  static OpParamType type;
  return type;
}

std::map<std::string, Mki::Operation* (*)()>& MkiOperations() {
  static std::map<std::string, Mki::Operation* (*)()> operations;
  return operations;
}

std::map<std::string, Mki::Kernel* (*)(const Mki::BinHandle*)>& MkiKernels() {
  static std::map<std::string, Mki::Kernel* (*)(const Mki::BinHandle*)> kernels;
  return kernels;
}

}  // namespace tilebench::host

namespace Mki {
namespace {

constexpr size_t kGuardBytes = 64 << 10;
constexpr uint8_t kGuardByte = 0xA5;

// Logs what the framework itself finds wrong, which has no line of the user's.
bool Refuse(const std::string& reason) {
  LogStream("", 0) << reason;
  return false;
}

}  // namespace

std::string Status::ToString() const {
  return Ok() ? "ok" : fmt::format("error {}{}{}", code_, message_.empty() ? "" : ", ", message_);
}

LogStream::~LogStream() { tilebench::host::LogError(file_, line_, "%s", text_.str().c_str()); }

void LogStream::Format(const char* format, ...) {  // NOLINT(cert-dcl50-cpp)
  char text[1024];
  va_list values;
  va_start(values, format);
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  text_ << text;
}

std::string LaunchParam::ToString() const {
  std::string text;
  for (const Tensor& input : inputs_) text += fmt::format("in {}; ", input.ToString());
  for (const Tensor& output : outputs_) text += fmt::format("out {}; ", output.ToString());
  return text;
}

bool CheckInTensors(const LaunchParam& param) {
  constexpr size_t kMaxRank = 8;
  return std::ranges::all_of(param.GetInTensors(), [](const Tensor& input) {
    return CheckEmptyTensor(input) || (input.Numel() > 0 && input.desc.dims.size() <= kMaxRank) ||
           Refuse("Mki takes inputs of 1 to 8 dimensions, and not " + input.ToString());
  });
}

void KernelInfo::AllocTilingHost(uint64_t bytes) {
  tiling_.assign(bytes, 0);
  tiling_.resize(bytes + kGuardBytes, kGuardByte);
  tiling_size_ = used_size_ = const_offset_ = bytes;
}

bool KernelInfo::IsTilingOverrun() const {
  return std::any_of(tiling_.data() + tiling_size_, tiling_.data() + tiling_.size(),
                     [](uint8_t byte) { return byte != kGuardByte; });
}

uint64_t KernelInfo::GetTotalScratchSize() const {
  return std::accumulate(scratch_.begin(), scratch_.end(), uint64_t{0});
}

bool KernelInfo::AddConstant(ConstTensorInfo info, const void* data, size_t bytes) {
  uint64_t offset = const_offset_;
  for (const ConstTensorInfo& earlier : constants_) offset += earlier.size;
  if (offset >= tiling_size_ || bytes > tiling_size_ - offset) {
    return Refuse(
        fmt::format("a constant tensor of {} bytes at offset {} does not fit in the tiling's {}",
                    bytes, offset, tiling_size_));
  }
  std::copy_n(static_cast<const uint8_t*>(data), bytes, &tiling_[offset]);
  constants_.push_back(info);
  return true;
}

std::string KernelInfo::ToString() const {
  return fmt::format("{} blocks, tiling key {}, {} bytes of tiling", block_dim_, key_, used_size_);
}

bool KernelBase::CanSupport(const LaunchParam& /*param*/) const {
  return Refuse(name_ + " does not override CanSupport");
}

Status KernelBase::InitImpl(const LaunchParam& /*param*/) {
  return Status::FailStatus(ERROR_INVALID_VALUE, "it does not override InitImpl");
}

Status KernelBase::Init(const LaunchParam& param) {
  constexpr uint64_t kMaxTilingBytes = 1 << 20;
  if (!CheckInTensors(param)) return Status::FailStatus(ERROR_INVALID_VALUE);
  if (!CanSupport(param)) return Status::FailStatus(ERROR_INVALID_VALUE, "CanSupport is false");
  const uint64_t bytes = GetTilingSize(param);
  if (bytes > kMaxTilingBytes) {
    return Status::FailStatus(ERROR_ALLOC_HOST,
                              fmt::format("GetTilingSize is {}, and Mki allows 1 MiB", bytes));
  }
  kernelInfo_.AllocTilingHost(bytes);
  return InitImpl(param);
}

bool OperationBase::IsConsistent(const LaunchParam& param) const {
  SVector<Tensor> inferred(GetOutputNum(param.GetParam()));
  return InferShapeImpl(param, inferred).Ok() && TensorsEqual(param.GetOutTensors(), inferred);
}

Kernel* OperationBase::GetKernelByName(const std::string& name) const {
  static const BinHandle handle;
  const auto found = tilebench::host::MkiKernels().find(name);
  if (found != tilebench::host::MkiKernels().end()) return found->second(&handle);
  Refuse(fmt::format("no source of {} has REG_KERNEL_BASE({})", opName_, name));
  return nullptr;
}

}  // namespace Mki
