#pragma once

#include <sstream>
#include <string>
#include <utility>

// Mki's results, logging and checks. An error is kept, with its line, as the reason for a refusal.
// NOLINTBEGIN(readability-identifier-naming, performance-enum-size, bugprone-macro-parentheses)
namespace Mki {

enum ErrorType : int {
  NO_ERROR,
  ERROR_INVALID_VALUE,
  ERROR_OPERATION_NOT_EXIST,
  ERROR_TACTIC_NOT_EXIST,
  ERROR_KERNEL_NOT_EXIST,
  ERROR_ATTR_NOT_EXIST,
  ERROR_ATTR_INVALID_TYPE,
  ERROR_LAUNCH_KERNEL_ERROR,
  ERROR_SYNC_STREAM_ERROR,
  ERROR_INFERSHAPE_ERROR,
  ERROR_NOT_CONSISTANT,
  ERROR_ALLOC_HOST,
  ERROR_MEMERY_COPY_ERROR,
  ERROR_RUN_TIME_ERROR,
  ERROR_FUNC_NOT_INITIALIZED,
  ERROR_FUNC_NOT_FOUND,
};

class Status {
 public:
  static Status OkStatus() { return {}; }
  static Status FailStatus(int code, std::string message = "") {
    Status status;
    status.failed_ = true;
    status.code_ = code;
    status.message_ = std::move(message);
    return status;
  }

  [[nodiscard]] bool Ok() const { return !failed_; }
  [[nodiscard]] int Code() const { return code_; }
  [[nodiscard]] std::string Message() const { return message_; }
  [[nodiscard]] std::string ToString() const;

 private:
  bool failed_ = false;
  int code_ = NO_ERROR;
  std::string message_;
};

// One line, written when it is destroyed.
class LogStream {
 public:
  LogStream(const char* file, int line) : file_(file), line_(line) {}
  ~LogStream();

  template <typename T>
  LogStream& operator<<(const T& value) {
    text_ << value;
    return *this;
  }
  [[gnu::format(printf, 2, 3)]] void Format(const char* format, ...);

 private:
  const char* file_;
  int line_;
  std::ostringstream text_;
};

}  // namespace Mki

// Lower levels are off, as they are by default on a real host.
#define MKI_LOG_ERROR ::Mki::LogStream(__FILE__, __LINE__)
#define MKI_LOG_FATAL MKI_LOG_ERROR
#define MKI_LOG_WARN \
  while (false) MKI_LOG_ERROR
#define MKI_LOG_INFO MKI_LOG_WARN
#define MKI_LOG_DEBUG MKI_LOG_WARN
#define MKI_LOG_TRACE MKI_LOG_WARN

#define MKI_LOG(level) MKI_LOG_##level
#define MKI_LOG_IF(condition, level) \
  if (condition) MKI_LOG_##level
#define MKI_FLOG(level, ...) MKI_LOG_##level.Format(__VA_ARGS__)
#define MKI_FLOG_FATAL(...) MKI_LOG_FATAL.Format(__VA_ARGS__)
#define MKI_FLOG_ERROR MKI_FLOG_FATAL
#define MKI_FLOG_WARN(...) MKI_LOG_WARN.Format(__VA_ARGS__)
#define MKI_FLOG_INFO MKI_FLOG_WARN
#define MKI_FLOG_DEBUG MKI_FLOG_WARN
#define MKI_FLOG_TRACE MKI_FLOG_WARN

#define MKI_CHECK_NO_LOG(condition, action) \
  do {                                      \
    if (!(condition)) {                     \
      action;                               \
    }                                       \
  } while (0)
#define MKI_CHECK(condition, words, action) \
  do {                                      \
    if (!(condition)) {                     \
      MKI_LOG_ERROR << words;               \
      action;                               \
    }                                       \
  } while (0)
#define OP_TILING_CHECK_STATUS_RETURN(status) \
  MKI_CHECK((status).Ok(), (status).ToString(), return status)
#define OP_TILING_CHECK_STATUS_RETURN_VOID(status) \
  MKI_CHECK((status).Ok(), (status).ToString(), return )
#define UNUSED_VALUE(value) static_cast<void>(value)
// NOLINTEND(readability-identifier-naming, performance-enum-size, bugprone-macro-parentheses)
