#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilebench/chip/trace/event.h"
#include "tilebench/runner/case.h"

namespace tilebench {

enum class RowSet : uint8_t {
  kCalibration,  // the device files' constants were fitted to these
  kValidation,   // held out from the fit
  kLibrary,      // another's kernel of unknown tiling, set against our default one
  kFitted,       // kernels as people write them, to which constants were fitted too
  kHeldOut,      // more of those, held out
};
constexpr RowSet kRowSets[] = {RowSet::kCalibration, RowSet::kValidation, RowSet::kLibrary,
                               RowSet::kFitted, RowSet::kHeldOut};
std::string_view Name(RowSet set);
std::vector<std::string> RowSetNames();

struct MeasuredTime {
  std::optional<Pipe> pipe;  // its mean busy time; without one, the task's duration
  double us = 0;

  [[nodiscard]] std::string_view name() const { return pipe ? Name(*pipe) : "task"; }
};

// Every value of MeasuredTime::pipe, the task first.
std::vector<std::optional<Pipe>> TaskAndPipes();

// A kernel that someone timed on a real chip, and the case that re-creates it.
struct MeasuredRow {
  std::string ladder;  // rows of one ladder are variants of one job on one chip
  RowSet set = RowSet::kValidation;
  std::string about;
  Case spec;                           // named after the row
  std::string kernel;                  // rows of one kernel count as one in a mean by kernel
  bool is_cold = false;                // whether L2 held nothing of its tensors
  double scale = 1;                    // the measured kernel did this many times the case's work
  std::vector<MeasuredTime> measured;  // never empty; the task comes first
};

// Reads files of ladders, or every such file in a folder. Throws InputError.
std::vector<MeasuredRow> LoadMeasuredRows(const std::vector<std::filesystem::path>& sources);

std::filesystem::path ShippedRowsFolder();

}  // namespace tilebench
