#include "tilebench/commands/common/case_options.h"

#include "tilebench/base/parallel.h"
#include "tilebench/commands/common/project_options.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/runner/reference_function.h"

namespace tilebench::cli {

void CaseOptions::Declare(Options& options, const std::string& sources,
                          const std::string& sources_help) {
  options.Texts(sources, selection.sources, sources_help);
  options.Texts("--set KEY=VALUE", selection.settings,
                "Override a key in every case; on its own, describe one case");
  DeclareProjectOptions(options, selection.settings);
  selection.warn = [](const std::string& text) { Console(/*json=*/false).Warn(text); };
  DeclareFilter(options, selection.filter);
  DeclareEncoding(options, selection.decoding.encoding);
  selection.decoding.on_fallback = [](const std::string& file) {
    Console(/*json=*/false).Warn(file + ": " + kEncodingFallbackNote);
  };
  DeclareLimits(options);
}

void CaseOptions::DeclareLimits(Options& options) {
  constexpr int64_t kMaxThreads = 1024;
  constexpr double kMaxTimeoutSeconds = 1e7;
  options.Integer("--threads N", threads, 0, kMaxThreads,
                  "Host threads; results do not depend on them (default: all processors)");
  options
      .Number("--timeout SECONDS", timeout_seconds, 0, kMaxTimeoutSeconds,
              "Host time allowed per case, its reference included; 0 is no limit")
      .ShowDefault();
}

std::vector<Case> CaseOptions::Load() const {
  if (threads > 0) SetHostThreads(static_cast<int>(threads));
  SetReferenceTimeout(timeout_seconds);
  return LoadCases(selection);
}

std::vector<Case> CaseOptions::LoadWithoutPrograms(const std::string& why) const {
  std::vector<Case> cases = Load();
  for (const Case& each : cases) {
    if (!each.field().Has("program")) continue;
    each.field().Fail("is a host program, and " + why +
                      "; describe its kernel as a case of its own (docs/guides/check-a-kernel.md)");
  }
  return cases;
}

SuiteOptions CaseOptions::ForSuite(Console& console) const {
  return {.threads = static_cast<int>(threads),
          .timeout_seconds = timeout_seconds,
          .on_start = [&console](const Case& next, int64_t done, int64_t total) {
            console.Progress(done + 1, total, next.name());
          }};
}

}  // namespace tilebench::cli
