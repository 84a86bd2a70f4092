tilebench_folder(COLD PROGRAM tilebench LIBRARIES CLI11::CLI11 benchmark::benchmark)

set(script ${PROJECT_SOURCE_DIR}/scripts/draw_figures.py)
tilebench_link_file(${script} ${PROJECT_BINARY_DIR}/share/tilebench/draw_figures.py)
install(FILES ${script} DESTINATION share/tilebench)

# One translation unit for each command's folder.
file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
foreach(source IN LISTS sources)
  string(REGEX MATCH "^[a-z_]+" group ${source})
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(commands PROPERTIES UNITY_BUILD_MODE GROUP)
if(TILEBENCH_TESTS)
  set_target_properties(commands_test PROPERTIES UNITY_BUILD_MODE GROUP)
endif()
