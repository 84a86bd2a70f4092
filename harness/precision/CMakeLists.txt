tilebench_folder(precision
  USES tensor
  LIBRARIES hwy::hwy
  PUBLIC_HEADERS expected.h formula.h hypothesis.h)
