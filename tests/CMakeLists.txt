pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE kbench_app PkgConfig::CMOCKA)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME unit.${name} COMMAND ${name})
endforeach()

set(sanitized OFF)
if(CMAKE_C_FLAGS MATCHES "-fsanitize=")
  set(sanitized ON)
endif()

# Emulators and sanitizers are too slow for the whole sweep.
if(sanitized OR CMAKE_CROSSCOMPILING)
  set(depth --quick)
endif()
add_test(NAME verify COMMAND kbench verify ${depth})
set_tests_properties(verify PROPERTIES PROCESSORS 2)

option(KBENCH_TEST_CLI "Also test the command line, with pytest" ON)
if(KBENCH_TEST_CLI)
  find_program(KBENCH_PYTEST NAMES pytest-3 pytest REQUIRED)
  file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
  foreach(source IN LISTS cli_tests)
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME cli.${name} COMMAND ${KBENCH_PYTEST} -q -rs -p no:cacheprovider ${source})
    set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT
      "KBENCH=$<TARGET_FILE:kbench>;KBENCH_SANITIZED=$<$<BOOL:${sanitized}>:1>")
  endforeach()
endif()
