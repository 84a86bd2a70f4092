#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/chip/device/device_file.h"
#include "tilebench/commands/common/command.h"
#include "tilebench/commands/run/project_view.h"
#include "tilebench/ops/plan.h"
#include "tilebench/ops/registry.h"
#include "tilebench/runner/suite.h"
#include "tilebench/toolkit/compiler/custom_operation.h"
#include "tilebench/toolkit/project/project.h"

namespace tilebench::cli {
namespace {

// Each List function adds its part to the document, and returns it for the JSON.

Json ListParams(const Operation& operation, Document& document) {
  Table table({"", "", ""});
  Json params = Json::array();
  for (const ParamSpec& spec : operation.ParamSpecs()) {
    const std::string choices = fmt::format(" ({})", fmt::join(spec.choices, ", "));
    table.Add({spec.name, spec.required ? "required" : FormatParam(spec.fallback),
               spec.help + (spec.choices.empty() ? "" : choices)});
    const Json fallback = std::visit([](const auto& value) { return Json(value); }, spec.fallback);
    params.push_back({{"name", spec.name},
                      {"required", spec.required},
                      {"default", spec.required ? Json() : fallback},
                      {"choices", spec.choices},
                      {"help", spec.help}});
  }
  if (!table.empty()) document.Add(Paragraph{"params:"}, 2);
  document.Add(table, 4);
  return params;
}

Json ListKernel(const Kernel& kernel, Document& document) {
  document.Add(Paragraph{fmt::format("kernel {}: {}", kernel.Name(), kernel.Summary())}, 2);
  Table table({"", "", ""});
  Json knobs = Json::array();
  for (const Knob& knob : KnobsOf(kernel)) {
    table.Add({"tuning." + knob.name, fmt::format("{}..{}", knob.min, knob.max), knob.help});
    knobs.push_back(
        {{"name", knob.name}, {"min", knob.min}, {"max", knob.max}, {"help", knob.help}});
  }
  document.Add(table, 4);
  return {{"name", kernel.Name()}, {"summary", kernel.Summary()}, {"knobs", knobs}};
}

Json ListOperator(const Operation& operation, Document& document) {
  document.Add(Heading{fmt::format("{}: {}", operation.Name(), operation.Summary())});
  document.Add(Paragraph{"default device: " + operation.DefaultDevice()}, 2);
  Json entry = {{"name", operation.Name()},
                {"summary", operation.Summary()},
                {"default_device", operation.DefaultDevice()},
                {"params", ListParams(operation, document)},
                {"kernels", Json::array()}};
  for (const auto& kernel : operation.kernels()) {
    entry["kernels"].push_back(ListKernel(*kernel, document));
  }
  document.Add(Gap{});
  return entry;
}

Json ListDevices(const std::vector<std::string>& names, Document& document) {
  Table table({"device", "timing", ""});
  Json devices = Json::array();
  for (const std::string& name : names) {
    const Device device = LoadDevice(name);
    Json cores = Json::object();
    for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector, CoreKind::kDsp}) {
      cores[Name(kind)] = device.cores(kind);
    }
    table.Add({name, device.calibrated ? "calibrated" : "uncalibrated", device.summary});
    devices.push_back({{"name", name},
                       {"summary", device.summary},
                       {"cores", cores},
                       {"clock_mhz", device.clock_mhz},
                       {"calibrated", device.calibrated},
                       {"fingerprint", device.fingerprint}});
  }
  document.Add(table);
  document.Add(Gap{});
  return devices;
}

Json ListSuites(Document& document) {
  Table table({"suite", ">cases"});
  Json suites = Json::array();
  for (const std::string& name : ShippedSuiteNames()) {
    const size_t cases = LoadCases({{ShippedSuitePath(name)}}).size();
    table.Add({name, std::to_string(cases)});
    suites.push_back({{"name", name}, {"cases", cases}});
  }
  document.Add(table);
  return suites;
}

Json ListCases(const std::string& source, Document& document) {
  Json cases = Json::array();
  for (const Case& each : LoadCases({{source}})) {
    document.Add(Paragraph{each.name()});
    cases.push_back(each.definition());
  }
  return cases;
}

class ListCommand : public Command {
 public:
  [[nodiscard]] Help Describe() const override {
    return {"list",
            "Show the operators, with their params, kernels and knobs, and the devices and suites",
            {"tilebench list", "tilebench list devices", "tilebench list addcustom",
             "tilebench list smoke", "tilebench list PROJECT_FOLDER"}};
  }

  void Declare(Options& options) override {
    options.Text("WHAT", what_,
                 "operators, devices or suites; one operator or device; a suite or case file; or a "
                 "project's folder");
    options.Text("--device NAME", device_, "The chip, or a device file (default: ascend910b2)");
    options.Text("--op NAME", op_, "Which of a project's operators to show, if it has several");
  }

  Exit Run(Console& console) override {
    auto operations = AllOperations();
    operations.push_back(MakeCustomOperation({}, {}));
    const std::vector<std::string> devices = ShippedDeviceNames();
    const std::vector<std::string> suites = ShippedSuiteNames();
    std::vector<std::string> known = {"operators", "kernels", "devices", "suites"};
    known.insert(known.end(), devices.begin(), devices.end());
    known.insert(known.end(), suites.begin(), suites.end());

    Document document;
    Json json = {{"format", 1}, {"kind", "list"}};
    const size_t header_keys = json.size();
    for (const auto& operation : operations) {
      known.push_back(operation->Name());
      if (!Wants("operators") && !Wants("kernels") && !Wants(operation->Name())) continue;
      json["operators"].push_back(ListOperator(*operation, document));
    }
    if (Wants("devices")) json["devices"] = ListDevices(devices, document);
    if (std::ranges::count(devices, what_) > 0) json["devices"] = ListDevices({what_}, document);
    if (Wants("suites")) json["suites"] = ListSuites(document);
    if (json.size() == header_keys && project::IsProject(what_)) {
      const auto opened = project::Project::Open({what_, op_, device_});
      AddDefinition(opened->definition(), document);
      json["project"] = ToJson(opened->definition());
    }
    if (json.size() == header_keys) {
      const bool is_file =
          what_.find_first_of("./") != std::string::npos || std::filesystem::exists(what_);
      if (!is_file && std::ranges::count(suites, what_) == 0) {
        throw InputError(UnknownName("thing to list", what_, known));
      }
      json["cases"] = ListCases(what_, document);
    }
    console.Print(document);
    console.PrintJson(json);
    return Exit::kOk;
  }

 private:
  [[nodiscard]] bool Wants(const std::string& part) const { return what_.empty() || what_ == part; }

  std::string what_;
  std::string device_ = project::ProjectChoice().device;
  std::string op_;
};

TILEBENCH_REGISTER_COMMAND(ListCommand);

}  // namespace
}  // namespace tilebench::cli
