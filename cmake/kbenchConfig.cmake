include(${CMAKE_CURRENT_LIST_DIR}/kbenchTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/KbenchAddTest.cmake)
