tilebench_folder(precision
  USES tensor
  LIBRARIES hwy::hwy
  PUBLIC_HEADERS expected.h formula.h hypothesis.h)
target_compile_options(precision PRIVATE -O3)  # so that g++ vectorises
