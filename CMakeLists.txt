cmake_minimum_required(VERSION 3.21)
project(kbench VERSION 0.3.0 LANGUAGES C ASM
  DESCRIPTION "Proves SIMD array kernels right, bit for bit, and measures their speed")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(KBENCH_BUILD_PROGRAM "Build the kbench program, beside libkbench" ON)
option(KBENCH_BUILD_TESTS "Build kbench's own tests" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# A project that fetches kbench needs it quick and exact, whatever flags it uses for itself.
# Link-time optimisation would undo the hiding of the static library's own names.
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-O2 -fno-fast-math -fno-lto)
  add_link_options(-O2 -fno-fast-math)
  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
endif()

# Both compilers fuse multiply-add by default, which changes the bits.
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -ffp-contract=off -fno-math-errno)
add_compile_definitions(_GNU_SOURCE)
include_directories(include src)

add_subdirectory(src/kernels)
if(KBENCH_BUILD_PROGRAM)
  include(cmake/Dependencies.cmake)
  include(cmake/Embed.cmake)
  add_subdirectory(src)
endif()
include(cmake/Install.cmake)

if(KBENCH_BUILD_TESTS AND KBENCH_BUILD_PROGRAM)
  enable_testing()
  add_subdirectory(tests)
endif()
