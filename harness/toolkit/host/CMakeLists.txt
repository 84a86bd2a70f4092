file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} framework/*.h mki/*.h)
tilebench_folder(COLD PUBLIC_HEADERS ${headers} securec.h template_keys.h template_key_codes.h)

# An operator that offers a host tiler keeps it as include/tiling/<family>/<name>_tiling.h.
file(GLOB tilers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*/include/tiling/*/*_tiling.h)
list(TRANSFORM tilers REPLACE ".*/include/" "")
tilebench_forward_header(tiling/library_tilers.h ${tilers})
