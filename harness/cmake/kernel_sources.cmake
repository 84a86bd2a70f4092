# tilebench_kernel_sources(<target> <source>...)
#
# Adds sources that hold device code to a target, compiled by the kernel compiler with the target's
# include directories and definitions. Without the kernel compiler they are ordinary sources.
function(tilebench_kernel_sources target)
  get_target_property(command tilebench::tilebench TILEBENCH_KERNEL_COMPILER)
  if(NOT command)
    target_sources(${target} PRIVATE ${ARGN})
    return()
  endif()
  get_target_property(plugin tilebench::tilebench TILEBENCH_KERNEL_COMPILER_FILES)

  set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  set(definitions $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM stem)
    string(MD5 hash "${target} ${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}-${hash}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${command} "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>"
              "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
              -MD -MF ${object}.d -c ${source} -o ${object}
      DEPENDS ${source} ${plugin} DEPFILE ${object}.d
      COMMENT "Building kernel object ${stem}" COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE ${object})
  endforeach()
  set_property(TARGET ${target} PROPERTY LINKER_LANGUAGE CXX)
endfunction()
