#include "tilebench/runner/reference_server.h"

#include <execinfo.h>
#include <fmt/core.h>
#include <poll.h>
#include <pthread.h>

#include <array>
#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>
#include <thread>

#include "tilebench/base/json.h"
#include "tilebench/runner/detail/reference_process.h"
#include "tilebench/tensor/npy.h"

namespace tilebench {

bool Attrs::Has(const std::string& name) const { return attrs_->Has(name); }
bool Attrs::Bool(const std::string& name) const { return (*attrs_)[name].AsBool(); }
int64_t Attrs::Int(const std::string& name) const { return (*attrs_)[name].AsInt(); }
double Attrs::Number(const std::string& name) const { return (*attrs_)[name].AsNumber(); }
std::string Attrs::String(const std::string& name) const { return (*attrs_)[name].AsString(); }
std::vector<int64_t> Attrs::Ints(const std::string& name) const { return (*attrs_)[name].AsInts(); }

std::vector<double> Attrs::Numbers(const std::string& name) const {
  std::vector<double> numbers;
  for (const JsonField& item : (*attrs_)[name].Items()) numbers.push_back(item.AsNumber());
  return numbers;
}

namespace detail {
namespace {

// No exception is caught, so the stack is still that of the throw.
void ReportUncaught() {
  try {
    if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
  } catch (const std::exception& error) {
    FailReference(error.what());
  } catch (...) {
    FailReference("it threw something that is no std::exception");
  }
  FailReference("it called std::terminate");
}

void ReportFaults() {
  std::set_terminate(ReportUncaught);
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C is for tilebench to act on
  for (const int fatal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) {
    std::signal(fatal, [](int number) { FailReference(strsignal(number)); });
  }
  // tilebench closes its end when it ends or stops waiting, and is told where the function was.
  std::thread([caller = pthread_self()] {
    pollfd hangup = {kReferenceSocket, POLLRDHUP};
    while (poll(&hangup, 1, -1) < 0) continue;
    pthread_kill(caller, SIGABRT);
  }).detach();
}

}  // namespace

void FailReference(const char* problem) {
  alarm(1);  // after a signal, what follows may wait for a lock for ever
  std::array<void*, 64> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  Json reply = {{"error", problem}, {"ended", true}};
  for (int frame = 0; frame < depth; ++frame) {
    // A return address lies just past its call.
    reply["addresses"].push_back(reinterpret_cast<intptr_t>(frames[frame]) - 1);
  }
  SendLine(kReferenceSocket, reply);
  std::_Exit(1);
}

void ServeReference(const ReferenceBody& in_float64, const ReferenceBody& in_float32,
                    uintptr_t address) {
  ReportFaults();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  Descriptor socket(kReferenceSocket);
  for (std::string line; ReadSome(socket, line);) {
    if (!line.ends_with('\n')) continue;
    const Json request = Json::parse(std::exchange(line, ""));
    std::vector<Tensor> inputs;
    for (const Json& files : request["inputs"]) {
      if (files.is_null()) inputs.emplace_back();
      for (const Json& file : files) {
        inputs.push_back(ReadNpy(file.get<std::string>()));  // one, or a list
      }
    }
    Json all_attrs = request["defaults"];
    all_attrs.update(request["attrs"]);
    const JsonField attrs(all_attrs, "attrs");
    const ReferenceBody& body = request["precision"] == "float64" ? in_float64 : in_float32;
    Json files = Json::array();
    for (const Tensor& output : body(inputs, Attrs(attrs))) {
      files.push_back(
          fmt::format("{}/output{}.npy", request["folder"].get<std::string>(), files.size()));
      WriteNpy(files.back().get<std::string>(), output);
    }
    SendLine(socket.number(), {{"outputs", files}, {"addresses", Json::array({address})}});
  }
}

Shape MatrixShape(const Shape& shape) {
  if (shape.empty()) return {1, 1};
  return {ElementCount({shape.begin(), shape.end() - 1}), shape.back()};
}

Shape ShapeOfResult(const Shape& matrix, const std::vector<Tensor>& inputs) {
  for (const Tensor& input : inputs) {
    if (MatrixShape(input.shape()) == matrix) return input.shape();
  }
  for (const Tensor& input : inputs) {
    const Shape& shape = input.shape();
    if (matrix[1] == 1 && shape.size() > 1 && MatrixShape(shape)[0] == matrix[0]) {
      return {shape.begin(), shape.end() - 1};
    }
  }
  return matrix;
}

}  // namespace detail
}  // namespace tilebench
