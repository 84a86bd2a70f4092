# The installed headers are those that are compiled into a user's kernel. They are no promise.
file(GLOB plugin_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} clang/*.cpp)
tilebench_folder(COLD WITHOUT ${plugin_sources}
  PUBLIC_HEADERS detail/entry.h detail/opbase_stand_in.h detail/program_macros.h
                 detail/toolkit_macros.h detail/type_codes.h)
set_property(SOURCE detail/compiler_choice.cpp PROPERTY COMPILE_DEFINITIONS
  TILEBENCH_BUILT_WITH="${CMAKE_CXX_COMPILER}" TILEBENCH_SANITIZE="${TILEBENCH_SANITIZE}"
  TILEBENCH_CLANG="${TILEBENCH_CLANG}" TILEBENCH_CLANG_MAJOR="${TILEBENCH_CLANG_MAJOR}")
set_source_files_properties(reference_program.cpp PROPERTIES COMPILE_DEFINITIONS
  "TILEBENCH_EIGEN=\"${EIGEN3_INCLUDE_DIR}\"")

if(NOT TILEBENCH_CLANG_MAJOR)
  return()
endif()

# It is loaded into clang, which defines all that it needs and is built without sanitizers.
# KeepCxx17Aggregate sets a private flag of clang's.
add_library(kernel_compiler MODULE ${plugin_sources})
target_include_directories(kernel_compiler PRIVATE ${PROJECT_BINARY_DIR}/source)
target_include_directories(kernel_compiler SYSTEM PRIVATE ${TILEBENCH_LLVM_INCLUDE})
target_compile_options(kernel_compiler PRIVATE -O0 -fno-rtti -fno-sanitize=all -fno-access-control)
target_link_options(kernel_compiler PRIVATE -fno-sanitize=all)
set_target_properties(kernel_compiler PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${TILEBENCH_MODULES})
configure_file(clang/kernel_compiler.cfg ${TILEBENCH_MODULES}/kernel_compiler.cfg COPYONLY)
add_dependencies(tilebench kernel_compiler)
install(TARGETS kernel_compiler LIBRARY DESTINATION lib/tilebench)
install(FILES clang/kernel_compiler.cfg DESTINATION lib/tilebench)
