#include "tilebench/toolkit/host/framework/logging.h"

#include <fmt/format.h>

#include <cstdarg>
#include <cstdio>
#include <filesystem>
#include <utility>

namespace tilebench::host {

void LogError(const char* file, int line, const char* format, ...) {  // NOLINT(cert-dcl50-cpp)
  char text[1024];
  va_list values;
  va_start(values, format);
  std::vsnprintf(text, sizeof text, format, values);
  va_end(values);
  const std::string place =
      line > 0 ? fmt::format("{}:{}: ", std::filesystem::path(file).filename().string(), line) : "";
  // Many macros log one message twice, the second time after a prefix.
  static std::string last_place;
  if (line > 0 && std::exchange(last_place, place) == place) return;
  fmt::print(stderr, "{}{}\n", place, text);
}

}  // namespace tilebench::host

namespace Ops::Base {

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

std::string ToString(const gert::Shape& shape) {
  return fmt::format("[{}]", fmt::join(&shape[0], &shape[0] + shape.GetDimNum(), ", "));
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::vector<std::string> texts;
  texts.reserve(shapes.size());
  for (const gert::Shape* shape : shapes) texts.push_back(ToString(*shape));
  return fmt::format("[{}]", fmt::join(texts, ", "));
}

}  // namespace Ops::Base
