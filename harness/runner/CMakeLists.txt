tilebench_folder(COLD PUBLIC_HEADERS reference_server.h)

tilebench_link_file(${PROJECT_SOURCE_DIR}/scripts/run_reference.py
                    ${PROJECT_BINARY_DIR}/share/tilebench/run_reference.py)
install(FILES ${PROJECT_SOURCE_DIR}/scripts/run_reference.py DESTINATION share/tilebench)
