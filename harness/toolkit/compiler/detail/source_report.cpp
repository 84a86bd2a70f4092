#include "tilebench/toolkit/compiler/detail/source_report.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/json_fields.h"

namespace tilebench::loader {

void ListFields(JsonFields& f, SourceReport& report) {
  f.List("functions", report.functions, [](JsonFields& f, SourceReport::Function& function) {
    f("name", function.name);
    f("offset", function.offset);
    f("is_kernel", function.is_kernel);
  });
  const auto list_cores = [](JsonFields& f, BlockCores& cores) {
    f("cubes", cores.cubes);
    f("vectors", cores.vectors);
  };
  f.Object("cores", report.cores, list_cores);
  f.List("kernel_cores", report.kernel_cores, list_cores);
  f.Object("uses", [&](JsonFields& f) {
    f("cube", report.uses.cube);
    f("vector", report.uses.vector);
    f("matmul_service", report.uses.matmul_service);
  });
  f.List("errors", report.errors, [](JsonFields& f, SourceReport::Error& error) {
    f("file", error.file);
    f("line", error.line);
    f("text", error.text);
    f.Optional("unknown", error.unknown);
    f.Optional("scope", error.scope);
    f.Optional("suggestion", error.suggestion);
  });
}

std::vector<std::string> SourceReport::Kernels() const {
  std::vector<std::string> names;
  for (const Function& function : functions) {
    if (function.is_kernel && std::ranges::count(names, function.name) == 0) {
      names.push_back(function.name);
    }
  }
  return names;
}

std::optional<SourceReport> TakeSourceReport(const std::filesystem::path& file) {
  if (!exists(file)) return std::nullopt;
  const Json report = ReadResultFile(file);
  remove(file);
  return FromJson<SourceReport>(JsonField(report, "the kernel compiler's report"));
}

void AddPluginArguments(const std::filesystem::path& file, Side side,
                        std::vector<std::string>& arguments) {
  for (const std::string& word : {file.string(), std::string{static_cast<char>(side)}}) {
    arguments.insert(arguments.end(), {"-Xclang", "-plugin-arg-tilebench", "-Xclang", word});
  }
}

}  // namespace tilebench::loader
