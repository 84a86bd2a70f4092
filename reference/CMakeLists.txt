tilebench_folder(LIBRARIES hwy::hwy WITHOUT gemm/eigen_gemm.cpp)
target_compile_options(reference PRIVATE -O3 -fno-trapping-math)  # so that g++ vectorises

# Eigen picks its instruction set at compile time, and two such builds in one library would break
# the one-definition rule. So each is a module with one visible symbol; detail/gemm.cpp loads one.
function(tilebench_gemm_module instruction_set)
  set(module gemm_${instruction_set})
  add_library(${module} MODULE gemm/eigen_gemm.cpp)
  target_link_libraries(${module} PRIVATE Eigen3::Eigen)
  # g++ 12 warns falsely inside its own AVX-512 header.
  target_compile_options(${module} PRIVATE -O2 -Wno-uninitialized ${ARGN})
  set_target_properties(${module} PROPERTIES PREFIX "" SUFFIX .so CXX_VISIBILITY_PRESET hidden
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tilebench)
  if(ARGN)  # the linter need see the source only once
    set_target_properties(${module} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  add_dependencies(tilebench ${module})
  install(TARGETS ${module} LIBRARY DESTINATION lib/tilebench)
endfunction()

tilebench_gemm_module(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  tilebench_gemm_module(avx2 -mavx2 -mfma)
  tilebench_gemm_module(avx512 -mavx512f -mavx512dq -mfma)
endif()
