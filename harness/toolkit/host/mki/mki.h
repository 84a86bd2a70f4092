#pragma once

// All of Mki, for any of the vendor's headers of it. Those bring these standard headers with them,
// and sources lean on that.
#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <limits>
#include <memory>
#include <numeric>
#include <set>
#include <unordered_map>

#include "tilebench/toolkit/host/mki/operation.h"
#include "tilebench/toolkit/host/securec.h"
