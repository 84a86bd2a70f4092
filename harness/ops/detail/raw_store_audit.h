#pragma once

#include <vector>

#include "tilebench/ops/detail/deployment.h"

namespace tilebench {

// Memory that has changed more than the traces account for was written through raw pointers. This
// marks it as written by the host, so that the hazard check misses no write, and adds a finding for
// each such store that is out of bounds, missing or racing. It may run the plan again.
void AuditRawStores(const Deployment& deployment, const std::vector<Tensor>& inputs,
                    Execution& execution);

}  // namespace tilebench
