#include "tilebench/runner/result.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "tilebench/runner/case.h"
#include "tilebench/runner/detail/timing_json.h"
#include "tilebench/times/records/run_file.h"

namespace tilebench {
namespace {

void ListTensor(JsonFields& f, ProfiledTensor& tensor) {
  f.Enum("dtype", tensor.dtype, ParseDType);
  f.Enum("layout", tensor.format, ParseFormat);
  f("shape", tensor.shape);
}

void ListLaunch(JsonFields& f, LaunchSummary& launch) {
  f("type", launch.type);
  f.Enum("kind", launch.kind, LaunchKind::kDsp);
  f.AtLeast("block_dim", launch.block_dim, 0);
  f.AtLeast("cores", launch.cores, 1);
  f("hf32", launch.hf32);
  f.List("inputs", launch.inputs, ListTensor);
  f.List("outputs", launch.outputs, ListTensor);
}

void ListCheck(JsonFields& f, OutputCheck& check) {
  Verdict& verdict = check.verdict;
  f("output", check.name);
  f("standard", verdict.standard);
  f("passed", verdict.passed);
  f.NullIf("error", verdict.error, std::numeric_limits<double>::infinity());
  f.AtLeast("elements", verdict.elements, 0);
  f.AtLeast("bad", verdict.bad, 0);
  f.AtLeast("unwritten", verdict.unwritten, 0);
  f.OmitEmpty("not_finite", verdict.not_finite);
  f.AtLeast("first_bad", verdict.first_bad, -1);
  f("message", verdict.message);
  f("caveat", verdict.caveat);
  f.OmitEmpty("zeros_pass", verdict.zeros_pass);
}

}  // namespace

std::string_view Name(CaseStatus status) {
  constexpr std::string_view kNames[] = {"pass", "fail", "unverified", "error"};
  return kNames[static_cast<int>(status)];
}

std::string_view Name(LaunchKind kind) {
  constexpr std::string_view kNames[] = {"vector", "cube", "mix", "dsp"};
  return kNames[static_cast<int>(kind)];
}

PipeShare CaseResult::BusiestPipe() const {
  return std::ranges::max_element(timing.warm, {}, &LaunchTiming::duration_us)->BusiestPipe();
}

void ListFields(JsonFields& f, Finding& finding) {
  f.Enum("kind", finding.kind, ParseFindingKind);
  f.Enum("severity", finding.severity, Severity::kError);
  f("message", finding.message);
}

void ListTotalTimes(JsonFields& f, const CaseResult& result) {
  if (f.NotNull("warm_us", result.timed())) f("warm_us", result.warm_us());
  if (f.NotNull("cold_us", result.timed())) f("cold_us", result.cold_us());
}

void ListFields(JsonFields& f, CaseResult& result) {
  f("name", result.name);
  f("op", result.op);
  f("kernel", result.kernel);
  f("dtype", result.dtype);
  f("device", result.device);
  f.Enum("status", result.status, CaseStatus::kError);
  f("message", result.message);
  if (!f.reading()) ListTotalTimes(f, result);
  f("calibrated", result.calibrated);
  if (f.Has("likely_error", result.likely_error.has_value())) {
    f("likely_error", result.likely_error);
  }
  f.List("checks", result.checks, ListCheck);
  f("findings", result.findings);
  f("notices", result.notices);
  f("printed", result.printed);
  f.OmitEmpty("approximate_call", result.approximate_call);
  f("compiled", result.compiled);
  f("tuning", result.tuning);
  f.Object("host", [&](JsonFields& f) {
    f("emulate_s", result.host.emulate_s);
    f("reference_s", result.host.reference_s);
    f("total_s", result.host.total_s);
  });
  f("definition", result.definition);
  f.OmitEmpty("arguments", result.arguments);
  f.OmitEmpty("command", result.command);
  f.OmitEmpty("kernel_source", result.kernel_source);
  f("device_fingerprint", result.device_fingerprint);
  f.Optional("timing_model", result.timing_model);
  f("clock_mhz", result.clock_mhz);
  f.Object("cores", [&](JsonFields& f) {
    for (int kind = 0; kind < kCoreKindCount; ++kind) {
      f.AtLeast(Name(static_cast<CoreKind>(kind)), result.core_counts[kind], 0);
    }
  });
  f.OmitEmpty("fingerprint", result.fingerprint);
  f.OmitEmpty("written_ranges", result.written_ranges);
  f.List("launches", result.launches, ListLaunch);
  f.List("launches", result.timing.warm, [](JsonFields& f, auto& warm) { f("warm", warm); });
  f.List("launches", result.timing.cold, [](JsonFields& f, auto& cold) { f("cold", cold); });
}

std::string ReproducerOf(const CaseResult& result, const std::string& command) {
  if (!result.command.empty()) return "tilebench " + result.command + ' ' + result.arguments;
  if (!result.arguments.empty()) return "tilebench " + command + ' ' + result.arguments;
  return "tilebench " + command + ' ' + Case(*result.definition, kRunFile).ShellArguments();
}

}  // namespace tilebench
