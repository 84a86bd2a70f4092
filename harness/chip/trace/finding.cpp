#include "tilebench/chip/trace/finding.h"

#include <fmt/core.h>

#include "tilebench/base/text.h"

namespace tilebench {

std::string_view Name(FindingKind kind) { return kFindingNames[static_cast<int>(kind)]; }

std::string_view Name(Severity severity) {
  return severity == Severity::kError ? "error" : "warning";
}

FindingKind ParseFindingKind(std::string_view name) {
  return static_cast<FindingKind>(IndexOfName("finding", name, kFindingNames));
}

bool SameLine(const Site& a, const Site& b) {
  return a.line == b.line && (a.file == b.file || std::string_view(a.file) == b.file);
}

std::string Describe(const Site& site) {
  const std::string_view path = site.file;
  if (path.empty()) return site.call;
  return fmt::format("{} at {}:{}", site.call, path.substr(path.rfind('/') + 1), site.line);
}

}  // namespace tilebench
