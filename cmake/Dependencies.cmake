find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8.0)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)

find_file(KBENCH_CHART_JS chart.min.js NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/share/javascript/chart.js DOC "Chart.js 3.7 or later, for the dashboard")
if(NOT KBENCH_CHART_JS)
  message(FATAL_ERROR "The dashboard needs Chart.js. Install libjs-chart.js, or unpack "
    "`npm pack chart.js@3.9.1` and pass -DKBENCH_CHART_JS=$PWD/package/dist/chart.min.js")
endif()
