#pragma once

// All of the framework, for any of the vendor's headers of it. Those bring these standard headers
// with them, and sources lean on that.
#include <algorithm>
#include <array>
#include <cinttypes>
#include <cmath>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "graph/tensor.h"
#include "register/tilingdata_base.h"
#include "tilebench/toolkit/host/framework/logging.h"
#include "tilebench/toolkit/host/framework/op_def.h"
#include "tilebench/toolkit/host/securec.h"

using std::map, std::string, std::vector;  // NOLINT(google-global-names-in-headers): as they do

// They export names from the vendor's libraries.
#define OPBASE_API
#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY
