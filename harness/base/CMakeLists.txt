tilebench_folder(
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json TBB::tbb utf8cpp pcre2-8 ${CMAKE_DL_LIBS}
  PUBLIC_HEADERS arithmetic.h buffer.h error.h)
set_source_files_properties(installation.cpp PROPERTIES
  COMPILE_DEFINITIONS TILEBENCH_VERSION="${PROJECT_VERSION}")
