# The C API stands apart, so that it is compiled with conv_parameter.h's own `half`.
tilebench_folder(APART c_api.cpp)
