find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash>=0.8.0)
pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)
pkg_check_modules(MPFR REQUIRED IMPORTED_TARGET mpfr>=4.0)

# Decodes x86 instructions, to follow a kernel's paths.
set(decoder_libraries)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  find_library(KBENCH_ZYDIS Zydis REQUIRED DOC "Zydis 4, from libzydis-dev")
  set(decoder_libraries ${KBENCH_ZYDIS})
endif()

# Gives the file and line of unreached code. It is loaded only then, so only its header is needed.
find_file(KBENCH_LIBDW_HEADER elfutils/libdw.h REQUIRED PATHS /usr/include DOC "From libdw-dev")

# The dashboard runs Chart.js in a plain <script>, so it needs the UMD build: chart.umd.min.js or
# chart.umd.js in version 4, and chart.min.js in version 3.
find_file(KBENCH_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/local /usr PATH_SUFFIXES share/javascript/chart.js share/nodejs/chart.js/dist dist
  DOC "Chart.js 3.7 or later, for the dashboard")
if(EXISTS "${KBENCH_CHART_JS}")
  file(STRINGS "${KBENCH_CHART_JS}" module_syntax REGEX "^import |(^|;)export ?{" LIMIT_COUNT 1)
  if(module_syntax)
    message(FATAL_ERROR "${KBENCH_CHART_JS} is an ES module, which the dashboard cannot run. "
      "Set KBENCH_CHART_JS to chart.umd.min.js or chart.umd.js (Chart.js 4), or chart.min.js (3).")
  endif()
else()
  message(WARNING "Chart.js was not found, so this kbench will not write dashboards. Install "
    "libjs-chart.js, or set KBENCH_CHART_JS to chart.umd.min.js from `npm pack chart.js@4`.")
endif()
