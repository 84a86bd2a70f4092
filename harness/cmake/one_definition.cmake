# Two folders that never include each other could each define a type of one name, and the linker
# would silently mix their members. Compiling every header in one unit makes that an error.
if(NOT TILEBENCH_TESTS)
  return()
endif()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     harness/*.h kernels/*.h reference/*.h)
# Those left out are included in ways of their own, or are for users' kernels alone.
list(FILTER headers EXCLUDE REGEX
     "-inl\\.h$|/include/|/test_|stand_in|_macros|type_codes|lint_prelude|/clang/")
list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" includes ${headers})
file(CONFIGURE OUTPUT one_definition.cpp CONTENT "${includes}")

add_library(one_definition OBJECT ${PROJECT_BINARY_DIR}/one_definition.cpp)
target_link_libraries(one_definition PRIVATE tilebench_sources)
set_target_properties(one_definition PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
