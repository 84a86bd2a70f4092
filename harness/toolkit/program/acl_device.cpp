// acl's devices and contexts. The vendor's reference has each call that ends one wait for its work.
#include <string>
#include <utility>

#include "platform/platform_info.h"
#include "tilebench/tensor/float_bits.h"
#include "tilebench/toolkit/program/detail/session.h"

namespace tilebench::program {
namespace {

int32_t current_device = 0;
char the_context = 0;

aclError AwaitDevice(const char* name) {
  ApiCall(name).runtime.streams().SynchronizeAll();
  return ACL_SUCCESS;
}

template <typename Value>
aclError Give(Value* to, std::type_identity_t<Value> value) {
  if (to == nullptr) return ACL_ERROR_INVALID_PARAM;
  *to = value;
  return ACL_SUCCESS;
}

}  // namespace
}  // namespace tilebench::program

using tilebench::program::AwaitDevice;
using tilebench::program::Give;

aclError aclInit(const char* /*configuration*/) { return ACL_SUCCESS; }
aclError aclFinalize() { return AwaitDevice("aclFinalize"); }

aclError aclrtSetDevice(int32_t device) {
  return device < 0 ? ACL_ERROR_INVALID_PARAM : Give(&tilebench::program::current_device, device);
}
aclError aclrtGetDevice(int32_t* device) {
  return Give(device, tilebench::program::current_device);
}
aclError aclrtGetDeviceCount(uint32_t* count) { return Give(count, 1); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Give(mode, ACL_HOST); }

aclError aclrtGetDeviceInfo(uint32_t /*device*/, aclrtDevAttr attribute, int64_t* value) {
  const char* kind = attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? "VectorCore" : "AiCore";
  return Give(value, tilebench::host::ProcessPlatform().GetCoreNumByType(kind));
}

const char* aclrtGetSocName() {
  static const std::string name = [] {
    std::string version;
    tilebench::host::ProcessPlatform().GetPlatformRes("version", "SoC_version", version);
    return version;
  }();
  return name.c_str();
}

// Kernels only pass it to SetSyncBaseAddr, after testing it against 0.
aclError aclrtGetHardwareSyncAddr(void** address) {
  return Give(address, reinterpret_cast<void*>(0xFF75));  // NOLINT(performance-no-int-to-ptr)
}

aclError aclrtResetDevice(int32_t /*device*/) { return AwaitDevice("aclrtResetDevice"); }
aclError aclrtResetDeviceForce(int32_t device) { return aclrtResetDevice(device); }
aclError aclrtSynchronizeDevice() { return AwaitDevice("aclrtSynchronizeDevice"); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*timeout*/) { return aclrtSynchronizeDevice(); }

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  const aclError code = aclrtSetDevice(device);
  return code != ACL_SUCCESS ? code : aclrtGetCurrentContext(context);
}
aclError aclrtGetCurrentContext(aclrtContext* context) {
  return Give(context, &tilebench::program::the_context);
}
aclError aclrtSetCurrentContext(aclrtContext context) {
  return context == &tilebench::program::the_context ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}
aclError aclrtDestroyContext(aclrtContext context) {
  AwaitDevice("aclrtDestroyContext");
  return aclrtSetCurrentContext(context);
}

const char* aclGetRecentErrMsg() {
  const tilebench::program::ApiCall call("aclGetRecentErrMsg");
  thread_local std::string message;
  if (call.runtime.findings().empty()) return nullptr;
  message = call.runtime.findings().back().message;
  return message.c_str();
}

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) {
  const tilebench::program::ApiCall call("aclrtGetLastError");
  return std::exchange(call.session.last_error, ACL_SUCCESS);
}

float aclFloat16ToFloat(aclFloat16 value) { return tilebench::Float16ToFloat(value); }
aclFloat16 aclFloatToFloat16(float value) { return tilebench::FloatToFloat16(value); }
