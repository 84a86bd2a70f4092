#include "tilebench/runner/detail/project_case.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/letter_case.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/detail/case_data.h"
#include "tilebench/runner/detail/project_attrs.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/project/project_kernel.h"
#include "tilebench/toolkit/project/signatures.h"

namespace tilebench {
namespace {

using project::Operand;
using project::Operands;
using project::Parameter;
using project::Presence;

std::vector<std::string> ParameterNames(const std::vector<Parameter>& parameters) {
  std::vector<std::string> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  return names;
}

// The entry for each of the parameter's tensors. `false` stands for none.
std::vector<JsonField> EntriesOf(const JsonField& definition, const char* section,
                                 const Parameter& parameter) {
  if (!definition.Has(section) || !definition[section].Has(parameter.name)) return {};
  const JsonField entry = definition[section][parameter.name];
  if (entry.json() == false) return {};
  if (!entry.json().is_array()) return {entry};
  if (parameter.presence != Presence::kList) entry.Fail("is one tensor, and not a list");
  return entry.Items();
}

std::string TensorName(const Parameter& parameter, size_t index) {
  if (parameter.presence != Presence::kList) return parameter.name;
  return fmt::format("{}[{}]", parameter.name, index);
}

Operand StatedOperand(const JsonField& entry, std::string name, std::optional<DType> file_type) {
  const TensorFile described =
      DescribedTensor(entry, entry, entry.Has("file") ? file_type : std::nullopt);
  Operand operand{.name = std::move(name), .shape = described.shape};
  if (described.dtype) operand.dtype = Name(*described.dtype);
  if (entry.Has("format")) operand.stored_format = Uppercase(entry["format"].AsString());
  return operand;
}

class ProjectBinder {
 public:
  ProjectBinder(const Case& spec, std::shared_ptr<HostReplies> replies)
      : label_(spec.Label()),
        case_(spec.field()),
        project_(ProjectOf(case_)),
        op_(project_->definition()),
        replies_(std::move(replies)) {}

  BoundProject Bind(bool for_debugger) {
    RequireChip();
    flat_["op"] = op_.op;
    flat_["inputs"] = flat_["outputs"] = Json::object();
    call_.attrs = std::make_shared<Json>(CompleteAttrs(case_, op_));
    call_.inputs = StatedInputs(case_, op_);
    StateOutputs();
    project::ApplySignature(op_.inputs, ChooseSignature(), call_.inputs);
    AddInputs();
    InferOutputs();
    const size_t signature = ChooseSignature();
    project::ApplySignature(op_.outputs, signature, call_.outputs);
    AddOutputs();

    loader::KernelSpec spec = AtField(case_["project"], [&] { return project_->KernelBuild(); });
    spec.replies = replies_;
    spec.for_debugger = for_debugger;
    if (case_.Has("kernel")) loader::ReadBuildKeys(case_["kernel"], spec);
    if (spec.auto_sync && !(case_.Has("kernel") && case_["kernel"].Has("auto_sync"))) {
      if (std::string notice = project_->AutoSyncNotice(); !notice.empty()) {
        notices_.push_back(std::move(notice));
      }
    }
    return {std::make_shared<Json>(flat_),
            project::MakeProjectKernel(project_, call_, signature, std::move(spec)), notices_};
  }

 private:
  void RequireChip() const {
    if (op_.chips.empty() || std::ranges::count(op_.chips, project_->chip()) > 0) return;
    case_.Fail(fmt::format("{} is defined for {}, and not for {}; set `device` to such a chip",
                           op_.op, fmt::join(op_.chips, ", "), project_->chip()));
  }

  [[nodiscard]] size_t ChooseSignature() const { return project::ChooseSignature(op_, call_); }

  [[nodiscard]] bool IsSwitchedOff(const Parameter& output) const {
    return case_.Has("outputs") && case_["outputs"].Has(output.name) &&
           case_["outputs"][output.name].json() == false;
  }

  // Null if the parameter is no input.
  [[nodiscard]] const std::vector<Operand>* InputCalled(const std::string& name) const {
    const auto found = std::ranges::find(op_.inputs, name, &Parameter::name);
    return found == op_.inputs.end() ? nullptr : &call_.inputs[found - op_.inputs.begin()];
  }

  // An output that is named like an input is that tensor. A list of outputs is by default as long
  // as the first list of inputs.
  void StateOutputs() {
    if (case_.Has("outputs")) {
      std::vector<std::string> names = ParameterNames(op_.outputs);
      std::ranges::move(ParameterNames(op_.inputs), std::back_inserter(names));
      case_["outputs"].AllowOnly(names);
    }
    const auto first_list = std::ranges::find(op_.inputs, Presence::kList, &Parameter::presence);
    for (const Parameter& parameter : op_.outputs) {
      std::vector<Operand>& list = call_.outputs.emplace_back();
      if (const std::vector<Operand>* in_place = InputCalled(parameter.name)) {
        list = *in_place;
        continue;
      }
      for (const JsonField& entry : EntriesOf(case_, "outputs", parameter)) {
        list.push_back(StatedOperand(entry, TensorName(parameter, list.size()), std::nullopt));
      }
      if (!list.empty() ||
          (IsSwitchedOff(parameter) && parameter.presence == Presence::kOptional)) {
        continue;
      }
      const bool follows_list =
          parameter.presence == Presence::kList && first_list != op_.inputs.end();
      const size_t count = follows_list ? InputCalled(first_list->name)->size() : 1;
      while (list.size() < count) list.push_back({TensorName(parameter, list.size())});
    }
  }

  // The case's own entry for a tensor, with what is now known of it.
  [[nodiscard]] Json EntryFor(const char* section, const Parameter& parameter, size_t index,
                              const Operand& operand) const {
    const std::vector<JsonField> entries = EntriesOf(case_, section, parameter);
    Json entry = index < entries.size() ? entries[index].json() : Json::object();
    entry.erase("format");
    if (!entry.contains("file") && !operand.dtype.empty()) entry["dtype"] = operand.dtype;
    if (operand.shape) entry["shape"] = *operand.shape;
    return entry;
  }

  void AddInputs() {
    Json& arguments =
        flat_[kReferenceArguments] = {{"inputs", Json::array()}, {"defaults", *call_.attrs}};
    for (size_t at = 0; at < op_.inputs.size(); ++at) {
      const Parameter& parameter = op_.inputs[at];
      std::vector<Operand>& list = call_.inputs[at];
      arguments["inputs"].push_back(
          {{"count", list.size()}, {"is_list", parameter.presence == Presence::kList}});
      for (size_t index = 0; index < list.size(); ++index) {
        Operand& operand = list[index];
        project::Store(operand, BlockType(), *call_.attrs);
        flat_["inputs"][operand.name] = EntryFor("inputs", parameter, index, operand);
        if (!parameter.is_read_by_host) continue;
        const Tensor values = DescribedInput(JsonField(flat_, label_), operand.name);
        operand.bytes.assign(values.elements<uint8_t>().begin(), values.elements<uint8_t>().end());
      }
    }
  }

  // Null if there is none.
  [[nodiscard]] const Operand* FirstInput() const {
    const auto found =
        std::ranges::find_if(call_.inputs, [](const auto& list) { return !list.empty(); });
    return found == call_.inputs.end() ? nullptr : &found->front();
  }

  [[nodiscard]] DType BlockType() const {
    const bool is_known = FirstInput() != nullptr && project::IsKnownType(FirstInput()->dtype);
    return is_known ? ParseDType(FirstInput()->dtype) : DType::kFloat16;
  }

  // What the case states wins, as it does for a caller of the operator's aclnn function.
  void InferOutputs() {
    project::Call guessed = call_;  // with the signature's types, which InferShape may look at
    project::ApplySignature(op_.outputs, ChooseSignature(), guessed.outputs);
    const Operands inferred = project_->InferOutputs(guessed, *replies_);
    for (size_t at = 0; at < inferred.size(); ++at) {
      for (size_t index = 0; index < inferred[at].size(); ++index) {
        Operand& output = call_.outputs[at][index];
        const Operand& found = inferred[at][index];
        if (output.shape && found.shape && !HoldsShape(*found.shape, *output.shape)) {
          notices_.push_back(fmt::format("{}: InferShape gives the shape {}, and the case {}",
                                         output.name, FormatShape(*found.shape),
                                         FormatShape(*output.shape)));
        }
        if (!output.shape) output.shape = found.shape;
        if (output.dtype.empty()) output.dtype = found.dtype;
      }
    }
  }

  void AddOutputs() {
    for (size_t at = 0; at < op_.outputs.size(); ++at) {
      const Parameter& parameter = op_.outputs[at];
      for (size_t index = 0; index < call_.outputs[at].size(); ++index) {
        Operand& output = call_.outputs[at][index];
        if (!output.shape && (IsSwitchedOff(parameter) || !case_.Has("reference"))) {
          GuessShape(output);
        }
        if (IsSwitchedOff(parameter)) continue;
        if (!project::IsKnownType(output.dtype)) project::Store(output, BlockType(), *call_.attrs);
        Json& entry = flat_["outputs"][output.name] = EntryFor("outputs", parameter, index, output);
        if (parameter.initial_value) entry.emplace("init", *parameter.initial_value);
      }
    }
    // An input that the case lists among its outputs is changed in place.
    for (size_t at = 0; at < op_.inputs.size() && case_.Has("outputs"); ++at) {
      if (!case_["outputs"].Has(op_.inputs[at].name) || IsSwitchedOff(op_.inputs[at])) continue;
      for (size_t index = 0; index < call_.inputs[at].size(); ++index) {
        const Operand& input = call_.inputs[at][index];
        flat_["outputs"].emplace(input.name, EntryFor("outputs", op_.inputs[at], index, input));
      }
    }
  }

  void GuessShape(Operand& output) {
    if (FirstInput() == nullptr) {
      case_.Fail(fmt::format("the project does not infer the shape of {0}; give outputs.{0}.shape",
                             output.name));
    }
    output.shape = FirstInput()->shape;
    notices_.push_back(
        fmt::format("{0}: the project does not infer its shape, so it is taken to be that of {1}; "
                    "if not, give outputs.{0}.shape",
                    output.name, FirstInput()->name));
  }

  std::string label_;
  JsonField case_;
  std::shared_ptr<const project::Project> project_;
  const project::Definition& op_;
  std::shared_ptr<HostReplies> replies_;
  project::Call call_;
  Json flat_ = case_.json();
  std::vector<std::string> notices_;
};

}  // namespace

bool IsProjectCase(const JsonField& definition) { return definition.Has("project"); }

std::shared_ptr<const project::Project> ProjectOf(const JsonField& definition) {
  project::ProjectChoice choice{definition["project"].AsString()};
  if (definition.Has("op") && definition["op"].AsString() != kCustomOperation) {
    choice.op = definition["op"].AsString();
  }
  if (definition.Has("device")) choice.device = definition["device"].AsString();
  if (definition.Has("kernel")) {
    const JsonField kernel = definition["kernel"];
    kernel.AllowOnly({"defines", "include_dirs", "cxxflags", "knobs", "core", "auto_sync"});
    loader::KernelSpec spec;
    loader::ReadBuildKeys(kernel, spec);
    choice.include_dirs = spec.include_dirs;
  }
  if (definition.Has("attrs")) choice.attrs = definition["attrs"].json().dump();
  if (definition.Has("inputs")) choice.inputs = definition["inputs"].Keys();
  if (definition.Has("outputs")) choice.outputs = definition["outputs"].Keys();
  return AtField(definition["project"], [&] { return project::Project::Open(choice); });
}

Operands StatedInputs(const JsonField& definition, const project::Definition& op) {
  if (definition.Has("inputs")) definition["inputs"].AllowOnly(ParameterNames(op.inputs));
  Operands inputs;
  for (const Parameter& parameter : op.inputs) {
    std::vector<Operand>& list = inputs.emplace_back();
    for (const JsonField& entry : EntriesOf(definition, "inputs", parameter)) {
      list.push_back(
          StatedOperand(entry, TensorName(parameter, list.size()), TypeOfCase(definition)));
      if (!list.back().shape) {
        entry.Fail("its shape is unknown; give `shape`, or a file that states it");
      }
    }
    if (list.empty() && parameter.presence == Presence::kRequired) {
      definition.Fail(
          fmt::format("{0} needs the input {1}; give it as --input {1}=SHAPE, or under `inputs`. "
                      "`tilebench list FOLDER` shows them all",
                      op.op, parameter.name));
    }
  }
  if (!definition.Has("dtype")) return inputs;

  // Each input without a type takes the case's if it can, and one input must have it.
  const std::string dtype(Name(*TypeOfCase(definition)));
  bool is_taken = std::ranges::any_of(inputs, [&](const std::vector<Operand>& list) {
    return std::ranges::count(list, dtype, &Operand::dtype) > 0;
  });
  for (std::vector<Operand>& list : inputs) {
    for (Operand& input : list) {
      if (!input.dtype.empty()) continue;
      input.dtype = dtype;
      if (std::exchange(is_taken, true) && project::MatchingSignatures(op, {inputs}).empty()) {
        input.dtype.clear();
      }
    }
  }
  return inputs;
}

BoundProject BindProject(const Case& spec, std::shared_ptr<HostReplies> replies,
                         bool for_debugger) {
  return ProjectBinder(spec, std::move(replies)).Bind(for_debugger);
}

}  // namespace tilebench
