# tilebench_folder([LIBRARIES <target>...] [PUBLIC_HEADERS <file>...] [APART <source>...]
#                  [DEVICE <source>...] [WITHOUT <source>...] [PROGRAM <name>] [COLD|PER_EVENT])
#
# Makes the current folder one target, named after it, from every source in and below it, and makes
# its *_test.cpp files one test program. scripts/check_includes.py says what it may include.
#
#   PUBLIC_HEADERS  are installed. So is all of include/, under the names that it has there.
#   APART           are sources that need a translation unit of their own. So are all *_simd.cpp,
#                   which Highway includes once per target.
#   DEVICE          are sources that hold device code, for the kernel compiler.
#   WITHOUT         are sources of which the folder makes another target.
#   PROGRAM         links the folder and its main.cpp into a program, instead of into the library.
#   COLD            says that no run spends its time here, so lighter optimisation may shorten the build.
#   PER_EVENT       says that it passes small structs on for every event. Packing their fields into
#                   vectors would stall each load on the narrower stores before it. Its calls of
#                   the C library skip the PLT.

function(tilebench_link_file target link)
  cmake_path(GET link PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${target} ${link} SYMBOLIC)
endfunction()

# What every folder compiles against. "tilebench/x" is harness/x, and other paths start at the top.
add_library(tilebench_sources INTERFACE)
tilebench_link_file(${PROJECT_SOURCE_DIR}/harness ${PROJECT_BINARY_DIR}/source/tilebench)
target_include_directories(tilebench_sources INTERFACE ${PROJECT_BINARY_DIR}/source
                           ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include)
target_link_libraries(tilebench PRIVATE $<BUILD_INTERFACE:tilebench_sources>)

function(tilebench_publish_header file name)
  tilebench_link_file(${CMAKE_CURRENT_SOURCE_DIR}/${file} ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET name PARENT_PATH parent)
  install(FILES ${file} DESTINATION include/${parent})
endfunction()

# Installs a header that only includes others: tilebench_forward_header(<name> <header>...).
function(tilebench_forward_header name)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
  string(JOIN "" content "#pragma once\n" ${includes})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/${name} CONTENT "${content}")
  cmake_path(GET name PARENT_PATH parent)
  install(FILES ${PROJECT_BINARY_DIR}/include/${name} DESTINATION include/${parent})
endfunction()

function(tilebench_add_tests id)
  add_executable(${id}_test ${ARGN})
  target_link_libraries(${id}_test PRIVATE tilebench tilebench_sources GTest::gmock GTest::gtest_main)
  # Tests spend their time inside the library, so optimising them would only slow the build.
  target_compile_options(${id}_test PRIVATE -O0)
  set_target_properties(${id}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${id} COMMAND ${id}_test --gtest_brief=1)
  set_tests_properties(${id} PROPERTIES TIMEOUT 900)
  if(TILEBENCH_FAIL_SKIPPED)
    set_tests_properties(${id} PROPERTIES FAIL_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
  endif()

  # A wing's tests are built by <wing>_wing_tests, and carry its name as their label.
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX MATCH "^(harness/)?([^/]+)" ignored ${folder})
  set(wing ${CMAKE_MATCH_2})
  if(NOT TARGET ${wing}_wing_tests)
    add_custom_target(${wing}_wing_tests)
  endif()
  add_dependencies(${wing}_wing_tests ${id}_test)
  set_tests_properties(${id} PROPERTIES LABELS ${wing})
endfunction()

# Joins the sources into one unit, which the top CMakeLists.txt adds to the library.
function(tilebench_add_device_unit id)
  list(TRANSFORM ARGN REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n"
       OUTPUT_VARIABLE includes)
  string(JOIN "" content ${includes})
  file(CONFIGURE OUTPUT ${id}_device.cpp CONTENT "${content}")
  set_property(GLOBAL APPEND PROPERTY TILEBENCH_DEVICE_UNITS
               ${CMAKE_CURRENT_BINARY_DIR}/${id}_device.cpp)
endfunction()

function(tilebench_publish_headers)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/harness ${CMAKE_CURRENT_SOURCE_DIR})
  foreach(header IN LISTS ARGN)
    tilebench_publish_header(${header} tilebench/${folder}/${header})
  endforeach()
  file(GLOB_RECURSE root_headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include
       include/*.h)
  foreach(header IN LISTS root_headers)
    tilebench_publish_header(include/${header} ${header})
  endforeach()
endfunction()

function(tilebench_folder)
  cmake_parse_arguments(arg "COLD;PER_EVENT" PROGRAM "LIBRARIES;PUBLIC_HEADERS;APART;DEVICE;WITHOUT" ${ARGN})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME id)
  tilebench_publish_headers(${arg_PUBLIC_HEADERS})

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  list(REMOVE_ITEM sources main.cpp ${arg_WITHOUT})
  if(arg_DEVICE AND TILEBENCH_CLANG_MAJOR)
    list(REMOVE_ITEM sources ${arg_DEVICE})
    tilebench_add_device_unit(${id} ${arg_DEVICE})
  endif()
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
  file(GLOB_RECURSE simd_sources *_simd.cpp)
  set_source_files_properties(${arg_APART} ${simd_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

  add_library(${id} OBJECT ${sources})
  target_link_libraries(${id} PRIVATE tilebench_sources)
  if(arg_COLD AND NOT TILEBENCH_SANITIZE)
    target_compile_options(${id} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
  if(arg_PER_EVENT)
    target_compile_options(${id} PRIVATE -fno-tree-slp-vectorize -fno-plt)
  endif()
  if(arg_PROGRAM)
    target_link_libraries(${id} PUBLIC ${arg_LIBRARIES})
    add_executable(cli_program main.cpp)
    target_link_libraries(cli_program PRIVATE ${id} tilebench tilebench_sources)
    set_target_properties(cli_program PROPERTIES OUTPUT_NAME ${arg_PROGRAM}
                          RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR} INSTALL_RPATH "$ORIGIN/../lib")
    install(TARGETS cli_program RUNTIME DESTINATION bin)
  else()
    target_link_libraries(tilebench_sources INTERFACE ${arg_LIBRARIES})
    target_sources(tilebench PRIVATE $<TARGET_OBJECTS:${id}>)
  endif()

  if(TILEBENCH_TESTS AND tests)
    tilebench_add_tests(${id} ${tests})
    if(arg_PROGRAM)
      target_link_libraries(${id}_test PRIVATE ${id})
      add_dependencies(${id}_test cli_program)
    endif()
  endif()
endfunction()
