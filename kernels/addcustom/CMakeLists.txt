tilebench_folder(DEVICE detail/program.cpp)
