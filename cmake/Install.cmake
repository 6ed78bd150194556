# What `cmake --install` and the .deb deliver, and the names that other CMake projects use.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/KbenchAddTest.cmake)

add_library(kbench_headers INTERFACE)
target_include_directories(kbench_headers INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set_target_properties(kbench_shared PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(kbench_shared INTERFACE kbench_headers)

# Hidden symbols still clash in a static link, so the archive holds one object with them made local.
set(joined ${PROJECT_BINARY_DIR}/kbench.o)
add_custom_command(OUTPUT ${joined}
  COMMAND ${CMAKE_LINKER} -r -o ${joined}
    $<TARGET_OBJECTS:kbench_shared> --whole-archive $<TARGET_FILE:kbench_variants>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${joined}
  DEPENDS kbench_shared kbench_variants COMMAND_EXPAND_LISTS VERBATIM)
add_library(kbench_static STATIC ${joined})
set_target_properties(kbench_static PROPERTIES OUTPUT_NAME kbench LINKER_LANGUAGE C)
target_link_libraries(kbench_static INTERFACE kbench_headers m)

if(KBENCH_BUILD_PROGRAM)
  set(program kbench)
  set_target_properties(kbench PROPERTIES EXPORT_NAME cli)
  add_executable(kbench::cli ALIAS kbench)
endif()
foreach(name headers shared static)
  set_target_properties(kbench_${name} PROPERTIES EXPORT_NAME ${name})
  add_library(kbench::${name} ALIAS kbench_${name})
endforeach()

# A project that fetches kbench decides for itself what it installs.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

install(TARGETS ${program} kbench_headers kbench_shared kbench_static EXPORT kbenchTargets)
install(FILES include/kbench.h TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE NOTICE TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/kbench)
install(EXPORT kbenchTargets NAMESPACE kbench:: DESTINATION ${package_folder})
write_basic_package_version_file(kbenchConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES cmake/kbenchConfig.cmake cmake/KbenchAddTest.cmake
  ${PROJECT_BINARY_DIR}/kbenchConfigVersion.cmake DESTINATION ${package_folder})

# Relative, so that `cmake --install --prefix` gives a working file too.
file(RELATIVE_PATH include_from_pkgconfig
  ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/kbench.pc.in kbench.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kbench.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# kbench prints these from its option tables, so the build must be able to run it.
if(KBENCH_BUILD_PROGRAM AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  add_custom_command(OUTPUT kbench.1 kbench.1.gz kbench.bash
    COMMAND kbench help --man > kbench.1
    COMMAND gzip -9nfk kbench.1
    COMMAND kbench help --bash-completion > kbench.bash
    DEPENDS kbench)
  add_custom_target(kbench_help_files ALL DEPENDS kbench.1.gz kbench.bash)
  install(FILES ${PROJECT_BINARY_DIR}/kbench.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${PROJECT_BINARY_DIR}/kbench.bash RENAME kbench
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "the kbench authors")
set(CPACK_PACKAGE_DESCRIPTION "The kbench program, and libkbench with its development files.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# `kbench tune` and --expr compile kernels at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gcc | clang, libc6-dev, libsimde-dev, libdw1 | libdw1t64")
include(CPack)
