# Compiler settings and third-party packages, common to every folder.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# No NDEBUG: release builds are the ones that nightly runs use, and they keep every check.
set(CMAKE_CXX_FLAGS_RELEASE -O2)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_UNITY_BUILD ${TILEBENCH_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# A multiply-add that the compiler fuses on one host and not on another would change result bits.
add_compile_options(-ffp-contract=off -fno-semantic-interposition
                    -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
                    -Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare
                    $<$<BOOL:${TILEBENCH_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # g++ 12 raises these falsely inside libstdc++ and its own SIMD headers.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized -Wno-psabi)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  # clang 19 reports libstdc++ 12 using what it has deprecated itself.
  add_compile_options(-Wno-deprecated-declarations)
endif()

if(TILEBENCH_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE -Og)
  add_compile_options(-fsanitize=${TILEBENCH_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${TILEBENCH_SANITIZE})
  add_compile_definitions(TILEBENCH_SANITIZED)
endif()
if(TILEBENCH_SANITIZE MATCHES address)
  # Stack frames go unchecked, since a program that is abandoned never unwinds its fiber's.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=asan-stack=0>
                      "$<$<CXX_COMPILER_ID:Clang>:SHELL:-mllvm -asan-stack=0>")
endif()
if(TILEBENCH_SANITIZE MATCHES thread)
  add_compile_definitions(TILEBENCH_THREAD_SANITIZER)
endif()

# Highway builds each loop for AVX-512, AVX2 and plain code on x86-64, and for NEON on Arm.
add_compile_definitions(
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")

# The build tree has the shape of an installation, so the library finds its data in either.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tilebench)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/profiles ${PROJECT_BINARY_DIR}/share/tilebench/profiles
     SYMBOLIC)

find_package(benchmark REQUIRED)
find_package(Boost REQUIRED COMPONENTS context)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(utf8cpp REQUIRED)
if(TILEBENCH_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
endif()
