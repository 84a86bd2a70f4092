# CLI11 is slow to compile and serves one file, which can be built beside all the others.
tilebench_folder(COLD PROGRAM tilebench LIBRARIES CLI11::CLI11 benchmark::benchmark
                 APART common/command.cpp)

set(script ${PROJECT_SOURCE_DIR}/scripts/draw_figures.py)
tilebench_link_file(${script} ${PROJECT_BINARY_DIR}/share/tilebench/draw_figures.py)
install(FILES ${script} DESTINATION share/tilebench)
