tilebench_folder(
  LIBRARIES hwy::hwy zip
  PUBLIC_HEADERS dtype.h float_bits.h layout.h rounding.h tensor.h)
