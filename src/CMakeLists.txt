# Everything but the kernels and main(), as one library for the binary and the unit tests.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  core/*.c reference/*.c codegen/*.c harness/*.c report/*.c cli/*.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.c)

add_library(kbench_app STATIC ${sources})
target_link_libraries(kbench_app PUBLIC
  kbench_variants PkgConfig::XXHASH PkgConfig::CJSON PkgConfig::POPT Threads::Threads
  ${CMAKE_DL_LIBS} m)
target_compile_definitions(kbench_app PRIVATE KBENCH_VERSION="${PROJECT_VERSION}")

# The reference is the scalar baseline of every speed-up, so the compiler must not vectorise it.
set_source_files_properties(reference/reference.c PROPERTIES
  COMPILE_OPTIONS "-fno-tree-vectorize;-fno-tree-slp-vectorize;-falign-functions=64")

file(GLOB golden_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/golden/*.txt)
kbench_embed(kbench_app embedded_goldens ${golden_files})

# Generated kernels are compiled from these, so that they need no checkout.
file(GLOB kernel_headers CONFIGURE_DEPENDS
  codegen/runtime/*.h kernels/simd.h kernels/vec/*.h kernels/ops/*.h kernels/loops/*.h)
kbench_embed(kbench_app embedded_headers ${kernel_headers} BASE ${CMAKE_CURRENT_SOURCE_DIR})

add_executable(kbench cli/main.c)
target_link_libraries(kbench PRIVATE kbench_app)

include(${PROJECT_SOURCE_DIR}/cmake/Report.cmake)
kbench_add_report_parts(kbench_app)
