#pragma once

#include <cstdint>
#include <string>

#include "tilebench/base/json_fields.h"

namespace tilebench::program {

// A program's process finds its Settings in this variable as JSON, and its log open.
constexpr const char* kSettingsVariable = "TILEBENCH_PROGRAM";
constexpr int kLogDescriptor = 3;

struct Settings {
  std::string device;  // as a case names it
  std::string vector_library;
  std::string cube_library;
  bool uses_cpu_interface = false;
  bool auto_sync = true;
  // If not 0, every kernel has a workspace as its parameter number so many from the end.
  int workspace_from_end = 0;
  int threads = 0;
  int64_t atomic_order_seed = 0;
  int64_t waived = 0;  // FindingKinds
};

inline void ListFields(JsonFields& f, Settings& settings) {
  f("device", settings.device);
  f("vector_library", settings.vector_library);
  f("cube_library", settings.cube_library);
  f("uses_cpu_interface", settings.uses_cpu_interface);
  f("auto_sync", settings.auto_sync);
  f("workspace_from_end", settings.workspace_from_end);
  f("threads", settings.threads);
  f("atomic_order_seed", settings.atomic_order_seed);
  f("waived", settings.waived);
}

}  // namespace tilebench::program
