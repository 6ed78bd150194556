# Everything but the kernels and main(), as one library for the binary and the unit tests.
string(REPLACE AMD64 x86_64 architecture ${CMAKE_SYSTEM_PROCESSOR})
string(REPLACE arm64 aarch64 architecture ${architecture})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
list(FILTER sources EXCLUDE REGEX "^(kernels/|arch/.*/|cli/main.c)")
file(GLOB own_architecture CONFIGURE_DEPENDS arch/${architecture}/*.[cS])
list(APPEND sources ${own_architecture})

add_library(kbench_app STATIC ${sources})
target_link_libraries(kbench_app PUBLIC
  kbench_variants PkgConfig::XXHASH PkgConfig::CJSON PkgConfig::MPFR ${decoder_libraries}
  Threads::Threads ${CMAKE_DL_LIBS} m)
target_compile_definitions(kbench_app PUBLIC KBENCH_VERSION="${PROJECT_VERSION}")

# Each checked call copies a few structs of some hundred bytes, for which GCC's `rep movs` takes
# several times as long as memcpy.
if(architecture STREQUAL x86_64)
  target_compile_options(kbench_app PRIVATE $<$<COMPILE_LANG_AND_ID:C,GNU>:-mstringop-strategy=libcall>)
endif()

# The reference is the scalar baseline of every speed-up, so the compiler must not vectorise it.
set_source_files_properties(reference/reference.c PROPERTIES
  COMPILE_OPTIONS "-fno-tree-vectorize;-fno-tree-slp-vectorize;-falign-functions=64")

# The C library's test for a feature shifts a signed 1 by 31.
set_source_files_properties(arch/x86_64/features.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)

file(GLOB golden_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/golden/*.txt)
kbench_embed(kbench_app embedded_goldens ${golden_files})

# Generated kernels are compiled from these, so that they need no checkout.
file(GLOB kernel_headers CONFIGURE_DEPENDS
  codegen/runtime/*.h kernels/simd.h kernels/strategy.h kernels/vec/*.h kernels/ops/*.h
  kernels/loops/*.h)
kbench_embed(kbench_app embedded_headers ${kernel_headers} BASE ${CMAKE_CURRENT_SOURCE_DIR})

file(GLOB dashboard CONFIGURE_DEPENDS report/dashboard/*)
# The page asks for Chart.js by this name, whatever the file that was found is called.
if(EXISTS "${KBENCH_CHART_JS}")
  configure_file(${KBENCH_CHART_JS} chart.min.js COPYONLY)
  list(APPEND dashboard ${CMAKE_CURRENT_BINARY_DIR}/chart.min.js)
endif()
kbench_embed(kbench_app dashboard_files ${dashboard})

# Reports record the compiler's flags.
string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
get_target_property(options kbench_app COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "^-W")
string(JOIN " " flags ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}} ${options})
string(REGEX REPLACE "([\\\"])" "\\\\\\1" flags "${flags}")
set_property(SOURCE report/run_report.c PROPERTY COMPILE_DEFINITIONS KBENCH_FLAGS="${flags}")

add_executable(kbench cli/main.c)
target_link_libraries(kbench PRIVATE kbench_app)
