# Users compile the templates in detail/, so those headers are installed, though their names are no
# promise. The few that only the library's own sources include stay behind.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} detail/*.h)
list(REMOVE_ITEM headers detail/cube_product.h detail/matmul_service.h detail/registers.h
                         detail/row_function.h)
tilebench_folder(ascendc USES emulator PUBLIC_HEADERS float_types.h ${headers})
