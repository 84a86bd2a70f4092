# Sources that this build never compiles. These targets tell the linter how they would be.
if(NOT TILEBENCH_TESTS)
  return()
endif()

file(GLOB library_examples docs/examples/library/*.cpp docs/examples/library/*.c)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${library_examples})
target_include_directories(examples PRIVATE ${PROJECT_BINARY_DIR}/include)

file(GLOB host_examples docs/examples/*/op_host/*.cpp)
foreach(header log/log.h register/op_def_registry.h)
  file(CONFIGURE OUTPUT lint_include/${header}
       CONTENT "#include <tilebench/toolkit/host/framework/framework.h>\n")
endforeach()
target_sources(examples PRIVATE ${host_examples})
target_include_directories(examples PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/lint_include)

file(GLOB kernel_sources docs/examples/*.cpp docs/examples/*/op_kernel/*.cpp
     profiles/validation/kernels/*.cpp scripts/corpus/*.cpp)
file(CONFIGURE OUTPUT lint_include/lib/matmul_intf.h
     CONTENT "#include <tilebench/toolkit/ascendc/matmul/matmul_intf.h>\n")
add_library(case_kernels OBJECT EXCLUDE_FROM_ALL ${kernel_sources})
target_include_directories(case_kernels PRIVATE ${PROJECT_BINARY_DIR}/include
                           ${CMAKE_CURRENT_BINARY_DIR}/lint_include)
target_compile_options(case_kernels PRIVATE -include ${CMAKE_CURRENT_LIST_DIR}/lint_prelude.h)
set_target_properties(case_kernels PROPERTIES UNITY_BUILD OFF)

# Device code, which the kernel compiler builds.
if(device_units)
  add_library(built_in_kernels OBJECT EXCLUDE_FROM_ALL ${device_units})
  target_link_libraries(built_in_kernels PRIVATE tilebench_sources)
  set_target_properties(built_in_kernels PROPERTIES UNITY_BUILD OFF)
endif()
