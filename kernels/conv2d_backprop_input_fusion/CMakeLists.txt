# The C API stands apart, so that it is compiled with conv_parameter.h's own `half`.
tilebench_folder(kernels/conv2d_backprop_input_fusion USES common hazards timing APART c_api.cpp)
