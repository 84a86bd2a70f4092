#pragma once

#include <cstdint>
#include <string>

#include "tilebench/commands/common/console.h"
#include "tilebench/commands/common/shared_options.h"
#include "tilebench/times/analysis/compare.h"
#include "tilebench/times/analysis/summary.h"

namespace tilebench::cli {

// What a page calls the two sides.
struct ArmNames {
  std::string a = "A";
  std::string b = "B";
};

// Both show up to `top` rows in each table.
Document ComparisonDocument(const ProfileComparison& comparison, int64_t top,
                            const ArmNames& arms = {});
// `by` picks one table: "type", "name" or "shape".
Document SummaryDocument(const ProfileSummary& summary, int64_t top, const std::string& by = "");

// What a pipe's share is of. A figure takes that of the table on its page.
enum class PipeWhole : uint8_t { kLaunch, kCore };
// These add a figure to the section on pipe use. `arm` may be empty.
void AddPipeUse(const ProfileSummary& summary, PipeWhole whole, const std::string& arm,
                Document& document);
void AddPipeChanges(const ProfileComparison& comparison, const ArmNames& arms, Document& document);

// A profile's input shapes and types.
Cell InputsCell(const std::string& shapes, const std::string& dtypes);
// For a figure: a name, with the start of its shapes, its first dtype, and "cold".
std::string KernelLabel(const std::string& name, std::string shapes, CacheState cache,
                        const std::string& dtypes = "");
std::string LabelOfComparedRow(const ComparedRow& row, const ProfileComparison& comparison);

// The options that `compare` and `ab` share.
struct ComparisonOptions {
  CompareOptions compare;
  std::string format = "text";
  std::string fail_on = "regression";
  int64_t top = kDefaultTopRows;

  // --threshold --expect --fused --fail-on --format --top
  void Declare(Options& options);

  // In the chosen format. The JSON is the command's to print.
  void Print(const ProfileComparison& comparison, const Document& document, Console& console) const;
  [[nodiscard]] bool Fails(const ProfileComparison& comparison) const;
};

}  // namespace tilebench::cli
