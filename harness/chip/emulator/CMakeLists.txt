tilebench_folder(
  PER_EVENT
  LIBRARIES Boost::context
  PUBLIC_HEADERS address.h copy.h dsp.h elementwise.h routine.h rules.h shuffle.h vector.h)
