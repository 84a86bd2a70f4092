#include "tilebench/ops/plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/emulator/launch.h"

namespace tilebench {
namespace {

template <typename Named>
const Named& FindNamed(const std::vector<Named>& all, const std::string& name,
                       const std::string& what) {
  const auto found = std::ranges::find(all, name, &Named::name);
  if (found != all.end()) return *found;
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  throw InputError(UnknownName(what, name, names));
}

void CheckParam(const ParamSpec& spec, const ParamValue& value) {
  const auto* wanted = std::get_if<std::vector<int64_t>>(&spec.fallback);
  const bool has_length = wanted != nullptr && !wanted->empty();
  if (value.index() != spec.fallback.index() ||
      (has_length && std::get<std::vector<int64_t>>(value).size() != wanted->size())) {
    constexpr const char* kTypes[] = {"true or false", "an integer", "a string",
                                      "a list of integers"};
    const std::string type = has_length ? fmt::format("a list of {} integers", wanted->size())
                                        : kTypes[spec.fallback.index()];
    throw InputError(fmt::format("params.{}: expected {} ({}), not {}", spec.name, type, spec.help,
                                 Printable(FormatParam(value))));
  }
  const auto* text = std::get_if<std::string>(&value);
  if (text != nullptr && !spec.choices.empty() && std::ranges::count(spec.choices, *text) == 0) {
    throw InputError(
        fmt::format("params.{}: {}", spec.name, UnknownName("value", *text, spec.choices)));
  }
}

Params CompleteParams(const Operation& operation, Params params) {
  const std::vector<ParamSpec> specs = operation.ParamSpecs();
  for (const auto& [name, value] : params) CheckParam(FindNamed(specs, name, "parameter"), value);
  for (const ParamSpec& spec : specs) {
    if (spec.required && !params.contains(spec.name)) {
      throw InputError(
          fmt::format("{} needs params.{}: {}", operation.Name(), spec.name, spec.help));
    }
    params.emplace(spec.name, spec.fallback);
  }
  return params;
}

std::shared_ptr<const Kernel> ChooseKernel(const Operation& operation, const Request& request,
                                           const LaunchParam& param) {
  if (request.own_kernel) return request.own_kernel;
  if (request.kernel.empty()) {
    if (auto best = operation.BestKernel(param)) return best;
    std::string reasons;
    for (const auto& kernel : operation.kernels()) {
      reasons += fmt::format("\n  {}: {}", kernel->Name(), kernel->CanSupport(param).message());
    }
    throw InputError(fmt::format("no kernel of {} runs this in {} on {}:{}", operation.Name(),
                                 Name(param.dtype), param.device.name, reasons));
  }
  std::vector<std::string> names;
  for (const auto& kernel : operation.kernels()) {
    if (kernel->Name() == request.kernel) return kernel;
    names.push_back(kernel->Name());
  }
  throw InputError(UnknownName("kernel", request.kernel, names));
}

void CheckTuning(const Kernel& kernel, const Tuning& tuning) {
  const std::vector<Knob> knobs = KnobsOf(kernel);
  for (const auto& [name, value] : tuning) {
    const Knob& knob = FindNamed(knobs, name, "knob of " + kernel.Name());
    if (value < knob.min || value > knob.max) {
      throw InputError(
          fmt::format("tuning.{}: expected {} to {}, not {}", name, knob.min, knob.max, value));
    }
  }
}

// The mistakes that the author of a Tile is likely to make.
Status CheckTiling(const Plan& plan) {
  if (plan.info.launches.empty()) return Status::Invalid("its tiling lists no launch");
  std::vector<std::string> listed;
  for (const DeviceTensor& tensor : plan.info.tensors) {
    if (std::ranges::count(listed, tensor.name) > 0) {
      return Status::Invalid(fmt::format("its tiling lists tensor '{}' twice", tensor.name));
    }
    listed.push_back(tensor.name);
  }
  std::vector<std::string> needed;
  needed.reserve(plan.param.outputs.size());
  for (const TensorSpec& output : plan.param.outputs) needed.push_back(output.name);
  for (const Launch& launch : plan.info.launches) {
    if (!launch.entry) return Status::Invalid(fmt::format("its {} has no entry", launch.type));
    std::ranges::copy(launch.Arguments(), std::back_inserter(needed));
  }
  for (const std::string& name : needed) {
    if (name.empty() || std::ranges::count(listed, name) > 0) continue;
    return Status::Invalid(UnknownName("device tensor", name, listed));
  }
  return Status::OkStatus();
}

void CheckFits(const Plan& plan) {
  const Device& device = plan.param.device;
  std::array<int64_t, kSpaceCount> needed{};
  for (const DeviceTensor& tensor : plan.info.tensors) {
    needed[static_cast<int>(tensor.home)] += DeviceBytes(tensor);
  }
  for (const Space home : {Space::kGm, Space::kShared, Space::kResident}) {
    const int64_t capacity = device.capacity(home == Space::kResident ? Space::kPrivate : home);
    if (needed[static_cast<int>(home)] <= capacity) continue;
    throw InputError(fmt::format("the tensors need {} of {}, and {} has {}",
                                 FormatBytes(needed[static_cast<int>(home)]), Name(home),
                                 device.name, FormatBytes(capacity)));
  }
  for (const Launch& launch : plan.info.launches) {
    if (CoresFor(device, launch.kind) == 0) {
      throw InputError(fmt::format("{} lacks the cores that {} runs on", device.name, launch.type));
    }
    if (launch.block_dim < 1 || launch.block_dim > kMaxBlockDim) {
      throw InputError(fmt::format("{} asks for {} blocks; a launch takes 1 to {}", launch.type,
                                   launch.block_dim, kMaxBlockDim));
    }
  }
}

void Require(const Status& status, const std::string& who) {
  if (!status.Ok()) throw InputError(fmt::format("{}: {}", who, status.message()));
}

}  // namespace

std::shared_ptr<const Kernel> Operation::BestKernel(const LaunchParam& param) const {
  const auto found = std::ranges::find_if(
      kernels_, [&](const auto& kernel) { return kernel->CanSupport(param).Ok(); });
  return found == kernels_.end() ? nullptr : *found;
}

Plan MakePlan(std::shared_ptr<const Operation> operation, const Request& request) {
  Plan plan{.operation = std::move(operation)};
  const Operation& op = *plan.operation;
  LaunchParam& param = plan.param;
  param.device = LoadDevice(request.device.empty() ? op.DefaultDevice() : request.device);
  param.dtype = request.dtype.value_or(op.DefaultDType(param.device));
  param.params = CompleteParams(op, request.params);
  param.tuning = request.tuning;
  Require(op.InferShape(param), op.Name());
  // Past this point, a kernel's products of extents cannot overflow.
  for (const auto* specs : {&param.inputs, &param.outputs}) {
    for (const TensorSpec& spec : *specs) ElementCount(spec.shape);
  }
  plan.kernel = ChooseKernel(op, request, param);
  const std::string who = "kernel " + plan.kernel->Name();
  Require(plan.kernel->CanSupport(param), who);
  CheckTuning(*plan.kernel, param.tuning);
  Require(plan.kernel->Tile(param, plan.info), who);
  Require(CheckTiling(plan), who);
  CheckFits(plan);
  plan.info.tuning.emplace(kBlockDim, plan.info.launches.back().block_dim);
  plan.info.tuning.insert(param.tuning.begin(), param.tuning.end());
  return plan;
}

std::vector<Knob> KnobsOf(const Kernel& kernel) {
  std::vector<Knob> knobs = {
      {kBlockDim, "blocks to launch; more than there are cores run in waves", 1, kMaxBlockDim}};
  std::ranges::move(kernel.Knobs(), std::back_inserter(knobs));
  return knobs;
}

int64_t DeviceBytes(const DeviceTensor& tensor) {
  return ElementCount(DeviceShape(tensor.shape, tensor.layout)) * SizeOf(tensor.dtype);
}

int64_t ArenaBytes(const Plan& plan) {
  int64_t bytes = 0;
  for (const DeviceTensor& tensor : plan.info.tensors) bytes += DeviceBytes(tensor);
  return bytes;
}

}  // namespace tilebench
