tilebench_folder(
  LIBRARIES hwy::hwy
  PUBLIC_HEADERS expected.h formula.h hypothesis.h)
target_compile_options(precision PRIVATE -O3)  # so that g++ vectorises
