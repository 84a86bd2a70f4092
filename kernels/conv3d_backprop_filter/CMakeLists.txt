tilebench_folder(
  DEVICE detail/cube_program.cpp detail/partial_sums.cpp detail/schedule.cpp detail/transdata_in.cpp
         detail/transdata_out.cpp)
