cmake_minimum_required(VERSION 3.22)
project(tilebench VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Benchmark and verification harness for tiled accelerator kernels")

option(TILEBENCH_TESTS "Build the tests" ON)
option(TILEBENCH_FAIL_SKIPPED "Count a skipped test as a failure" OFF)
option(TILEBENCH_WERROR "Treat compiler warnings as errors" OFF)
option(TILEBENCH_ONEDNN "Build the baseline of `bench --onednn`, which needs oneDNN 2" OFF)
option(TILEBENCH_UNITY "Compile each folder as one unit: quicker from clean, slower per edit" ON)
set(TILEBENCH_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

include(harness/cmake/settings.cmake)
include(harness/cmake/find_clang.cmake)
include(harness/cmake/kernel_sources.cmake)

# One library holds every folder, so that static registrations survive linking and a user's
# kernel shares the emulator with the program that loads it.
add_library(tilebench SHARED)
add_library(tilebench::tilebench ALIAS tilebench)
# Its folders call each other directly, and no program's own copy of a template stands in for theirs.
target_link_options(tilebench PRIVATE LINKER:-Bsymbolic-functions)

include(harness/cmake/folder.cmake)
file(GLOB folders CONFIGURE_DEPENDS harness/*/CMakeLists.txt harness/*/*/CMakeLists.txt
     reference/CMakeLists.txt kernels/*/CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

# The built-in kernels go through the kernel compiler as a plugin's do.
if(TILEBENCH_CLANG_MAJOR)
  set(config ${TILEBENCH_MODULES}/kernel_compiler.cfg)
  set_target_properties(tilebench PROPERTIES
    TILEBENCH_KERNEL_COMPILER "${TILEBENCH_CLANG};--config=${config};-fno-semantic-interposition"
    TILEBENCH_KERNEL_COMPILER_FILES "kernel_compiler;${config}")
  get_property(device_units GLOBAL PROPERTY TILEBENCH_DEVICE_UNITS)
  tilebench_kernel_sources(tilebench ${device_units})
endif()

if(TILEBENCH_TESTS)
  add_test(NAME scripts COMMAND python3 ${PROJECT_SOURCE_DIR}/scripts/scripts_test.py)
endif()

include(harness/cmake/one_definition.cmake)
include(harness/cmake/lint.cmake)
include(harness/cmake/install.cmake)
include(harness/cmake/package.cmake)
