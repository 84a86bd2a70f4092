file(GLOB host_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} host_process/*.cpp)
tilebench_folder(COLD WITHOUT ${host_sources})

# The program in which a project's host code runs.
add_executable(project_host ${host_sources})
target_link_libraries(project_host PRIVATE tilebench tilebench_sources)
target_compile_options(project_host PRIVATE -O0)
set_target_properties(project_host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${TILEBENCH_MODULES}
                                              INSTALL_RPATH "$ORIGIN/..")
install(TARGETS project_host RUNTIME DESTINATION lib/tilebench)

# An Mki operator's Python tests look for it under $MKI_HOME_PATH.
set(python_tests share/tilebench/mki/tests/pythontest)
tilebench_link_file(${PROJECT_SOURCE_DIR}/scripts/op_test.py
                    ${PROJECT_BINARY_DIR}/${python_tests}/op_test.py)
install(FILES ${PROJECT_SOURCE_DIR}/scripts/op_test.py DESTINATION ${python_tests})
