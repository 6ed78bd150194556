# kbench_add_test(TARGET [OPTION...]) adds the CTest test kbench_TARGET, which runs
# `kbench verify --plugin` on the kernels that the library TARGET exports. The options go to it.
# A manifest's path is from the current source folder.
function(kbench_add_test target)
  set(plugin ${target})
  get_target_property(type ${target} TYPE)
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    # Only a shared object can be loaded, so the same objects are linked into one.
    set(plugin ${target}_kbench_plugin)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    add_library(${plugin} MODULE $<TARGET_OBJECTS:${target}>)
    target_link_libraries(${plugin} PRIVATE ${target}) # for its dependencies
  elseif(NOT type MATCHES "^(SHARED|MODULE)_LIBRARY$")
    message(FATAL_ERROR "kbench_add_test: ${target} is not a library with code of its own")
  endif()
  set(options)
  set(previous)
  foreach(option IN LISTS ARGN)
    if(previous STREQUAL "--manifest" AND NOT option MATCHES "^\\$<")
      get_filename_component(option "${option}" ABSOLUTE)
    endif()
    list(APPEND options "${option}")
    set(previous "${option}")
  endforeach()
  add_test(NAME kbench_${target}
    COMMAND kbench::cli verify --plugin ${target}=$<TARGET_FILE:${plugin}> ${options})
endfunction()
