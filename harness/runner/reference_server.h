#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tilebench/tensor/tensor.h"

// The part of tilebench_reference.h that needs no Eigen, and so is compiled into the library.
namespace tilebench {

class JsonField;

// A case's `attrs`. Asking for one that is missing, or is of another type, throws.
class Attrs {
 public:
  explicit Attrs(const JsonField& attrs) : attrs_(&attrs) {}

  [[nodiscard]] bool Has(const std::string& name) const;
  [[nodiscard]] bool Bool(const std::string& name) const;
  [[nodiscard]] int64_t Int(const std::string& name) const;
  [[nodiscard]] double Number(const std::string& name) const;
  [[nodiscard]] std::string String(const std::string& name) const;
  [[nodiscard]] std::vector<int64_t> Ints(const std::string& name) const;
  [[nodiscard]] std::vector<double> Numbers(const std::string& name) const;

 private:
  const JsonField* attrs_;
};

namespace detail {

using ReferenceBody = std::function<std::vector<Tensor>(const std::vector<Tensor>&, const Attrs&)>;

// Answers tilebench's calls until it ends. `address` is the user's function's, for messages.
void ServeReference(const ReferenceBody& in_float64, const ReferenceBody& in_float32,
                    uintptr_t address);

// Replies with the problem and the call stack, and ends the process.
void FailReference(const char* problem);

// A tensor as a matrix: its last axis gives the columns, and all the others the rows.
Shape MatrixShape(const Shape& shape);
// The shape of the first input that is such a matrix. Else, for one column, the leading axes of the
// first that has so many rows. Else the matrix's own.
Shape ShapeOfResult(const Shape& matrix, const std::vector<Tensor>& inputs);

}  // namespace detail
}  // namespace tilebench
