# The C API stands apart, so that it is compiled with conv_parameter.h's own `half`.
tilebench_folder(APART c_api.cpp
  DEVICE detail/cube_program.cpp detail/cube_work.cpp detail/dsp_block.cpp detail/dsp_program.cpp
         detail/dsp_stream.cpp detail/phase.cpp)
