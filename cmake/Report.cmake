# kbench_add_report_parts(TARGET) gives the reports what only the build knows.
function(kbench_add_report_parts target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_target_property(options ${target} COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "^-W")
  string(JOIN " " flags ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}} ${options})
  string(REGEX REPLACE "([\\\"])" "\\\\\\1" flags "${flags}")
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/report/run_report.c
    APPEND PROPERTY COMPILE_DEFINITIONS KBENCH_FLAGS="${flags}")
endfunction()
