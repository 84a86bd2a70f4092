tilebench_folder(
  LIBRARIES hwy::hwy
  PUBLIC_HEADERS dtype.h float_bits.h layout.h rounding.h tensor.h)
