#include "tilebench/commands/triage/triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/commands/triage/dump_file.h"
#include "tilebench/commands/triage/kernel_fault.h"
#include "tilebench/ops/execute.h"
#include "tilebench/tensor/stored_tensor.h"

namespace tilebench {
namespace {

// The least and the greatest value that each element has had.
class Envelope {
 public:
  void Widen(const Tensor& output) {
    if (low_.empty()) low_ = high_ = output.Values();
    for (int64_t i = 0; i < output.size(); ++i) {
      low_[i] = std::fmin(low_[i], output.At(i));
      high_[i] = std::fmax(high_[i], output.At(i));
    }
  }

  void Summarize(OrderSpread& spread) const {
    double largest = 0;
    for (size_t i = 0; i < low_.size(); ++i) {
      spread.varying += high_[i] > low_[i];
      if (!std::isfinite(high_[i] - low_[i])) continue;
      spread.max_absolute = std::max(spread.max_absolute, high_[i] - low_[i]);
      largest = std::max({largest, high_[i], -low_[i]});
    }
    spread.relative = largest > 0 ? spread.max_absolute / largest : 0;
  }

 private:
  std::vector<double> low_;
  std::vector<double> high_;
};

bool AddsAtomically(const std::vector<Trace>& traces) {
  return std::ranges::any_of(traces, [](const Trace& trace) {
    return std::ranges::any_of(trace.programs, [](const ProgramTrace& program) {
      return std::ranges::count(program.outer_regions, Access::kAtomic, &Region::access) > 0;
    });
  });
}

// Executes the plan in program order and in `other_orders` seeded ones. Gives one spread for each
// output, or none if the kernel does not finish. `passes` judges output number `output`.
std::vector<OrderSpread> MeasureOrderSpread(
    const Plan& plan, const std::vector<Tensor>& inputs, ExecuteOptions options,
    int64_t other_orders, const std::function<bool(size_t output, const Tensor&)>& passes) {
  std::vector<OrderSpread> spreads(plan.param.outputs.size(), {.orders = other_orders + 1});
  std::vector<Envelope> envelopes(spreads.size());
  for (int64_t seed = 0; seed <= other_orders; ++seed) {
    options.atomic_order_seed = seed;
    const Execution execution = Execute(plan, inputs, options);
    if (!execution.completed()) return {};
    for (size_t i = 0; i < spreads.size(); ++i) {
      envelopes[i].Widen(execution.outputs[i]);
      spreads[i].failing += passes(i, execution.outputs[i]) ? 0 : 1;
    }
  }
  for (size_t i = 0; i < spreads.size(); ++i) envelopes[i].Summarize(spreads[i]);
  return spreads;
}

std::vector<std::string> NamesOf(const std::vector<TensorSpec>& specs) {
  std::vector<std::string> names(specs.size());
  std::ranges::transform(specs, names.begin(), &TensorSpec::name);
  return names;
}

// One for each output of the plan; not defined() if it was not dumped.
std::vector<Tensor> ReadDumps(const PreparedCase& prepared, const std::vector<DumpedOutput>& dumps,
                              std::vector<std::string>& notices) {
  const Plan& plan = prepared.plan();
  if (!prepared.names_its_inputs()) {
    throw InputError(
        fmt::format("{}: the case does not say what the chip was given; name a file for each of "
                    "`inputs`, or the `seed` that `run --dump` made them from",
                    prepared.spec().origin()));
  }
  const std::vector<std::string> names = NamesOf(plan.param.outputs);
  std::vector<Tensor> outputs(names.size());
  for (const auto& [name, file] : dumps) {
    if (name.empty() && names.size() != 1) {
      throw InputError(fmt::format("say which output {} holds: --actual NAME=FILE, with one of {}",
                                   file.file.string(), fmt::join(names, ", ")));
    }
    const size_t index = name.empty() ? 0 : std::ranges::find(names, name) - names.begin();
    if (index == names.size()) throw InputError(UnknownName("output", name, names));
    if (outputs[index].defined()) {
      throw InputError(fmt::format("--actual gives {} twice", names[index]));
    }
    outputs[index] = ReadDumpedOutput(file, plan, plan.param.outputs[index], notices);
  }
  return outputs;
}

CheckedOutput CheckedOutputOf(const Plan& plan, size_t output, const std::vector<Tensor>& inputs,
                              const Tensor& actual, const Expected& expected,
                              const Criteria& criteria) {
  const TensorSpec& spec = plan.param.outputs[output];
  CheckedOutput checked = {.actual = actual,
                           .expected = expected,
                           .tolerance = criteria.tolerance,
                           .valid_elements = criteria.valid_elements,
                           .hypotheses = plan.operation->Hypotheses(plan.param, inputs, output),
                           .axes = spec.axes,
                           .device_layout = DeviceTensorOf(plan.info, spec.name).layout};
  for (const Tensor& operand : expected.formula.operands) {
    const size_t input = std::ranges::find(inputs, operand.data(), &Tensor::data) - inputs.begin();
    checked.operand_names.push_back(input < inputs.size() ? plan.param.inputs[input].name
                                                          : "an operand");
  }
  return checked;
}

// Adds who wrote the wrong elements, and what the order of atomic adds does.
void AddWritersAndSpread(const PreparedCase& prepared, const std::vector<Trace>& traces,
                         const std::vector<Tensor>& inputs, const std::vector<Expected>& expected,
                         int64_t other_orders, TriageReport& report) {
  const Plan& plan = prepared.plan();
  std::vector<OrderSpread> spreads;
  if (other_orders > 0 && AddsAtomically(traces)) {
    spreads = MeasureOrderSpread(
        plan, inputs, prepared.ExecutionOptions(), other_orders,
        [&](size_t output, const Tensor& values) {
          return !expected[output].values.defined() ||
                 Judge(values, expected[output], prepared.CriteriaFor(output)).passed;
        });
  }
  for (OutputReport& output : report.outputs) {
    if (output.diagnosis.wrong_count > 0) {
      output.writers = FindWriters(plan.info, traces, output.name, output.diagnosis.wrong);
    }
    if (spreads.empty()) continue;
    output.order_spread =
        spreads[std::ranges::find(plan.param.outputs, output.name, &TensorSpec::name) -
                plan.param.outputs.begin()];
  }
}

// The type that a dump had before it was widened for NumPy, if the values show that.
DType TypeBeforeWidening(const Tensor& actual, const Tensor& expected) {
  for (const DType type : {DType::kBfloat16, DType::kFloat16, DType::kFloat32}) {
    // Float16 has no need to be widened, so finding it in a float32 file is a symptom.
    const bool plausible = actual.dtype() == DType::kFloat64 ||
                           (actual.dtype() == DType::kFloat32 && type == DType::kBfloat16);
    if (plausible && FitsType(actual, type) && !FitsType(expected, type)) return type;
  }
  return actual.dtype();
}

}  // namespace

TriageReport TriageCase(const PreparedCase& prepared, const TriageOptions& options) {
  const Plan& plan = prepared.plan();
  TriageReport report = {.case_name = prepared.spec().name(), .emulated = options.dumps.empty()};
  prepared.RequireMemory();
  std::vector<Tensor> outputs;
  if (!report.emulated) outputs = ReadDumps(prepared, options.dumps, report.notices);
  const std::vector<Tensor> inputs = prepared.Inputs(&report.notices);
  const std::vector<Expected> expected = prepared.Reference(inputs);
  std::vector<size_t> chosen;
  for (size_t i = 0; i < expected.size(); ++i) {
    if (expected[i].values.defined() && (report.emulated || outputs[i].defined())) {
      chosen.push_back(i);
    }
  }
  if (chosen.empty()) {
    throw InputError(
        fmt::format("{}: there is nothing to compare with; give the case a `reference`, or the "
                    "output an `expected` file",
                    prepared.spec().origin()));
  }

  // The kernel runs in a worker first, and in this process only if it proved safe there.
  SuiteOptions suite = options.suite;
  suite.run = {.timing_only = !report.emulated,
               .verify = false,
               .check_hazards = report.emulated,
               .keep_outputs = report.emulated};
  CaseResult result = std::move(RunSuite({prepared}, suite)[0]);
  if (report.emulated) {
    report.findings = std::move(result.findings);
    outputs = std::move(result.outputs);
    if (!result.timed() || outputs.empty()) {
      if (report.findings.empty()) report.notices.push_back(result.message);
      return report;
    }
  }

  for (const size_t i : chosen) {
    const Criteria criteria = prepared.CriteriaFor(i);
    report.outputs.push_back(
        Examine(plan.param.outputs[i].name,
                CheckedOutputOf(plan, i, inputs, outputs[i], expected[i], criteria), criteria,
                report.emulated));
  }
  std::stable_partition(report.outputs.begin(), report.outputs.end(),
                        [](const OutputReport& output) { return !output.diagnosis.sound(); });
  if (!result.timed()) {
    report.notices.push_back(
        "the case's kernel does not finish on the emulator, so its tiles are unknown: " +
        result.message);
    return report;
  }
  const std::vector<Trace> traces =
      report.emulated && report.cause() != Cause::kNone
          ? TraceWrongOutputs(prepared, result, inputs, outputs, expected, report)
          : Execute(plan, inputs, prepared.ExecutionOptions(/*timing_only=*/true)).traces;
  AddWritersAndSpread(prepared, traces, inputs, expected, options.other_orders, report);
  return report;
}

TriageReport TriageFiles(DumpedOutput actual, TensorFile expected) {
  TriageReport report;
  const bool type_is_stated = actual.file.dtype.has_value();
  if (!expected.shape) expected.shape = actual.file.shape;
  if (StatesItsShape(actual.file.file) && !StatesItsShape(expected.file)) {
    const TensorHeader header = ReadTensorHeader(actual.file.file, actual.file.dtype);
    if (!expected.shape && IsPlain(actual.file.layout.format)) expected.shape = header.shape;
    if (!expected.dtype) expected.dtype = header.dtype;
  }
  if (!expected.dtype && !StatesItsShape(expected.file)) expected.dtype = actual.file.dtype;
  const Tensor truth = ReadDump(expected, report.notices);
  actual.file.shape = truth.shape();
  // No chip computes in float64, so a reference of that type says nothing about the dump's.
  if (!type_is_stated && !StatesItsShape(actual.file.file) && truth.dtype() != DType::kFloat64) {
    actual.file.dtype = truth.dtype();
  }
  Tensor values = ReadDump(actual.file, report.notices, expected.file.string());
  if (const DType type = TypeBeforeWidening(values, truth);
      !type_is_stated && type != values.dtype()) {
    report.notices.push_back(
        fmt::format("every value fits {}, so it is judged as that; say --dtype {} if it is not",
                    Name(type), Name(values.dtype())));
    values = values.As(type);
  }
  const CheckedOutput checked = BareOutput(values, truth);
  report.outputs.push_back(Examine(
      actual.name.empty() ? actual.file.file.filename().string() : actual.name, checked, {}));
  return report;
}

}  // namespace tilebench
