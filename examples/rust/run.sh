#!/usr/bin/env bash
# Usage: [KBENCH=kbench] examples/rust/run.sh [OPTION OF VERIFY...]
# Builds lib.rs in the current folder, with its bug and without. Finds the bug, and times the fix.
set -euo pipefail
here=$(dirname "$0")
kbench=${KBENCH:-kbench}

build() {
    rustc --edition 2021 --crate-type cdylib -O -C llvm-args=-align-all-functions=6 \
        "$here/lib.rs" "$@"
}
build -o libplanted.so --cfg planted
build -o libfixed.so

status=0
"$kbench" verify --plugin ./libplanted.so "$@" || status=$?
((status == 1)) || exit 1 # 1 means that a kernel is wrong
"$kbench" verify --plugin ./libfixed.so "$@"
"$kbench" run --plugin ./libfixed.so --size 100k --stride 1
