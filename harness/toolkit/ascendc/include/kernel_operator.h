#pragma once

// Ascend C, under the vendor's names and signatures, on tilebench's emulator.
//
// Include this header alone, and use only the vendor's names from it. The files in detail/, and all
// else that they declare, may change in any release.

#include "tilebench/toolkit/ascendc/basic/copy/data_copy.h"
#include "tilebench/toolkit/ascendc/basic/copy/sliced_copy.h"
#include "tilebench/toolkit/ascendc/basic/cube/enhanced_copy.h"
#include "tilebench/toolkit/ascendc/basic/cube/fixpipe.h"
#include "tilebench/toolkit/ascendc/basic/cube/load_data.h"
#include "tilebench/toolkit/ascendc/basic/cube/mmad.h"
#include "tilebench/toolkit/ascendc/basic/debug.h"
#include "tilebench/toolkit/ascendc/basic/internal_names.h"
#include "tilebench/toolkit/ascendc/basic/keywords.h"
#include "tilebench/toolkit/ascendc/basic/pipe.h"
#include "tilebench/toolkit/ascendc/basic/scalar.h"
#include "tilebench/toolkit/ascendc/basic/sync.h"
#include "tilebench/toolkit/ascendc/basic/system.h"
#include "tilebench/toolkit/ascendc/basic/tensor_list.h"
#include "tilebench/toolkit/ascendc/basic/vector/compare.h"
#include "tilebench/toolkit/ascendc/basic/vector/elementwise.h"
#include "tilebench/toolkit/ascendc/basic/vector/operators.h"
#include "tilebench/toolkit/ascendc/basic/vector/rearrange.h"
#include "tilebench/toolkit/ascendc/basic/vector/reduce.h"
#include "tilebench/toolkit/ascendc/basic/vector/sort.h"
#include "tilebench/toolkit/ascendc/float_types.h"
#include "tilebench/toolkit/ascendc/library/axis_reduce.h"
#include "tilebench/toolkit/ascendc/library/masking.h"
#include "tilebench/toolkit/ascendc/library/math_library.h"
#include "tilebench/toolkit/ascendc/library/normalization.h"
#include "tilebench/toolkit/ascendc/library/numeric_limits.h"
#include "tilebench/toolkit/ascendc/library/quantization.h"
#include "tilebench/toolkit/ascendc/library/reshape.h"
#include "tilebench/toolkit/ascendc/library/softmax.h"
#include "tilebench/toolkit/ascendc/library/top_k.h"
#include "tilebench/toolkit/ascendc/matmul/matmul.h"
