#pragma once

// Ascend C, under the vendor's names and signatures, on tilebench's emulator. Most calls take one
// more argument than the vendor's, which is left to its default and records the caller's line.
//
// Include this header alone, and use only the vendor's names from it. The files in detail/, and all
// else that they declare, may change in any release.

#include "tilebench/ascendc/detail/axis_reduce.h"
#include "tilebench/ascendc/detail/compare.h"
#include "tilebench/ascendc/detail/cumulative_sum.h"
#include "tilebench/ascendc/detail/data_copy.h"
#include "tilebench/ascendc/detail/debug.h"
#include "tilebench/ascendc/detail/elementwise.h"
#include "tilebench/ascendc/detail/fixpipe.h"
#include "tilebench/ascendc/detail/keywords.h"
#include "tilebench/ascendc/detail/load_data.h"
#include "tilebench/ascendc/detail/math_library.h"
#include "tilebench/ascendc/detail/matmul.h"
#include "tilebench/ascendc/detail/mmad.h"
#include "tilebench/ascendc/detail/normalization.h"
#include "tilebench/ascendc/detail/numeric_limits.h"
#include "tilebench/ascendc/detail/operators.h"
#include "tilebench/ascendc/detail/pipe.h"
#include "tilebench/ascendc/detail/rearrange.h"
#include "tilebench/ascendc/detail/reduce.h"
#include "tilebench/ascendc/detail/scalar.h"
#include "tilebench/ascendc/detail/sliced_copy.h"
#include "tilebench/ascendc/detail/softmax.h"
#include "tilebench/ascendc/detail/sort.h"
#include "tilebench/ascendc/detail/sync.h"
#include "tilebench/ascendc/detail/system.h"
#include "tilebench/ascendc/detail/tensor_list.h"
#include "tilebench/ascendc/float_types.h"
