# Installs the build tree BUILD into a new folder, builds the examples that it ships against it, and
# runs them.

set(work "${BUILD}/install test")
set(prefix "${work}/prefix")
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

function(expect pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0 OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\nexited with ${status}; expected 0 and '${pattern}' in:\n${output}")
  endif()
endfunction()

expect("Installing" ${CMAKE_COMMAND} --install ${BUILD} --prefix ${prefix})

# The headers that docs/reference/install.md promises, and those that are compiled into a user's kernel.
# Each compiles alone, and no header is installed that none of them needs.
set(entry_headers
    kernel_operator.h conv_parameter.h tiling/tiling_api.h lib/conv_backprop/conv3d_bp_filter_api.h
    tilebench_reference.h tilebench/ops/registry.h tilebench/chip/emulator/dsp.h
    tilebench/base/arithmetic.h tilebench/base/error.h tilebench/emulator/dsp.h
    tilebench/ascendc/float_types.h tilebench/toolkit/ascendc/matmul/matmul_intf.h
    tilebench/toolkit/host/framework/tiling_base.h tilebench/toolkit/host/template_keys.h
    tilebench/toolkit/host/framework/graph_operator.h
    tilebench/toolkit/compiler/detail/opbase_stand_in.h tilebench/toolkit/host/mki/mki.h
    tilebench/toolkit/compiler/detail/toolkit_macros.h tilebench/toolkit/compiler/detail/program_macros.h
    tilebench/toolkit/program/acl.h tilebench/toolkit/program/cpu_interface.h
    tilebench/toolkit/program/host_floats.h)
set(needed "")
foreach(header IN LISTS entry_headers)
  file(WRITE ${work}/header.cpp "#include <${header}>\n")
  expect("^$" ${COMPILER} -std=c++20 -fsyntax-only -MMD -MF header.d -I prefix/include
         -isystem ${EIGEN} header.cpp)
  file(READ ${work}/header.d dependencies)
  string(APPEND needed "${dependencies}")
endforeach()
file(GLOB_RECURSE installed RELATIVE ${work} ${prefix}/include/*)
foreach(header IN LISTS installed)
  if(NOT needed MATCHES "${header}")
    message(FATAL_ERROR "${header} is installed, but no promised header includes it")
  endif()
endforeach()

set(examples ${prefix}/share/doc/tilebench/docs/examples)
foreach(example IN ITEMS rms_norm.json slow_memory.json)
  file(READ ${examples}/${example} text)
  string(JSON schema GET "${text}" "$schema")
  if(NOT EXISTS ${examples}/${schema})
    message(FATAL_ERROR "the installed ${example} names ${schema}, which is not there")
  endif()
endforeach()

expect("written" ${CMAKE_COMMAND} -S ${examples}/library -B examples
       -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_CXX_COMPILER=${COMPILER})
expect("scale" ${CMAKE_COMMAND} --build examples)

expect("work unit: 128 x 1152 x 512" examples/conv3d_tiling)
expect("dx: 1 3 2 4 10 6 3 7 4" examples/dsp_gradient)
expect("\"status\": \"pass\"" ${CMAKE_COMMAND} -E env TILEBENCH_PLUGINS=${work}/examples/libscale.so
       ${prefix}/bin/tilebench run --set op=scale --set params.length=50001 --json)

file(REMOVE_RECURSE ${work})
