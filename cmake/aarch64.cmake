# Toolchain for the aarch64 preset: Debian's cross GCC, with tests run under qemu-aarch64.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)

get_filename_component(arm_sysroot ${CMAKE_CURRENT_LIST_DIR}/../build/arm-sysroot ABSOLUTE)
if(NOT IS_DIRECTORY ${arm_sysroot})
  message(FATAL_ERROR "Run scripts/arm-sysroot first, to unpack the arm64 libraries")
endif()
set(arm_libraries ${arm_sysroot}/usr/lib/aarch64-linux-gnu)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${arm_sysroot})
set(ENV{PKG_CONFIG_LIBDIR} ${arm_libraries}/pkgconfig)
set(CMAKE_LIBRARY_PATH ${arm_libraries})
set(CMAKE_C_STANDARD_INCLUDE_DIRECTORIES ${arm_sysroot}/usr/include/aarch64-linux-gnu) # for gmp.h

set(CMAKE_CROSSCOMPILING_EMULATOR
  qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=${arm_libraries})
