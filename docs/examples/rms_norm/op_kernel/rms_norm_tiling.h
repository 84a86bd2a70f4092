#pragma once

#include <cstdint>

struct RmsNormPlan {
  int64_t rows;
  int64_t rows_per_block;
  int32_t columns;
  float epsilon;
};
