#!/usr/bin/env bash
# Usage: KBENCH=build/aarch64/kbench examples/sve/run.sh [OPTION OF VERIFY...]
# Builds add.c in the current folder, with its bug and without, and verifies both under QEMU with
# vectors of 128, 256 and 512 bits. KBENCH is an AArch64 build; QEMU_LD_PREFIX and QEMU_SET_ENV tell
# QEMU where its libraries are.
set -euo pipefail
here=$(dirname "$0")

build() {
    "${CC:-aarch64-linux-gnu-gcc}" -O2 -march=armv8.2-a+sve -shared -fPIC "$here/add.c" "$@"
}
build -o libplanted.so -DPLANTED
build -o libfixed.so

# at BITS ARGUMENT... runs kbench on a CPU with such vectors.
at() {
    echo "With $1-bit vectors:"
    qemu-aarch64 -cpu "max,sve-default-vector-length=$(($1 / 8))" "$KBENCH" "${@:2}"
}
at 128 verify --plugin ./libplanted.so "$@"
status=0
at 512 verify --plugin ./libplanted.so "$@" || status=$?
((status == 1)) || exit 1 # 1 means that a kernel is wrong
for bits in 128 256 512; do
    at "$bits" verify --plugin ./libfixed.so "$@"
done
# This is the emulator's speed, which says nothing of a real CPU's.
at 512 run --plugin ./libfixed.so --impl fixed --size 1k --stride 1
