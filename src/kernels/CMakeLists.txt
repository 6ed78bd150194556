find_path(SIMDE_INCLUDE_DIR simde/simde-common.h REQUIRED)

# The variants, slowest first. cpu.c must know each feature that their flags name.
set(portable_flags "")
set(neon_flags "")
set(sse4_flags -mssse3 -msse4.1 -msse4.2 -mpopcnt)
set(avx2_flags ${sse4_flags} -mavx2 -mfma -mf16c)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi
  -mavx512vbmi2 -mbmi2)
set(avx2_bytes 32)
set(avx512_bytes 64)
set(isas portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND isas sse4 avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  list(APPEND isas neon)
endif()

# The loops are shaped by hand, so the optimiser's own loop cloning only costs build time. Moving
# identical code by 16 bytes can change its speed by 40%, hence the alignment.
add_library(kbench_kernel_options INTERFACE)
target_compile_options(kbench_kernel_options INTERFACE
  $<$<CONFIG:Release>:-O2> -fno-tree-vectorize -fno-strict-aliasing -fno-stack-protector
  -falign-functions=64 -falign-loops=64)
# Collecting its garbage less often saves GCC a twentieth of its time.
target_compile_options(kbench_kernel_options INTERFACE
  $<$<C_COMPILER_ID:GNU>:--param=ggc-min-heapsize=400000>)
target_include_directories(kbench_kernel_options SYSTEM INTERFACE ${SIMDE_INCLUDE_DIR})

set(objects "")
function(add_kernel_objects isa dtype)
  set(target kbench_${isa}_${dtype})
  add_library(${target} OBJECT ${ARGN})
  target_link_libraries(${target} PRIVATE kbench_kernel_options)
  target_compile_definitions(${target} PRIVATE VEC_ISA=${isa} VEC_DTYPE=${dtype})
  target_compile_options(${target} PRIVATE ${${isa}_flags})
  if(isa STREQUAL "sse4") # its CPUs reorder instructions anyway, and this saves a tenth of its build
    target_compile_options(${target} PRIVATE $<$<C_COMPILER_ID:GNU>:-fno-schedule-insns2>)
  endif()
  set(objects ${objects} $<TARGET_OBJECTS:${target}> PARENT_SCOPE)
endfunction()

set(variant_rows "")
foreach(isa IN LISTS isas)
  foreach(dtype f16 bf16 f32 f64 i8 i16 i32 i64 u16 u32 u64)
    add_kernel_objects(${isa} ${dtype} kernels.c)
  endforeach()
  add_kernel_objects(${isa} u8 kernels.c conversions.c repeat/repeat.c repeat/sum_counts.c
    ceiling_loops.c table.c)
  if(NOT DEFINED ${isa}_bytes)
    set(${isa}_bytes 16)
  endif()
  list(JOIN ${isa}_flags " " flags)
  string(APPEND variant_rows " X(${isa}, \"${flags}\", ${${isa}_bytes})")
endforeach()
file(CONFIGURE OUTPUT generated/kernels/variant_list.h
  CONTENT "#define EACH_VARIANT(X)${variant_rows}\n")

add_library(kbench_dispatch OBJECT cpu.c strategy.c variants.c repeat/size.c)
target_link_libraries(kbench_dispatch PRIVATE kbench_kernel_options)
target_include_directories(kbench_dispatch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
list(APPEND objects $<TARGET_OBJECTS:kbench_dispatch>)

# What the kbench binary links.
add_library(kbench_variants STATIC ceiling.c ${objects})
target_compile_definitions(kbench_variants PRIVATE CEILING_VISIBILITY=)

add_library(kbench_shared SHARED library.c ${objects})
target_link_options(kbench_shared PRIVATE LINKER:-Bsymbolic)
set_target_properties(kbench_shared PROPERTIES OUTPUT_NAME kbench)

# The ceiling alone, for the peer benchmark.
add_library(kbench_ceiling MODULE ceiling.c)
target_compile_definitions(kbench_ceiling PRIVATE CEILING_VISIBILITY=KBENCH_EXPORT)
target_link_libraries(kbench_ceiling PRIVATE kbench_variants)
target_link_options(kbench_ceiling PRIVATE LINKER:--exclude-libs,ALL)
