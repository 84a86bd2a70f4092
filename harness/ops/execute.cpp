#include "tilebench/ops/execute.h"

#include "tilebench/ops/detail/deployment.h"
#include "tilebench/ops/detail/raw_store_audit.h"

namespace tilebench {

Execution Execute(const Plan& plan, const InputSource& inputs, const ExecuteOptions& options) {
  if (options.timing_only) {
    Deployment deployment(plan, options);
    deployment.UploadTilings();
    if (std::optional<Execution> timed = deployment.Run()) return *std::move(timed);
  }
  ExecuteOptions in_full = options;
  in_full.timing_only = false;
  Deployment deployment(plan, std::move(in_full));
  const std::vector<Tensor> values = inputs();
  deployment.Upload(values);
  Execution execution = deployment.Run().value();
  AuditRawStores(deployment, values, execution);
  if (!options.timing_only) execution.outputs = deployment.Download();
  return execution;
}

Execution Execute(const Plan& plan, const std::vector<Tensor>& inputs,
                  const ExecuteOptions& options) {
  return Execute(plan, InputSource([&] { return inputs; }), options);
}

}  // namespace tilebench
