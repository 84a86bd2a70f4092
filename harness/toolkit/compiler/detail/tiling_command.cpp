#include "tilebench/toolkit/compiler/detail/tiling_command.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tilebench/base/error.h"
#include "tilebench/base/process.h"
#include "tilebench/base/text.h"

namespace tilebench::loader {
namespace {

Json DescribeTensors(const std::vector<TensorSpec>& tensors) {
  Json described = Json::object();
  for (const TensorSpec& tensor : tensors) {
    described[tensor.name] = {{"shape", tensor.shape}, {"dtype", Name(tensor.dtype)}};
  }
  return described;
}

Json TilingRequest(const KernelSpec& spec, const LaunchParam& param, const Tuning& tuning) {
  Json request = {{"format", 1},
                  {"inputs", DescribeTensors(param.inputs)},
                  {"outputs", DescribeTensors(param.outputs)},
                  {"params", Json::object()},
                  {"attrs", Json::parse(spec.attrs)},
                  {"device", param.device.name},
                  {kBlockDim, tuning.at(kBlockDim)},
                  {"tuning", Json::object()}};
  for (const auto& [name, value] : param.params) {
    request["params"][name] = Json::parse(FormatParam(value));
  }
  for (const auto& [name, value] : tuning) request["tuning"][name] = value;
  for (const CoreKind kind : {CoreKind::kCube, CoreKind::kVector}) {
    request["cores"][Name(kind)] = param.device.cores(kind);
  }
  for (const Space space : {Space::kUb, Space::kL1, Space::kL0A, Space::kL0B, Space::kL0C}) {
    request["buffer_bytes"][Name(space)] = param.device.capacity(space);
  }
  return request;
}

// The end of what the command said, where a traceback names its error, as lines after a colon.
std::string EndOfErrors(const std::string& errors) {
  constexpr size_t kShownBytes = 2000;
  std::istringstream lines(errors.substr(errors.size() - std::min(errors.size(), kShownBytes)));
  std::string shown;
  for (std::string line; std::getline(lines, line);) shown += "\n" + Printable(line);
  return shown.empty() ? "" : ":" + shown;
}

}  // namespace

HostTiling RunTilingCommand(const KernelSpec& spec, const LaunchParam& param,
                            const Tuning& tuning) {
  constexpr double kTimeoutSeconds = 60;
  std::string name = "tiling_command";
  for (const std::string& word : spec.tiling_command) name += " " + Printable(ShellWord(word));

  const std::string request = FormatJson(TilingRequest(spec, param, tuning));
  const std::string output = spec.replies->FindOrAsk(name + request, [&] {
    const ProcessResult result =
        RunProcess(spec.tiling_command,
                   {.input = request, .folder = spec.folder, .timeout_seconds = kTimeoutSeconds});
    if (result.ok()) return result.out;
    throw InputError(fmt::format("{} {}{}", name, result.Ending(), EndOfErrors(result.err)));
  });

  const std::string origin = "the output of " + name;
  const Json reply = ParseJson(DecodeText(output, origin), origin);
  const JsonField object(reply, origin);
  std::vector<std::string> keys = HostTiling::Keys();
  keys.emplace_back("format");
  object.AllowOnly(keys);
  HostTiling host = spec.host;
  host.block_dim = tuning.at(kBlockDim);
  host.Read(object);
  return host;
}

}  // namespace tilebench::loader
