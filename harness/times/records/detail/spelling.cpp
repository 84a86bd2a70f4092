#include "tilebench/times/records/detail/spelling.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "tilebench/times/records/csv.h"
#include "tilebench/times/records/detail/numbers.h"

namespace tilebench {
namespace {

void RemoveEvery(std::string& text, std::string_view piece) {
  for (size_t at = text.find(piece); at != std::string::npos; at = text.find(piece, at)) {
    text.erase(at, piece.size());
  }
}

void NormalizeTensors(TensorColumns& tensors) {
  for (std::string* cell : {&tensors.shapes, &tensors.dtypes, &tensors.formats}) {
    std::erase_if(*cell, [](char c) { return c == '"' || c == ' '; });
    if (IsMissingCell(*cell)) cell->clear();
  }
  RemoveEvery(tensors.formats, "FORMAT_");
}

// The "Add" of "Add_<32 hexadecimal digits>_0", as an operator's binaries are named; or nothing.
std::string TypeBeforeHash(const std::string& name) {
  constexpr size_t kHashDigits = 32;
  for (size_t at = name.find('_'); at != std::string::npos; at = name.find('_', at + 1)) {
    const size_t end = std::min(name.find_first_not_of("0123456789abcdef", at + 1), name.size());
    if (end - at - 1 == kHashDigits) return name.substr(0, at);
  }
  return "";
}

// `msprof op` writes the kind of core under Op Type, and the type nowhere but in the name.
void MoveCoreOutOfType(KernelSignature& signature) {
  for (const auto& [word, core] :
       {std::pair{"cube", "AI_CORE"}, {"vector", "AI_VECTOR_CORE"}, {"mix", "MIX_AIC"}}) {
    if (signature.type != word || !signature.core.empty()) continue;
    signature.core = core;
    signature.type = TypeBeforeHash(signature.name);
  }
}

bool IsCommunication(const KernelSignature& signature) {
  if (signature.core == "HCCL" || signature.core == "COMMUNICATION") return true;
  const std::string& type = signature.type_or_name();
  return type.starts_with("hcom_") || type.starts_with("Hcom") || type.starts_with("hccl_");
}

}  // namespace

std::string ProfilerDtypeName(std::string_view numpy_name) {
  if (numpy_name.empty()) return "DT_UNDEFINED";
  if (numpy_name == "float32") return "FLOAT";
  if (numpy_name == "float64") return "DOUBLE";
  if (numpy_name == "bfloat16") return "DT_BF16";
  std::string name(numpy_name);
  for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
  return name;
}

void Normalize(KernelSignature& signature, TimeSource source) {
  for (std::string* cell : {&signature.name, &signature.type, &signature.core}) {
    *cell = IsMissingCell(*cell) ? "" : std::string(WithoutFormulaGuard(*cell));
  }
  if (signature.type == "0") signature.type.clear();  // how some profilers spell "unknown"
  NormalizeTensors(signature.inputs);
  NormalizeTensors(signature.outputs);
  if (source == TimeSource::kModel) {
    const size_t slash = signature.name.rfind('/');
    signature.case_name = signature.name.substr(0, slash);
    signature.name.erase(0, slash + 1);
  } else if (source == TimeSource::kChip) {
    MoveCoreOutOfType(signature);
    signature.communication = IsCommunication(signature);
  }
}

}  // namespace tilebench
