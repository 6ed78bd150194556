pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

function(add_test_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE kbench_app PkgConfig::CMOCKA)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name} ${source})
  add_test(NAME unit.${name} COMMAND ${name})
endforeach()
# Each preset generates kernels with its own compiler, so the aarch64 one tests them on NEON.
set_tests_properties(unit.test_compile PROPERTIES ENVIRONMENT CC=${CMAKE_C_COMPILER})

# Without libFuzzer, a fuzz target is a test that replays its seeds, which include all past finds.
file(GLOB fuzz_targets CONFIGURE_DEPENDS fuzz/fuzz_*.c)
foreach(source IN LISTS fuzz_targets)
  get_filename_component(name ${source} NAME_WE)
  add_test_program(${name} ${source})
  if(CMAKE_C_FLAGS MATCHES "fuzzer-no-link")
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${name} PRIVATE fuzz/replay.c)
  endif()
  string(REPLACE fuzz_ "" parser ${name})
  file(GLOB seeds CONFIGURE_DEPENDS fuzz/seeds/${parser}/*)
  add_test(NAME fuzz.${parser} COMMAND ${name} ${seeds})
endforeach()

string(REGEX MATCH "KBENCH_INSTRUMENTED" instrumented "${CMAKE_C_FLAGS}")
string(REGEX MATCH "-fsanitize" sanitized "${CMAKE_C_FLAGS}")

# Emulated and instrumented builds are too slow for the whole sweep.
if(instrumented OR CMAKE_CROSSCOMPILING)
  set(depth --quick)
endif()
add_test(NAME verify COMMAND kbench verify ${depth})
set_tests_properties(verify PROPERTIES PROCESSORS 2)

# Each architecture has its own decoder, so every preset must find these thresholds.
add_library(thresholds MODULE traced/thresholds.c)
target_include_directories(thresholds PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(thresholds PROPERTIES C_VISIBILITY_PRESET default)
add_test(NAME paths COMMAND kbench verify --plugin $<TARGET_FILE:thresholds> --paths
  --case */check:paths)
set_tests_properties(paths PROPERTIES PASS_REGULAR_EXPRESSION
  "call: n = 300001. out has a step of 2 bytes.*Path from n = 1,048,576. out is x")

# Each architecture has its own calling convention, and all must match the same hashes.
add_library(shapes MODULE manifests/shapes.c)
target_link_libraries(shapes PRIVATE m)
target_compile_options(shapes PRIVATE -fno-sanitize=all -Wno-missing-prototypes)
set_target_properties(shapes PROPERTIES C_VISIBILITY_PRESET default)
set(manifests ${CMAKE_CURRENT_SOURCE_DIR}/manifests)
set(shapes --quick --manifest ${manifests}/shapes.kbench --plugin $<TARGET_FILE:shapes>)
add_test(NAME prototypes COMMAND kbench verify ${shapes})
add_test(NAME prototypes.golden
  COMMAND kbench verify ${shapes} --op crowded,mingled,turn,ramp --golden ${manifests}/golden)

if(CMAKE_CROSSCOMPILING_EMULATOR MATCHES qemu-aarch64)
  add_test(NAME example.sve COMMAND ${PROJECT_SOURCE_DIR}/examples/sve/run.sh --quick)
  set_tests_properties(example.sve PROPERTIES ENVIRONMENT "KBENCH=$<TARGET_FILE:kbench>;\
CC=${CMAKE_C_COMPILER};QEMU_LD_PREFIX=/usr/aarch64-linux-gnu;\
QEMU_SET_ENV=LD_LIBRARY_PATH=${arm_libraries}")
endif()

option(KBENCH_TEST_CLI "Also test the command line, with pytest" ON)
if(KBENCH_TEST_CLI)
  find_program(KBENCH_PYTEST NAMES pytest-3 pytest REQUIRED)
  file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
  foreach(source IN LISTS cli_tests)
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME cli.${name} COMMAND ${KBENCH_PYTEST} -q -rs -p no:cacheprovider ${source})
    set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT
      "KBENCH=$<TARGET_FILE:kbench>;KBENCH_INSTRUMENTED=${instrumented};KBENCH_SANITIZED=${sanitized}")
  endforeach()
  # The longest test starts first, so that the others run beside it.
  set_tests_properties(cli.test_faults PROPERTIES COST 1000)
endif()
add_subdirectory(kernels)
