#pragma once

#include <string>
#include <vector>

#include "tilebench/toolkit/host/framework/tensors.h"

// The vendor's logging and checks. An error is kept, with its line, as the reason for a refusal.
// Lower levels are off, as they are by default on a real host.
namespace tilebench::host {

// Writes a line to standard error.
[[gnu::format(printf, 3, 4)]] void LogError(const char* file, int line, const char* format, ...);

inline std::string Words(const char* text) { return text != nullptr ? text : ""; }
inline std::string Words(const std::string& text) { return text; }
inline std::string Words(int64_t number) { return std::to_string(number); }
inline std::string Words(int number) { return std::to_string(number); }

}  // namespace tilebench::host

namespace Ops::Base {  // NOLINT(readability-identifier-naming)

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);

// Who speaks: a name, or a context.
inline std::string GetOpInfo(const std::string& name) { return name; }
template <typename Context>
auto GetOpInfo(Context* context) -> decltype(std::string(context->GetNodeName())) {
  return context != nullptr ? context->GetNodeName() : "";
}
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetSafeStr(const char* text) { return text; }

}  // namespace Ops::Base

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR, OP_MODULE_ID = 63 };  // NOLINT
inline int CheckLogLevel(int /*module*/, int level) { return level >= DLOG_ERROR ? 1 : 0; }

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

#define OP_LOGD(...) static_cast<void>(0)
#define OP_LOGI OP_LOGD
#define OP_LOGW OP_LOGD
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGD
#define D_OP_LOGW OP_LOGD

#define OP_LOGE(who, ...) ::tilebench::host::LogError(__FILE__, __LINE__, __VA_ARGS__)
#define D_OP_LOGE OP_LOGE
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGE_LIBOPAPI_REPORT OP_LOGE
#define REPORT_INNER_ERR_MSG OP_LOGE

#define OP_CHECK_IF(condition, log, action) \
  do {                                      \
    if (condition) {                        \
      log;                                  \
      action;                               \
    }                                       \
  } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer)                          \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), \
              return ge::GRAPH_FAILED)

// The forms that name a parameter, what it is, and either what it should be or a reason.
#define TILEBENCH_LOG_WRONG(format, who, parameter, found, more)    \
  OP_LOGE(who, format, ::tilebench::host::Words(parameter).c_str(), \
          ::tilebench::host::Words(found).c_str(), ::tilebench::host::Words(more).c_str())
#define TILEBENCH_LOG_EXPECTED(what, ...) \
  TILEBENCH_LOG_WRONG("the " what " of %s is %s, and should be %s", __VA_ARGS__)
#define TILEBENCH_LOG_REASON(what, ...) \
  TILEBENCH_LOG_WRONG("the " what " of %s is %s: %s", __VA_ARGS__)

#define OP_LOGE_FOR_INVALID_SHAPE(...) TILEBENCH_LOG_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) TILEBENCH_LOG_REASON("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) TILEBENCH_LOG_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) TILEBENCH_LOG_REASON("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) TILEBENCH_LOG_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) TILEBENCH_LOG_REASON("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON
#define OP_LOGE_FOR_INVALID_FORMAT(...) TILEBENCH_LOG_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) TILEBENCH_LOG_REASON("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON
#define OP_LOGE_FOR_INVALID_DTYPE(...) TILEBENCH_LOG_EXPECTED("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) TILEBENCH_LOG_REASON("type", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) TILEBENCH_LOG_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON(...) \
  TILEBENCH_LOG_REASON("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON
#define OP_LOGE_FOR_INVALID_VALUE(...) TILEBENCH_LOG_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) TILEBENCH_LOG_REASON("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON OP_LOGE_FOR_INVALID_VALUE_WITH_REASON
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) TILEBENCH_LOG_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) TILEBENCH_LOG_REASON("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) TILEBENCH_LOG_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, parameter, reason) \
  TILEBENCH_LOG_WRONG("%s is %s: %s", who, parameter, "wrong", reason)
#define OP_LOGE_WITH_INVALID_INPUT(who, parameter) \
  OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(who, parameter, "it is missing")
