# The installed headers are those that the loader compiles into a user's kernel. They are no promise.
tilebench_folder(COLD
  PUBLIC_HEADERS detail/acl_stand_in.h detail/entry.h detail/securec_stand_in.h
                 detail/toolkit_macros.h detail/type_codes.h)
set_source_files_properties(detail/compiler.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEBENCH_BUILT_WITH="${CMAKE_CXX_COMPILER}")
