#include "tilebench/ops/native_baseline.h"

#include "tilebench/base/installation.h"

namespace tilebench {

NativeRun OneDnnBaseline(const Plan& plan) {
  void* entry = LoadFromModule(
      "onednn_baseline", "TilebenchOneDnnBaseline",
      "for a oneDNN baseline, install libdnnl-dev and configure with -DTILEBENCH_ONEDNN=ON");
  NativeRun run;
  reinterpret_cast<decltype(&TilebenchOneDnnBaseline)>(entry)(plan, run);
  return run;
}

}  // namespace tilebench
