# kbench_add_report_parts(TARGET) gives the reports the compiler flags and the dashboard's files.
function(kbench_add_report_parts target)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  get_target_property(options ${target} COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "^-W")
  string(JOIN " " flags ${CMAKE_C_FLAGS} ${CMAKE_C_FLAGS_${type}} ${options})
  string(REGEX REPLACE "([\\\"])" "\\\\\\1" flags "${flags}")
  set_property(SOURCE ${PROJECT_SOURCE_DIR}/src/report/run_report.c
    APPEND PROPERTY COMPILE_DEFINITIONS KBENCH_FLAGS="${flags}")

  find_file(KBENCH_CHART_JS chart.min.js REQUIRED NO_CMAKE_FIND_ROOT_PATH
    PATHS /usr/share/javascript/chart.js DOC "Chart.js 3.9, for the dashboard (libjs-chart.js)")
  file(GLOB dashboard CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/report/dashboard/*)
  kbench_embed(${target} dashboard_files ${dashboard} ${KBENCH_CHART_JS})
endfunction()
