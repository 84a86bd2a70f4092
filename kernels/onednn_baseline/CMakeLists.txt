# Optional, and a module of its own, so that only `bench --onednn` loads oneDNN and its threads.
if(NOT TILEBENCH_ONEDNN)
  return()
endif()
# oneDNN's own CMake package would ask for OpenCL as well.
find_library(DNNL_LIBRARY dnnl REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

add_library(onednn_baseline MODULE baseline.cpp)
target_link_libraries(onednn_baseline PRIVATE tilebench tilebench_sources OpenMP::OpenMP_CXX ${DNNL_LIBRARY})
set_target_properties(onednn_baseline PROPERTIES PREFIX "" INSTALL_RPATH "$ORIGIN/.."
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tilebench)
install(TARGETS onednn_baseline LIBRARY DESTINATION lib/tilebench)
