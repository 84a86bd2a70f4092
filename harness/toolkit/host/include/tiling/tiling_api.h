#pragma once

// Every host-side tiling interface. The build lists those that operators bring in library_tilers.h.
#include "graph/types.h"
#include "register/tilingdata_base.h"
#include "tilebench/toolkit/host/securec.h"
#include "tiling/library_tilers.h"
#include "tiling/matmul_tiling.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/row_tilers.h"
