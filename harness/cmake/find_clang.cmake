# Looks for the clang that the kernel compiler is a plugin of, and for its headers and LLVM's. Sets
# TILEBENCH_CLANG_MAJOR only if all are there. Without them, kernels still run, traced in part.

option(TILEBENCH_KERNEL_COMPILER "Build the kernel compiler, if clang and its headers are found" ON)
set(TILEBENCH_MODULES ${PROJECT_BINARY_DIR}/lib/tilebench)
if(NOT TILEBENCH_KERNEL_COMPILER OR CMAKE_CROSSCOMPILING)
  return()
endif()

find_program(TILEBENCH_CLANG NAMES clang++-19 clang++ DOC "The clang++ of the kernel compiler")
if(TILEBENCH_CLANG)
  execute_process(COMMAND ${TILEBENCH_CLANG} -dumpversion OUTPUT_VARIABLE version)
  string(REGEX MATCH "^[0-9]+" major "${version}")
  file(REAL_PATH ${TILEBENCH_CLANG} program)
  cmake_path(SET TILEBENCH_LLVM_INCLUDE NORMALIZE ${program}/../../include)
endif()
if(TILEBENCH_CLANG AND major GREATER_EQUAL 19
   AND EXISTS ${TILEBENCH_LLVM_INCLUDE}/llvm/Passes/PassPlugin.h
   AND EXISTS ${TILEBENCH_LLVM_INCLUDE}/clang/Frontend/FrontendPluginRegistry.h)
  set(TILEBENCH_CLANG_MAJOR ${major})
else()
  message(WARNING "No clang 19 with its headers was found, so raw pointers, scalar code and source "
                  "lines will not be traced. scripts/setup installs it.")
endif()
