# `cpack --config build/CPackConfig.cmake` makes a .deb of all that `cmake --install` installs.
# Nothing is built for the packaging machine's own processor: SIMD code is chosen at run time.

install(PROGRAMS scripts/slurm-nightly DESTINATION bin RENAME tilebench-slurm-nightly)
install(DIRECTORY docs DESTINATION share/doc/tilebench)
install(FILES README.md DESTINATION share/doc/tilebench OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_CONTACT "The tilebench project" CACHE STRING "The package's Maintainer field")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs kernels for Ascend NPUs and FT78NE and MT7004 DSPs on an emulator, checks their
values and their synchronisation, and models their time with a warm and a cold L2.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ
                                                GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Users' kernels are compiled when they are run, and reports are drawn by matplotlib.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ (>= 4:12)")
if(TILEBENCH_CLANG_MAJOR)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", clang-${TILEBENCH_CLANG_MAJOR}")
endif()
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gdb, libeigen3-dev, python3-matplotlib, python3-numpy")
include(CPack)
