# `cmake --install`: the library, its data, and the package that find_package(tilebench) reads.
# Each folder installs its own public headers, and harness/commands the program.

include(CMakePackageConfigHelpers)

set_target_properties(tilebench PROPERTIES LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION}
                                           SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(tilebench INTERFACE $<INSTALL_INTERFACE:include>)
# A C program links the library too, and must not be asked for a C++ standard.
target_compile_options(tilebench INTERFACE
  "$<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-std=c++20;-ffp-contract=off>>")

install(TARGETS tilebench EXPORT tilebench LIBRARY DESTINATION lib)
install(EXPORT tilebench NAMESPACE tilebench:: FILE tilebench-targets.cmake
        DESTINATION lib/cmake/tilebench)
write_basic_package_version_file(tilebench-config-version.cmake COMPATIBILITY AnyNewerVersion)
configure_file(${CMAKE_CURRENT_LIST_DIR}/tilebench-config.cmake.in tilebench-config.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tilebench-config.cmake
              ${PROJECT_BINARY_DIR}/tilebench-config-version.cmake
              ${CMAKE_CURRENT_LIST_DIR}/kernel_sources.cmake
        DESTINATION lib/cmake/tilebench)

# Promised headers, under the names that they had in an earlier release.
tilebench_forward_header(tilebench/emulator/dsp.h tilebench/chip/emulator/dsp.h)
tilebench_forward_header(tilebench/ascendc/float_types.h tilebench/toolkit/ascendc/float_types.h)

install(DIRECTORY profiles DESTINATION share/tilebench)
# Where the installed examples' `$schema` keys point.
install(DIRECTORY profiles/schemas DESTINATION share/doc/tilebench/profiles)

# A program that was not built with the sanitizers cannot load a library that was.
if(TILEBENCH_TESTS AND NOT TILEBENCH_SANITIZE)
  add_test(NAME install
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                   -DEIGEN=${EIGEN3_INCLUDE_DIR} -P ${CMAKE_CURRENT_LIST_DIR}/install_test.cmake)
endif()
