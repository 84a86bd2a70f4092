# Users compile these templates, so the headers are installed, though their names are no promise.
# The few that only the library's own sources include stay behind.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     basic/*.h library/*.h matmul/*.h)
list(REMOVE_ITEM headers
     basic/cube/unit_flags.h basic/event_ids.h basic/matmul_hooks.h basic/mover_registers.h
     basic/registers.h
     library/library_call.h library/math_rules.h library/row_counts.h
     library/normalized_shape.h library/row_function.h library/scratch_rules.h library/tally.h
     matmul/cube_product.h matmul/factor_feed.h matmul/matmul_service.h matmul/staging.h
     matmul/bias_feed.h matmul/tiling_checks.h)
tilebench_folder(PER_EVENT PUBLIC_HEADERS float_types.h ${headers})
