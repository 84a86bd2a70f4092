# CLI11 is slow to compile and serves one file, which can be built beside all the others.
tilebench_folder(COLD PROGRAM tilebench LIBRARIES CLI11::CLI11 benchmark::benchmark
                 APART common/command.cpp)

foreach(script draw_figures.py gdb_tensors.py)
  tilebench_link_file(${PROJECT_SOURCE_DIR}/scripts/${script}
                      ${PROJECT_BINARY_DIR}/share/tilebench/${script})
  install(FILES ${PROJECT_SOURCE_DIR}/scripts/${script} DESTINATION share/tilebench)
endforeach()
# So that gdb finds it in a stripped program too.
target_link_options(cli_program PRIVATE LINKER:--export-dynamic-symbol=tilebench_debug)
add_dependencies(cli_program project_host)
