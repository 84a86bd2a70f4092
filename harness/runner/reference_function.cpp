#include "tilebench/runner/reference_function.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <nlohmann/json.hpp>

#include "tilebench/base/error.h"
#include "tilebench/base/text.h"
#include "tilebench/runner/detail/definition.h"
#include "tilebench/runner/detail/reference_process.h"
#include "tilebench/runner/reference_server.h"
#include "tilebench/runner/run_suite.h"
#include "tilebench/runner/tensor_file.h"
#include "tilebench/values/precision/nudge.h"

namespace tilebench {
namespace {

std::atomic<double> reference_timeout_seconds = kDefaultTimeoutSeconds;

ReferenceSource ParseSource(const JsonField& reference) {
  const bool is_object = reference.json().is_object();
  const JsonField named = is_object ? reference["function"] : reference;
  const auto [file, function] = SplitFunction(named.AsString());
  ReferenceSource source = {file, function};
  const auto in_name = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' ||
           (source.is_python() ? c == '.' || (c & 0x80) != 0 : c == ':');
  };
  const std::string extension = source.file.extension();
  if (!(source.is_python() || extension == ".cpp" || extension == ".cc") || function.empty() ||
      !std::ranges::all_of(function, in_name)) {
    named.Fail("expected a file and a function in it: golden.py:softmax, or golden.cpp:softmax");
  }
  if (std::error_code ignored; !is_regular_file(source.file, ignored)) {
    named.Fail(fmt::format("there is no file '{}'; paths are relative to the case's file",
                           Printable(file)));
  }
  if (!is_object) return source;
  reference.AllowOnly(source.is_python() ? std::vector<std::string>{"function", "tensors", "python"}
                                         : std::vector<std::string>{"function"});
  if (reference.Has("tensors")) {
    source.takes_torch = reference["tensors"].AsChoice("kind of tensor", {"numpy", "torch"}) == 1;
  }
  if (reference.Has("python")) source.python = reference["python"].AsString();
  return source;
}

ReferenceReply CallForAll(const ReferenceSource& source, const Json& arguments,
                          const std::vector<Tensor>& inputs, DType precision,
                          const std::vector<std::string>& names) {
  ReferenceReply reply =
      CallReference(source, {inputs, precision, arguments, names, reference_timeout_seconds});
  if (reply.outputs.size() != names.size()) {
    source.Fail(reply.line(),
                fmt::format("it returned {} array{}, but the case's outputs are: {}",
                            reply.outputs.size(), reply.outputs.size() == 1 ? "" : "s",
                            Printable(fmt::to_string(fmt::join(names, ", ")))));
  }
  return reply;
}

// In the outputs' shapes.
std::vector<Tensor> CallForOutputs(const ReferenceSource& source, const Json& arguments,
                                   const std::vector<Tensor>& inputs, DType precision,
                                   const std::vector<TensorSpec>& outputs) {
  std::vector<std::string> names(outputs.size());
  std::ranges::transform(outputs, names.begin(), &TensorSpec::name);
  ReferenceReply reply = CallForAll(source, arguments, inputs, precision, names);
  for (size_t index = 0; index < outputs.size(); ++index) {
    Tensor& values = reply.outputs[index];
    const Shape& shape = outputs[index].shape;
    if (!values.defined()) continue;
    if (!HoldsShape(values.shape(), shape) && values.shape() != detail::MatrixShape(shape)) {
      source.Fail(reply.line(),
                  fmt::format("it returned the shape {}, but {} is {}", FormatShape(values.shape()),
                              Printable(names[index]), FormatShape(shape)));
    }
    values = values.Reshaped(shape);
  }
  return reply.outputs;
}

}  // namespace

void SetReferenceTimeout(double seconds) { reference_timeout_seconds = seconds; }

std::optional<ReferenceFunction> ReferenceFunction::Parse(const JsonField& definition) {
  if (!definition.Has("reference")) return std::nullopt;
  ReferenceFunction function;
  function.source_ = std::make_shared<ReferenceSource>(ParseSource(definition["reference"]));
  Json arguments = {{"attrs", AttrsOf(definition)}, {"defaults", Json::object()}};
  if (definition.Has(kReferenceArguments)) arguments.update(definition[kReferenceArguments].json());
  function.arguments_ = std::make_shared<Json>(std::move(arguments));
  return function;
}

const std::filesystem::path& ReferenceFunction::file() const { return source_->file; }

std::vector<Shape> ReferenceFunction::OutputShapes(const std::vector<Tensor>& inputs,
                                                   const std::vector<std::string>& names) const {
  const ReferenceReply reply = CallForAll(*source_, *arguments_, inputs, DType::kFloat64, names);
  std::vector<Shape> shapes(reply.outputs.size());
  std::ranges::transform(reply.outputs, shapes.begin(), &Tensor::shape);
  return shapes;
}

std::vector<Expected> ReferenceFunction::Evaluate(const std::vector<Tensor>& inputs,
                                                  const std::vector<TensorSpec>& outputs) const {
  const auto call = [&](const std::vector<Tensor>& given, DType precision) {
    return CallForOutputs(*source_, *arguments_, given, precision, outputs);
  };
  const std::vector<Tensor> truth = call(inputs, DType::kFloat64);
  const std::vector<Tensor> in_float32 = call(inputs, DType::kFloat32);
  std::vector<Expected> expected;
  for (size_t index = 0; index < outputs.size(); ++index) {
    BlackBox box = {.float32_run = in_float32[index]};
    try {
      for (const std::vector<Tensor>& nudged : NudgedInputs(inputs, outputs[index].dtype)) {
        const Tensor run = call(nudged, DType::kFloat32)[index];
        if (run.defined()) box.nudged_runs.push_back(run);
      }
    } catch (const InputError&) {
      // It never promised to take these. Without them the bound is only tighter.
      box.nudged_runs.clear();
    }
    expected.push_back({.values = truth[index], .black_box = std::move(box)});
  }
  return expected;
}

}  // namespace tilebench
