#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace tilebench::loader {

// How many cores of each kind run one block.
struct BlockCores {
  int cubes = 0;
  int vectors = 0;

  bool operator==(const BlockCores&) const = default;
};

// What the kernel compiler understood of a source. clang/protocol.h explains the fields.
struct SourceReport {
  struct Function {
    std::string name;
    size_t offset = 0;
    bool is_kernel = false;
  };
  struct Error {
    std::string file;
    int line = 0;
    std::string text;
    std::string unknown;
    std::string scope;
    std::string suggestion;
  };

  struct Uses {
    bool cube = false;
    bool vector = false;
    bool matmul_service = false;
  };

  std::vector<Function> functions;
  Uses uses;
  std::optional<BlockCores> cores;
  std::vector<BlockCores> kernel_cores;
  std::vector<Error> errors;

  // The names of the __global__ functions, each once.
  [[nodiscard]] std::vector<std::string> Kernels() const;
};

// Reads the file and removes it. Nothing if the compiler wrote none.
std::optional<SourceReport> TakeSourceReport(const std::filesystem::path& file);

// Has the kernel compiler build that side of a source, and write its report to `file`.
void AddPluginArguments(const std::filesystem::path& file, Side side,
                        std::vector<std::string>& arguments);

}  // namespace tilebench::loader
