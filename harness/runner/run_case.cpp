#include "tilebench/runner/run_case.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "tilebench/base/parallel.h"
#include "tilebench/base/stopwatch.h"
#include "tilebench/chip/hazards/hazards.h"
#include "tilebench/runner/detail/fingerprint.h"
#include "tilebench/runner/detail/program_case.h"
#include "tilebench/runner/detail/request.h"
#include "tilebench/runner/result_folder.h"
#include "tilebench/tensor/npy.h"
#include "tilebench/toolkit/compiler/user_kernel.h"
#include "tilebench/toolkit/program/user_program.h"

namespace tilebench {
namespace {

std::vector<Finding> FindingsOf(const PreparedCase& prepared, const Execution& execution,
                                bool check_hazards) {
  const std::vector<Trace>& traces = execution.traces;
  std::vector<Finding> findings;
  if (check_hazards) {
    findings = FindHazards(traces);
  } else {
    for (const Trace& trace : traces) {
      std::ranges::copy(trace.findings, std::back_inserter(findings));
    }
  }
  if (execution.program) findings = FindingsOfProgram(*execution.program, std::move(findings));
  for (Finding& finding : findings) {
    if (prepared.Allows(finding.kind)) finding.severity = Severity::kWarning;
  }
  return findings;
}

// Writes <dump_folder>/<case>/<tensor><suffix>.npy, if a dump was asked for.
struct TensorDump {
  const RunOptions& options;
  const std::string& case_name;

  void Write(const TensorSpec& spec, const Tensor& tensor, const char* suffix = "") const {
    if (options.dump_folder.empty()) return;
    const std::string file = FolderNameOf(spec.name) + suffix + ".npy";
    WriteNpy(options.dump_folder / FolderNameOf(case_name) / file, tensor);
  }
  void Write(const std::vector<TensorSpec>& specs, const std::vector<Tensor>& tensors) const {
    for (size_t index = 0; index < tensors.size(); ++index) Write(specs[index], tensors[index]);
  }
};

std::string FirstApproximateCall(std::span<const Trace> traces) {
  for (const Trace& trace : traces) {
    std::set<const void*> searched;
    for (const ProgramTrace& program : trace.programs) {
      if (!searched.insert(program.events.identity()).second) continue;
      for (const Event& event : program.events) {
        if ((event.traits & Event::kApproximate) != 0) return Describe(event.site);
      }
    }
  }
  return "";
}

// The output as a chip's 8 bits of precision could leave it, with half of their worst error.
Tensor AsApproximated(const Tensor& output) {
  std::vector<double> values = output.Values();
  for (double& value : values) value *= 1 - 0x1p-9;
  return Tensor::FromValues(output.dtype(), output.shape(), values);
}

void VerifyOutputs(const PreparedCase& prepared, const std::vector<Tensor>& inputs,
                   const std::vector<Tensor>& outputs, const TensorDump& dump, CaseResult& result) {
  const Stopwatch watch;
  const std::vector<Expected> expected = prepared.Reference(inputs);
  result.host.reference_s = watch.Seconds();
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!expected[index].values.defined()) continue;
    const TensorSpec& spec = prepared.plan().param.outputs[index];
    dump.Write(spec, expected[index].values.As(DType::kFloat64), ".ref");
    const Verdict verdict = Judge(outputs[index], expected[index], prepared.CriteriaFor(index));
    if (!verdict.caveat.empty() && !verdict.zeros_pass) {
      result.notices.push_back(fmt::format("{}: {}", spec.name, verdict.caveat));
    }
    if (verdict.passed && !result.approximate_call.empty() && IsFloat(spec.dtype) &&
        !Judge(AsApproximated(outputs[index]), expected[index], prepared.CriteriaFor(index))
             .passed) {
      result.notices.push_back(fmt::format(
          "{}: {} is exact here, but has only about 8 bits on a chip. If it feeds this output, a "
          "chip cannot meet the tolerance; use Sqrt and Div",
          spec.name, result.approximate_call));
    }
    result.checks.push_back({spec.name, verdict});
  }
}

std::pair<CaseStatus, std::string> StatusOf(const CaseResult& result, const Plan& plan,
                                            const RunOptions& options,
                                            const std::optional<ProgramOutcome>& program = {}) {
  const auto error = std::ranges::find(result.findings, Severity::kError, &Finding::severity);
  if (error != result.findings.end()) {
    return {CaseStatus::kFail, fmt::format("{}: {}", Name(error->kind), error->message)};
  }
  if (program) return StatusOfProgram(*program, result, options);
  if (!result.timed()) return {CaseStatus::kFail, "the kernel did not run to its end"};
  for (const auto& [output, verdict] : result.checks) {
    if (!verdict.passed) return {CaseStatus::kFail, fmt::format("{}: {}", output, verdict.message)};
  }
  if (options.timing_only) return {CaseStatus::kUnverified, kOnlyTimed};
  if (!options.verify) return {CaseStatus::kUnverified, kNotChecked};
  for (const TensorSpec& output : plan.param.outputs) {
    if (std::ranges::count(result.checks, output.name, &OutputCheck::name) > 0) continue;
    return {CaseStatus::kUnverified,
            fmt::format("{} has no `expected` values, and none from a `reference`", output.name)};
  }
  for (const auto& [output, verdict] : result.checks) {
    if (!verdict.zeros_pass) continue;
    return {CaseStatus::kUnverified, fmt::format("{}: {}", output, verdict.caveat)};
  }
  if (result.checks.empty()) return {CaseStatus::kUnverified, "it has no output"};
  return {CaseStatus::kPass, ""};
}

std::vector<ProfiledTensor> ProfileTensors(const Plan& plan,
                                           const std::vector<std::string>& names) {
  std::vector<ProfiledTensor> tensors;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(plan.info.tensors, name, &DeviceTensor::name);
    if (found == plan.info.tensors.end()) continue;
    tensors.push_back(
        {found->dtype, found->layout.format, DeviceShape(found->shape, found->layout)});
  }
  return tensors;
}

bool UsesHf32(const ProgramTrace& program) {
  return (program.core == CoreKind::kCube || program.is_coupled) &&
         std::ranges::any_of(program.events, [](const Event& event) {
           return event.opcode == Opcode::kMmad && (event.traits & Event::kHf32) != 0;
         });
}

// Takes an execution that has completed.
std::vector<LaunchSummary> SummarizeLaunches(const Plan& plan, const Execution& execution) {
  std::vector<LaunchSummary> summaries;
  for (const Trace& trace : execution.traces) {
    const size_t index = summaries.size();
    const Launch& launch = execution.program ? Launch{execution.program->launches[index].kernel,
                                                      trace.kind, trace.block_dim}
                                             : plan.info.launches[index];
    summaries.push_back({.type = launch.type,
                         .kind = launch.kind,
                         .block_dim = launch.block_dim,
                         .cores = trace.cores,
                         .hf32 = !trace.programs.empty() && UsesHf32(trace.programs.front()),
                         .inputs = ProfileTensors(plan, launch.inputs),
                         .outputs = ProfileTensors(plan, launch.outputs)});
  }
  return summaries;
}

// The key that a project's tiling chose, if the kernel then ended without one write.
std::optional<int64_t> UnservedTilingKey(const Plan& plan, const Execution& execution) {
  const auto& tiling = plan.info.tiling;
  if (!execution.completed() || tiling.empty() || tiling[0].first != "tiling_key") return {};
  const auto writes = [](const Region& region) { return region.access != Access::kRead; };
  for (const Trace& trace : execution.traces) {
    for (const ProgramTrace& program : trace.programs) {
      if (std::ranges::any_of(program.outer_regions, writes) ||
          std::ranges::any_of(program.local_regions, writes)) {
        return {};
      }
    }
  }
  return tiling[0].second;
}

}  // namespace

Emulation Emulate(const PreparedCase& prepared, const InputSource& inputs,
                  const RunOptions& options) {
  Emulation emulation;
  emulation.execution =
      Execute(prepared.plan(), inputs, prepared.ExecutionOptions(options.timing_only));
  const std::vector<Trace>& traces = emulation.execution.traces;

  const Stopwatch watch;
  ParallelFor(2, [&](int64_t task) {
    if (task == 1) {
      emulation.findings = FindingsOf(prepared, emulation.execution, options.check_hazards);
    } else if (emulation.execution.completed()) {
      emulation.timing =
          TimeLaunches(traces, prepared.plan().param.device,
                       {.timeline_spans = options.timeline_spans, .by_line = options.by_line});
    }
  });
  emulation.host_seconds = emulation.execution.host_seconds + watch.Seconds();
  return emulation;
}

CaseResult RunCase(const PreparedCase& prepared, const RunOptions& options) {
  const Stopwatch watch;
  const Plan& plan = prepared.plan();
  CaseResult result = ResultBeforeRun(prepared);
  const TensorDump dump = {options, result.name};

  std::vector<Tensor> inputs;
  const InputSource read_inputs = [&] {
    if (inputs.empty()) inputs = prepared.Inputs(&result.notices);
    return inputs;
  };
  // The inputs are dumped first, to be there even if the kernel crashes.
  if (!options.timing_only) dump.Write(plan.param.inputs, read_inputs());

  auto [execution, timing, findings, emulate_s] = Emulate(prepared, read_inputs, options);
  result.host.emulate_s = emulate_s;
  result.findings = std::move(findings);
  result.printed = std::move(execution.printed);
  if (const int compiler = execution.compiler(); compiler != 0) {
    result.timing_model += fmt::format(", clang {}", compiler);
  } else if (!execution.program) {
    result.timing_model += ", untraced";
    result.notices.emplace_back(
        "the kernel did not go through the kernel compiler, so findings name no line, its own "
        "scalar code and its accesses through raw pointers take no modelled time and are not "
        "checked, and its cores share every global; see docs/reference/kernels.md");
  }
  if (execution.completed() && std::ranges::all_of(timing.warm, &LaunchTiming::completed)) {
    result.launches = SummarizeLaunches(plan, execution);
    result.timing = std::move(timing);
    if (result.calibrated && result.timed()) {
      result.likely_error =
          LikelyErrorOf(SignatureOf(result.timing.warm, plan.param.device.architecture),
                        ShippedMeasuredKernels());
    }
  }
  if (const auto key = UnservedTilingKey(plan, execution)) {
    result.notices.push_back(fmt::format(
        "the kernel wrote nothing; perhaps no TILING_KEY_IS takes its tiling's key, {}", *key));
  }
  if (options.fingerprints) result.fingerprint = FingerprintOfInstructions(execution.traces);
  if (options.written_ranges) {
    result.written_ranges = FingerprintOfWrites(execution.traces, plan.param.outputs);
  }

  if (!options.timing_only) {
    const bool verifies = options.verify && execution.completed() && !execution.program;
    result.approximate_call = FirstApproximateCall(execution.traces);
    execution.traces.clear();  // the reference can reuse their memory
    dump.Write(plan.param.outputs, execution.outputs);
    if (verifies) VerifyOutputs(prepared, inputs, execution.outputs, dump, result);
    if (options.keep_outputs) result.outputs = std::move(execution.outputs);
  }
  std::tie(result.status, result.message) = StatusOf(result, plan, options, execution.program);
  result.host.total_s = watch.Seconds();
  return result;
}

void VerifyKeptOutputs(const PreparedCase& prepared, const RunOptions& options,
                       CaseResult& result) {
  const Stopwatch watch;
  try {
    if (result.timed()) {
      VerifyOutputs(prepared, prepared.Inputs(), result.outputs, {options, result.name}, result);
      std::tie(result.status, result.message) = StatusOf(result, prepared.plan(), options);
    }
  } catch (const InputError& error) {
    if (!result.failed()) {
      result.status = CaseStatus::kError;
      result.message = error.what();
    }
  }
  if (!options.keep_outputs) result.outputs.clear();
  result.host.total_s += watch.Seconds();
}

CaseResult ResultBeforeRun(const PreparedCase& prepared) {
  const Plan& plan = prepared.plan();
  const Device& device = plan.param.device;
  // A custom case has no type of its own; its first output's is the most telling.
  const bool shows_output = IsCustom(prepared.spec().field()) && !plan.param.outputs.empty();
  const bool is_program = IsProgram(prepared.spec().field());
  const auto* own = dynamic_cast<const UserKernel*>(plan.kernel.get());
  return {.name = prepared.spec().name(),
          .op = is_program ? kProgramOperation : plan.operation->Name(),
          .kernel = plan.kernel->Name(),
          .dtype = is_program ? ""
                              : std::string(Name(shows_output ? plan.param.outputs[0].dtype
                                                              : plan.param.dtype)),
          .device = device.name,
          .device_fingerprint = device.fingerprint,
          .timing_model = std::to_string(kTimingModelVersion),
          .calibrated = device.calibrated,
          .clock_mhz = device.clock_mhz,
          .core_counts = device.core_counts,
          .definition = std::make_shared<Json>(prepared.spec().definition()),
          .kernel_source = own != nullptr ? own->source().string() : "",
          .tuning = plan.info.tuning,
          .compiled = prepared.compiled(),
          .notices = prepared.notices()};
}

}  // namespace tilebench
