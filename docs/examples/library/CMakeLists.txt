# Three users of an installed tilebench:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<prefix> && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(tilebench_examples LANGUAGES C CXX)

find_package(tilebench REQUIRED)

add_executable(conv3d_tiling conv3d_tiling.cpp)
add_executable(dsp_gradient dsp_gradient.c)
target_compile_options(dsp_gradient PRIVATE -std=c99 -pedantic-errors)
add_library(scale MODULE)
tilebench_kernel_sources(scale scale_operator.cpp)

foreach(target conv3d_tiling dsp_gradient scale)
  target_link_libraries(${target} PRIVATE tilebench::tilebench)
endforeach()
