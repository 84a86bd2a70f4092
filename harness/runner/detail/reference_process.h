#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/base/json.h"
#include "tilebench/base/process.h"
#include "tilebench/tensor/tensor.h"

// A user's reference function runs in a process of its own, which is kept for later calls. That is
// scripts/run_reference.py, or a program built from C++ around ServeReference. On this descriptor
// it reads a request and writes a reply, each a JSON object on one line:
//
//   request  function, precision ("float64" or "float32"), torch, attrs, defaults, inputs (.npy
//            files, lists of them, or null for one that is absent), outputs (their names), folder
//            (for the outputs' files)
//   reply    outputs (.npy files or null) or else error; line, or addresses in the program, of the
//            return or the error; lacks_module if another Python may do; ended if it has exited
namespace tilebench {

constexpr int kReferenceSocket = 3;

// False if the other end has gone.
bool SendLine(int socket, const Json& message);

struct ReferenceSource {
  std::filesystem::path file;
  std::string function;
  bool takes_torch = false;
  std::string python = {};  // empty: the first that has what the file imports

  [[nodiscard]] bool is_python() const { return file.extension() == ".py"; }
  // Throws InputError: "the reference golden.py:f failed at golden.py:7: <problem>". 0 is no line.
  [[noreturn]] void Fail(int64_t line, const std::string& problem) const;
};

struct ReferenceCall {
  std::vector<Tensor> inputs;  // floats are converted to `precision`
  DType precision = DType::kFloat64;
  const Json& arguments;  // attrs, and the keys of kReferenceArguments
  std::vector<std::string> output_names;
  double timeout_seconds = 0;  // 0 waits for ever
};

struct ReferenceReply {
  std::vector<Tensor> outputs;         // not defined() for None
  std::function<int64_t()> line = {};  // from which they were returned
};

// Calls from several threads take turns, and recent replies are remembered. Throws InputError for
// any fault of the function, and Interruption.
ReferenceReply CallReference(const ReferenceSource& source, const ReferenceCall& call);

}  // namespace tilebench
